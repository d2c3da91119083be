"""Views cost a few samples, and whatever content lies behind them is still found."""

import calendar
import datetime
import itertools
import re
from urllib.parse import urlencode

import pytest

from lab.results import TEXT, indexed
from lab.site import Response, redirect
from lab.webapp import ACCOUNT
from test_routes import application, name, prose

NOINDEX = '<meta name="robots" content="noindex">'
RECORDS = range(1, 41)


def records(serve, controls, other, menu=""):
    """Forty records, each with the links that `controls` gives for its number. `other` answers the rest."""
    def view(request):
        if request.path == "/":
            return "".join(f'<a href="/case?id={n}">{name(n)}</a>' for n in RECORDS)
        if request.path == "/case":
            number = int(request.query["id"])
            return f"<h1>{name(number)}</h1><p>{prose(number)}</p>{controls(number)}"
        return other(request)

    return application(serve, view, menu)


def index_text(result):
    return (result.output / "pages.jsonl").read_text()


@pytest.mark.parametrize("formats", ["jsonl", "mirror"])
def test_the_settings_of_a_view_are_not_tried_in_every_combination(hallpass, serve, formats):
    settings = {"span": "Zeitraum", "bots": "Roboter", "own": "Eigene", "minor": "Kleine", "anon": "Gäste",
                "seen": "Gesehene", "tags": "Marken"}

    def history(request):
        return "<p>No changes.</p>" + "".join(
            f'<a href="/history?{urlencode({**request.query, key: "on"})}">Show {label}</a>'
            for key, label in settings.items() if key not in request.query)

    app = records(serve, lambda n: f'<a href="/history?id={n}">History</a>', history)
    hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", formats)
    assert len([request for request in app.site.hits("/history") if len(request.query) > 1]) <= 100


def test_another_program_behind_the_tools_is_only_sampled(hallpass, serve):
    def other(request):
        if request.path == "/tools":
            return f'{NOINDEX}<a href="/api/index.php">Schnittstelle</a>'
        links = (f'<a href="/api/index.php?action=help&amp;{prose(n, 1)}=yes">{prose(n, 1)}</a>' for n in range(200))
        return f"{NOINDEX}<p>{prose(request.target, 20)}</p>" + "".join(links)

    app = records(serve, lambda n: "", other, '<a href="/tools">Werkzeuge</a>')
    hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert 0 < len(app.site.hits("/api/index.php")) <= 30


