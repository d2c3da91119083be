"""Every release opens the DIRs that earlier ones left. Each in saved/ was finished, or was interrupted or killed
in its first update.
Those in saved/jobs/ are a shared job's worker, and hold a dump of its database.
Those in saved/links/ are finished mirrors of `scripted_site`.

For a new state format, add one with `HALLPASS_SAVE=format-N pytest test_saved_state.py`, and keep the others.
"""

import json
import os
import signal
import tarfile
import threading
from pathlib import Path

import pytest

from lab import postgres, warc
from lab.outputs import ALL_FORMATS, with_validator
from lab.site import Response, page, redirect
from lab.waiting import wait_until
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp

SAVED = Path(__file__).parent / "saved"
ORIGIN = "http://saved.invalid"  # a port would differ from run to run, so the site is its own proxy


def member_page(text, *links):
    response = page(text, *links)
    response.body = response.body.replace("<body>", f"<body>{LOGOUT_LINK}")
    return with_validator(response)


class SavedSite:
    def __init__(self, hallpass, serve, *options):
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
        self.command = ("crawl", "-o", hallpass.output, ORIGIN, "--proxy", app.url(), "-u", ACCOUNT, *ALL_FORMATS,
                        *options)

    def revise(self):
        del self.routes["/gone.html"]
        self.routes.update({"/early.html": member_page("early again", "/new.html"), "/new.html": member_page("new"),
                            "/late.html": member_page("late again")})


@pytest.fixture
def server():
    if not postgres.INSTALLED:
        pytest.skip("needs Debian's postgresql package")
    with postgres.running("-F") as running:
        yield running


def rows(path, field):
    return {row["url"].removeprefix(ORIGIN): row.get(field) for row in map(json.loads, path.read_bytes().splitlines())}


