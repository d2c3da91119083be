"""What counts as a page's content, what the page says of itself, and when it has changed or is gone."""

import itertools
import json
import random
import re
import signal
import threading

import pytest

from lab import postgres
from lab.results import changes, rows
from lab.site import Response
from lab.waiting import wait_until
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document

TEXT = ("--format", "jsonl")
WORDS = "amber basil cedar delta ember fjord gorse heron inlet juniper kelp larch maple nettle osier pine".split()


def prose(seed, count=30):
    return " ".join(random.Random(seed).choices(WORDS, k=count)) + "."


def by_path(result, site):
    return {row["url"].removeprefix(site.url().rstrip("/")): row for row in rows(result, "pages.jsonl")}


def only_row(hallpass, serve, markup, *options):
    [row] = rows(hallpass.crawl(serve({"/": Response(markup)}).url(), *TEXT, "--depth", "1", *options), "pages.jsonl")
    return row


def handbook(count=12, beside=lambda number: "", motto="Served with care by the office"):
    """Pages with neither landmarks nor names, so that only repetition shows their template."""
    def view(number):
        index = "".join(f'<li><a href="/n{n}">{WORDS[n % 16]} {n}</a>' for n in range(1, count)) * (number == 0)
        return document(f'<div><a href="/">Front page</a> {motto}</div><div><h1>{prose(-number, 3)}</h1>'
                        f"<p>{prose(number)}</p><ul>{index}</ul></div>{beside(number)}<div>All rights reserved</div>")

    return {f"/n{number}" if number else "/": view(number) for number in range(count)}


def test_a_line_has_an_id_and_what_the_page_says_of_itself(hallpass, serve):
    row = only_row(hallpass, serve, """<html lang="de"><title>Urlaub</title><meta name="description" content="So">
        <meta name="author" content="Personal">
        <meta property="article:modified_time" content="2026-03-04T06:06:07+01:00">
        <p>Anträge gehen an das Büro.""")
    assert re.fullmatch("[0-9a-f]{32}", row["id"])
    assert row.items() >= {"language": "de", "description": "So", "author": "Personal",
                           "modified_at": "2026-03-04T05:06:07Z"}.items()


def test_fields_that_records_agree_in_are_content(hallpass, serve):
    site = serve(handbook(beside=lambda n: f"<div><table><tr><th>Owner<td>Ops<tr><th>Rack<td>R{n}</table></div>"))
    text = by_path(hallpass.crawl(site.url(), *TEXT), site)["/n3"]["markdown"]
    assert "Ops" in text and "R3" in text and "All rights reserved" not in text


def test_a_text_that_recurs_under_each_title_is_content(hallpass, serve):
    alerts = {f"/n{n}": document(f'<div><a href="/">Front page</a></div><div><h1>Alert {n}</h1></div>'
                                 "<div><p>The disk is nearly full.</p></div><div>All rights reserved</div>")
              for n in range(1, 12)}
    site = serve({**handbook(), **alerts})
    text = by_path(hallpass.crawl(site.url(), *TEXT), site)["/n3"]["markdown"]
    assert text.strip() == "# Alert 3\n\nThe disk is nearly full."


def test_headers_state_what_the_page_does_not(hallpass, serve):
    headers = [("Content-Language", "fr, en"), ("Last-Modified", "Wed, 01 Jan 2020 00:00:00 GMT")]
    [row] = rows(hallpass.crawl(serve({"/": Response("<p>Bonjour", headers=headers)}).url(), *TEXT), "pages.jsonl")
    assert (row["language"], row["modified_at"]) == ("fr", "2020-01-01T00:00:00Z")
    assert not row.keys() & {"author", "description", "comments"}


@pytest.mark.parametrize("options, expected", [
    (("--content", "div#text", "--drop", ".ad"), ["Kept", "Also kept"]),
    (("--content", "body > main", "--content", "[lang|=en]"), ["Weather", "Also kept"]),
    (("--content", "body", "--drop", "main, #text > p.note"), ["Kept", "Also kept", "Imprint"]),
    (("--content", ".absent"), ["Weather", "Kept", "Buy", "Also kept"]),
    (("--content", "#text *"), ["Kept", "Buy", "Also kept"]),
])
def test_selectors_choose_the_content_and_what_to_drop_from_it(hallpass, serve, options, expected):
    body = ('<main><p>Weather</p></main><div id="text"><p>Kept</p><p class="ad note">Buy</p>'
            '<p lang="en-GB">Also kept</p><select><option>None</select></div><footer>Imprint</footer>')
    assert only_row(hallpass, serve, body, *options)["markdown"].split("\n\n") == expected