@pytest.mark.parametrize("formats", ["jsonl", "mirror,jsonl"])
def test_files_behind_a_view_of_each_record_are_all_fetched(hallpass, serve, formats):
    def other(request):
        number = request.query["id"]
        if request.path == "/info":
            return f'<a href="/get?id={number}">Download</a>'
        return Response(prose(f"file {number}"), content_type="text/plain")

    app = records(serve, lambda n: f'<a href="/info?id={n}">Information</a>', other)
    text = index_text(hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", formats))
    assert [n for n in RECORDS if prose(f"file {n}") not in text] == []


def test_a_control_that_redirects_to_content_is_fetched_whole_in_a_crawl_for_text(hallpass, serve):
    def other(request):
        if request.path == "/download":
            return redirect(f"/files/{prose(request.query['id'], 1)}.txt")
        return Response(prose(request.path), content_type="text/plain")

    app = records(serve, lambda n: f'<a href="/download?id={n}">Download</a>', other)
    text = index_text(hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl"))
    assert [n for n in RECORDS if prose(f"/files/{prose(str(n), 1)}.txt") not in text] == []


def test_of_the_searches_on_a_record_only_the_one_that_brings_content_is_fetched_whole(hallpass, serve):
    def controls(number):
        return "".join(f'<a href="/search?{urlencode({"query": f"{field} = {number}"})}">{label}</a>'
                       for field, label in {"parent": "Kinder", "reply": "Antworten", "twin": "Doppelte"}.items())

    def search(request):
        query = request.query["query"]
        return f"<p>{prose(query)}</p>" if query.startswith("reply") else f"<h1>{query}</h1><p>Nothing found.</p>"

    app = records(serve, controls, search)
    for _ in range(2):
        text = index_text(hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl"))
        assert [n for n in RECORDS if prose(f"reply = {n}") not in text] == []
    assert len({request.target for request in app.site.hits("/search") if "reply" not in request.target}) <= 30


@pytest.mark.parametrize("is_exit", [True, False])
def test_names_that_hold_another_sites_address_are_sampled_unless_they_bring_content(hallpass, serve, is_exit):
    def link(number):
        return f'<a href="/out?{urlencode({"url": f"https://elsewhere.invalid/{number}"})}">{name(-number)}</a>'

    app = records(serve, link, lambda request: f"<p>{'Please wait.' if is_exit else prose(request.target)}</p>")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "mirror,jsonl")
    lines = [url for url in indexed(result) if "/out" in url]
    assert len(lines) <= 1 and len(app.site.hits("/out")) <= 12 if is_exit else len(lines) == len(RECORDS)


def test_a_saved_filter_that_the_session_keeps_narrows_no_other_list(hallpass, serve):
    chosen = []

    def view(request):
        if request.path == "/":
            filters = "".join(f'<a href="/list?query_id={n}">{name(-n)}</a>' for n in range(1, 10))
            return f'{filters}<a href="/board">Board</a>'
        if request.path == "/list":
            chosen.append(request.query["query_id"])
            return f'<a href="/case/{chosen[-1]}">{name(chosen[-1])}</a>' if chosen[-1] == "9" else f"<p>{chosen[-1]}"
        return "<p>Nothing found.</p>" if chosen and request.path == "/board" else f"<p>{prose(request.path)}</p>"

    text = index_text(hallpass.crawl(application(serve, view).url(), "-u", ACCOUNT, "--format", "jsonl"))
    assert [path for path in ("/board", "/case/9") if prose(path) not in text] == []


@pytest.mark.parametrize("address", ["/case?id={n}&query_id=3", "/case/{word}?query_id=3"])
def test_records_whose_links_name_their_lists_filter_are_content(hallpass, serve, address):
    targets = [address.format(n=n, word=prose(n, 1)) for n in RECORDS]

    def view(request):
        if request.path == "/":
            return "".join(f'<a href="{target}">{name(target)}</a>' for target in targets)
        return f"<p>Room {targets.index(request.target)}</p>"

    app = application(serve, view)
    assert set(map(app.url, targets)) <= set(indexed(hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)))


def test_feeds_are_sampled_though_they_show_no_sign_of_the_login(hallpass, serve):
    app = records(serve, lambda n: f'<a href="/feed?id={n}">Feed</a>',
                  lambda request: Response(f"<feed><id>{request.target}</id></feed>", content_type="application/xml"))
    hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
    assert 0 < len(app.site.hits("/feed")) <= 10


def test_a_crawl_for_text_samples_the_pictures_of_a_route_and_takes_its_documents(hallpass, serve):
    def controls(number):
        return "".join(f'<a href="/media?file={number}.{kind}">{name(number)}.{kind}</a>' for kind in ("png", "txt"))

    def media(request):
        if request.query["file"].endswith("png"):
            return Response(b"\x89PNG" + request.target.encode(), content_type="image/png")
        return Response(prose(request.query["file"]), content_type="text/plain")

    app = records(serve, controls, media)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
    assert {app.url(f"/media?file={n}.txt") for n in RECORDS} <= set(indexed(result))
    assert len([target for target in app.site.fetched() if target.endswith("png")]) <= 12


def test_a_counter_on_each_view_is_fetched_about_once_for_each_record(hallpass, serve):
    def counter(number):
        return f'<img src="/count?id=case{number}&amp;{next(clock)}">'

    def other(request):
        if request.path == "/count":
            return Response(b"GIF89a", content_type="image/gif")
        return counter(request.query["id"])

    clock = itertools.count(1798880000)
    views = ("print", "history", "info")
    app = records(serve, lambda n: counter(n) + "".join(f'<a href="/{key}?id={n}">{key}</a>' for key in views), other)
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert len(app.site.hits("/count")) <= 70


def test_a_chart_that_names_its_months_and_exports_each_of_them_ends(hallpass, serve):
    def address(path, month, zoom):
        return f"{path}?month={month % 12 + 1}&amp;year={month // 12}&amp;zoom={zoom}"

    def chart(request):
        if request.path == "/chart.pdf":
            return Response(b"%PDF-1.4 " + request.target.encode(), content_type="application/pdf")
        month, zoom = 12 * int(request.query["year"]) + int(request.query["month"]) - 1, int(request.query["zoom"])
        heads = "".join(f'<th><a href="{address("/chart", n, zoom)}">{n // 12}-{n % 12 + 1}</a>'
                        for n in range(month, month + 6))
        return (f'<table><tr>{heads}</table><a href="{address("/chart", month - 6, zoom)}">Previous</a>'
                f'<a href="{address("/chart", month, 3 - zoom)}">Zoom</a>'
                f'<a href="{address("/chart.pdf", month, zoom)}">PDF</a>')

    app = records(serve, lambda n: "", chart, f'<a href="{address("/chart", 12 * 2024, 1)}">Chart</a>')
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).code == 0
    assert len(app.site.requests) <= 800


