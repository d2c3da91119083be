"""What a mirror looks like from disk, to a browser and to a person."""

import base64
import hashlib
import subprocess
from datetime import datetime, timezone

import pytest

from lab import offline
from lab.site import Response, page


def shown_in_chromium(hallpass, file):
    return subprocess.run([
        "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={hallpass.folder / 'profile'}",
        "--dump-dom", file.as_uri(),
    ], capture_output=True, text=True, timeout=60, check=True).stdout


@pytest.mark.real
def test_a_style_sheet_and_a_script_with_integrity_and_crossorigin_load_from_disk(hallpass, serve):
    def checked(text):
        digest = base64.b64encode(hashlib.sha384(text.encode()).digest()).decode()
        return f'integrity="sha384-{digest}" crossorigin="anonymous"'

    style, script = "body { color: rgb(1, 2, 3) }", "window.state = 'ran';"
    site = serve({
        "/": Response(f"""<!doctype html><link rel="stylesheet" href="/site.css" {checked(style)}>
            <script src="/site.js" {checked(script)}></script>
            <body onload="document.title = window.state + ' ' + getComputedStyle(document.body).color">"""),
        "/site.css": Response(style, content_type="text/css"),
        "/site.js": Response(script, content_type="text/javascript"),
    })
    home = hallpass.crawl(site.url(), "--no-render").file(site.url())
    shown = shown_in_chromium(hallpass, home)
    assert "<title>ran rgb(1, 2, 3)</title>" in shown


@pytest.mark.real
def test_an_icon_from_an_svg_sprite_shows_from_disk(hallpass, serve):
    sprite = """<svg xmlns="http://www.w3.org/2000/svg"><symbol id="tick" viewBox="0 0 20 20">
        <rect width="20" height="20"/></symbol></svg>"""
    site = serve({
        "/": Response("""<!doctype html><body onload="document.title = 'width ' + icon.getBBox().width">
            <svg width="20" height="20"><use id="icon" xlink:href="/img/icons.svg#tick"></use></svg>"""),
        "/img/icons.svg": Response(sprite, content_type="image/svg+xml"),
    })
    home = hallpass.crawl(site.url()).file(site.url())
    shown = shown_in_chromium(hallpass, home)
    assert "<title>width 20</title>" in shown


@pytest.mark.real
def test_a_content_security_policy_that_names_the_site_does_not_block_its_styles_from_disk(hallpass, serve):
    site = serve({"/site.css": Response("body { color: rgb(1, 2, 3) }", content_type="text/css")})
    site.routes["/"] = Response(f"""<!doctype html>
        <meta http-equiv="Content-Security-Policy" content="default-src {site.origin}; script-src 'unsafe-inline'">
        <link rel="stylesheet" href="/site.css">
        <body onload="document.title = getComputedStyle(document.body).color">""")
    home = hallpass.crawl(site.url()).file(site.url())
    shown = shown_in_chromium(hallpass, home)
    assert "<title>rgb(1, 2, 3)</title>" in shown


def test_a_download_gets_the_extension_of_the_name_that_its_header_gives(hallpass, serve):
    named = [("Content-Disposition", 'attachment; filename="Budget 2026.xlsx"')]
    site = serve({
        "/": page("home", "/download.php?id=25"),
        "/download.php": Response(b"PK\x03\x04budgetbytes", 200, named, "application/octet-stream"),
    })
    [file] = offline.targets(hallpass.crawl(site.url()).file(site.url()))
    assert b"budgetbytes" in file.read_bytes()
    assert file.suffix == ".xlsx"


def test_a_download_can_be_found_by_the_name_that_its_header_gives(hallpass, serve):
    named = [("Content-Disposition", 'attachment; filename="fire-drill.pdf"')]
    site = serve({
        "/": page("home", "/GetFile.aspx?id=88"),
        "/GetFile.aspx": Response("%PDF-1.4 drill", 200, named, "application/pdf"),
    })
    row = hallpass.crawl(site.url()).listing()[site.url("/GetFile.aspx?id=88")]
    assert any("fire-drill" in str(value) for value in row.values()), row


def test_a_stored_document_keeps_its_time_of_last_change(hallpass, serve):
    changed = [("Last-Modified", "Tue, 12 Mar 2019 08:30:00 GMT")]
    site = serve({"/": page("home", "/plan.pdf"), "/plan.pdf": Response("%PDF-1.4", 200, changed, "application/pdf")})
    file = hallpass.crawl(site.url()).file(site.url("/plan.pdf"))
    assert file.stat().st_mtime == datetime(2019, 3, 12, 8, 30, tzinfo=timezone.utc).timestamp()


def test_a_mask_is_inlined_once_and_follows_its_file(hallpass, serve):
    site = serve({
        "/": Response('<link rel="stylesheet" href="/site.css"><p>Icons</p>'),
        "/site.css": Response('i { color: red; mask-image: url("/tick.svg") }', content_type="text/css"),
    })
    for drawing in b"<svg>first</svg>", b"<svg>second</svg>":
        site.routes["/tick.svg"] = Response(drawing, content_type="image/svg+xml")
        style = hallpass.crawl(site.url()).file(site.url("/site.css")).read_bytes()
        assert style.count(b"data:") == 1
        assert b"url(data:image/svg+xml;base64," + base64.b64encode(drawing) + b")" in style


@pytest.mark.real
def test_an_image_with_crossorigin_shows_from_disk(hallpass, serve):
    site = serve({
        "/": Response("""<!doctype html><body onload="document.title = 'width ' + logo.naturalWidth">
            <img id="logo" crossorigin="anonymous" src="/logo.svg">"""),
        "/logo.svg": Response('<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>',
                              content_type="image/svg+xml"),
    })
    assert "<title>width 20</title>" in shown_in_chromium(hallpass, hallpass.crawl(site.url()).file(site.url()))