@pytest.mark.parametrize("selector, complaint", [
    ("li:first-child", ":first-child"), ("h1 + p", r"\+ p"), ("div >", "at its end"), ("[a='b]", "closing quote")])
def test_a_bad_selector_is_refused_with_its_fault(hallpass, serve, selector, complaint):
    site = serve({"/": document("text")})
    result = hallpass.crawl(site.url(), *TEXT, "--drop", selector)
    assert (result.code, site.hits("/")) == (2, [])
    assert "--drop" in result.stderr and re.search(complaint, result.stderr)


def test_other_selectors_make_the_text_anew_once(hallpass, serve):
    def view(request):
        is_known = request.headers.get("If-None-Match") == '"1"'
        return Response("" if is_known else "<p>Rule<p class=ad>Buy", 304 if is_known else 200, [("ETag", '"1"')])

    site = serve({"/": view})
    hallpass.crawl(site.url(), *TEXT)
    result = hallpass.crawl(site.url(), *TEXT, "--drop", ".ad")
    assert (rows(result, "pages.jsonl")[0]["markdown"], changes(result)) == ("Rule", {site.url(): "changed"})
    assert "1 changed" in result.stdout + result.stderr
    assert changes(hallpass.crawl(site.url(), *TEXT, "--drop", ".ad")) == {}
    assert [request.status for request in site.hits("/")] == [200, 200, 304]


def test_content_that_a_script_reveals_and_the_values_of_a_form_are_text(hallpass, serve):
    markdown = only_row(hallpass, serve, """<nav><a href="/">Home</a></nav><main style="display:none"><h1>Switch 7</h1>
        <form method="post"><label>Room <input name="room" value="B204"></label><textarea name="notes">Loud</textarea>
        <input type="password" name="key" value="not-for-the-index"></form></main>""")["markdown"]
    assert markdown == "# Switch 7\n\nRoom B204 Loud"


def test_a_cookie_banner_is_not_part_of_the_text_of_a_page_without_a_main_element(hallpass, serve):
    markup = """<div id="cookie-banner"><p>This site stores cookies to count its visitors.</p><button>Accept</button>
        </div><div><h1>Parking</h1><p>Permits are issued at the front desk.</p></div>"""
    assert only_row(hallpass, serve, markup)["markdown"] == "# Parking\n\nPermits are issued at the front desk."


@pytest.mark.parametrize("block, is_kept", [
    ("<p>We use cookies to count our visitors.</p><button>OK</button>", False),
    ('<p>Wir verwenden Cookies.</p><a href="/?a">Ablehnen</a> <a href="/?b">Alle akzeptieren</a>', False),
    ('<p>The front desk has cookies on Fridays.</p><a href="/?c">Recipe</a>', True),
])
def test_a_banner_without_a_name_is_told_by_its_way_to_agree(hallpass, serve, block, is_kept):
    site = serve({"/": document(f"<div><h1>Parking</h1><p>Permits are issued here.</p></div><div>{block}</div>")})
    [row] = rows(hallpass.crawl(site.url(), "--format", "jsonl", "--depth", "1"), "pages.jsonl")
    assert ("cookies" in row["markdown"].lower()) == is_kept


def test_what_follows_a_heading_is_no_banner(hallpass, serve):
    markup = "<h1>Order 17</h1><div><p>Twelve boxes of cookies for the canteen.</p><button>Accept</button></div>"
    assert "Twelve boxes of cookies" in only_row(hallpass, serve, markup + "<p>Ordered on Monday.</p>")["markdown"]


