"""What ReplayWeb.page and pywb need of an archive, beyond its being well-formed."""

import gzip
import json
import re
import secrets
import shutil
import time
import zipfile
import zlib

import pytest

from lab import warc
from lab.outputs import with_validator, zstd_frame
from lab.site import Response, page, redirect, tree

REPLAYABLE = (None, "gzip", "br")  # all that ReplayWeb.page decodes


def package(result):
    return zipfile.ZipFile(result.output / "crawl.wacz")


def index(result):
    """The key, the time and the fields of each line."""
    name = next(name for name in package(result).namelist() if name.startswith("indexes/"))
    lines = [line.split(" ", 2) for line in package(result).read(name).decode().splitlines()]
    return [(key, moment, json.loads(fields)) for key, moment, fields in lines]


@pytest.mark.parametrize("coding, encode", [
    ("zstd", zstd_frame), ("deflate", zlib.compress), ("gzip, gzip", lambda data: gzip.compress(gzip.compress(data)))])
def test_a_page_is_archived_in_a_coding_that_replayers_read(hallpass, serve, coding, encode):
    plain = page("start").body.encode()
    site = serve({"/": Response(encode(plain), headers=[("Content-Encoding", coding)])})
    [capture] = warc.captures(warc.read_all(hallpass.crawl(site.url(), "--format", "wacz").output))
    assert capture.headers["Content-Encoding"] in REPLAYABLE
    assert capture.body == plain


def test_an_update_can_be_replayed_from_a_start_page_that_has_not_changed(hallpass, serve):
    """A replay keeps the time of the page that it began on, and takes the first capture from then on."""
    site = serve({"/": with_validator(page("start", "/news.html")), "/news.html": page("old")})
    hallpass.crawl(site.url(), "--format", "wacz")
    time.sleep(1.1)
    site.routes["/news.html"] = page("new")
    lines = index(hallpass.crawl(site.url(), "--format", "wacz"))
    old_news = min(moment for _, moment, fields in lines if fields["url"] == site.url("/news.html"))
    assert max(moment for _, moment, fields in lines if fields["url"] == site.url()) > old_news


def test_the_package_is_whole_after_the_earlier_warc_files_were_moved_away(hallpass, serve):
    site = serve({"/": with_validator(page("start"))})
    shutil.rmtree(hallpass.crawl(site.url(), "--format", "wacz").output / "warc")
    result = hallpass.crawl(site.url(), "--format", "wacz")
    assert [fields["url"] for _, _, fields in index(result)] == [site.url()]


def test_the_index_has_a_name_that_pywb_looks_for(hallpass, serve):
    result = hallpass.crawl(serve({"/": page("start")}).url(), "--format", "wacz")
    assert [name for name in package(result).namelist() if re.fullmatch(r"indexes/.+\.cdx(\.gz)?", name)]


@pytest.mark.parametrize("target, key", [("/docs/", "/docs"), ("/%7Eann.html", "/~ann.html"),
                                         ("/list?tag=b&tag=a", "/list?tag=a&tag=b")])
def test_the_index_has_the_keys_that_pywb_looks_up(hallpass, serve, target, key):
    site = serve({target: page("start")})
    [(found, _, _)] = index(hallpass.crawl(site.url(target), "--format", "wacz"))
    assert found == f"1,0,0,127:{site.port}){key}"


def test_an_update_that_finds_no_change_adds_nothing_to_the_archive(hallpass, serve):
    site = serve(tree(13, extra_links=["/broken.html", "/moved"]))
    site.routes["/moved"] = redirect("/p1.html")
    first = hallpass.crawl(site.url(), "--format", "wacz")
    before = len(warc.read_all(first.output)), (first.output / "crawl.wacz").stat().st_mtime_ns
    result = hallpass.crawl(site.url(), "--format", "wacz")
    assert (len(warc.read_all(result.output)), (result.output / "crawl.wacz").stat().st_mtime_ns) == before


def test_a_fresh_hidden_token_does_not_archive_the_whole_page_again(hallpass, serve):
    """The summary of each of these updates says that nothing has changed."""
    site = serve({"/": lambda request: Response(f'<p>Open daily.</p><input type=hidden value={secrets.token_hex()}>')})
    for _ in range(5):
        result = hallpass.crawl(site.url(), "--format", "jsonl,warc")
    assert len(warc.captures(warc.read_all(result.output))) == 1


@pytest.mark.parametrize("markup", [
    '<script src="/app.{}.js"></script>', '<nav><a href="/">{}</a></nav>', "<script>show('{}')</script>",
], ids=["script's address", "menu", "script"])
def test_a_page_with_the_same_text_and_other_markup_is_archived_again(hallpass, serve, markup):
    site = serve({})
    for version in ("old", "new"):
        site.routes["/"] = Response(f"{markup.format(version)}<main><p>Open daily.</p></main>")
        result = hallpass.crawl(site.url(), "--format", "jsonl,wacz")
    assert [fields["url"] for _, _, fields in index(result)].count(site.url()) == 2


def test_an_update_keeps_the_records_that_only_the_package_has(hallpass, serve):
    site = serve({"/": with_validator(page("start", "/news.html")), "/news.html": page("old")})
    shutil.rmtree(hallpass.crawl(site.url(), "--format", "wacz").output / "warc")
    site.routes["/news.html"] = page("new")
    lines = index(hallpass.crawl(site.url(), "--format", "wacz"))
    assert [fields["url"] for _, _, fields in lines if fields["mime"] == "text/html"] == [
        site.url(), site.url("/news.html"), site.url("/news.html")]


def test_an_archive_that_was_removed_altogether_is_made_anew(hallpass, serve):
    site = serve({"/": with_validator(page("start"))})
    shutil.rmtree(hallpass.crawl(site.url(), "--format", "wacz").output / "warc")
    (hallpass.output / "crawl.wacz").unlink()
    assert [fields["url"] for _, _, fields in index(hallpass.crawl(site.url(), "--format", "wacz"))] == [site.url()]


def test_a_new_redirect_target_is_archived_and_a_passing_error_is_not(hallpass, serve):
    site = serve({"/": page("start", "/latest", "/a", "/b"), "/latest": redirect("/a"), "/a": page("a"),
                  "/b": page("b")})
    before = len(warc.read_all(hallpass.crawl(site.url(), "--format", "warc").output))
    site.routes.update({"/latest": redirect("/b"), "/a": Response("sorry", 500)})
    records = warc.read_all(hallpass.crawl(site.url(), "--format", "warc", "--retries", 0).output)
    assert len(records) == before + 3
    assert sorted(r.headers["Location"] for r in records if r.type == "response" and r.status != 200) == ["/a", "/b"]
