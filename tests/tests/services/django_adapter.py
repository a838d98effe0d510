"""The inputs of `django.toml`, written by hand on the standard library. Usage: django_adapter.py PORT"""

import json
import re
import sys
import uuid
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode

PASSWORDS = {"alice": "a&b =c", "bob": "builder"}


class Browser:
    def __init__(self, user: str) -> None:
        self.user, self.token, self.page, self.location = user, "none", "", ""
        self.cookies: dict[str, str] = {}

    def ask(self, path: str, **form: str) -> str:
        connection = HTTPConnection("127.0.0.1", int(sys.argv[1]))
        headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        body = urlencode({**form, "csrfmiddlewaretoken": self.token}) if form else None
        connection.request("POST" if form else "GET", "/admin/" + path, body, headers)
        reply = connection.getresponse()
        self.page, self.location = reply.read().decode(), reply.getheader("Location", "")
        connection.close()
        for header in reply.headers.get_all("Set-Cookie", []):
            for name, cookie in SimpleCookie(header).items():
                self.cookies[name] = cookie.coded_value
                if cookie["max-age"] == "0":
                    del self.cookies[name]
        if self.location.startswith("/admin/login/"):
            return "TO_LOGIN"
        if self.location == "/admin/":
            return "TO_INDEX"
        if 'class="errornote"' in self.page:
            return "FORM_ERROR"
        return "BAD_TOKEN" if "CSRF verification failed" in self.page else str(reply.status)

    def form(self) -> str:
        output = self.ask("login/")
        if found := re.search(r'name="csrfmiddlewaretoken" value="([^"]+)"', self.page):
            self.token = found[1]
        return output

    def login(self) -> str:
        output = self.ask("login/", username=self.user, password=PASSWORDS[self.user], next="/admin/")
        self.token = self.cookies.get("csrftoken", self.token)
        return output


class Site:
    def __init__(self) -> None:
        self.browsers = {"A": Browser("alice"), "B": Browser("bob")}
        self.group, self.name = "0", uuid.uuid4().hex
        self.browsers["B"].form()

    def step(self, name: str) -> str:
        browser, deed = self.browsers[name[0]], name[2:]
        if deed == "ADD":
            output = browser.ask("auth/group/add/", name=self.name, _continue="1")
            if found := re.search(r"/group/(\d+)/", browser.location):
                self.group = found[1]
            return output
        if deed == "FETCH":
            return browser.ask(f"auth/group/{self.group}/change/")
        if deed == "DELETE":
            return browser.ask(f"auth/group/{self.group}/delete/", post="yes")
        if deed == "LOGOUT":
            return browser.ask("logout/", post="yes")
        return browser.form() if deed == "FORM" else browser.login()


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "reset":
        site = Site()
        print("{}", flush=True)
    else:
        print(json.dumps({"output": site.step(request["input"])}), flush=True)