@pytest.mark.parametrize("hidden, extra", [
    ("Try **tray two**, as in [the guide](/guide).", ""),
    ("Try tray two, as in the guide. Then reset it.", "\n\nTry tray two, as in the guide. Then reset it."),
], ids=["its source", "the rest of it"])
def test_a_hidden_twin_of_a_comment_is_left_out_unless_it_says_more(hallpass, serve, hidden, extra):
    markup = f"""<main><h1>Printer</h1><p>It jams.</p></main><div class="comment">
        <div><p>Try <b>tray two</b>, as in the guide.</p></div><div class="raw hidden">{hidden}</div></div>"""
    assert only_row(hallpass, serve, markup)["comments"] == "Try **tray two**, as in the guide." + extra


def test_a_new_comment_is_kept_apart_and_is_a_change(hallpass, serve):
    def ticket(*comments):
        thread = "".join(f'<div class="comment"><p>{text}</p></div>' for text in comments)
        return document(f"<main><h1>Printer</h1><p>It jams.</p></main>{thread}")

    site = serve({"/": ticket("Try tray two.")})
    hallpass.crawl(site.url(), *TEXT)
    site.routes["/"] = ticket("Try tray two.", "That worked.")
    result = hallpass.crawl(site.url(), *TEXT)
    [row] = rows(result, "pages.jsonl")
    assert (row["markdown"], row["comments"]) == ("# Printer\n\nIt jams.", "Try tray two.\n\nThat worked.")
    assert changes(result) == {site.url(): "changed"}


@pytest.mark.parametrize("count", [1, 12])
def test_unmarked_replies_after_the_main_element_are_kept(hallpass, serve, count):
    def ticket(n, replies):
        thread = "".join(f'<div><a href="/">{WORDS[i]}</a><p>{prose(100 * n + i, 4)}</p></div>' for i in range(replies))
        return document(f'<div>Help desk</div><main><h1>{prose(-n, 3)}</h1><p>{prose(n)}</p></main><div>{thread}</div>'
                        '<div class="sidebar"><p>Call 555</p></div><footer>Imprint</footer>')

    site = serve({f"/t{n}": ticket(n, n % 3) for n in range(1, count + 1)})
    starts = [site.url(path) for path in site.routes]
    hallpass.crawl(*starts, *TEXT)
    site.routes["/t1"] = ticket(1, 2)
    result = hallpass.crawl(*starts, *TEXT)
    assert changes(result) == {site.url("/t1"): "changed"}
    for n in range(1, count + 1):
        markdown = by_path(result, site)[f"/t{n}"]["markdown"]
        assert [i for i in range(3) if prose(100 * n + i, 4) in markdown] == list(range(2 if n == 1 else n % 3))
        assert [word for word in ("Help desk", "Call 555", "Imprint") if word in markdown] == []


@pytest.mark.parametrize("count, footer", [(1, "<div>Made by Acme.</div>"), (12, "<div><p>Acme</p><p>Hull</p></div>")])
def test_an_unmarked_footer_after_the_main_element_is_left_out(hallpass, serve, count, footer):
    site = serve({f"/t{n}": document(f"<main><h1>{prose(-n, 3)}</h1><p>{prose(n)}</p></main>{footer}")
                  for n in range(1, count + 1)})
    result = hallpass.crawl(*map(site.url, site.routes), *TEXT)
    assert ["Acme" in row["markdown"] for row in rows(result, "pages.jsonl")] == [False] * count


def test_the_menus_and_dialogs_amid_a_records_text_are_left_out(hallpass, serve):
    def ticket(n):
        warning = "Others depend on this ticket." if n == 5 else "This cannot be undone."
        return document(f'<main><h1>{prose(-n, 3)}</h1><div><div><p>{prose(n)}</p><div class="menu"><div>Quote</div>'
                        f'</div></div><div><button>Open</button></div><div class="modal"><p>{warning}</p></div>'
                        "<div><button>Cancel</button> <button>Save</button></div></div></main><footer>Acme</footer>")

    site = serve({f"/t{n}": ticket(n) for n in range(1, 13)})
    pages = by_path(hallpass.crawl(*map(site.url, site.routes), *TEXT), site)
    assert pages["/t4"]["markdown"] == f"# {prose(-4, 3)}\n\n{prose(4)}\n\nOpen"
    assert pages["/t5"]["markdown"].endswith("Open\n\nOthers depend on this ticket.")


