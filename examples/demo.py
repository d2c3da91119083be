"""Crawls a small wiki on loopback whose sessions expire, lists its routes, and searches it.

    demo.py HALLPASS [PICTURE.svg]

With a second argument, it also draws what the commands printed.
"""

import html
import itertools
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

PAGES_PER_SESSION = 30
LOGIN_FORM = """<title>Log in</title><form method="post" action="/login">
<input name="user"><input name="password" type="password"><button>Log in</button></form>"""
MENU = '<nav><a href="/wiki/">Handbook</a> <a href="/wiki/printers">Printers</a> <a href="/wiki/logout">Exit</a></nav>'

SITES = ["Lisbon", "Oslo", "Osaka", "Quito"]
TOPICS = {
    "Parking": "Ask the front desk for a parking permit, and show it behind the windscreen.",
    "Visitors": "Announce each visitor a day ahead, and meet them in the lobby.",
    "Holidays": "Enter your leave two weeks before it starts.",
    "Canteen": "Lunch is served from noon, and the menu changes weekly.",
    "Fire drill": "Leave by the nearest stairs, and gather across the street.",
    "Bicycles": "The racks are in the yard, and your badge opens the gate.",
}
PAGES = [(f"{topic} in {site}", f"This is for the office in {site}. {text}")
         for (topic, text), site in itertools.product(TOPICS.items(), SITES)]

pages_left: dict[str, int] = {}  # by session cookie


def listing(title: str, links: dict[str, str]) -> tuple[str, str]:
    return title, "<ul>" + "".join(f'<li><a href="{href}">{name}</a>' for name, href in links.items()) + "</ul>"


def content_at(path: str) -> tuple[str, str] | None:
    """A page's title and body. A printer has no page but its edit form, which makes a gap."""
    match path.split("/")[1:]:
        case ["wiki", ""]:
            return listing("Handbook", {title: f"/wiki/{n}" for n, (title, _) in enumerate(PAGES)})
        case ["wiki", "printers"]:
            return listing("Printers", {f"{site} lobby": f"{path}/{n}/edit" for n, site in enumerate(SITES)})
        case ["wiki", number] if number.isdigit() and int(number) < len(PAGES):
            title, text = PAGES[int(number)]
            controls = (f'<a href="{path}/{name.lower()}">{name}</a>' for name in ("History", "Delete"))
            return title, f"<p>{text}</p><p>{' '.join(controls)}</p>"
        case ["wiki", number, "history"] if page := content_at(f"/wiki/{number}"):
            return f"History of {page[0]}", "<p>Written once, and never changed.</p>"
    return None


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
        self.answer(303, Location="/wiki/", Set_Cookie=f"{cookie}; Path=/")

    def do_GET(self) -> None:
        cookie, content = self.headers.get("Cookie", ""), content_at(self.path)
        if self.path == "/login":
            return self.answer(200, LOGIN_FORM)
        if not content:
            return self.answer(404)
        if pages_left.get(cookie, 0) <= 0:
            return self.answer(302, Location="/login")
        pages_left[cookie] -= 1
        title, body = content
        self.answer(200, f"<title>{title}</title>{MENU}<main><h1>{title}</h1>{body}</main>")

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 32  # with the default, some of a crawl's connections would wait a second


def draw(lines: list[str]) -> str:
    """A terminal of 110 columns, with the commands in bold."""
    rows = [row for line in lines for row in textwrap.wrap(line, 110, subsequent_indent="    ") or [""]]
    size = f'width="890" height="{19 * len(rows) + 22}"'
    svg = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="DejaVu Sans Mono, Menlo, Consolas, monospace"'
           f' font-size="13" fill="#c9d1d9">', f'<rect {size} rx="8" fill="#161b22"/>']
    for number, row in enumerate(rows):
        style = ' font-weight="bold" fill="#fff"' if row.startswith("$ ") else ""
        svg.append(f'<text x="14" y="{25 + 19 * number}" xml:space="preserve"{style}>{html.escape(row, False)}</text>')
    return "\n".join([*svg, "</svg>\n"])


def main(program: str, picture: str = "") -> int:
    environment = {**os.environ, "HALLPASS_PASSWORD": "demo-password", "no_proxy": "127.0.0.1"}
    folder = tempfile.mkdtemp(prefix="hallpass-demo-")
    transcript: list[str] = []
    with Server(("127.0.0.1", 0), Wiki) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/wiki/"
        for arguments in (["-u", "alice", "--format", "mirror,search", "-o", "wiki", url], ["routes", "wiki"],
                          ["search", "wiki", "parking permit Oslo"]):
            result = subprocess.run([os.path.abspath(program), *arguments], cwd=folder, env=environment, text=True,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            shown = f"$ hallpass {shlex.join(arguments)}\n{result.stdout}"
            print(shown, flush=True)
            transcript += shown.split("\n")
            if result.returncode:
                return result.returncode
    if picture:
        Path(picture).write_text(draw(transcript[:-1]))
    print(f"The copy is in {folder}.")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 3 else __doc__)
