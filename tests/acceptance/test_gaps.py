"""The summary, the report, `status` and `routes` tell by route what a copy lacks, and how to fetch it."""

import html
import json
import random
import shlex
import string

import pytest

from lab.site import Response, markers, page, tree
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document


def name(number):
    chance = random.Random(number)
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(3)).capitalize()


def gaps(hallpass):
    return json.loads(hallpass.run("status", hallpass.output, "--json").stdout)["gaps"]


def routes(hallpass):
    lines = hallpass.run("routes", hallpass.output, "--json").stdout.splitlines()
    return {row["route"]: row for row in map(json.loads, lines)}


def says_complete(result):
    return "Complete" in result.stderr, "Complete" in (result.output / "report.html").read_text()


def application(serve, row, view=lambda request: "<p>A page</p>"):
    """The start page has a table of 20 rows."""
    def gate(request):
        table = "<table>" + "".join(f"<tr>{row(n)}" for n in range(20)) + "</table>"
        content = app(request) or (table if request.path == "/" else view(request))
        return content if isinstance(content, Response) else document(f"<nav>{LOGOUT_LINK}</nav>{content}")

    app = WebApp(serve, {})
    app.site.gate = gate
    return app


def record(request):
    return f"<h1>{name(int(request.query['id']))}</h1><p>record{request.query['id']}text</p>"


def test_ordinary_actions_and_other_sites_are_no_gap(hallpass, serve):
    app = application(serve, lambda n: f'<td><a href="/item?id={n}">{name(n)}</a>'
                                       f'<td><a href="/delete?id={n}">Delete</a>'
                                       f'<td><a href="http://elsewhere.test/{n}">{name(-n - 99)}</a>', record)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (gaps(hallpass), says_complete(result)) == ([], (True, True))
    assert "20  /delete?id=*" in result.stderr and "20  http://elsewhere.test/*" in result.stderr
    table = routes(hallpass)
    assert [table["/item?id=*"][key] for key in ("kind", "known", "stored", "options")] == ["content", 20, 20, []]
    assert [table["/delete?id=*"][key] for key in ("kind", "known", "stored")] == ["action", 20, 0]
    assert "/delete?id=*" in hallpass.run("routes", hallpass.output).stdout
    assert "/delete?id=*" in (result.output / "report.html").read_text().partition('id="routes"')[2]


@pytest.mark.parametrize("limit", [("--depth", 2), ("--url-limit", 5), ("--quota", 300)], ids=lambda limit: limit[0])
def test_what_lies_past_a_limit_is_a_gap_that_its_options_close(hallpass, serve, limit):
    site = serve(tree(13))
    result = hallpass.crawl(site.url(), *limit)
    assert (result.code, says_complete(result)) == (0, (False, False))
    for _ in range(3):
        if options := [word for gap in gaps(hallpass) for word in gap["options"]]:
            result = hallpass.crawl(site.url(), *limit, *options)
    assert (result.missing(markers(13)), gaps(hallpass), says_complete(result)) == ([], [], (True, True))


def test_the_failures_of_one_route_are_one_message(hallpass, serve):
    site = serve({"/": page("home", *(f"/report?id={n}" for n in range(30))), "/report": Response("", 451)})
    result = hallpass.crawl(site.url())
    assert (result.code, result.stderr.count("/report?id=")) == (1, 2)
    assert "30  /report?id=*: the server answered 451" in result.stderr


def test_links_that_a_live_session_may_not_use_or_that_are_malformed_are_no_failure(hallpass, serve):
    answers = {"/api": Response('{"code": "needs_nonce"}', 401, content_type="application/json"),
               "/chart": Response("Bad request", 400)}
    app = application(serve, lambda n: '<td><a href="/api">JSON</a><a href="/chart">Chart</a>' * (n == 0),
                      lambda request: answers.get(request.path, Response("", 404)))
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (result.code, [result.listing()[app.url(path)]["state"] for path in answers]) == (0, ["forbidden", "gone"])


