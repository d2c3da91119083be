"""Where the rules of scope meet redirects, sitemaps, limits and unusual answers."""

import gzip
import json
import time
import zipfile

import pytest

from lab import offline
from lab.outputs import with_validator
from lab.runs import in_state, interrupt, rows
from lab.site import Response, page, redirect, tree
from lab.webapp import cookies_txt, document

IMAGE = Response(b"GIF89a", content_type="image/gif")


def robots(text):
    return Response(text, content_type="text/plain")


def sitemap(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def twins(serve, pages, moves=None):
    """A proxy for site.test, which redirects to www.site.test, and for `pages` there."""
    def answer(request):
        path = request.target.partition(".test")[2]
        if request.headers["Host"] == "site.test":
            return redirect(f"http://www.site.test{(moves or {}).get(path, path)}", 301)
        return pages.get(path)

    return serve(gate=answer)


def test_the_sitemap_of_the_twin_that_a_start_url_moves_to_is_read(hallpass, serve):
    proxy = twins(serve, {"/": page("home"), "/robots.txt": robots("Sitemap: http://www.site.test/map"),
                          "/map": Response(sitemap("http://www.site.test/a")), "/a": page("unlinked")})
    assert hallpass.crawl("http://site.test/", "--proxy", proxy.origin).holds("unlinked")


@pytest.mark.parametrize("target, is_followed", [("/manual/", True), ("/", False)])
def test_a_start_url_may_move_to_another_directory_of_its_twin_but_not_up(hallpass, serve, target, is_followed):
    proxy = twins(serve, {target: page("start", "a"), f"{target}a": page("beside")}, {"/docs/": target})
    assert hallpass.crawl("http://site.test/docs/", "--proxy", proxy.origin).holds("beside") == is_followed


def test_a_start_url_that_moves_to_its_twin_stays_there_across_a_resume_and_an_update(hallpass, serve):
    pages = tree(30, "/docs/", ["/outside"])
    proxy = twins(serve, pages)
    command = ("http://site.test/docs/", "--proxy", proxy.origin, "--connections", 2)
    interrupt(hallpass, proxy, 12, *command)
    for _ in range(2):
        result = hallpass.crawl(*command)
        stored = {url for url, row in result.listing().items() if row["state"] == "stored"}
        assert (result.code, stored) == (0, {f"http://www.site.test{path}" for path in pages})


def test_a_redirect_to_a_fragment_is_one_url_with_its_page(hallpass, serve):
    site = serve({"/": page("home", "/go", "/a"), "/go": redirect("/a#part"), "/a": page("there")})
    result = hallpass.crawl(site.url())
    assert (len(site.hits("/a")), offline.titles(result.file(site.url()))) == (1, ["there", "there"])


@pytest.mark.parametrize("answer, state", [
    (Response("", 204, content_type=None), "stored"), (Response("copy", 203), "stored"),
    (Response("part", 206, [("Content-Range", "bytes 0-3/99")]), "failed"), (Response("choose", 300), "failed"),
    (redirect("/", 300), "redirect"), (redirect("/", 308), "redirect"), (Response("", 302), "failed"),
    (Response("", 304), "failed"), (Response("", 400), "gone"), (Response("", 403), "failed"),
    (Response("", 410), "gone"), (Response("", 451), "failed"), (redirect("mailto:a@example.org"), "redirect"),
])
def test_an_unusual_status_gets_its_state_and_exit_code(hallpass, serve, answer, state):
    site = serve({"/": page("home", "/odd"), "/odd": answer})
    result = hallpass.crawl(site.url())
    row = result.listing()[site.url("/odd")]
    assert (row["state"], row["status"], result.code, result.stdout) == (state, answer.status, state == "failed", "")
    assert len(site.hits("/odd")) == 1


def test_an_asset_comes_from_an_origin_that_takes_its_place_under_the_host_limit_later(hallpass, serve):
    second = serve({"/": document('<img src="/logo.gif">'), "/logo.gif": IMAGE}, host="127.0.0.2")
    banners = serve({"/ad.gif": IMAGE}, host="127.0.0.3")
    images = f'<img src="{banners.url("/ad.gif")}"><img src="{second.url("/logo.gif")}">'
    site = serve({"/": document(f'{images}<a href="/partners">on</a>'), "/partners": page("partners", second.url())})
    site.latency = 0.05
    result = hallpass.crawl(site.url(), "--host-limit", 2)
    assert (in_state(result, second), banners.fetched()) == ({"/", "/logo.gif"}, set())
    assert offline.contents(result.file(second.url())) == ["GIF89a"]


def test_no_origin_past_the_host_limit_is_contacted_and_one_that_forbids_robots_takes_no_place(hallpass, serve):
    closed = serve({"/robots.txt": robots("User-agent: *\nDisallow: /")}, host="127.0.0.2")
    others = [serve({"/": page("other")}, host=f"127.0.0.{n}") for n in range(3, 8)]
    site = serve({"/": page("home", closed.url(), "/on"), "/on": page("on", *(other.url() for other in others))})
    for _ in range(2):
        assert hallpass.crawl(site.url(), "--host-limit", 3).code == 0
        assert [other.fetched() for other in others if other.requests] == [{"/"}] * 2


@pytest.mark.parametrize("answer, cause", [
    (Response("", 404), "404"), (redirect("http://127.0.0.2:9/"), "--host"), (redirect("/closed"), "--no-robots"),
])
def test_where_nothing_is_stored_the_error_says_what_became_of_the_start_url(hallpass, serve, answer, cause):
    site = serve({"/": answer, "/robots.txt": robots("User-agent: *\nDisallow: /closed")})
    result = hallpass.crawl(site.url(), "-q")
    assert (result.code, cause in result.stderr) == (1, True)


def test_the_urls_of_a_gzipped_sitemap_are_one_level_deeper_than_the_start(hallpass, serve):
    site = serve({"/": page("home"), "/listed": page("listed", "/deeper"), "/deeper": page("deeper")})
    packed = gzip.compress(sitemap(site.url("/listed")).encode())
    site.routes["/map.gz"] = Response(packed, content_type="application/gzip")
    site.routes["/robots.txt"] = robots(f"Sitemap: {site.url('/map.gz')}")
    result = hallpass.crawl(site.url(), "--depth", 2, "--format", "jsonl")
    assert result.listing()[site.url("/listed")]["depth"] == 2
    assert set(rows(result)) == {site.url(), site.url("/listed")}


@pytest.mark.parametrize("damage", [lambda xml: xml[:-5], lambda xml: gzip.compress(xml)[:-12]], ids=["xml", "gzip"])
def test_a_damaged_sitemap_is_read_as_far_as_it_goes_with_a_warning(hallpass, serve, damage):
    site = serve({"/": page("home"), "/listed": page("listed")})
    site.routes["/map"] = Response(damage(sitemap(site.url("/listed")).encode()), content_type="application/xml")
    result = hallpass.crawl(site.url(), "--sitemap", site.url("/map"))
    assert (result.code, "/listed" in in_state(result, site)) == (0, True)
    assert f"{site.url('/map')}: it is a damaged sitemap" in result.stderr


def test_a_file_that_is_later_named_as_a_sitemap_is_read_as_one(hallpass, serve):
    site = serve({"/": page("home", "/map"), "/a": page("unlinked")})
    site.routes["/map"] = with_validator(Response(sitemap(site.url("/a")), content_type="application/xml"))
    assert not hallpass.crawl(site.url()).holds("unlinked")
    assert hallpass.crawl(site.url(), "--sitemap", site.url("/map")).holds("unlinked")


def test_a_page_that_robots_txt_calls_a_sitemap_stays_a_page(hallpass, serve):
    site = serve({"/robots.txt": robots("Sitemap: /p1.html"), **tree(7)})
    assert in_state(hallpass.crawl(site.url()), site) == set(tree(7))


def test_a_sitemap_alone_is_not_a_crawl(hallpass, serve):
    site = serve({"/map": Response(sitemap(), content_type="application/xml")})
    site.routes["/robots.txt"] = robots(f"Sitemap: {site.url('/map')}")
    assert hallpass.crawl(site.url()).code == 1


def test_a_robots_txt_that_lastingly_answers_429_means_no_rules(hallpass, serve):
    site = serve({"/": page("home"), "/robots.txt": Response("", 429)})
    assert hallpass.crawl(site.url(), "--retries", 0).code == 0


def test_an_update_obeys_a_new_robots_txt_and_its_withdrawal(hallpass, serve):
    site = serve(tree(4))
    for rules, skipped in [("", set()), ("User-agent: HallPass\rDisallow: /p1*l$", {"/p1.html"}), ("", set())]:
        site.routes["/robots.txt"] = robots(rules)
        assert in_state(hallpass.crawl(site.url()), site, "skipped") == skipped


@pytest.mark.parametrize("option, pattern, remedy", [
    ("--exclude", "p1", "a narrower --exclude"), ("--include", "p2", "another --include"),
])
def test_a_refusal_by_a_pattern_says_how_to_lift_it(hallpass, serve, option, pattern, remedy):
    site = serve(tree(3))
    result = hallpass.crawl(site.url(), option, pattern)
    assert remedy in (result.output / "report.html").read_text()


def test_the_wacz_lists_pages_with_their_titles(hallpass, serve):
    packed = Response(gzip.compress(page("Tea &amp; café").body.encode()), headers=[("Content-Encoding", "gzip")])
    site = serve({"/": page("home", "/a"), "/a": packed})
    with zipfile.ZipFile(hallpass.crawl(site.url(), "--format", "wacz").output / "crawl.wacz") as package:
        lines = package.read("pages/pages.jsonl").splitlines()[1:]
    titles = {row["url"]: row["title"] for row in map(json.loads, lines)}
    assert titles == {site.url(): "home", site.url("/a"): "Tea & café"}


def test_status_and_list_show_a_crawl_that_is_running(hallpass, serve):
    def endless():
        while not is_over:
            time.sleep(0.02)
            yield b" "

    is_over = False
    site = serve({"/": page("home", "/slow"), "/slow": lambda request: Response(endless())})
    process = hallpass.start(site.url(), "-o", hallpass.output)
    status = {}
    while not status.get("stored") and process.poll() is None:
        status = json.loads(hallpass.run("status", hallpass.output, "--json").stdout or "{}")
    listed = hallpass.run("status", hallpass.output)
    assert (status["stage"], status["queued"], in_state(listed, site, "queued")) == ("running", 1, {"/slow"})
    is_over = True
    assert hallpass.finish(process).code == 0


@pytest.mark.parametrize("command", ["status", "list"])
@pytest.mark.parametrize("folder", ["missing", "home", "file"])
def test_a_folder_without_a_crawl_is_named_and_left_alone(hallpass, command, folder):
    hallpass.write("file", "")
    before = set(hallpass.folder.rglob("*"))
    result = hallpass.run(command, folder)
    assert (result.code, result.stdout, folder in result.stderr) == (2, "", True)
    assert set(hallpass.folder.rglob("*")) == before


def test_a_root_node_keeps_its_chain_when_the_command_line_names_its_url_too(hallpass, serve):
    site = serve(tree(4))
    node = hallpass.write("conf", f"<RootNode>\nUrl {site.url()}\n<Prefilters>\nDepth 1\n</Prefilters>\n</RootNode>")
    assert in_state(hallpass.crawl(site.url(), "--harvest", node), site) == {"/"}


def test_rdf_loads_a_cookie_file_and_warns_of_a_missing_one(hallpass, serve):
    site = serve({"/": page("home")})
    hallpass.write("jar", cookies_txt(site, sid="abc"))
    result = hallpass.crawl("--rdf", hallpass.write("rdf", f"start {site.url()}\ncookie load jar\ncookies load no"))
    assert (result.code, site.hits("/")[0].cookies, "rdf:3" in result.stderr) == (0, {"sid": "abc"}, True)


@pytest.mark.parametrize("option, text, place", [
    ("--rdf", "start http://a.test/\ninclude http://a.test/*\nexclude http://a.test/no\n", "3"),
    ("--nutch-urlfilter", "# rules\n-/no\n+.\n", "2"),
    ("--harvest", "<RootNode>\nUrl http://a.test/\n<Prefilters>\n<URLregex>\n"
                  "Deny /no\n</URLregex>\n</Prefilters>\n</RootNode>", "5"),
    ("--config", "urls: [http://a.test/]\nexclude:\n  - /never\n  - /no\n", "4"),
])
def test_explain_names_the_file_and_line_of_a_rule(hallpass, option, text, place):
    command = ("--root", "http://a.test/", option, hallpass.write("rules", text))
    refused, admitted = (hallpass.run("explain", f"http://a.test/{path}", *command) for path in ("no", "yes"))
    assert [(each.code, each.stdout.split()[0]) for each in (refused, admitted)] == [(1, "refused"), (0, "admitted")]
    assert f"rules:{place}" in refused.stdout