def test_a_few_pages_that_list_the_same_things_keep_their_lists(hallpass, serve):
    table = "".join(f'<tr><td><a href="/n{n}">Part {WORDS[n]}</a><td>' for n in range(1, 16))
    lists = {f"/{name}": document(f'<div><a href="/">Front page</a> Served with care by the office</div><div>'
                                  f'<h1>By {name}</h1><p>{prose(name, 5)}</p><div class="parts"><table>{table}</table>'
                                  "</div></div><div>All rights reserved</div>") for name in ("name", "size", "kind")}
    site = serve({**handbook(30), **lists})
    pages = by_path(hallpass.crawl(site.url(), *map(site.url, lists), *TEXT), site)
    assert [pages[path]["markdown"].count("[Part ") for path in lists] == [15] * 3


def test_the_template_is_left_out_of_every_page_even_the_first(hallpass, serve):
    site = serve(handbook())
    pages = by_path(hallpass.crawl(site.url(), *TEXT), site)
    assert [pages[f"/n{n}"]["markdown"] for n in range(1, 12)] == [
        f"# {prose(-n, 3)}\n\n{prose(n)}" for n in range(1, 12)]
    assert pages["/"]["markdown"].startswith("# ") and pages["/"]["markdown"].endswith(f"]({site.url('/n11')})")


@pytest.mark.parametrize("fields", [
    lambda n: f'<div><dl><dt>Owner<dd>{WORDS[n]}<dt>Place<dd>{WORDS[-n]} hall</dl><a href="/">Back</a></div>',
    lambda n: f"<div><table><tr><th>Net<td>{n}00<tr><th>Tax<td>{n}9<tr><th>Due<td>{n}.5."
              f"<tr><th>Lot<td>7{n}</table></div>",
], ids=["words", "figures"])
def test_the_fields_of_a_record_beside_its_text_are_no_template(hallpass, serve, fields):
    site = serve(handbook(beside=fields))
    markdown = by_path(hallpass.crawl(site.url(), *TEXT), site)["/n3"]["markdown"]
    assert re.search(r"delta\b.* hall|300.*39", markdown.split(prose(3))[1], re.DOTALL)
    assert "rights reserved" not in markdown


REPLIES = ["Try tray two", "Danke, das geht.", "+1", "好了。", "same here", "Fixed in 1.2.3", "Which floor?"]
CONTROLS = '<a href="/">Reply</a> <a href="/">Quote</a> <a href="/">Report</a>'
THREADS = {
    "blocks": lambda texts: "".join(f'<div><a href="/">ann</a><p>{text}</p>{CONTROLS}</div>' for text in texts),
    "box": lambda texts: "<div><h2>Talk</h2>" + ("".join(f"<p>{text}</p>" for text in texts) or "<p>Nothing yet</p>")
                         + f"{CONTROLS}</div>",
    "items": lambda texts: "<ul>" + "".join(f'<li><a href="/">ann</a> {text} {CONTROLS}' for text in texts) + "</ul>",
    "rows": lambda texts: "<table>" + "".join(f"<tr><td>{text}<td>{CONTROLS}" for text in texts) + "</table>",
}


@pytest.mark.parametrize("thread", THREADS)
@pytest.mark.parametrize("count", [lambda n: n % 4, lambda n: int(n % 5 == 0)], ids=["most pages", "few pages"])
def test_short_replies_without_markup_are_no_template(hallpass, serve, thread, count):
    replies = {n: [REPLIES[(n + i) % len(REPLIES)] for i in range(count(n))] for n in range(16)}
    site = serve(handbook(16, beside=lambda n: THREADS[thread](replies[n])))
    pages = by_path(hallpass.crawl(site.url(), *TEXT), site)
    assert [(n, text) for n in range(1, 16) for text in replies[n] if text not in pages[f"/n{n}"]["markdown"]] == []
    assert "Served with care" not in pages["/n5"]["markdown"]


@pytest.mark.parametrize("thread", ["blocks", "box"])
def test_the_first_reply_on_a_site_is_a_change(hallpass, serve, thread):
    site = serve(handbook(beside=lambda n: THREADS[thread]([])))
    assert "Nothing yet" not in by_path(hallpass.crawl(site.url(), *TEXT), site)["/n2"]["markdown"]
    site.routes.update(handbook(beside=lambda n: THREADS[thread](["Done"] if n == 2 else [])))
    result = hallpass.crawl(site.url(), *TEXT)
    assert changes(result) == {site.url("/n2"): "changed"} and "Done" in by_path(result, site)["/n2"]["markdown"]


