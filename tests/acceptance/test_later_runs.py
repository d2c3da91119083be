"""Resumes and updates, while the site and the options change under them."""

import re
import secrets

import pytest

from lab import offline, warc
from lab.oldnet import FtpServer
from lab.outputs import with_validator
from lab.runs import changes, in_state, interrupt, rows
from lab.site import Response, markers, page, redirect, tree
from lab.webapp import document

TEXT = ("--format", "mirror,jsonl")


def validated(routes):
    return {path: with_validator(response) for path, response in routes.items()}


def chain(*paths):
    return {path: page(f"at{path}", *paths[index + 1:index + 2]) for index, path in enumerate(paths)}


def test_the_url_limit_is_exact_across_a_resume_and_an_update(hallpass, serve):
    site = serve(tree(60))
    interrupt(hallpass, site, 10, site.url(), "--url-limit", 25, "--connections", 2)
    for limit in (25, 25, 31):
        result = hallpass.crawl(site.url(), "--url-limit", limit)
        assert (result.code, len(site.fetched()), len(in_state(result, site))) == (0, limit, limit)


def test_the_quota_covers_a_crawl_with_its_resumes(hallpass, serve):
    files = {f"/f{n}.bin": Response(bytes(10240), content_type="application/octet-stream") for n in range(40)}
    site = serve({"/": page("home", *files), **files})
    command = (site.url(), "--quota", "200K", "--connections", 1)
    interrupt(hallpass, site, 15, *command)
    result = hallpass.crawl(*command)
    assert (result.code, len(in_state(result, site))) == (0, 21)
    assert len(in_state(hallpass.crawl(site.url()), site)) == 41


def test_a_new_short_cut_brings_deep_pages_in_through_unchanged_ones(hallpass, serve):
    site = serve(validated(chain("/", "/a", "/b", "/c", "/d", "/e")))
    assert in_state(hallpass.crawl(site.url(), "--depth", 4), site) == {"/", "/a", "/b", "/c"}
    site.routes["/"] = page("home", "/a", "/b")
    result = hallpass.crawl(site.url(), "--depth", 4)
    assert in_state(result, site) == {"/", "/a", "/b", "/c", "/d"}
    assert result.listing()[site.url("/d")]["depth"] == 4
    assert offline.titles(result.file(site.url("/c"))) == ["at/d"]


@pytest.mark.parametrize("narrow", [("--depth", 2), ("--include", "/a$"), ("--exclude", "/[bc]$"), ("--url-limit", 2)])
def test_an_update_obeys_narrower_and_wider_options(hallpass, serve, narrow):
    site = serve(validated(chain("/", "/a", "/b", "/c")))
    deep = [site.url("/b"), site.url("/c")]
    hallpass.crawl(site.url(), *TEXT, *narrow)
    for options, change in [((), "new"), (narrow, "gone"), ((), "new")]:
        site.requests.clear()
        result = hallpass.crawl(site.url(), *TEXT, *options)
        assert (result.code, changes(result)) == (0, dict.fromkeys(deep, change))
        assert bool(site.hits("/b")) == (change == "new")
    assert offline.titles(result.file(site.url("/a"))) == ["at/b"]


@pytest.mark.parametrize("before, after", [
    ((), ("--layout", "flat")), (("--no-rewrite",), ()), ((), ("--mirror-dir", "elsewhere")),
    (("--format", "warc"), ()),
])
def test_a_mirror_of_another_shape_comes_out_whole(hallpass, serve, before, after):
    site = serve(validated(chain("/", "/a", "/b/c")))
    hallpass.crawl(site.url(), *before)
    result = hallpass.crawl(site.url(), *after)
    assert [offline.titles(result.file(site.url(path))) for path in ("/", "/a")] == [["at/a"], ["at/b/c"]]
    assert "0 new, 0 changed, 0 gone" in result.stderr


def test_a_format_that_is_added_or_was_dropped_for_a_while_comes_out_whole(hallpass, serve):
    site = serve(validated(chain("/", "/a", "/b")))
    hallpass.crawl(site.url(), *TEXT)
    site.routes["/a"] = with_validator(page("revised"))
    del site.routes["/b"]
    hallpass.crawl(site.url(), "--format", "soif")
    result = hallpass.crawl(site.url(), "--format", "mirror,jsonl,wacz")
    assert changes(result) == {site.url("/a"): "changed", site.url("/b"): "gone"}
    assert offline.titles(result.file(site.url())) == ["revised"]
    assert {record.url for record in warc.read_all(result.output)} >= {site.url(), site.url("/a")}


def test_another_start_url_takes_the_place_of_the_first(hallpass, serve):
    site = serve({**tree(4, "/old/"), **tree(4, "/new/")})
    hallpass.crawl(site.url("/old/"), *TEXT)
    result = hallpass.crawl(site.url("/new/"), *TEXT)
    assert in_state(result, site) == set(tree(4, "/new/"))
    assert result.missing(markers(4, "/old/")) == []


def test_a_deleted_file_is_restored(hallpass, serve):
    site = serve(validated(chain("/", "/a", "/b")))
    hallpass.crawl(site.url(), *TEXT).file(site.url("/a")).unlink()
    result = hallpass.crawl(site.url(), *TEXT)
    assert (offline.titles(result.file(site.url("/a"))), changes(result)) == (["at/b"], {})


def test_links_to_a_deleted_file_that_cannot_be_restored_lead_to_the_site(hallpass, serve):
    site = serve(chain("/", "/a"))
    hallpass.crawl(site.url()).file(site.url("/a")).unlink()
    del site.routes["/a"]
    result = hallpass.crawl(site.url())
    assert "path" not in result.listing()[site.url("/a")]
    assert offline.targets(result.file(site.url())) == [site.url("/a")]