@pytest.mark.parametrize("archive", sorted(SAVED.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_saved_folder_resumes_and_updates(hallpass, serve, archive):
    with tarfile.open(archive) as saved:
        saved.extractall(hallpass.output)
    check_listing(hallpass.run("list", hallpass.output))
    check_resume_and_update(hallpass, SavedSite(hallpass, serve), archive)


@pytest.mark.parametrize("archive", sorted(SAVED.glob("jobs/*.tar.xz")), ids=lambda path: path.name)
def test_a_saved_job_lists_resumes_and_updates(hallpass, serve, server, archive):
    with tarfile.open(archive) as saved:
        saved.extractall(hallpass.output)
    server.execute((hallpass.output / "job.sql").read_text())
    job = ("--state", server.url, "--job", "saved")
    check_listing(hallpass.run("list", *job))
    check_resume_and_update(hallpass, SavedSite(hallpass, serve, *job), archive)
    server.execute("SELECT 1 / count(*) FROM hallpass_saved.job WHERE format >= 2")


def scripted_site(hallpass, serve):
    """Returns the site, and the command that crawls it."""
    def as_proxy(request):
        request.target = request.target.removeprefix(ORIGIN)

    rows = '<!doctype html><table><tr onclick="location.href=\'/row.html\'"><td>A row</table><a href="/next.html">x</a>'
    site = serve({"/": with_validator(page("home", "/rows.html")), "/rows.html": with_validator(Response(rows)),
                  "/row.html": page("the row"), "/next.html": page("next")}, as_proxy)
    return site, ("crawl", "-o", hallpass.output, ORIGIN, "--proxy", site.url())


@pytest.mark.parametrize("archive", sorted(SAVED.glob("links/*.tar.xz")), ids=lambda path: path.name)
def test_a_page_with_links_that_its_release_did_not_see_is_fetched_again_once(hallpass, serve, archive):
    with tarfile.open(archive) as saved:
        saved.extractall(hallpass.output)
    site, command = scripted_site(hallpass, serve)
    for _ in range(2):
        result = hallpass.run(*command)
        assert (result.code, result.holds("the row"), "0 changed" in result.stderr) == (0, True, True)
        assert 'href="next.html"' in result.file(ORIGIN + "/rows.html").read_text()
    assert [[request.status for request in site.hits(path)] for path in ("/", "/rows.html")] == [[304, 304], [200, 304]]


def check_listing(result):
    listed = {row["url"].removeprefix(ORIGIN): row for row in map(json.loads, result.stdout.splitlines())}
    assert listed["/same.html"]["path"] == "mirror/saved.invalid+http/same.html"
    assert any(row.get("reason", "").startswith("action link: ") for row in listed.values())


def check_resume_and_update(hallpass, saved, archive):
    saved.revise()
    titles = {"/": "home", "/same.html": "same", "/early.html": "early again", "/late.html": "late again",
              "/new.html": "new", "/manual.pdf": None}

    result = hallpass.run(*saved.command)
    rechecks = [request.status for request in saved.site.hits("/manual.pdf")]
    # The first update fetches a document whole, since its text was never tried. Later ones only ask.
    assert (result.code, rechecks) == (0, [200] if "finished" in archive.name else [])
    assert "damaged" not in result.stderr
    assert rows(result.output / "pages.jsonl", "title") == titles
    assert rows(result.output / "changes.jsonl", "change") == {
        "/early.html": "changed", "/late.html": "changed", "/new.html": "new", "/gone.html": "gone"}

    saved.site.requests.clear()
    saved.routes["/new.html"] = member_page("newer")
    result = hallpass.run(*saved.command)
    rechecks = [request.status for request in saved.site.hits("/manual.pdf")]
    assert (result.code, rechecks) == (0, [304] if "finished" in archive.name else [200])
    assert rows(result.output / "pages.jsonl", "title") == {**titles, "/new.html": "newer"}
    assert rows(result.output / "changes.jsonl", "change") == {"/new.html": "changed"}
    assert [(row["seq"], row["run"]) for row in map(json.loads, (result.output / "journal.jsonl").open())] == [
        (1, 2), (2, 2), (3, 2), (4, 2), (5, 3)]
    assert set(warc.read_soif((result.output / "objects.soif").read_bytes())) == {ORIGIN + path for path in titles}
    assert len(warc.captures(warc.read_all(result.output))) == 10
    assert result.holds("newer") and result.holds('href="new.html"')


def without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def save(hallpass, folder, suffix=""):
    with tarfile.open(folder / f"{os.environ['HALLPASS_SAVE']}{suffix}.tar.xz", "x:xz") as archive:
        archive.add(hallpass.output, ".", filter=without_owner)


def stop_an_update(hallpass, saved, job, stop):
    def stalling():
        threading.Event().wait(30)
        yield b"too late"

    saved.revise()
    saved.routes["/late.html"] = lambda request: Response(stalling())
    process = hallpass.start(*saved.command)
    wait_until(lambda: any(row["url"] == f"{ORIGIN}/new.html" and row["state"] == "stored" for row in
                           map(json.loads, hallpass.run("list", *(job or [hallpass.output])).stdout.splitlines())))
    process.send_signal(stop)
    assert hallpass.finish(process).code in (130, -signal.SIGKILL)


@pytest.mark.skipif("HALLPASS_SAVE" not in os.environ, reason="makes a saved folder")
@pytest.mark.parametrize("is_job", [False, True])
@pytest.mark.parametrize("suffix, stop", [("", signal.SIGINT), ("-killed", signal.SIGKILL), ("-finished", None)])
def test_a_folder_is_saved(hallpass, serve, server, is_job, suffix, stop):
    job = ("--state", server.url, "--job", "saved") if is_job else ()
    saved = SavedSite(hallpass, serve, *job)
    assert hallpass.run(*saved.command).code == 0
    if stop:
        stop_an_update(hallpass, saved, job, stop)
    if is_job:
        server.execute("UPDATE hallpass_saved.workers SET host = 'host', dir = 'dir', "
                       "seen_at = seen_at - interval '1 day'")
        (hallpass.output / "job.sql").write_text(server.dump())
    save(hallpass, SAVED / "jobs" if is_job else SAVED, suffix)


@pytest.mark.skipif("HALLPASS_SAVE" not in os.environ, reason="makes a saved folder")
def test_a_mirror_with_scripted_links_is_saved(hallpass, serve):
    assert hallpass.run(*scripted_site(hallpass, serve)[1], "--exclude", "next").code == 0
    save(hallpass, SAVED / "links")
