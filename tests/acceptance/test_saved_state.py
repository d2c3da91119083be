"""Every release opens the DIRs that earlier ones left. Each in saved/ was interrupted in its first update.

For a new state format, add one with `HALLPASS_SAVE=format-N pytest test_saved_state.py`, and keep the others.
"""

import json
import os
import signal
import tarfile
import threading
from pathlib import Path

import pytest

from lab import warc
from lab.outputs import ALL_FORMATS, wait_for_state, with_validator
from lab.site import Response, page, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp

SAVED = Path(__file__).parent / "saved"
ORIGIN = "http://saved.invalid"  # a port would differ from run to run, so the site is its own proxy


def member_page(text, *links):
    response = page(text, *links)
    response.body = response.body.replace("<body>", f"<body>{LOGOUT_LINK}")
    return with_validator(response)


class SavedSite:
    def __init__(self, hallpass, serve):
        app = WebApp(serve, {
            "/": member_page("home", "/same.html", "/early.html", "/gone.html", "/moved", "/manual.pdf", "/late.html"),
            **{f"/{name}.html": member_page(name) for name in ("same", "early", "gone", "late")},
            "/moved": redirect("/same.html", 301),
            "/manual.pdf": with_validator(Response(b"%PDF-1.7", content_type="application/pdf")),
        })

        def as_proxy(request):
            request.target = request.target.removeprefix(ORIGIN)
            return app(request)

        self.site, self.routes, app.site.gate = app.site, app.site.routes, as_proxy
        self.command = ("crawl", "-o", hallpass.output, ORIGIN, "--proxy", app.url(), "-u", ACCOUNT, *ALL_FORMATS)

    def revise(self):
        del self.routes["/gone.html"]
        self.routes.update({"/early.html": member_page("early again", "/new.html"), "/new.html": member_page("new"),
                            "/late.html": member_page("late again")})


def rows(path, field):
    return {row["url"].removeprefix(ORIGIN): row.get(field) for row in map(json.loads, path.read_bytes().splitlines())}


@pytest.mark.parametrize("archive", sorted(SAVED.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_saved_folder_resumes_and_updates(hallpass, serve, archive):
    with tarfile.open(archive) as saved:
        saved.extractall(hallpass.output)
    saved = SavedSite(hallpass, serve)
    saved.revise()
    titles = {"/": "home", "/same.html": "same", "/early.html": "early again", "/late.html": "late again",
              "/new.html": "new", "/manual.pdf": None}

    result = hallpass.run(*saved.command)
    assert (result.code, saved.site.hits("/manual.pdf")) == (0, [])
    assert rows(result.output / "pages.jsonl", "title") == titles
    assert rows(result.output / "changes.jsonl", "change") == {
        "/early.html": "changed", "/late.html": "changed", "/new.html": "new", "/gone.html": "gone"}

    saved.routes["/new.html"] = member_page("newer")
    result = hallpass.run(*saved.command)
    assert (result.code, [request.status for request in saved.site.hits("/manual.pdf")]) == (0, [304])
    assert rows(result.output / "pages.jsonl", "title") == {**titles, "/new.html": "newer"}
    assert rows(result.output / "changes.jsonl", "change") == {"/new.html": "changed"}
    assert set(warc.read_soif((result.output / "objects.soif").read_bytes())) == {ORIGIN + path for path in titles}
    assert len(warc.captures(warc.read_all(result.output))) == 10
    assert result.holds("newer") and result.holds('href="new.html"')


def without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


@pytest.mark.skipif("HALLPASS_SAVE" not in os.environ, reason="makes a saved folder")
def test_an_interrupted_update_is_saved(hallpass, serve):
    def stalling():
        threading.Event().wait(30)
        yield b"too late"

    saved = SavedSite(hallpass, serve)
    assert hallpass.run(*saved.command).code == 0
    saved.revise()
    saved.routes["/late.html"] = lambda request: Response(stalling())
    process = hallpass.start(*saved.command)
    wait_for_state(hallpass, f"{ORIGIN}/new.html", "stored")
    process.send_signal(signal.SIGINT)
    assert hallpass.finish(process).code == 130
    with tarfile.open(SAVED / f"{os.environ['HALLPASS_SAVE']}.tar.xz", "x:xz") as archive:
        archive.add(hallpass.output, ".", filter=without_owner)
