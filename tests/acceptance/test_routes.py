"""hallpass learns a site's routes: it takes the records first, spares the server, and tells what the copy lacks."""

import json
import random
import string

import pytest

from lab.results import TEXT, indexed
from lab.site import Response, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document


def prose(seed, words=40):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(words))


def name(number):
    return prose(f"name {number}", 3).capitalize()


def application(serve, view, menu=""):
    """`view` gives the content for a request, or a whole Response."""
    def gate(request):
        content = app(request) or view(request)
        return content if isinstance(content, Response) else document(f"<nav>{LOGOUT_LINK}{menu}</nav>{content}")

    app = WebApp(serve, {})
    app.site.gate = gate
    return app


def tracker(serve, count):
    """Cases at 25 a page. Each has views of itself, the list has sort orders, and the menu has 30 tools."""
    def listing(page, order):
        numbers = sorted(range(1, count + 1), key=lambda n: random.Random(f"{order}{n}").random() if order else n)
        rows = "".join(f'<tr><td><a href="/case/{n}">{name(n)}</a>' for n in numbers[25 * page - 25:25 * page])
        heads = "".join(f'<th><a href="/?sort={key}">{key}</a>' for key in ("age", "owner", "state", "title"))
        query = f"sort={order}&amp;" * bool(order)
        onward = f'<a href="/?{query}page={page + 1}">Next</a>' * (25 * page < count)
        return f"<h1>Cases</h1><table><tr>{heads}{rows}</table>{onward}"

    def view(request):
        _, section, *rest = request.path.split("/")
        if section == "case":
            number = int(rest[0])
            views = {"print": "Print", "links": "What links here", "info": "Information", "related": "Related changes"}
            tabs = "".join(f'<a href="/case/{number}/{path}">{label}</a>' for path, label in views.items())
            text = f"<p>{prose(number)}</p>" if rest[1:] in ([], ["print"]) else "<p>There is nothing to show.</p>"
            return f"<div>{tabs}</div><h1>{name(number)}</h1>{text}"
        if section == "tool":
            return f"<h1>Tool {rest[0]}</h1><form method=post><input name=q><button>Go</button></form>"
        return listing(int(request.query.get("page", 1)), request.query.get("sort", ""))

    return application(serve, view, "".join(f'<a href="/tool/{n}">Tool {n}</a>' for n in range(30)))


def cases(app, count):
    return {app.url(f"/case/{n}") for n in range(1, count + 1)}


def test_the_records_come_before_their_views_and_the_tools(hallpass, serve):
    app = tracker(serve, 200)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).code == 0
    early = {app.url(request.target) for request in app.site.requests[:280]}
    assert cases(app, 200) <= early


def test_a_mirror_keeps_the_views_of_each_record(hallpass, serve):
    app = tracker(serve, 50)
    listing = hallpass.crawl(app.url(), "-u", ACCOUNT).listing()
    assert {listing[f"{url}/print"]["state"] for url in cases(app, 50)} == {"stored"}


@pytest.mark.parametrize("history", ["/note/{}/history", "/note/{}?do=history"])
def test_so_it_does_where_the_records_repeat_each_other(hallpass, serve, history):
    def view(request):
        match request.path.split("/")[2:]:
            case [n, *_] if "history" in request.target:
                return f"<h1>History of {prose(n, 3)}</h1>"
            case [n]:
                return f'<h1>{prose(n, 3)}</h1><p>{prose(0)}</p><a href="{history.format(n)}">History</a>'
        return "".join(f'<p><a href="/note/{n}">{prose(str(n), 3)}</a>' for n in range(40))

    app = application(serve, view)
    listing = hallpass.crawl(app.url(), "-u", ACCOUNT).listing()
    assert {listing[app.url(history.format(n))]["state"] for n in range(40)} == {"stored"}