def test_a_site_that_is_down_leaves_the_mirror_as_it_was(hallpass, serve):
    site = serve({**tree(4, extra_links=["/moved"]), "/moved": redirect("/p1.html")})
    before = [file.read_bytes() for file in hallpass.crawl(site.url(), *TEXT).mirror_files()]
    site.gate = lambda request: Response("", 503)
    result = hallpass.crawl(site.url(), *TEXT, "--retries", 0, "--prune")
    assert (result.code, changes(result), [file.read_bytes() for file in result.mirror_files()]) == (1, {}, before)


def test_links_follow_a_page_whose_type_changes(hallpass, serve):
    site = serve(validated(chain("/", "/a")))
    former = hallpass.crawl(site.url()).file(site.url("/a"))
    site.routes["/a"] = Response("%PDF-1.7", content_type="application/pdf")
    result = hallpass.crawl(site.url())
    assert [target.suffix for target in offline.targets(result.file(site.url()))] == [".pdf"]
    assert not former.exists()


@pytest.mark.parametrize("options", [(), ("--prune",)])
def test_a_page_that_goes_and_comes_back_is_gone_and_then_new(hallpass, serve, options):
    site = serve(validated(chain("/", "/a")))
    hallpass.crawl(site.url(), *TEXT)
    route = site.routes.pop("/a")
    assert changes(hallpass.crawl(site.url(), *TEXT, *options)) == {site.url("/a"): "gone"}
    site.routes["/a"] = route
    result = hallpass.crawl(site.url(), *TEXT, *options)
    assert changes(result) == {site.url("/a"): "new"}
    assert offline.titles(result.file(site.url())) == ["at/a"]


def test_a_gone_page_that_fails_stays_withdrawn_and_keeps_its_file_until_it_is_pruned(hallpass, serve):
    site = serve(chain("/", "/a"))
    file = hallpass.crawl(site.url(), *TEXT).file(site.url("/a"))
    del site.routes["/a"]
    hallpass.crawl(site.url(), *TEXT)
    site.routes["/a"] = Response("", 500)
    for _ in range(2):
        failing = hallpass.crawl(site.url(), *TEXT, "--retries", 0)
        assert (failing.code, set(rows(failing)), changes(failing)) == (1, {site.url()}, {})
        assert failing.file(site.url("/a")) == file
    del site.routes["/a"]
    result = hallpass.crawl(site.url(), *TEXT, "--prune")
    assert not file.exists()
    assert offline.targets(result.file(site.url())) == [site.url("/a")]


def test_pruning_fixes_links_that_led_through_a_redirect(hallpass, serve):
    site = serve({**validated({"/": page("home", "/moved", "/old"), "/a": page("a"), "/old": page("old")}),
                  "/moved": redirect("/a")})
    hallpass.crawl(site.url())
    del site.routes["/a"]
    site.routes["/old"] = redirect("/")
    result = hallpass.crawl(site.url(), "--prune")
    assert offline.targets(result.file(site.url())) == [site.url("/moved"), result.file(site.url())]


def test_changes_cover_an_update_with_its_resumes(hallpass, serve):
    site = serve(tree(30))
    hallpass.crawl(site.url(), *TEXT)
    site.routes.update({"/p1.html": page("early", "/fresh"), "/p28.html": page("late"), "/fresh": page("fresh")})
    del site.routes["/p2.html"]
    interrupt(hallpass, site, 12, site.url(), *TEXT, "--connections", 2)
    result = hallpass.crawl(site.url(), *TEXT)
    assert changes(result) == {site.url("/p1.html"): "changed", site.url("/p28.html"): "changed",
                               site.url("/p2.html"): "gone", site.url("/fresh"): "new"}
    assert "1 new, 2 changed, 1 gone" in result.stderr


def test_a_fresh_token_is_no_change_in_the_summary_or_the_report(hallpass, serve):
    site = serve({"/": lambda request: document(f'<p>Hours</p><input type="hidden" value="{secrets.token_hex()}">')})
    hallpass.crawl(site.url(), *TEXT)
    result = hallpass.crawl(site.url(), *TEXT)
    assert "0 changed" in result.stderr
    assert not re.search(r">Changed<", (result.output / "report.html").read_text())


def test_a_304_without_a_type_keeps_the_file_and_its_line(hallpass, serve):
    def sheet(request):
        if request.headers["If-None-Match"]:
            return Response(status=304, content_type=None)
        return Response("notes", headers=[("ETag", '"1"')], content_type="text/plain")

    site = serve({"/": page("home", "/notes"), "/notes": sheet})
    first = rows(hallpass.crawl(site.url(), *TEXT))
    assert rows(hallpass.crawl(site.url(), *TEXT)) == first


@pytest.mark.parametrize("mlsd", [False, True])
def test_an_ftp_update_finds_what_is_new_and_gone(hallpass, mlsd):
    files = {"/pub/b.txt": b"two", "/pub/old/c.txt": b"three", "/pub/same.txt": b"same"}
    with FtpServer(files, mlsd=mlsd) as server:
        hallpass.crawl(server.url("/pub/"), *TEXT)
        files["/pub/d.txt"] = b"four"
        del files["/pub/b.txt"], files["/pub/old/c.txt"]
        result = hallpass.crawl(server.url("/pub/"), *TEXT, "--prune")
    assert (result.code, result.missing(["four", "same", "two", "three"])) == (0, ["two", "three"])
    assert server.retrieved.count("/pub/same.txt") == 1
    assert in_state(result, server, "gone") == {"/pub/b.txt", "/pub/old/", "/pub/old/c.txt"}