def month_grid(number, entry=""):
    year, month = divmod(number, 12)
    rows = "".join("<tr>" + "".join(f"<td>{day or ''}" for day in week)
                   for week in calendar.monthcalendar(year, month + 1))
    links = " | ".join(f'<a href="/agenda?month={n % 12 + 1}&amp;year={n // 12}">{calendar.month_name[n % 12 + 1]}</a>'
                       for n in (number - 1, number + 1))
    return f"<h1>{calendar.month_name[month + 1]} {year}</h1><p>{links}</p><table>{rows}</table><p>{entry}</p>"


def test_a_calendars_blank_months_end_after_years_and_stay_out_of_the_text(hallpass, serve):
    entries = {12 * 2020 + 3: prose("fair"), 12 * 2027: prose("audit")}

    def agenda(request):
        number = 12 * int(request.query["year"]) + int(request.query["month"]) - 1
        return month_grid(number, entries.get(number, ""))

    app = records(serve, lambda n: "", agenda, '<a href="/agenda?month=1&amp;year=2024">Agenda</a>')
    for _ in range(2):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
        assert [entry for entry in entries.values() if entry not in index_text(result)] == []
        assert sum("/agenda" in url for url in indexed(result)) <= 45
    assert len({request.target for request in app.site.hits("/agenda")}) <= 180


@pytest.mark.parametrize("says", [lambda day: f"Sales: {day * 7 % 50}", lambda day: ["Ann", "Bob"][day // 7 % 2]],
                         ids=["a figure", "a roster"])
def test_days_that_differ_in_a_figure_or_a_known_word_keep_their_lines(hallpass, serve, says):
    def report(request):
        day = datetime.date.fromisoformat(request.query["day"])
        onward = f'<a href="/report?day={day + datetime.timedelta(1)}">Next</a>' * (day.month < 4)
        return f"<h1>{day}</h1><p>{says(day.toordinal())}</p>{onward}"

    app = records(serve, lambda n: "", report, '<a href="/report?day=2023-01-01">Report</a>')
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
    assert sum("/report" in url for url in indexed(result)) == 91


def test_each_filter_is_tried_but_not_each_combination_or_its_export(hallpass, serve):
    filters = {"owner": ["ann", "bob", "cem"], "kind": ["bug", "idea", "chore"], "area": ["north", "south"],
               "state": ["open", "closed"], "per_page": ["25", "50"]}

    def listing(request):
        if request.path == "/list.csv":
            return Response(f"query\n{request.target}\n".encode(), content_type="text/csv")
        if request.path == "/old":
            return f"<p>{prose('old')}</p>"
        chosen = {"scope": "all", **request.query}
        links = "".join(f'<a href="/list?{urlencode(sorted({**chosen, key: value}.items()))}">Show {value}</a> '
                        for key, values in filters.items() for value in values)
        is_closed = {key: value for key, value in chosen.items() if key != "scope"} == {"state": "closed"}
        return (f'<p>{links}</p><p><a href="/list.csv?{urlencode(sorted(chosen.items()))}">CSV</a></p>'
                + '<p><a href="/old">The old boiler</a></p>' * is_closed)

    app = records(serve, lambda n: "", listing, '<a href="/list">List</a>')
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
    assert app.url("/old") in indexed(result)
    assert len(app.site.hits("/list")) <= 80 and len(app.site.hits("/list.csv")) <= 30


def test_each_records_feed_is_only_sampled_for_the_text(hallpass, serve):
    def feed(request):
        return Response(f"<rss><title>{request.target}</title></rss>".encode(), content_type="application/rss+xml")

    link = '<link rel="alternate" type="application/rss+xml" href="/x?route=/posts/{}">'
    app = records(serve, link.format, feed)
    hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "jsonl")
    assert 1 <= len(app.site.hits("/x")) <= 10


def test_a_records_style_is_not_changed_and_its_tab_is_read(hallpass, serve):
    def controls(n):
        return (f'<a href="?id={n}&amp;style=split&amp;blanks=ignore">Split view</a> '
                f'<a href="?id={n}&amp;tab=comments">Comments</a>')

    app = records(serve, controls, None)
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert [target for target in app.site.fetched() if "style" in target] == []
    assert any("tab=comments" in target for target in app.site.fetched())


def test_a_zoom_is_not_changed_even_if_the_address_has_its_number_already(hallpass, serve):
    def chart(request):
        return f'<p>{prose("chart")}</p><a href="/chart?month=5&amp;team=3&amp;year=2024&amp;zoom=3">Zoom in</a>'

    app = records(serve, lambda n: "", chart, '<a href="/chart?team=3">Chart</a>')
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert [request.target for request in app.site.hits("/chart")] == ["/chart?team=3"]


def test_a_sort_order_is_refused_in_the_other_spelling_of_its_page_too(hallpass, serve):
    def files(request):
        return f'<p>{prose("files")}</p><a href="/index.php?title=Files&amp;sort=size">Größe</a>'

    app = records(serve, lambda n: "", files, '<a href="/index.php/Files">Files</a>')
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).missing([prose("files")]) == []
    assert app.site.hits("/index.php") == []


