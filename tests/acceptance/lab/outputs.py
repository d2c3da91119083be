"""A site with a bit of everything, and all that a crawl leaves of it in a form that can be compared."""

import json
import random
import time
import zipfile
import zlib
from dataclasses import replace

from lab import warc
from lab.site import Response, page, redirect
from lab.webapp import private_pages

ALL_FORMATS = ("--format", "mirror,warc,wacz,jsonl,soif")
PAGES = 40
# Each link's file has another name than its URL suggests, or there is none, so the page's links have to be fixed.
WRONG_GUESSES = ("/moved", "/chain", "/missing.html", "/download?id=7", "/notes", "/manual.pdf")
STATE_FILES = {"lock", "state.db", "state.db-wal", "state.db-shm"}


def with_validator(response):
    body = response.body.encode() if isinstance(response.body, str) else response.body
    tag = f'"{zlib.crc32(body)}"'
    tagged = replace(response, headers=[("ETag", tag)])
    return lambda request: Response(status=304) if request.headers["If-None-Match"] == tag else tagged


def varied_routes(version, menu=""):
    """The second version has changed, new, moved and gone pages, and a file of another type."""
    links = "".join(f'<a href="{link}">link</a>' for link in WRONG_GUESSES)
    routes = private_pages(PAGES, menu=f'{menu}{links}<link rel="stylesheet" href="/style">')
    routes.update({
        "/style": Response("p { background: url(/logo) }", content_type="text/css"),
        "/logo": Response(b"GIF89a", content_type="image/gif"),
        "/download?id=7": Response(random.Random(version).randbytes(200_000), content_type="application/zip"),
        "/manual.pdf": Response(b"%PDF-1.7 " * 999, content_type="application/pdf"),
        "/notes": Response("plain notes", content_type="text/plain"),
    })
    moves = {"/moved": "/p5.html", "/chain": "/moved"}
    if version == 2:
        for path in ("/", "/p2.html", "/p7.html", "/p30.html"):
            routes[path] = replace(routes[path], body=routes[path].body + '<p>Revised. <a href="/new.html">New</a>')
        routes["/new.html"] = page(f"a new page{menu}", "/p1.html", "/moved")
        routes["/notes"] = page(f"notes{menu}")
        del routes["/p20.html"], routes["/p21.html"], routes["/manual.pdf"]
        moves.update({"/moved": "/p6.html", "/p22.html": "/p23.html"})
    return {**{path: with_validator(response) for path, response in routes.items()},
            **{path: redirect(target, 301) for path, target in moves.items()}}


def wait_for_state(hallpass, url, state):
    deadline = time.monotonic() + 20
    while not any(json.loads(line)["state"] == state for line in
                  hallpass.run("list", hallpass.output).stdout.splitlines() if f'"{url}"' in line):
        assert time.monotonic() < deadline, f"{url} never became {state}"
        time.sleep(0.05)


def _lines(path, *left_out):
    rows = map(json.loads, path.read_bytes().splitlines())
    return sorted(sorted((name, value) for name, value in row.items() if name not in left_out) for row in rows)


def _records(records):
    return sorted((record.url, record.type, record.fields["WARC-Payload-Digest"] or "") for record in records
                  if record.type not in ("warcinfo", "revisit"))


def _package(path):
    """Without revisits, which a page needs only if the update came in a later second."""
    with zipfile.ZipFile(path) as package:
        archives = [package.read(name) for name in package.namelist() if name.startswith("archive/")]
        index = sorted(line.split()[0] for line in package.read("indexes/index.cdx").splitlines()
                       if b'"warc/revisit"' not in line)
    return _records(record for archive in archives for record in warc.read(archive)), index


def _other_files(folder):
    """WARC files are named by the time, and journals by how often they were merged."""
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.name not in STATE_FILES]
    return sorted(str(path).rstrip("0123456789") for path in paths if not path.match("warc/*.warc.gz"))


def everything(result):
    """Without the times of day, and the order of records. A torn record is an AssertionError."""
    folder = result.output
    summaries = warc.read_soif((folder / "objects.soif").read_bytes())
    return {
        "list": result.listing(),
        "files": _other_files(folder),
        "mirror": {path.relative_to(folder): path.read_bytes() for path in result.mirror_files()},
        "pages.jsonl": _lines(folder / "pages.jsonl", "fetched_at"),
        "changes.jsonl": _lines(folder / "changes.jsonl"),
        "objects.soif": {url: {**attributes, "Update-Time": None} for url, attributes in summaries.items()},
        "warc": _records(warc.read_all(folder)),
        "wacz": _package(folder / "crawl.wacz"),
    }


def _difference(*both):
    ours, theirs = ({repr(item) for item in (each.items() if isinstance(each, dict) else each)} for each in both)
    return ours - theirs, theirs - ours


def assert_same(result, expected):
    assert result.code == 0, result.stderr
    for name, found in everything(result).items():
        assert found == expected[name], f"{name} differs from an unbroken run's: {_difference(found, expected[name])}"


def zstd_frame(data):
    """One raw block (RFC 8878), for under 256 bytes."""
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + (len(data) << 3 | 1).to_bytes(3, "little") + data