def test_a_crawl_for_text_costs_little_more_than_one_request_a_record(hallpass, serve):
    app = tracker(serve, 400)
    urls = indexed(hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl"))
    assert {url for url in urls if "/case/" in url} == cases(app, 400)
    assert len(app.site.requests) <= 550


@pytest.mark.parametrize("label", ["1", "1 closed"])
def test_a_count_that_opens_a_list_is_followed_though_other_such_lists_brought_nothing(hallpass, serve, label):
    def view(request):
        if request.path == "/search":
            number = 7 if request.query["q"] == "closed 57" else 0
            return f'<h1>Search for {request.query["q"]}</h1><a href="/case/{number}">{prose(number, 3)}</a>'
        if request.path.startswith("/case/"):
            return f"<p>{prose(int(request.path[6:]))}</p>"
        return "".join(f'<p>{prose(-n, 2)}: <a href="/search?q=closed+{n}">{label}</a>' for n in range(60))

    result = hallpass.crawl(application(serve, view).url(), "-u", ACCOUNT, "--format", "jsonl", "--connections", "1")
    assert any(url.endswith("/case/7") for url in indexed(result))


@pytest.mark.parametrize("label", ["{state} ({count})", "{count} {state}"])
@pytest.mark.parametrize("address", ["/list?state={}", "/list?view=all&amp;state={}"])
def test_tabs_that_show_their_counts_are_followed(hallpass, serve, address, label):
    def rows(numbers):
        return "".join(f'<p><a href="/case/{n}">{name(n)}</a>' for n in numbers)

    def view(request):
        if request.path.startswith("/case/"):
            return f"<p>{prose(request.path)}</p>"
        if request.query:
            return rows([50 if request.query["state"] == "7" else int(request.query["state"])])
        return rows(range(10)) + "".join(
            f'<a href="{address.format(n)}">{label.format(state=prose(n, 1), count=20 + n)}</a>' for n in range(1, 10))

    app = application(serve, view)
    assert app.url("/case/50") in indexed(hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl"))


def test_routes_lists_each_shape_of_address_once(hallpass, serve):
    app = tracker(serve, 50)
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    routes = [json.loads(line) for line in hallpass.run("routes", hallpass.output, "--json").stdout.splitlines()]
    [records] = [route for route in routes if route["example"] in cases(app, 50)]
    assert (records["kind"], records["known"], records["stored"]) == ("content", 50, 50)
    assert [route["kind"] for route in routes if route["example"].endswith("/print")] == ["view"]
    assert [route["kind"] for route in routes if route["example"].endswith("/logout")] == ["action"]
    assert len(routes) <= 20


def test_a_preview_shows_the_routes_from_a_few_requests_and_keeps_nothing(hallpass, serve):
    app = tracker(serve, 400)
    result = hallpass.run("preview", app.url(), "-u", ACCOUNT)
    assert result.code == 0
    assert "/case/" in result.stdout and "/logout" in result.stdout
    assert len(app.site.requests) <= 80
    assert [path.name for path in hallpass.folder.iterdir()] == ["home"]


def test_a_control_that_every_record_has_is_not_requested_unless_it_is_known_to_read(hallpass, serve):
    """No list of words can hold every language and every application's verbs."""
    def view(request):
        if request.path == "/v.png":
            return Response(b"\x89PNG", content_type="image/png")
        if request.path == "/":
            return "<table>" + "".join(f'<tr><td><a href="/r?n={n}">{name(n)}</a><td><a href="/zb?n={n}">Zorbl</a>'
                                       f'<td><a href="/r?n={n}&amp;k=vex"><img src="/v.png"></a>' for n in range(20))
        number = request.query.get("n")
        return f'<h1>{name(number)}</h1><p>{prose(number)}</p><a href="/q/{number}/wump">Wump</a>'

    app = application(serve, view)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert result.missing([prose(str(n)) for n in range(20)]) == []
    assert [target for target in app.site.fetched() if any(word in target for word in ("zb", "vex", "wump"))] == []
    assert "/zb?n=" in result.stderr


def test_a_logged_in_crawl_does_not_click_sort_orders_which_a_site_may_remember(hallpass, serve):
    app = tracker(serve, 50)
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert [target for target in app.site.fetched() if "sort=" in target] == []


@pytest.mark.parametrize("query", [
    "order%5B0%5D={}", "order[]={}", "stmt=SELECT+*+FROM+t+ORDER+BY+%60t%60.%60{}%60+ASC", "zb={},desc", "zb={}:desc",
])
def test_a_column_s_heading_is_a_sort_order_wherever_its_address_says_so(hallpass, serve, query):
    headings = "".join(f'<th><a href="/?db=shop&amp;{query.format(column)}">{column.title()}</a>'
                       for column in ("town", "due_date", "line2", "owner"))
    files = {"job_desc": "Job", "KEYS.asc": "KEYS", "site+desc": "Site description"}
    rows = "".join(f'<tr><td><a href="/?db=shop&amp;f={file}">{label}</a>' for file, label in files.items())
    app = application(serve, lambda request: f"<p>{prose(request.target)}</p><table><tr>{headings}{rows}</table>")
    hallpass.crawl(app.url("/?db=shop"), "-u", ACCOUNT)
    assert {target for target in app.site.fetched() if "&" in target} == {f"/?db=shop&f={file}" for file in files}


@pytest.mark.parametrize("formats", ["jsonl", "mirror,jsonl"])
def test_an_allowed_control_s_pages_are_content_however_little_they_differ(hallpass, serve, formats):
    def view(request):
        if "id" in request.query:
            return f'<form method="post"><p>Remark <input name="remark" value="Item {request.query["id"]}."></form>'
        return "<table>" + "".join(f'<tr><td>{name(n)}<td><a href="/edit?id={n}">Edit</a>' for n in range(40))

    app = application(serve, view)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", formats, "--allow-action", r"/edit\?id=")
    text = (result.output / "pages.jsonl").read_text()
    assert [n for n in range(40) if f"Item {n}." not in text] == []


def test_records_that_only_an_edit_form_shows_are_a_gap_with_the_option_that_closes_it(hallpass, serve):
    def view(request):
        if "id" in request.query:
            return f"<h1>{name(request.query['id'])}</h1><textarea>{prose(request.query['id'])}</textarea>"
        return "<table>" + "".join(
            f'<tr><td><a href="/device.php?action=edit&amp;id={n}">{name(n)}</a>'
            f'<td><a href="/device.php?action=delete&amp;id={n}">Delete</a>' for n in range(30)) + "</table>"

    app = application(serve, view)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert not app.site.hits("/device.php")
    assert "device.php?action=edit" in result.stderr
    [gap] = json.loads(hallpass.run("status", hallpass.output, "--json").stdout)["gaps"]
    assert gap["count"] == 30
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *gap["options"])
    assert result.missing([prose(str(n)) for n in range(30)]) == []
    assert {request.query["action"] for request in app.site.hits("/device.php")} == {"edit"}
    assert json.loads(hallpass.run("status", hallpass.output, "--json").stdout)["gaps"] == []


def test_a_link_that_sets_a_filter_in_the_session_spoils_no_other_page(hallpass, serve):
    def view(request):
        session = request.cookies["sid"]
        if request.path == "/scope/9":
            narrowed.add(session)
            return redirect("/")
        page = int(request.query.get("page", 1))
        notes = "<p>Nothing found.</p>" if session in narrowed else f"<p>{prose(page)}</p>"
        return notes + f'<a href="/?page={page + 1}">Older</a>' * (page < 12)

    narrowed = set()
    app = application(serve, view, '<a href="/scope/9">Public</a>')
    for _ in range(2):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT)
        assert result.missing([prose(page) for page in range(1, 13)]) == []
    assert len(app.site.hits("/scope/9")) <= 1


