"""Crawls a small wiki on loopback whose sessions end after 25 pages, and shows hallpass logging in again."""

import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

PAGES = 80
PAGES_PER_SESSION = 25
LOGIN_FORM = """<title>Log in</title><form method="post" action="/login">
<input name="user"><input name="password" type="password"><button>Log in</button></form>"""

pages_left: dict[str, int] = {}  # by session cookie


class Wiki(BaseHTTPRequestHandler):
    def answer(self, status: int, body: str = "", **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content_Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if form != {"user": ["alice"], "password": ["demo-password"]}:
            return self.answer(200, f'<p class="error">Wrong password.</p>{LOGIN_FORM}')
        cookie = f"session={secrets.token_hex()}"
        pages_left[cookie] = PAGES_PER_SESSION
        self.answer(303, Location="/wiki/0", Set_Cookie=f"{cookie}; Path=/")

    def do_GET(self) -> None:
        cookie = self.headers.get("Cookie", "")
        if self.path == "/login":
            return self.answer(200, LOGIN_FORM)
        if not self.path.startswith("/wiki/"):
            return self.answer(404)
        if pages_left.get(cookie, 0) <= 0:
            return self.answer(302, Location="/login")
        pages_left[cookie] -= 1
        time.sleep(0.3)
        number = int(self.path.split("/")[2])
        links = "".join(f'<li><a href="{n}">Page {n}</a>' for n in range(4 * number + 1, min(4 * number + 5, PAGES)))
        self.answer(200, f'<title>Page {number}</title><a href="/wiki/logout">Log out</a> '
                         f'<a href="{number}/delete">Delete</a><h1>Page {number}</h1><ul>{links}</ul>')

    def log_message(self, format: str, *args: object) -> None:
        pass


def main(program: str) -> int:
    with ThreadingHTTPServer(("127.0.0.1", 0), Wiki) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder = tempfile.mkdtemp(prefix="hallpass-demo-")
        arguments = ["-u", "alice", f"http://127.0.0.1:{server.server_port}/wiki/0", "-o", "wiki"]
        print("$ hallpass", *arguments, flush=True)
        environment = {**os.environ, "HALLPASS_PASSWORD": "demo-password", "no_proxy": "127.0.0.1"}
        code = subprocess.call([os.path.abspath(program), *arguments], cwd=folder, env=environment)
        print(f"\nThe copy is in {folder}.")
        return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
