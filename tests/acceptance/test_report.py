"""report.html and index.html, as Chromium shows them from disk."""

import html
import os
import shutil
import subprocess

import pytest

from lab import offline
from lab.site import Response, page
from lab.webapp import ACCOUNT, WebApp

pytestmark = [pytest.mark.real, pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")]

OFFLINE = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
]


def shown(hallpass, name):
    """The document that Chromium makes of the file. The page must load nothing that its policy refuses."""
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["chromium", *OFFLINE, *sandbox, f"--user-data-dir={hallpass.folder / 'profile'}",
               "--enable-logging=stderr", "--dump-dom", (hallpass.output / name).as_uri()]
    browser = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert "Content Security Policy" not in browser.stderr
    return browser.stdout


def section(document, name):
    return document.partition(f'<h2 id="{name}">')[2].partition("<h2")[0]


def test_the_chart_marks_the_login(hallpass, serve):
    app = WebApp(serve)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).code == 0
    chart = section(shown(hallpass, "report.html"), "progress")
    assert 'class="curve"' in chart and 'class="login"' in chart


def test_an_update_shows_its_changes_and_who_holds_a_broken_link(hallpass, serve):
    site = serve({"/": page("home", "a", "b"), "/a": page("holder", "b"), "/b": page("withdrawn")})
    hallpass.crawl(site.url())
    site.routes["/a"] = page("edited holder", "b")
    del site.routes["/b"]
    result = hallpass.crawl(site.url())
    report = shown(hallpass, "report.html")
    changed, _, gone = section(report, "changes").partition("Gone")
    assert site.url("/a") in changed and site.url("/b") in gone
    assert site.url("/a") in section(report, "broken").partition(site.url("/b"))[2]
    assert all(target.exists() for target in offline.targets(result.output / "report.html"))


def test_hostile_text_makes_no_element_and_a_skipped_url_is_no_link(hallpass, serve):
    hostile = "\"'><img src=planted>"
    site = serve({
        "/": page("home", "typed", "private", html.escape("missing?" + hostile)),
        "/typed": Response("text", content_type="text/" + hostile),
    })
    hallpass.crawl(site.url(), "--exclude", "private|" + hostile)
    report = shown(hallpass, "report.html")
    assert "&lt;img src=planted&gt;" in report
    assert "<img" not in report + shown(hallpass, "index.html")
    assert site.url("/private") in section(report, "skipped") and "<a " not in section(report, "skipped")