def test_a_route_that_always_gives_one_notice_is_sampled_and_kept_out_of_the_text(hallpass, serve):
    def view(request):
        if request.path == "/export":
            return "<h1>Not available</h1><p>This function has been turned off.</p>"
        number = int(request.query.get("id", 0))
        links = "".join(f'<a href="/?id={n}">{name(n)}</a>' for n in range(5 * number + 1, min(5 * number + 6, 150)))
        return f'<p>{prose(number)}</p>{links}<a href="/export?id={number}">Spreadsheet</a>'

    app = application(serve, view)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert result.missing(map(prose, range(150))) == []
    assert len(app.site.hits("/export")) <= 25
    assert len([url for url in indexed(result) if "/export" in url]) <= 1


@pytest.mark.parametrize("records", [1, 2, 12])
def test_choices_on_a_record_are_not_taken_for_names(hallpass, serve, records):
    def view(request):
        if "id" not in request.query:
            return "".join(f'<a href="/case?id={n}">{name(n)}</a>' for n in range(101, 101 + records))
        number = request.query["id"]
        return f"<p>{prose(number)}</p>" + "".join(
            f'<a href="/case?id={number}&amp;owner={n}">{name(n)}</a>' for n in range(2, 12))

    app = application(serve, view)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).code == 0
    assert [request.target for request in app.site.requests if "owner" in request.query] == []
    assert len({request.query["id"] for request in app.site.requests if "id" in request.query}) == records


def test_children_that_hold_their_parents_id_are_all_fetched(hallpass, serve):
    def view(request):
        if "id" not in request.query:
            return "".join(f'<a href="/board?id={n}">{name(n)}</a>' for n in range(101, 105))
        number = request.query["id"]
        return f"<p>{prose(request.target)}</p>" + "".join(
            f'<a href="/board?id={number}&amp;thema={n}">{name(f"{number} {n}")}</a>'
            for n in range(2, 12) if "thema" not in request.query)

    app = application(serve, view)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).code == 0
    assert len({request.target for request in app.site.requests if "thema" in request.query}) == 40