def test_the_options_of_a_route_are_printed_so_that_a_shell_passes_them_on_unchanged(hallpass, serve):
    path = "/it's;$(id)/delete"
    app = application(serve, lambda n: f'<td><a href="{html.escape(path)}?id={n}">Delete</a>', record)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    [row] = [row for row in routes(hallpass).values() if row["known"] == 20]
    assert "--allow-action" not in result.stderr  # the summary does not invite a deletion
    table = hallpass.run("routes", hallpass.output).stdout.splitlines()
    printed = next(line for line in table if "(id" in line and "--allow" in line).partition("changes nothing:")[2]
    assert shlex.split(printed) == row["options"]
    hallpass.crawl(app.url(), "-u", ACCOUNT, *row["options"])
    assert len(app.site.hits(path)) == 20


def test_records_that_only_an_edit_form_shows_are_a_gap_with_the_option_that_closes_it(hallpass, serve):
    app = application(serve, lambda n: f'<td><a href="/device.php?action=edit&amp;id={n}">{name(n)}</a>'
                                       f'<td><a href="/device.php?action=delete&amp;id={n}">Delete</a>', record)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    [gap] = gaps(hallpass)
    assert (gap["route"], gap["count"], result.code) == ("/device.php?action=edit&id=*", 20, 0)
    assert shlex.join(gap["options"]) in result.stderr
    assert shlex.join(gap["options"]) in html.unescape((result.output / "report.html").read_text())
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *gap["options"])
    assert (result.missing([f"record{n}text" for n in range(20)]), gaps(hallpass)) == ([], [])
    assert {request.query["action"] for request in app.site.hits("/device.php")} == {"edit"}


@pytest.mark.parametrize("start, link", [("/", "/?action=edit&id="), ("/?action=list", "/?action=edit&entry=")])
def test_records_that_their_list_s_own_script_links_by_number_are_no_pager(hallpass, serve, start, link):
    app = application(serve, lambda n: f'<td><a href="{html.escape(link)}{1001 + n}">{1001 + n}</a><td>{name(n)}')
    result = hallpass.crawl(app.url(start), "-u", ACCOUNT)
    assert [(gap["route"], gap["count"]) for gap in gaps(hallpass)] == [(f"{link}*", 20)]
    assert says_complete(result) == (False, False)


@pytest.mark.parametrize("is_named", [False, True])
def test_an_unknown_control_is_a_gap_where_it_is_the_only_link_of_its_row(hallpass, serve, is_named):
    def row(n):
        title = f'<a href="/item?id={n}">{name(n)}</a>' if is_named else name(n)
        return f'<td>{title}<td><a href="/zb?id={n}">Zorbl</a>'

    hallpass.crawl(application(serve, row, record).url(), "-u", ACCOUNT)
    assert [(gap["route"], gap["count"]) for gap in gaps(hallpass)] == ([] if is_named else [("/zb?id=*", 20)])


def test_a_control_that_names_the_path_of_a_stored_record_is_no_gap(hallpass, serve):
    app = application(serve, lambda n: f'<td><a href="/posts/post{n}/">{name(n)}</a>'
                                       f'<td><a href="/wiki.cgi?do=comment&amp;page=posts%2Fpost{n}">Comment</a>',
                      lambda request: f"<p>{name(request.path)}</p>")
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (app.site.hits("/wiki.cgi"), gaps(hallpass)) == ([], [])


@pytest.mark.parametrize("field, count", [("pos", 1), ("fromId", 1), ("course_id", 0)])
def test_a_button_that_says_next_is_a_pager_if_it_posts_a_position(hallpass, serve, field, count):
    site = serve({"/": document(f'<p>The first rows</p><form method="post"><input type="hidden" name="{field}" '
                                'value="25"><input type="submit" value="&nbsp;&gt;" title="Next"></form>')})
    hallpass.crawl(site.url())
    assert ["further pages" in gap["reason"] for gap in gaps(hallpass)] == [True] * count