def test_records_that_differ_only_in_numbers_and_are_quoted_in_lists_keep_their_text(hallpass, serve):
    def page(numbers):
        notes = "".join(f'<div><div><h2><a href="/n{n}">Note {n}</a></h2></div><div><p>Order {n} is paid.</p></div>'
                        f"<div>{CONTROLS}</div></div>" for n in numbers)
        return document(f'<main><div>{CONTROLS}</div><div>{notes}<a href="/a">A</a> <a href="/b">B</a></div></main>')

    site = serve({**{path: page(range(20)) for path in ("/", "/a", "/b")}, **{f"/n{n}": page([n]) for n in range(20)}})
    pages = by_path(hallpass.crawl(site.url(), *TEXT), site)
    assert pages["/n7"]["markdown"].startswith(f"## [Note 7]({site.url('/n7')})\n\nOrder 7 is paid.")


def test_replies_that_differ_only_in_numbers_are_kept(hallpass, serve):
    site = serve(handbook(beside=lambda n: THREADS["box"]([f"Tried port {n + i}0" for i in range(1 + n % 2)])))
    assert "Tried port 40" in by_path(hallpass.crawl(site.url(), *TEXT), site)["/n4"]["markdown"]


def test_a_reworded_footer_is_no_change(hallpass, serve):
    site = serve(handbook(beside=lambda n: f"<div><p>Open on weekdays.</p><p>Request a{n}f</p>{CONTROLS}</div>"))
    hallpass.crawl(site.url(), *TEXT)
    site.routes.update(handbook(beside=lambda n: f"<div><p>Closed today.</p><p>Request {n}c</p>{CONTROLS}</div>"))
    result = hallpass.crawl(site.url(), *TEXT)
    assert changes(result) == {} and "Closed" not in by_path(result, site)["/n2"]["markdown"]


def test_a_short_reply_is_kept_on_a_site_of_one_page(hallpass, serve):
    markup = f"<div><h1>Printer</h1><p>{prose(1, 60)}</p></div>{THREADS['blocks'](['Done'])}<div>{CONTROLS}</div>"
    markdown = only_row(hallpass, serve, markup)["markdown"]
    assert "Done" in markdown and markdown.count("Quote") == 1


def test_a_killed_crawl_gives_the_same_text(hallpass, serve):
    def stalling(request):
        release.wait(30)
        return pages["/n11"]

    release, pages = threading.Event(), handbook()
    site = serve({**pages, "/n11": stalling})
    process = hallpass.start("crawl", "-o", hallpass.output, site.url(), *TEXT)
    wait_until(lambda: re.search('/n1".*"stored"', hallpass.run("list", hallpass.output).stdout))
    process.send_signal(signal.SIGKILL)
    hallpass.finish(process)
    release.set()
    result = hallpass.crawl(site.url(), *TEXT)
    assert by_path(result, site)["/n1"]["markdown"] == f"# {prose(-1, 3)}\n\n{prose(1)}"
    assert len(site.hits("/n1")) == 1


@pytest.mark.real
@pytest.mark.skipif(not postgres.INSTALLED, reason="needs Debian's postgresql package")
def test_a_shared_job_has_one_template_for_all_its_workers(hallpass, serve, tmp_path):
    site = serve(handbook())
    with postgres.running("-F") as server:
        job = ("--state", server.url, "--job", "handbook", *TEXT)
        hallpass.crawl(site.url(), *job)
        site.routes = {path: site.routes[path] for path in ("/", "/n1")}  # too few to learn from
        for _ in range(2):  # a late worker first finishes the run that it has missed
            hallpass.run("crawl", "-o", tmp_path / "other", site.url(), *job, "--accept-changes")
    texts = [json.loads(line)["markdown"] for line in (tmp_path / "other/pages.jsonl").read_text().splitlines()]
    assert f"# {prose(-1, 3)}\n\n{prose(1)}" in texts


def test_a_change_in_the_template_is_none_of_the_pages(hallpass, serve):
    site = serve(handbook())
    hallpass.crawl(site.url(), *TEXT)
    site.routes.update(handbook(motto="Closed on Friday"))
    site.routes["/n2"].body = site.routes["/n2"].body.replace(prose(2), prose(99))
    result = hallpass.crawl(site.url(), *TEXT)
    assert changes(result) == {site.url("/n2"): "changed"}
    assert "0 new, 1 changed, 0 gone" in result.stdout + result.stderr