def test_a_font_that_is_served_as_plain_text_has_no_line(hallpass, serve):
    def file(request):
        return Response(b"wOF2\0\1" if "woff" in request.path else b"stray \0 byte", content_type="text/plain")

    app = records(serve, lambda n: "", file, '<a href="/sans.woff2">Font</a> <a href="/notes.txt">Notes</a>')
    urls = indexed(hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "mirror,jsonl"))
    assert app.url("/notes.txt") in urls and app.url("/sans.woff2") not in urls


def table_of(serve, row):
    """A list whose rows are given by `row`, and a short answer at every other address."""
    def view(request):
        if request.path == "/":
            return "<table>" + "".join(f"<tr>{row(n)}</tr>" for n in RECORDS) + "</table>"
        return f"<table><tr><th>Room<td>{re.findall('[0-9]+', request.target)[-1]}</table>"

    return application(serve, view)


@pytest.mark.parametrize("key", ["{}", "7c9e6679-7425-40de-944b-e07fc1f90a{:02}"])
@pytest.mark.parametrize("address, label", [
    ("/people/{}", "Show"), ("/people/{}/view", "View"), ("/people/show/{}", '<i class="fa fa-search"></i>'),
    ("/index.php?action=view&id={}", "Anzeigen")])
def test_the_control_that_opens_a_row_without_a_linked_name_leads_to_content(hallpass, serve, key, address, label):
    own = address.format(key)
    app = table_of(serve, lambda n: f'<td>{name(n)}<td><a href="{own.format(n)}">{label}</a> '
                                    f'<a href="/print/{key.format(n)}">Print</a> <a href="/edit/{n}">Edit</a>')
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert set(indexed(result)) == {app.url(), *(app.url(own.format(n)) for n in RECORDS)}


@pytest.mark.parametrize("label", [name, str])
def test_a_control_beside_a_linked_name_or_number_stays_a_view(hallpass, serve, label):
    app = table_of(serve, lambda n: f'<td><a href="/people/{n}">{label(n)}</a>'
                                    f'<td><a href="/people/{n}/print">Print</a> <a href="/history/{n}">History</a>')
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert set(indexed(result)) == {app.url(), *(app.url(f"/people/{n}") for n in RECORDS)}


def test_the_control_that_opens_a_row_of_a_nested_list_leads_to_content(hallpass, serve):
    def view(request):
        if request.path == "/":
            return '<a href="/teams/77/people">People</a>'
        if request.path == "/teams/77/people":
            return "".join(f'<p>{name(n)} <a href="/teams/77/people/{n}">Show</a></p>' for n in RECORDS)
        return f"<table><tr><th>Room<td>{request.path.split('/')[-1]}</table>"

    app = application(serve, view)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert {app.url(f"/teams/77/people/{n}") for n in RECORDS} <= set(indexed(result))


def test_a_sorted_search_on_records_that_repeat_each_other_is_only_sampled(hallpass, serve):
    def view(request):
        if request.path == "/":
            return "".join(f'<p><a href="/user?id={n}">{name(n)}</a>' for n in RECORDS)
        if request.path == "/user":
            number = int(request.query["id"])
            return f'<h1>{name(number)}</h1><a href="/search?order=asc&amp;query=owner%3D{number}">Search</a>'
        return f"<p>Nothing found for {request.query['query']}.</p>"

    app = application(serve, view)
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert 0 < len(app.site.hits("/search")) < len(RECORDS)
