"""Ways from one page to the next that are not a plain anchor."""

import re
from urllib.parse import unquote

import pytest

from lab import offline
from lab.site import Response, page, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, app_with, document


def test_a_start_page_that_only_redirects_by_script_leads_to_the_site(hallpass, serve):
    site = serve({
        "/": document('<script>window.location.href = "/portal/home.html";</script>'),
        "/portal/home.html": page("portalhome", "news.html"),
        "/portal/news.html": page("portalnews"),
    })
    result = hallpass.crawl(site.url())
    assert result.missing(["portalhome", "portalnews"]) == []
    assert result.code == 0


def test_addresses_spelt_out_in_click_handlers_are_followed_but_actions_are_not(hallpass, serve):
    body = f"""{LOGOUT_LINK}<table><tr onclick="location.href='/minutes/march.html'"><td>March</td></tr></table>
        <a href="javascript:window.open('/help/terms.html','help','width=400')">Terms</a>
        <input type="button" value="Rota" onclick="window.location='rota.html'">
        <button onclick="if (confirm('Sure?')) location.href='/x?f=7'">Tidy up</button>
        <button onclick="location.href='/item/3/delete'">Delete</button>"""
    app = WebApp(serve, {
        "/": document(body),
        "/minutes/march.html": document(f"{LOGOUT_LINK}<p>marchminutes</p>"),
        "/help/terms.html": document(f"{LOGOUT_LINK}<p>termsofuse</p>"),
        "/rota.html": document(f"{LOGOUT_LINK}<p>weekendrota</p>"),
    })
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert not app.site.hits("/x") and not app.site.hits("/item/3/delete")
    assert result.missing(["marchminutes", "termsofuse", "weekendrota"]) == []


def test_a_list_whose_next_page_is_named_only_in_a_click_handler_is_followed_to_its_end(hallpass, serve):
    def listing(request):
        first = int(request.query.get("PageFirstRow", 1))
        target = f"?Paged=TRUE&amp;p_ID={first + 29}&amp;PageFirstRow={first + 30}"
        onward = f'<a href="javascript:" onclick="RefreshPageTo(event, &quot;{target}&quot;);return false;">Next</a>'
        return document(f"<p>rowsfrom{first}end</p>{onward if first < 61 else ''}")

    site = serve({"/Lists/Notices/AllItems.aspx": listing})
    result = hallpass.crawl(site.url("/Lists/Notices/AllItems.aspx"))
    assert result.missing(["rowsfrom1end", "rowsfrom31end", "rowsfrom61end"]) == []


def test_pages_that_only_a_jump_menu_names_are_fetched(hallpass, serve):
    menu = """<select onchange="location.href = this.value"><option value="">Choose a year
        <option value="/reports/2023.html">2023<option value="/reports/2024.html">2024</select>"""
    site = serve({"/": document(menu), "/reports/2023.html": page("earlier"), "/reports/2024.html": page("latest")})
    assert hallpass.crawl(site.url()).missing(["<p>earlier", "<p>latest"]) == []


def test_paging_by_postback_is_not_posted_and_the_user_is_told_of_the_gap(hallpass, serve):
    pager = "".join(f"""<a href="javascript:__doPostBack('grid','Page${n}')">{n}</a> """ for n in (2, 3, 4))
    form = f"""<form method="post" action="./Staff.aspx"><input type="hidden" name="__VIEWSTATE" value="dDwtMTA=">
        <input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__EVENTARGUMENT">
        <table><tr><td>The first twenty of eighty people</td></tr><tr><td>1 {pager}</td></tr></table></form>"""
    site = serve({"/Staff.aspx": document(form)})
    result = hallpass.crawl(site.url("/Staff.aspx"))
    assert {request.method for request in site.requests} == {"GET"}
    assert re.search("post ?back|script", result.stderr.replace(str(hallpass.folder), ""), re.IGNORECASE)


def test_a_refresh_header_is_followed_like_a_meta_refresh(hallpass, serve):
    site = serve({
        "/": page("home", "/journal/"),
        "/journal/": Response("<p>One moment</p>", headers=[("Refresh", "0; url=/journal/issue12.html")]),
        "/journal/issue12.html": page("twelfthissue"),
    })
    assert hallpass.crawl(site.url()).holds("twelfthissue")