COMMANDS = {
    "words": '<a href="/drop?id={n}">Delete</a> <a href="/form?id={n}">Bearbeiten</a>',
    "icons": '<a href="/edit.php?id={n}"><img src="/a.png"></a><a href="/delete.php?id={n}"><img src="/b.png"></a>',
    "alone": '<a href="/edit?id={n}">Edit</a>',
}


@pytest.mark.parametrize("commands", COMMANDS.values(), ids=COMMANDS)
def test_rows_that_have_only_commands_are_a_gap_that_their_edit_form_closes(hallpass, serve, commands):
    app = application(serve, lambda n: f"<td>{name(n)}<td>{commands.format(n=n)}",
                      lambda request: record(request) if "id" in request.query else Response("", 404))
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    [gap] = gaps(hallpass)
    assert (gap["count"], says_complete(result)) == (20, (False, False))
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *gap["options"])
    assert (result.missing([f"record{n}text" for n in range(20)]), gaps(hallpass)) == ([], [])
    assert app.site.hits("/drop") + app.site.hits("/delete.php") == []


def test_forms_whose_addresses_repeat_their_list_s_parameter_are_a_gap(hallpass, serve):
    rows = "".join(f'<tr><td><a href="/edit.php?type=user&amp;dn={name(n).split()[1]}">{name(n)}</a>'
                   for n in range(20))
    app = application(serve, lambda n: '<td><a href="/list.php?type=user">Users</a>' * (n == 0),
                      lambda request: f"<table>{rows}</table>")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert ([gap["count"] for gap in gaps(hallpass)], says_complete(result)) == ([20], (False, False))


@pytest.mark.parametrize("row", [
    '<a href="/{slug}">{name}</a><td><a href="/edit?id={n}">Edit</a> <a href="/delete?id={n}">Delete</a>',
    '{name}<td><a href="/edit?id={n}">Edit</a> <a href="/{slug}">Show</a>',
    '{name}<td><a href="/pages/{n}/?ordering=ord">Zorbl</a>',
    '{name}<td><a href="/approve?id={n}">Approve</a> <a href="/delete?id={n}">Delete</a>',
    '{name}<td><a href="/editactive.php?id={n}&amp;active=0">Yes</a>',
    '{name}<td><a href="/editactive.php?id={n}&amp;active=0"><img src="/a.png"></a>',
    '{name}<td><a href="/x?id={n}">Approve edit</a>',
    '{name}<td><a href="/toggle?id={n}">Modify status</a>',
    '{name}<td><a href="/edit/{n}/publish"><img src="/a.png"></a>',
    '{name}<td><a href="/edit.php?id={n}&amp;action=approve"><img src="/a.png"></a>',
    '{name}<td><a href="/edit.php?id={n}&amp;delete=1"><img src="/a.png"></a>',
    '{name}<td><a href="/x?id={n}" data-method="post">Edit</a>',
], ids=["a name", "a view", "an order", "no form", "a toggle", "a toggle's icon", "a verb in the label",
        "a verb as the path", "a verb in the path", "a verb as a value", "a verb as a name", "a post"])
def test_commands_are_no_gap_where_no_record_hides_behind_them(hallpass, serve, row):
    app = application(serve, lambda n: "<td>" + row.format(n=n, name=name(n), slug=name(n).split()[1]),
                      lambda request: f"<h1>{name(request.path)}</h1><p>{name(request.path * 2)}</p>")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (gaps(hallpass), says_complete(result)) == ([], (True, True))


def test_a_filter_that_every_list_has_once_is_no_gap(hallpass, serve):
    def listing(request):
        shelf = request.query["shelf"]
        return f'<h1>{name(shelf)}</h1><p>{name(shelf * 2)}</p><a href="/zb?only={int(shelf) + 500}">Zorbl</a>'

    app = application(serve, lambda n: f'<td><a href="/list?shelf={n}">{name(n)}</a>', listing)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert routes(hallpass)["/zb?only=*"]["kind"] == "action"
    assert (gaps(hallpass), says_complete(result)) == ([], (True, True))


