"""A small shop whose orders are private to their owners, but for one planted bug. Usage: shop.py PORT"""

import json
import re
import secrets
import sys
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

PASSWORDS = {"alice": "wonderland", "bob": "builder"}
# Each session's user and CSRF token.
sessions: dict[str, tuple[str, str]] = {}
# Each order's owner.
baskets: dict[str, str] = {}
receipts: dict[str, str] = {}

Answer = tuple[int, dict[str, str]]


def handle_order(method: str, order: str, is_payment: bool, user: str) -> Answer:
    if order in receipts:
        if method == "GET":
            # The bug: a paid order is read from another table, and nobody asks whose it is.
            return 200, {"id": order, "owner": receipts[order], "state": "paid"}
        return (409, {"error": "paid"}) if receipts[order] == user else (403, {"error": "not yours"})
    if order not in baskets:
        return 404, {"error": "no order"}
    if baskets[order] != user:
        return 403, {"error": "not yours"}
    if method == "POST" and is_payment:
        receipts[order] = baskets.pop(order)
    elif method == "DELETE":
        del baskets[order]
    return 200, {"id": order}


class Shop(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, body: str, cookies: SimpleCookie) -> Answer:
        if (self.command, self.path) == ("POST", "/login"):
            form = dict(parse_qsl(body))
            if (form.get("user"), form.get("password")) not in PASSWORDS.items():
                return 401, {"error": "wrong password"}
            session, csrf = secrets.token_hex(16), secrets.token_hex(16)
            sessions[session] = (form["user"], csrf)
            cookies["session"] = session
            return 200, {"csrf": csrf}
        sent = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        if sent is None or sent.value not in sessions:
            return 401, {"error": "log in"}
        user, csrf = sessions[sent.value]
        if self.command != "GET" and self.headers.get("X-CSRF-Token") != csrf:
            return 403, {"error": "bad token"}
        if (self.command, self.path) == ("POST", "/orders"):
            order = secrets.token_hex(8)
            baskets[order] = user
            return 201, {"id": order}
        if route := re.fullmatch(r"/orders/(\w+)(/payment)?", self.path):
            return handle_order(self.command, route[1], bool(route[2]), user)
        return 404, {"error": "no page"}

    def serve(self) -> None:
        cookies = SimpleCookie()
        status, content = self.answer(
            self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(), cookies
        )
        body = json.dumps(content).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        for cookie in cookies.values():
            self.send_header("Set-Cookie", cookie.OutputString() + "; Path=/; HttpOnly")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = serve
    disable_nagle_algorithm = True


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