def wiki_with_tools(serve):
    """Ten articles, and a menu's index of tools. One tool lists an orphan, and one pages through texts for ever."""
    def view(request):
        title = request.query.get("title") or request.path.removeprefix("/index.php/")
        if title == "/":
            return "".join(f'<a href="/index.php/{name(n).replace(" ", "_")}">{name(n)}</a>' for n in range(10))
        if not title.startswith("Tool:"):
            return f"<h1>{title}</h1><p>{prose(title)}</p>"
        tools = ["Messages", "Orphans", *(prose(n, 1) for n in range(10))]
        onward = prose(request.target, 2).replace(" ", "-")
        links = {"Tool:Index": "".join(f'<a href="/index.php/Tool:{tool}">{tool}</a>' for tool in tools),
                 "Tool:Orphans": '<a href="/index.php/Orphan">Orphan</a>',
                 "Tool:Messages": f'<a href="/index.php?title={title}&amp;offset={onward}">Next</a>'}
        return f'<meta name="robots" content="noindex"><p>{prose(request.target)}</p>{links.get(title, "")}'

    return application(serve, view, '<a href="/index.php/Tool:Index">Werkzeuge</a>')


def test_a_wikis_tools_end_and_stay_out_of_the_text_in_every_run(hallpass, serve):
    app = wiki_with_tools(serve)
    for _ in range(2):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
        urls = [json.loads(line)["url"] for line in (result.output / "pages.jsonl").read_text().splitlines()]
        assert [url for url in urls if "Tool:" in url and not url.endswith("Index")] == []
        assert app.url("/index.php/Orphan") in urls and sum("Tool:" not in url for url in urls) == 12
    assert sum("offset" in request.query for request in app.site.requests) < 40


def test_a_page_that_differs_only_in_its_image_has_its_line(hallpass, serve):
    def view(request):
        if request.path == "/":
            return '<a href="/east">East wing</a> <a href="/west">West wing</a>'
        return f'<p>{prose("plan")}</p><img src="/plan?of={request.path[1:]}">'

    app = application(serve, view)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
    urls = {json.loads(line)["url"] for line in (result.output / "pages.jsonl").read_text().splitlines()}
    assert {app.url("/east"), app.url("/west")} <= urls


def crawl_with_control(hallpass, serve, control, is_in_list):
    """Ten records, each with the link `control(n)` in its row or on its page. Gives the requests for those."""
    def view(request):
        if request.path == "/":
            return "".join(f'<p><a href="/k/{n}">{name(n)}</a> {control(n) * is_in_list}' for n in range(1, 11))
        has_control = not is_in_list and "heja" not in request.target
        return f"<p>{prose(request.target)}</p>" + (control(int(request.path[3:])) if has_control else "")

    app = application(serve, view)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).missing(prose(f"/k/{n}") for n in range(1, 11)) == []
    return [target for target in app.site.fetched() if "heja" in target]


@pytest.mark.parametrize("is_in_list", [True, False])
@pytest.mark.parametrize("label, address", [
    ("▲ {}", "/k/{}/heja"), ("▲{}", "/heja/{}"), ("{} röster", "/k?n={}&amp;k=heja"), ("{} votes", "/heja.php?id={}"),
    ("Röster: {}", "/heja/{}"), ("{} people like this", "/k/{}/heja"), ("{},200 ♥", "/heja/{}")])
def test_a_control_that_shows_its_count_is_no_name(hallpass, serve, label, address, is_in_list):
    def control(n):  # the fifth record has five votes
        return f'<a href="{address.format(n)}">{label.format(5 if n == 5 else 50 + n)}</a>'

    assert crawl_with_control(hallpass, serve, control, is_in_list) == []


@pytest.mark.parametrize("is_in_list", [True, False])
def test_two_counts_side_by_side_are_no_tabs(hallpass, serve, is_in_list):
    def control(n):
        return "".join(f'<a href="/heja?id={n}&amp;k={way}">{50 + n} {way}</a>' for way in ("upp", "ner"))

    assert crawl_with_control(hallpass, serve, control, is_in_list) == []


@pytest.mark.parametrize("is_in_list", [True, False])
@pytest.mark.parametrize("address", ["/heja/{}", "/heja.php?id={}"])
def test_so_is_a_count_whose_address_has_nothing_of_its_records(hallpass, serve, address, is_in_list):
    def control(n):
        return f'<a href="{address.format(700 + n)}">{n} {"poäng" if n == 1 else "röster"}</a>'

    assert crawl_with_control(hallpass, serve, control, is_in_list) == []


@pytest.mark.parametrize("label", [lambda n: f"{n}00 metres", lambda n: f"{50 + n} {prose(n, 1)}"],
                         ids=["unit", "word"])
