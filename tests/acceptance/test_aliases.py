"""One page under several addresses, and what reaches a search index."""

import itertools
import json
import secrets

import pytest

from lab import offline
from lab.results import TEXT, changes, indexed
from lab.site import Response, page, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document


def test_a_servlet_session_id_in_links_makes_no_second_copy_in_this_run_or_the_next(hallpass, serve):
    def servlet(request):
        path = request.path.partition(";")[0]
        if path not in ("/app/", "/app/news.jsp", "/app/staff.jsp"):
            return None
        fresh = None if "JSESSIONID" in request.cookies else secrets.token_hex(16).upper() + ".node2"
        tail = f";jsessionid={fresh}" if fresh else ""
        response = page(f"text of {path}", f"/app/news.jsp{tail}", f"/app/staff.jsp{tail}")
        response.headers = [("Set-Cookie", f"JSESSIONID={fresh}; Path=/app")] if fresh else []
        return response

    site = serve(gate=servlet)
    for _ in range(2):
        result = hallpass.crawl(site.url("/app/"), "--format", "mirror,jsonl")
    urls = sorted(json.loads(line)["url"] for line in (result.output / "pages.jsonl").read_text().splitlines())
    assert urls == [site.url("/app/"), site.url("/app/news.jsp"), site.url("/app/staff.jsp")]


def test_a_page_under_tracking_parameters_is_indexed_once_by_its_canonical_address(hallpass, serve):
    offer = Response('<title>Offer</title><link rel="canonical" href="/offer.html"><p>Cycle to work</p>')
    variants = ["/offer.html?utm_source=banner&amp;utm_medium=web", "/offer.html", "/offer.html?utm_source=footer"]
    site = serve({"/": page("home", *variants), "/offer.html": offer})
    result = hallpass.crawl(site.url(), "--format", "jsonl")
    rows = [json.loads(line) for line in (result.output / "pages.jsonl").read_text().splitlines()]
    assert [row["url"] for row in rows if row["title"] == "Offer"] == [site.url("/offer.html")]


def test_a_page_that_a_server_gives_under_any_case_is_indexed_once(hallpass, serve):
    pages = {"/": page("home", "/Leave.aspx", "/leave.aspx", "/LEAVE.ASPX"), "/leave.aspx": page("Leave")}
    site = serve(gate=lambda request: pages.get(request.path.lower()))
    result = hallpass.crawl(site.url(), "--format", "jsonl")
    titles = [json.loads(line)["title"] for line in (result.output / "pages.jsonl").read_text().splitlines()]
    assert sorted(titles) == ["Leave", "home"]


def test_a_removed_page_that_now_redirects_to_an_error_page_leaves_the_index(hallpass, serve):
    site = serve({"/": page("home", "/old.html"), "/old.html": page("oldtext"), "/oops.html": page("Page not found")})
    hallpass.crawl(site.url(), "--format", "jsonl")
    site.routes["/old.html"] = redirect("/oops.html")
    result = hallpass.crawl(site.url(), "--format", "jsonl")
    changes = [json.loads(line) for line in (result.output / "changes.jsonl").read_text().splitlines()]
    assert [change["url"] for change in changes if change["change"] == "gone"] == [site.url("/old.html")]


def test_a_public_page_marked_noindex_is_followed_but_not_indexed(hallpass, serve):
    site = serve({
        "/": page("home", "/tags.html"),
        "/tags.html": Response('<title>Tags</title><meta name="robots" content="noindex"><a href="/a.html">a</a>'),
        "/a.html": page("article"),
    })
    result = hallpass.crawl(site.url(), "--format", "jsonl")
    titles = [json.loads(line)["title"] for line in (result.output / "pages.jsonl").read_text().splitlines()]
    assert sorted(titles) == ["article", "home"]
    [gap] = json.loads(hallpass.run("status", result.output, "--json").stdout)["gaps"]
    assert (gap["example"], gap["options"]) == (site.url("/tags.html"), ["--no-robots"])
    result = hallpass.crawl(site.url(), "--format", "jsonl", *gap["options"])
    assert changes(result) == {site.url("/tags.html"): "new"}


@pytest.mark.parametrize("header, is_indexed", [
    ("noindex", False), ("hallpass: none", False), ("max-snippet: 5, noindex", False),
    ("otherbot: nofollow, noindex", True),
])
def test_a_robots_header_keeps_a_page_out_of_the_index(hallpass, serve, header, is_indexed):
    site = serve({"/": page("home", "/a"), "/a": Response("<p>Text</p>", headers=[("X-Robots-Tag", header)])})
    assert (site.url("/a") in indexed(hallpass.crawl(site.url(), *TEXT))) == is_indexed


def lines(result):
    return {row["url"]: row for row in map(json.loads, (result.output / "pages.jsonl").read_text().splitlines())}


def test_links_to_an_alias_open_the_one_file_in_this_run_and_the_next(hallpass, serve):
    def offer(request):
        return Response(f'<title>Offer</title><link rel="canonical" href="/offer"><p>Cycle<!-- {request.target} -->')

    variants = ["/offer?utm_source=banner", "/deals/7"]
    site = serve({"/": page("home", *variants), "/offer": offer, "/deals/7": offer})
    for _ in range(2):
        result = hallpass.crawl(site.url(), *TEXT)
        assert offline.targets(result.file(site.url())) == [result.file(site.url("/offer"))] * 2
        assert len(result.mirror_files()) == 2
        assert sorted(lines(result)[site.url("/offer")]["aliases"]) == sorted(map(site.url, variants))
    assert (changes(result), "0 new, 0 changed, 0 gone" in result.stderr) == ({}, True)


