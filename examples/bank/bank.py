"""A bank whose limits are in no manual. Usage: bank.py PORT"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Each card's stage. One that has not been seen is "out".
stages: dict[str, str] = {}


def answer(stage: str, action: str, amount: int) -> tuple[int, str, str]:
    """The status, the result and the next stage."""
    if action == "pin":
        return 200, "welcome", "in"
    if stage == "out":
        return 401, "no pin", stage
    if action == "confirm":
        return 200, "confirmed", "confirmed"
    if amount < 20:
        return 400, "too little", stage
    if amount > 2750:
        return 403, "card kept", "out"
    if amount > 500 and stage != "confirmed":
        return 202, "confirm", stage
    return 200, "paid", "in"


class Bank(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        card = request["card"]
        status, result, stages[card] = answer(
            stages.get(card, "out"), self.path[1:], request.get("amount", 0)
        )
        body = json.dumps({"result": result}).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Bank).serve_forever()