def test_names_of_a_number_and_a_word_are_fetched(hallpass, serve, label):
    def view(request):
        return "".join(f'<p><a href="/race/{n}">{label(n)}</a> <a href="/zorbl/{n}">Zorbl</a>'
                       for n in range(1, 11)) if request.path == "/" else f"<p>{prose(request.target)}</p>"

    result = hallpass.crawl(application(serve, view).url(), "-u", ACCOUNT)
    assert result.missing(prose(f"/race/{n}") for n in range(1, 11)) == []


@pytest.mark.parametrize("query, label, count", [("heja=1", "Utan JavaScript", 10), ("nojs=heja", "Hela ärendet", 10),
                                                 ("heja=1", "Heja", 0)])
def test_a_link_in_noscript_is_fetched_if_it_gives_its_page_without_scripts(hallpass, serve, query, label, count):
    def control(n):
        return f'<noscript><a href="/k/{n}?{query}">{label}</a></noscript>'

    assert len(crawl_with_control(hallpass, serve, control, False)) == count


@pytest.mark.parametrize("is_in_list", [True, False])
@pytest.mark.parametrize("label", ["Show and mark read", "Read & archive", "View, then nudge", "Next (marks as seen)",
                                   "Anzeigen und quittieren", "Download invoice and acknowledge"])
def test_a_control_that_reads_and_does_something_else_is_refused(hallpass, serve, label, is_in_list):
    assert crawl_with_control(hallpass, serve, lambda n: f'<a href="/heja/{n}/view">{label}</a>', is_in_list) == []


@pytest.mark.parametrize("label", ["View terms and conditions", "Download (2 MB)", "Show history & statistics",
                                   "Voir en entier", "Invoice {}"])
def test_a_link_that_only_reads_is_fetched_whatever_else_its_label_says(hallpass, serve, label):
    def control(n):
        return f'<a href="/heja/{n}">{label.format(50 + n)}</a>'

    assert len(crawl_with_control(hallpass, serve, control, True)) == 10


def test_a_menus_link_that_reads_and_marks_is_refused(hallpass, serve):
    app = application(serve, lambda request: "<p>Welcome</p>", '<a href="/inbox?heja=1">Show all and mark read</a>')
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert [target for target in app.site.fetched() if "heja" in target] == []


def test_names_that_start_with_a_number_are_fetched_beside_a_control(hallpass, serve):
    def view(request):
        return "".join(f'<p><a href="/house/{n}">{50 + n} Elm Street</a> <a href="/zorbl/{n}">Zorbl</a>'
                       for n in range(10)) if request.path == "/" else f"<p>{prose(request.target)}</p>"

    app = application(serve, view)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).missing(prose(f"/house/{n}") for n in range(10)) == []


def test_the_controls_of_a_record_that_next_leads_to_are_refused_too(hallpass, serve):
    def view(request):
        if request.path == "/":
            return "".join(f'<a href="/case/Show.html?id={n}">{name(n)}</a>' for n in range(1, 6))
        number = int(request.query["id"])
        controls = "".join(f'<a href="/case/Zorbl{key}.html?id={number}">Zorbl {key}</a>' for key in "abcdefghi")
        onward = f'<a href="/case/Show.html?id={number + 1}">Next</a>' * (number < 9)
        return f"<p>{prose(number)}</p>{controls}{onward}"

    app = application(serve, view)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).missing(map(prose, range(1, 10))) == []
    assert [target for target in app.site.fetched() if "Zorbl" in target] == []


def test_a_logout_outside_the_directory_is_an_action(hallpass, serve):
    app = application(serve, lambda request: "<p>Welcome</p>")
    hallpass.crawl(app.url("/wiki/"), "-u", ACCOUNT)
    routes = [json.loads(line) for line in hallpass.run("routes", hallpass.output, "--json").stdout.splitlines()]
    assert [route["kind"] for route in routes if route["example"].endswith("/logout")] == ["action"]


def test_a_random_id_that_happens_to_have_no_digit_is_no_command(hallpass, serve):
    tasks = ["LFtmueDHPtUPEDdZ4osazpA", "G6m2hELz3KKANDvTH-eLpbx", "ON7IV-Tiu_q7HQl1gVPSyHe", "CkmCcgvixim-fxmiXDxVAvm"]

    def view(request):
        if "task" in request.query:
            return f"<p>{prose(request.query['task'])}</p>"
        return "".join(f'<a href="/view.php?task={task}">{name(task)}</a>' for task in tasks)

    app = application(serve, view)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).missing(map(prose, tasks)) == []