def test_the_template_of_a_redesigned_site_is_learned_anew(hallpass, serve):
    site = serve(handbook())
    hallpass.crawl(site.url(), *TEXT)
    for response in site.routes.values():
        response.body = response.body.replace("<div>", '<div class="new">')
    assert changes(hallpass.crawl(site.url(), *TEXT)) == {}


def test_pages_that_differ_only_in_the_time_and_the_trail_of_visits_have_not_changed(hallpass, serve):
    def view(request):
        visited.append(request.path)
        trail = " > ".join(f'<a href="{path}">{path}</a>' for path in visited[-4:])
        links = "".join(f'<a href="/n{n}">{prose(-n, 2)}</a>' for n in range(30)) * (request.path == "/")
        return document(f"<nav>{LOGOUT_LINK}</nav><div>You were at: {trail}</div><div><h1>{request.path}</h1>"
                        f"<p>{prose(request.path)}</p>{links}</div><div>Built in 0.{len(visited):03} s</div>")

    visited = []
    app = WebApp(serve, {})
    app.site.gate = lambda request: app(request) or view(request)
    for _ in range(2):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert changes(result) == {}


def wiki(serve, texts, address="/?id={}"):
    def view(request):
        title = request.query.get("id") or request.path.rpartition("/")[2] or "start"
        links = "".join(f'<a href="{address.format(other)}">{other}</a> ' for other in names)
        text = texts.get(title, "This topic does not exist yet. You may create it.")
        return document(f"<nav>{links}</nav><h1>{title}</h1><p>{text}</p><p>{next(clock)} ms</p>", title=title)

    names, clock = [name for name in texts if name != "start"], itertools.count()
    return serve(gate=lambda request: Response("", 404) if request.path == "/robots.txt" else view(request))


def questions(site):
    return [request for request in site.requests if "918273645" in request.target]


@pytest.mark.parametrize("address, names", [
    ("/?id={}", ("rota", "fees", "keys")), ("/note/{}", ("1", "2", "3")), ("/wiki/{}", ("rota", "fees", "keys")),
])
def test_a_page_that_now_says_what_a_missing_page_says_is_gone(hallpass, serve, address, names):
    texts = {"start": "Welcome to us", **dict(zip(names, ("Who works when", "What it costs", "Who has a key")))}
    site = wiki(serve, texts, address)
    url = site.url(address.format(names[0]))
    command = (site.url(), *TEXT, "--connections", "1")
    for _ in range(2):
        hallpass.crawl(*command)
    assert questions(site) == []
    del texts[names[0]]
    assert changes(hallpass.crawl(*command)).get(url) == "gone"
    assert url not in changes(hallpass.crawl(*command))
    assert len(questions(site)) == 1
    texts[names[0]] = "Back by request"
    assert changes(hallpass.crawl(*command)).get(url) == "new"


def test_a_route_that_says_the_same_for_any_id_has_no_missing_pages(hallpass, serve):
    def view(request):
        return document(f"<p>{status}</p>" if request.query else '<a href="/?lang=en">Status</a>')

    status, site = "All systems work", serve({"/": view})
    hallpass.crawl(site.url(), *TEXT)
    status = "The lift is out of order"
    assert changes(hallpass.crawl(site.url(), *TEXT)) == {site.url("/?lang=en"): "changed"}


def test_an_edit_of_the_page_that_unknown_paths_fall_back_to_is_a_change(hallpass, serve):
    texts = {"/": "Welcome to all", "/about": "We make pumps", "/rota": "Ann is in", "/news": "The lift is broken"}
    menu = "<nav>" + "".join(f'<a href="{path}">{path}</a> ' for path in texts) + "</nav>"
    site = serve(gate=lambda request: document(f"{menu}<p>{texts.get(request.path, texts['/news'])}</p>"))
    hallpass.crawl(site.url(), *TEXT)
    texts["/news"] = "The lift works again"
    assert changes(hallpass.crawl(site.url(), *TEXT)) == {site.url("/news"): "changed"}