def test_links_and_images_inside_a_srcdoc_frame_are_fetched(hallpass, serve):
    inner = "<img src='/media/plan.png'><a href='/rooms.html'>Rooms</a>"
    site = serve({
        "/": document(f'<iframe srcdoc="{inner}"></iframe>'),
        "/media/plan.png": Response("floorplanbytes", content_type="image/png"),
        "/rooms.html": page("roomlist"),
    })
    assert hallpass.crawl(site.url()).missing(["floorplanbytes", "roomlist"]) == []


def test_modules_that_a_module_imports_are_fetched(hallpass, serve):
    scripts = {
        "/js/main.js": 'import {draw} from "./chart.js";\ndraw();',
        "/js/chart.js": 'import "../vendor/colours.js";\nexport function draw() { return "chartcode"; }',
        "/vendor/colours.js": 'export const name = "colourcode";',
    }
    site = serve({
        "/": document('<script type="module" src="/js/main.js"></script>'),
        **{path: Response(code, content_type="text/javascript") for path, code in scripts.items()},
    })
    assert hallpass.crawl(site.url(), "--no-render").missing(["chartcode", "colourcode"]) == []


def test_a_video_given_as_a_playlist_is_stored_with_its_segments(hallpass, serve):
    playlist = "application/vnd.apple.mpegurl"
    parts = "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\npart0.ts\n#EXTINF:6,\npart1.ts\n#EXT-X-ENDLIST\n"
    site = serve({
        "/": document(f'<video controls><source src="/talk/all.m3u8" type="{playlist}"></video>'),
        "/talk/all.m3u8": Response("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=800000\nsd/list.m3u8\n", 200, [], playlist),
        "/talk/sd/list.m3u8": Response(parts, content_type=playlist),
        "/talk/sd/part0.ts": Response("firstsegment", content_type="video/mp2t"),
        "/talk/sd/part1.ts": Response("secondsegment", content_type="video/mp2t"),
    })
    assert hallpass.crawl(site.url()).missing(["firstsegment", "secondsegment"]) == []


def test_what_a_script_only_posts_to_or_might_call_is_never_requested(hallpass, serve):
    body = f"""{LOGOUT_LINK}<p>A ticket with enough words to be a page of its own.</p>
        <button onclick="location='/k/1'">Delete</button>
        <b onclick="openIt('/k/2')">Tidy</b><b onclick="run('/k/3')">Tidy</b>
        <iframe srcdoc="<a href=/k/4>Delete</a>"></iframe>
        <script>function openIt(to) {{ fetch(to, {{method: 'POST'}}) }} function later() {{ location = '/k/5' }}
        if (late) location = '/k/6'</script><script>$(function () {{ $('#h').load('/history?id=1') }})</script>"""
    app = WebApp(serve, {"/": document(body), "/history": Response("<p>tickethistory</p>")})
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).holds("tickethistory")
    assert not [request.target for request in app.site.requests if request.target.startswith("/k/")]


def test_what_a_click_has_a_script_request_is_left_alone_unless_it_is_known_to_read(hallpass, serve):
    app = app_with(serve, """<button onclick="$('#n').load('/k/7/plus')">+1</button>
        <b onclick="fetch('/k/hurra').then(r => r.text()).then(t => n.innerHTML = t)">Hurra</b>
        <span hx-get="/k/8/heja">Heja</span><a href="#" onclick="showIn('n', '/k/kudos')">Kudos</a>
        <input type="button" value="Me too" onclick="location = '/k/9/too'">
        <script>function showIn(id, address) { $('#' + id).load(address) }</script>""")
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).code == 0
    assert not [target for target in app.site.fetched() if target.startswith("/k/")]


def test_records_views_and_further_pages_that_a_click_loads_are_fetched(hallpass, serve):
    names = ["Ann Lee", "Bo Chen", "Cy Dorn"]
    rows = "".join(f"""<tr><td hx-get="/people/{n}">{name}<td><b hx-get="/k/{n}/heja">▲ {n * 5}</b>"""
                   for n, name in enumerate(names, 11))
    app = app_with(serve, f"""<table>{rows}</table><button hx-get="/people?page=2">Load more</button>
        <button onclick="$('#n').load('/people/11/past')">History</button>
        <b onclick="$('#n').load('/parts/rota.html')">Rota</b>""")
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    wanted = {"/people/11", "/people/12", "/people/13", "/people?page=2", "/people/11/past", "/parts/rota.html"}
    assert wanted <= app.site.fetched()
    assert not [target for target in app.site.fetched() if target.startswith("/k/")]


