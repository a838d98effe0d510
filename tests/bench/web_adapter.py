"""The inputs of the `web-api` example, on one kept connection of `http.client`. Usage: web_adapter.py PORT"""

from __future__ import annotations

import json
import sys
from http.client import HTTPConnection

PASSWORDS = {"ALICE": "wonderland", "BOB": "builder"}
ROUTES = {
    "LOGIN": ("POST", "/login"),
    "ORDER": ("POST", "/orders"),
    "PAY": ("POST", "/orders/{}/payment"),
    "READ": ("GET", "/orders/{}"),
    "CANCEL": ("DELETE", "/orders/{}"),
}


def main() -> None:
    connection = HTTPConnection("127.0.0.1", int(sys.argv[1]))
    order = "0"
    headers: dict[str, dict[str, str]] = {}
    for line in sys.stdin:
        request = json.loads(line)
        if request["op"] == "reset":
            order, headers = "0", {user: {} for user in PASSWORDS}
            print("{}", flush=True)
            continue
        user, action = request["input"].split("_")
        method, path = ROUTES[action]
        bodies = {"LOGIN": f"user={user.lower()}&password={PASSWORDS[user]}", "ORDER": '{"item":"tea"}'}
        body = bodies[action].encode() if action in bodies else None
        connection.request(method, path.format(order), body, headers[user])
        reply = connection.getresponse()
        content = json.loads(reply.read())
        if action == "LOGIN":
            cookie = reply.headers["Set-Cookie"].split(";")[0]
            headers[user] = {"Cookie": cookie, "X-CSRF-Token": content["csrf"]}
        elif action == "ORDER":
            order = content.get("id", order)
        print(json.dumps({"output": f"{reply.status} {content.get('error', '')}".strip()}), flush=True)


if __name__ == "__main__":
    main()