def test_an_alias_that_has_become_a_page_of_its_own_is_stored(hallpass, serve):
    site = serve({"/": page("home", "/a", "/A"), "/a": page("same"), "/A": page("same")})
    assert len(indexed(hallpass.crawl(site.url(), *TEXT))) == 2
    site.routes["/A"] = page("other")
    result = hallpass.crawl(site.url(), *TEXT)
    assert (changes(result), offline.titles(result.file(site.url()))) == ({site.url("/A"): "new"}, ["same", "other"])


def test_only_equal_pages_under_related_addresses_are_merged(hallpass, serve):
    def rows(request):
        return Response(f'<link rel="canonical" href="/list"><p>Rows of page {request.query.get("page")}</p>')

    def photo(request):
        return Response(f'<p>A photo</p><img src="/img?of={request.query["return"][-1]}">')

    paths = ["/a", "/b", "/empty?id=1", "/empty?id=2", "/list", "/list?page=2", "/photo?return=/x", "/photo?return=/y"]
    site = serve({"/": page("home", *paths), "/list": rows, "/photo": photo,
                  **dict.fromkeys(["/a", "/b", "/empty"], page("same"))})
    listing = hallpass.crawl(site.url(), *TEXT).listing()
    assert {path: listing[site.url(path)]["state"] for path in paths} == dict.fromkeys(paths, "stored")


def test_a_return_address_is_learned_and_kept_for_the_next_run(hallpass, serve):
    def shelf(request):
        back = request.path.replace("/", "%2F")
        links = "".join(f'<a href="/task?id={n}&amp;return={back}">Chore {chr(97 + n) * 5}</a> ' for n in range(20))
        return document(f"{LOGOUT_LINK}<h1>{request.path}</h1>{links}")

    def task(request):
        return document(f'{LOGOUT_LINK}<p>task{request.query["id"]}text</p>'
                        f'<form method=post><input type=hidden name=return value="{request.query["return"]}"></form>')

    shelves = [f"/shelf-{letter}" for letter in "abcdef"]
    app = WebApp(serve, {"/": document(LOGOUT_LINK + "".join(f'<a href="{path}">{path}</a>' for path in shelves)),
                         "/task": task, **dict.fromkeys(shelves, shelf)})
    for _ in range(2):
        app.site.requests.clear()
        result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
        assert result.missing([f"task{n}text" for n in range(20)]) == []
        assert sum("/task" in url for url in indexed(result)) == 20
        assert len(app.site.hits("/task")) <= 50
    assert changes(result) == {}


def chain_with_pictures(serve, address, picture):
    def view(request):
        if request.path == "/picture":
            return Response(picture(request), content_type="image/png")
        number = int(request.path[2:] or 0)
        onward = f'<a href="/p{number + 1}">Next</a>' * (number < 100)
        return Response(f'<img src="{address(number)}"><p>{secrets.token_hex(8)}</p>{onward}')

    return serve(gate=lambda request: request.path != "/robots.txt" and view(request))


def test_a_parameter_that_only_defeats_caches_makes_no_new_address(hallpass, serve):
    clock = itertools.count(1798880000)
    site = chain_with_pictures(serve, lambda number: f"/picture?{next(clock)}", lambda request: b"\x89PNG logo")
    result = hallpass.crawl(site.url())
    assert len(site.hits("/picture")) <= 10
    assert len(result.mirror_files()) == 102
    assert offline.targets(result.file(site.url("/p99")))[0].read_bytes() == b"\x89PNG logo"


def test_a_parameter_that_turns_out_to_matter_has_its_spared_addresses_fetched(hallpass, serve):
    def picture(request):
        number = int(request.query["user"]) % 1000
        return f"portrait{number}end" if number >= 8 else "no portrait"

    site = chain_with_pictures(serve, lambda number: f"/picture?user={7000000000 + number}", picture)
    assert hallpass.crawl(site.url()).missing([f"portrait{n}end" for n in range(8, 101)]) == []


@pytest.mark.parametrize("login", [(), ("-u", ACCOUNT)], ids=["anonymous", "logged in"])
def test_a_file_whose_signature_expires_is_one_file_and_one_line(hallpass, serve, login):
    def index(request):
        issued.append(f"Expires={next(clock)}&Signature={secrets.token_hex(16)}")
        return document(f'{LOGOUT_LINK * bool(login)}<a href="/plan.pdf?{issued[-1]}">The plan</a>')

    def plan(request):
        is_valid = request.target.partition("?")[2] in issued
        return Response(f"%PDF-1.4 edition{run}", content_type="application/pdf") if is_valid else Response("", 403)

    clock, routes = itertools.count(1798880000), {"/": index, "/plan.pdf": plan}
    site = WebApp(serve, routes) if login else serve(routes)
    for run in range(3):
        issued = []
        result = hallpass.crawl(site.url(), *login, *TEXT)
        assert (result.code, result.missing([f"edition{run}"])) == (0, [])
        assert (len(indexed(result)), len([path for path in result.mirror_files() if "plan" in path.name])) == (2, 1)


def test_files_that_only_their_signatures_tell_apart_are_all_kept(hallpass, serve):
    files = {secrets.token_hex(16): name for name in ("Budget", "Minutes", "Roadmap")}
    links = "".join(f'<a href="/file.pdf?sig={signature}">{name}</a>' for signature, name in files.items())
    app = WebApp(serve, {"/": document(LOGOUT_LINK + links), "/file.pdf": lambda request: Response(
        f"%PDF-1.4 {files[request.query['sig']]}text", content_type="application/pdf")})
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).missing([f"{name}text" for name in files.values()]) == []