WELCOME = "<p>This is the home of the society, with all of its papers.</p>"


@pytest.mark.parametrize("markup, target", [
    ("""<div class="tile">Minutes</div><script>$(".tile").click(() => { location = "/minutes.html" })</script>""",
     "/minutes.html"),
    ("""<ul><li data-page-url="/minutes/march">Minutes of March</li></ul><script>for (const item of items)
        item.addEventListener("click", () => { location.href = item.dataset.pageUrl })</script>""", "/minutes/march"),
    (r"""<script>document.writeln("<li><a href=\"/minutes?a=1&amp;b=2\">Minutes<\/a>")</script>""", "/minutes?a=1&b=2"),
    ('<select name="archive"><option value="/2023/march.html">March 2023</select>', "/2023/march.html"),
    ('<form action="/report.html"><button>Annual report</button></form>', "/report.html"),
    ('<form action="/report.html"><button>2024</button></form>', "/report.html"),
    ('<form action="/case"><input type="hidden" name="id" value="7"><input type="submit" value="View"></form>',
     "/case?id=7"),
    ('<form action="/news"><select name="year" onchange="this.form.submit()"><option>2023</select></form>',
     "/news?year=2023"),
], ids=["listener", "data attribute", "written", "menu", "button", "button with a year", "button with a field",
        "menu of a form"])
def test_other_ways_that_a_person_clicks_are_followed(hallpass, serve, markup, target):
    app = app_with(serve, WELCOME + markup)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render").code == 0
    assert target in app.site.fetched()


def test_actions_in_written_markup_and_behind_listeners_are_left_alone(hallpass, serve):
    app = app_with(serve, WELCOME + r"""<div id="a">Delete</div><div id="b">Tidy</div><span id="c">+1</span>
        <div data-url="/k/4">Remove</div><script>
        a.onclick = () => { location = "/k/1?f=7" }
        b.onclick = () => { if (confirm("Sure?")) location = "/k/2" }
        c.onclick = () => { location = "/k/3/plus" }
        $("div").click(function () { if (confirm("Sure?")) location = $(this).data("url") })
        document.write('<a href="/k/5?f=7">L\u00f6schen</a><a href="/k/6?f=7">' + "Delete" + "</a>")
        </script>""")
    assert hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render").code == 0
    assert not [target for target in app.site.fetched() if target.startswith("/k/")]


def test_a_get_form_that_is_not_known_to_read_is_not_sent_even_without_an_account(hallpass, serve):
    site = serve({"/": document("""<form action="/k/1"><button>Käynnistä</button></form>
        <form action="/k/2.html"><button>Delete</button></form>
        <form action="/k/delete.html"><button>Annual report</button></form>
        <form action="/k/3" onsubmit="return ask()"><button>Show</button></form>
        <form action="/k/4"><input name="q"><button>Search</button></form>
        <form action="/k/5"><select name="day"><option>12</select><button>Varaa</button></form>
        <form action="/k/6"><input type="hidden" name="id" value="7">
            <select name="year" onchange="this.form.submit()"><option>2023</select></form>
        <form action="/k/7" method="post"><button>Show</button></form>""")})
    assert (hallpass.crawl(site.url()).code, site.fetched()) == (0, {"/"})


def test_written_links_and_forms_do_not_keep_a_pages_links_from_being_corrected(hallpass, serve):
    site = serve({
        "/": document(WELCOME + """<script>document.write('<a href="/a b">Minutes</a>')</script>
            <form action="?x=1"><button>Show</button></form><form action="/r.html"><button>Report</button></form>
            <a href="/old">Rota</a>"""),
        "/a%20b": page("minutes"), "/r.html": page("report"), "/old": redirect("/rota"), "/rota": page("rota"),
    })
    result = hallpass.crawl(site.url(), "--no-render")
    home = result.file(site.url())
    written = re.search('write.*?href="(.*?)"', home.read_text())[1].encode().decode("unicode_escape")
    assert home.parent / unquote(written) == result.file(site.url("/a%20b"))
    assert "rota" in offline.titles(home)