def test_a_menu_of_languages_and_the_commands_on_a_file_are_no_gap(hallpass, serve):
    languages = {"de-DE": "Deutsch", "fr-FR": "Français", "id-ID": "Bahasa Indonesia", "lv-LV": "Latviešu"}
    links = "".join(f'<a href="/?lang={code}">{label}</a>' for code, label in languages.items())
    links += '<a href="/_edit/notes.md">Edit File</a><a href="/_delete/notes.md">Delete File</a>'
    app = application(serve, lambda n: f"<td>{links * (n == 0)}")
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (routes(hallpass)["/?lang=*"]["stored"], gaps(hallpass)) == (0, [])


def test_names_outside_the_directory_are_a_gap_whose_options_take_that_route_alone(hallpass, serve):
    links = "".join(f'<li><a href="/people/{n}">{name(n)}</a>' for n in range(5))
    site = serve({"/docs/": Response(f'<h1>Team</h1><ul>{links}</ul><a href="/docs/a">Next</a>'),
                  "/docs/a": page("second"), "/shop": page("shop"),
                  **{f"/people/{n}": page(f"person{n}", "/shop") for n in range(5)}})
    hallpass.crawl(site.url("/docs/"))
    [gap] = gaps(hallpass)
    result = hallpass.crawl(site.url("/docs/"), *gap["options"])
    assert (result.missing([f"person{n}" for n in range(5)]), site.hits("/shop"), gaps(hallpass)) == ([], [], [])
    assert result.listing()[site.url("/docs/a")]["state"] == "stored"


def test_the_few_pages_of_a_folder_are_one_gap(hallpass, serve):
    site = serve({"/": page("start", "/team/ann", "/team/bob", "/team/eve", "/about")})
    hallpass.crawl(site.url(), "--depth", "1")
    assert [(gap["route"], gap["count"]) for gap in gaps(hallpass)] == [("/team/*", 3), ("/about", 1)]


@pytest.mark.parametrize("working, expected", [(0, [20]), (10, [])])
def test_names_that_all_give_errors_are_a_gap(hallpass, serve, working, expected):
    def view(request):
        return record(request) if int(request.query.get("id", 99)) < working else Response("", 404)

    app = application(serve, lambda n: f'<td><a href="/item?id={n}">{name(n)}</a>', view)
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert [gap["count"] for gap in gaps(hallpass)] == expected


def test_a_parameter_is_no_sort_order_because_it_has_the_letter_o(hallpass, serve):
    app = application(serve, lambda n: f'<td><a href="/app.php?action=edit&amp;hostid={n}">{name(n)}</a>')
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert [(gap["route"], gap["count"]) for gap in gaps(hallpass)] == [("/app.php?action=edit&hostid=*", 20)]


@pytest.mark.parametrize("has_page", [False, True])
def test_an_edit_form_that_is_linked_by_number_is_a_gap_unless_its_record_has_a_page(hallpass, serve, has_page):
    def row(n):
        title = f'<a href="/item?id={1001 + n}">{name(n)}</a>' if has_page else name(n)
        return f'<td><a href="/?action=edit&amp;t=user&amp;id={1001 + n}">{1001 + n}</a><td>{title}'

    hallpass.crawl(application(serve, row, record).url("/?action=browse&t=user"), "-u", ACCOUNT)
    assert [gap["count"] for gap in gaps(hallpass)] == ([] if has_page else [20])


@pytest.mark.parametrize("link, label, count", [
    ("/cmd.php?cmd=engine&amp;dn=dc%3Dexample%2Cdc%3Dorg", "dc=example,dc=org", 1),
    ("/cmd.php?cmd=engine&amp;lang=de", "de", 0), ("/cmd.php?cmd=purge_cache", "purge_cache", 0)])
def test_a_lone_refused_link_that_is_labelled_with_its_key_is_a_gap(hallpass, serve, link, label, count):
    app = application(serve, lambda n: f'<td><a href="{link}">{label}</a>' if n == 3 else f"<td>{name(n)}")
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert not app.site.hits("/cmd.php")
    assert len(gaps(hallpass)) == count
