"""A file server with a password and a second factor, and two planted bugs. Usage: server.py PORT"""

import sys
from socketserver import StreamRequestHandler, ThreadingTCPServer

NOBODY, NAMED, CHECKED, INSIDE = range(4)


class Session(StreamRequestHandler):
    stage = NOBODY

    def answer(self, command: str, argument: str) -> str:
        if command == "USER" and self.stage < CHECKED:
            # The first bug: a second name moves the login on, as if it were the password.
            self.stage += 1
            return "331 send password"
        if command == "PASS" and self.stage == NAMED:
            self.stage = CHECKED if argument == "wonderland" else NOBODY
            return "332 send code" if self.stage == CHECKED else "530 wrong password"
        if command == "CODE" and self.stage == CHECKED:
            self.stage = INSIDE if argument == "246810" else NOBODY
            return "230 welcome" if self.stage == INSIDE else "530 wrong code"
        if command == "LIST":
            return "250 notes.txt" if self.stage == INSIDE else "530 log in"
        if command == "LOGOUT" and self.stage == INSIDE:
            # The second bug: it undoes only the last step, so the password still counts.
            self.stage -= 1
            return "221 bye"
        return "503 out of order"

    def handle(self) -> None:
        for line in self.rfile:
            command, _, argument = line.decode(errors="replace").strip().partition(" ")
            self.wfile.write(self.answer(command, argument).encode() + b"\r\n")


ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Session).serve_forever()