def test_what_a_script_file_writes_and_loads_is_fetched(hallpass, serve):
    code = """function menu() { document.write('<a href="staff.html">Staff</a>') }
        $(function () { $("#foot").load("/club/foot.html") })
        if (idle) location = "/club/timeout.html"
    """
    site = serve({"/club/": document(WELCOME + '<script src="js/menu.js"></script>'),
                  "/club/js/menu.js": Response(code, content_type="text/javascript"),
                  "/club/staff.html": page("staff"), "/club/foot.html": page("foot")})
    hallpass.crawl(site.url("/club/"), "--no-render")
    assert site.fetched() == set(site.routes)


@pytest.mark.parametrize("markup", [
    '<div hx-post="/rows" hx-trigger="load"></div>', '<div hx-post="/rows" hx-trigger="revealed"></div>',
    '<button hx-post="/rows" hx-target="#rows">Load more</button>', '<button class="load-more">Show more</button>',
    '<a href="#" data-page="2">2</a>',
])
def test_content_that_only_a_post_or_a_script_file_loads_is_a_gap(hallpass, serve, markup):
    site = serve({"/": document(WELCOME + markup)})
    result = hallpass.crawl(site.url(), "--no-render")
    assert (site.fetched(), "Gaps" in result.stderr) == ({"/"}, True)


MONTHS = '<select name="date" onchange="this.form.submit()"><option>2027-01<option>2027-02</select>'


@pytest.mark.parametrize("markup", [
    f'<form action="/k"><input type="hidden" name="task" value="roof">{MONTHS}</form>', f"<form>{MONTHS}</form>",
    """<script>if (window.expired) document.write('<img src="/k/7">')</script>""",
    """<script>function finish() { document.write('<iframe src="/k?id=7"></iframe>') }</script>""",
    """<table><tr data-url="/k/7"><td>Mend the roof<td><button>Delete</button></table><script>
        button.addEventListener("click", event => { location = event.target.closest("tr").dataset.url })</script>""",
], ids=["a menu with a record's name", "a menu on a record", "a branch", "a function", "a button in a row"])
def test_what_may_act_on_a_record_is_not_requested(hallpass, serve, markup):
    app = WebApp(serve, {"/": document(LOGOUT_LINK + WELCOME + '<a href="/task/7">Mend the roof</a>'),
                         "/task/7": document(f"{LOGOUT_LINK}<p>The roof leaks over the stairs.</p>{markup}")})
    assert hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render").code == 0
    assert app.site.hits("/task/7")
    assert not [target for target in app.site.fetched() if target.startswith("/k") or "2027" in target]


def rows_opened_by(code):
    return f"""<table><tr class="r" data-target="/k/7"><td>Mend the roof</table>
        <script>$(".r").click(function (event) {{ {code} }})</script>"""


@pytest.mark.parametrize("markup, target", [
    (f'<form action="/k"><input type="hidden" name="cat" value="sport">{MONTHS}</form>', "/k?cat=sport&date=2027-02"),
    (f"<form>{MONTHS}</form>", "/news/7?date=2027-02"),
    (rows_opened_by('location = event.target.closest("tr").dataset.target'), "/k/7"),
], ids=["a menu with a name", "a menu on a record", "a listener that climbs"])
def test_what_only_may_act_on_a_record_is_followed_without_credentials(hallpass, serve, markup, target):
    site = serve({"/news/7": document(WELCOME + markup)})
    hallpass.crawl(site.url("/news/7"), "--no-render", "--allow-up")
    assert site.hits(target)


@pytest.mark.parametrize("code", [
    'if (event.target.closest("a")) return; location = this.dataset.target',
    'if ($(event.target).parents("a").length) return; location = $(this).data("target")',
    "parent.location = event.currentTarget.dataset.target",
], ids=["a guard", "a guard in jQuery", "a frame"])
def test_a_row_s_own_listener_is_followed_whatever_else_it_looks_at(hallpass, serve, code):
    app = app_with(serve, WELCOME + rows_opened_by(code))
    hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render")
    assert app.site.hits("/k/7")
