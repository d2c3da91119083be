"""Links that stand in no page: in a drawing, a script's worker or a header."""

import gzip
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from lab import offline
from lab.site import Response, page, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document

PICTURE = Response("picture", content_type="image/png")


def drawing(markup, encoding="utf-8"):
    text = f"""<?xml version="1.0" encoding="{encoding}"?>
        <svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink">{markup}</svg>"""
    return Response(text.encode(encoding), content_type="image/svg+xml")


def test_what_a_drawing_links_and_embeds_is_fetched_and_opens_from_disk(hallpass, serve):
    site = serve({
        "/": document('<object data="/img/plan.svg"></object>'),
        "/img/plan.svg": drawing("""<style>@import "plan.css"; g { fill: url(&quot;/tile?a=1&amp;b=2&quot;) }</style>
            <style><![CDATA[ a > g { cursor: url(/hand?a=1&b=2) } ]]></style><script/>
            <a xlink:href="../old"><text>Boiler room</text></a><a href="/roof"><text>Roof</text></a>
            <image href="photo.png"/><use href="icons.svg#tick"/><use href="#own"/>
            <a href="/missing?a=1&amp;b=2"><text>Cellar</text></a>"""),
        "/img/icons.svg": drawing('<symbol id="tick"><rect width="2" height="2"/></symbol>'),
        "/img/plan.css": Response("g { color: red }", content_type="text/css"),
        "/img/photo.png": PICTURE, "/tile": PICTURE, "/hand": PICTURE,
        "/old": redirect("/boiler"), "/boiler": page("boiler"), "/roof": page("roof"),
    })
    result = hallpass.crawl(site.url(), "--no-render")
    assert site.fetched() == set(site.routes) - {"/tile", "/hand"} | {
        "/tile?a=1&b=2", "/hand?a=1&b=2", "/missing?a=1&b=2"}
    copy = result.file(site.url("/img/plan.svg"))
    *stored, own, missing = [value for element in ElementTree.parse(copy).iter()
                             for name, value in element.items() if name.endswith("href")]
    assert [(copy.parent / unquote(address.split("#")[0])).resolve() for address in stored] == [
        result.file(site.url(path)) for path in ("/boiler", "/roof", "/img/photo.png", "/img/icons.svg")]
    assert (own, missing) == ("#own", site.url("/missing?a=1&b=2"))


def test_the_actions_in_a_drawing_are_left_alone(hallpass, serve):
    app = WebApp(serve, {
        "/": document(f'{LOGOUT_LINK}<img src="/plan.svg">'),
        "/plan.svg": drawing("""<a href="/roof"><text>Roof</text></a>
            <a href="/k/1/delete"><rect/></a><image href="/k/2/delete"/>
            <a xlink:href="/k/3?f=7"><ellipse/><text>Delete</text></a>
            <a xlink:href="/k/4?f=7" xlink:title="Delete"><rect/></a>
            <a href="/k/5?f=7"><title>Löschen</title><rect/></a>
            <a href="/k/6?f=7"><rect/></a><a href="/k/6?f=7"><foreignObject><div>Delete</div></foreignObject></a>
            <a href="/k/8?f=7"><text><![CDATA[Delete]]></text></a>
            <a href="/k/7" onclick="return confirm('Sure?')"><text>Tidy</text></a>""", "iso-8859-1"),
        "/roof": document(f"{LOGOUT_LINK}<p>theroof</p>"),
    })
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render")
    assert result.holds("theroof")
    assert not [target for target in app.site.fetched() if target.startswith("/k/")]
    assert b"/k/" not in result.file(app.url("/plan.svg")).read_bytes()


@pytest.mark.parametrize("body", [
    b'<!DOCTYPE svg [<!ENTITY own "#a">]><svg><g id="a"/><use href="&own;"/><g style="fill: url(&own;)"/></svg>',
    gzip.compress(b'<svg><image href="/photo.png"/></svg>', 0),
], ids=["entities", "packed"])
def test_what_cannot_be_read_in_a_drawing_stays_as_it_is(hallpass, serve, body):
    site = serve({"/": document('<img src="/plan.svg">'), "/plan.svg": Response(body, content_type="image/svg+xml")})
    assert hallpass.crawl(site.url(), "--no-render").file(site.url("/plan.svg")).read_bytes() == body
    assert site.fetched() == set(site.routes)


PROLOG = """<?xml version="1.0"?><!--?xml-stylesheet href="/old.css"?--><!DOCTYPE a [<!ENTITY b "c">]>
    <?xml-stylesheet type="text/css" href='/look?a=1&amp;b=2'?><?xml-stylesheet href="#own"?>
    <?xml-stylesheet href="view.xsl" type="text/xsl"?><?xml-stylesheets href="/other.css"?>"""


def styled_site(serve, body, content_type):
    return serve({
        "/": page("start", "/d/file"), "/d/file": Response(PROLOG + body, content_type=content_type),
        "/look?a=1&b=2": Response("a { top: 0 }", content_type="text/css"),
        "/d/view.xsl": Response("<stylesheet/>", content_type="application/xml"),
    })


@pytest.mark.parametrize("content_type, size", [("text/xml", 1), ("application/atom+xml", 5 << 20)])
def test_the_style_sheets_of_an_xml_file_are_fetched(hallpass, serve, content_type, size):
    body = f'<a><?xml-stylesheet href="/late.css"?>{"x" * size}</a>'
    site = styled_site(serve, body, content_type)
    assert hallpass.crawl(site.url()).file(site.url("/d/file")).read_text() == PROLOG + body
    assert site.fetched() == set(site.routes)


@pytest.mark.parametrize("body, content_type", [
    ('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml"),
    ('<html xmlns="http://www.w3.org/1999/xhtml"><head/><body>Text</body></html>', "application/xhtml+xml"),
    ('<html xmlns="http://www.w3.org/1999/xhtml"><head><base href="/e/"/></head></html>', "application/xhtml+xml"),
], ids=["svg", "xhtml", "base"])
def test_the_style_sheets_before_a_drawing_or_a_page_open_from_disk(hallpass, serve, body, content_type):
    site = styled_site(serve, body, content_type)
    result = hallpass.crawl(site.url(), "--no-render")
    assert site.fetched() == set(site.routes)
    copy = result.file(site.url("/d/file"))
    ElementTree.parse(copy)
    address = copy.read_text().split("href='")[1].split("'")[0]
    assert (copy.parent / unquote(address)).resolve() == result.file(site.url("/look?a=1&b=2"))


def script(code):
    return Response(code, content_type="text/javascript")


def test_workers_and_the_files_that_scripts_name_beside_themselves_are_fetched(hallpass, serve):
    site = serve({
        "/app/": document("""<script>new SharedWorker("shared.js", {name: "a"})</script>
            <script>navigator.serviceWorker.register("/offline.js", {scope: "/"}); shop.register("/k/1.js")</script>
            <script type="module" src="js/main.js"></script>"""),
        "/app/js/main.js": script("""function start() { return new Worker('work/sum.js') }
            const code = new URL("sum.wasm", import.meta.url), other = new URL("other.png", base);
            new Worker(new URL("./packed.js", import.meta.url)); new Worker("part" + n + ".js");
            new Worker("data:text/javascript,1") // new Worker("old.js")
            button.onclick = () => post(new URL("/k/7", import.meta.url))"""),
        "/app/work/sum.js": script('self.importScripts("a.js", "../b.js"); log("c.js")'),
        "/app/js/sum.wasm": Response("code", content_type="application/wasm"), "/offline.js": script("1"),
        **{path: script("1") for path in ("/app/shared.js", "/app/js/packed.js", "/app/work/a.js", "/app/b.js")},
    })
    assert hallpass.crawl(site.url("/app/"), "--no-render").code == 0
    assert site.fetched() == set(site.routes)


@pytest.mark.parametrize("code", [
    'new URL("{}", import.meta.url)', 'new Worker("{}")', 'new SharedWorker("{}")', 'importScripts("{}")',
])
def test_a_command_that_a_script_names_like_a_file_is_left_alone(hallpass, serve, code):
    commands = ["/u/delete.json", "/u/7/cancel.xml", "/u/7/delete.js", "/u/7/delete/all.csv", "/logout.json",
                "/assets/7/delete.js", "/assets/7/archive.json", "/u/7/static/edit.js",
                "/build/12/delete.js", "/build/12/u/7/archive.js", "/build/12/logout.js", "/assets/7/approve.js",
                "/u/alice/static/7/destroy.js", "/u/3f2504e0-4f89-41d3-9a0c-0305e82c3301/static/edit.js"]
    files = ["/i/delete.png", "/i/trash.svg", "/i/delete/16.png", "/i/delete.js", "/i/7/names.json", "/i/edit.wasm",
             "/js/123/edit.js", "/lib/4.2/upload.js", "/static/a1b2c3d4/sync.js", "/static/en/edit.json",
             "/build/12/update.js", "/build/12/work/upload.js"]
    app = WebApp(serve, {
        "/": document(f'{LOGOUT_LINK}<script type="module" src="/build/12/main.js"></script>'),
        "/build/12/main.js": script(";".join(code.format(path) for path in commands + files)),
    })
    listing = hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render").listing()
    assert app.site.fetched() & {*commands, *files} == set(files)
    assert all("--allow-action" in listing[app.url(path)]["reason"] for path in commands)
    hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render", "--allow-action", "cancel")
    assert app.site.fetched() & set(commands) == {"/u/7/cancel.xml"}


def test_an_allowed_worker_is_fetched_from_outside_the_directory_as_any_asset_is(hallpass, serve):
    app = WebApp(serve, {"/app/": document(f'{LOGOUT_LINK}<script>new Worker("/u/7/delete.js")</script>')})
    hallpass.crawl(app.url("/app/"), "-u", ACCOUNT, "--no-render", "--allow-action", "delete")
    assert app.site.hits("/u/7/delete.js")


def test_another_sites_drawing_cannot_lead_back_to_actions(hallpass, serve):
    other = serve({"/font": PICTURE}, host="127.0.0.2")
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<img src="{other.url("/plan.svg")}">'),
                         "/roof": document(f"{LOGOUT_LINK}<p>theroof</p>"), "/i/delete/16.png": PICTURE})
    site = app.url().rstrip("/")
    controls = "".join(f'<a href="{site}/k/{n}/zap"><text>Zap</text></a>' for n in range(1, 5))
    other.routes["/plan.svg"] = drawing(f"""<a href="{site}/roof"><text>Roof</text></a>{controls}
        <a href="{site}/k/5?f=7"><text>Delete</text></a><a href="{site}/k/6?action=zap"><text>View</text></a>
        <image href="{site}/k/7/delete.json"/><image href="{site}/k/8?action=zap"/>
        <image href="{site}/i/delete/16.png"/><image href="/font?action=zap"/>""")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render", "--assets", "all")
    assert not [target for target in app.site.fetched() if target.startswith("/k/")]
    assert result.holds("theroof") and app.site.hits("/i/delete/16.png") and other.hits("/font")


def test_another_sites_drawing_cannot_clear_what_the_site_shows_to_be_an_action(hallpass, serve):
    other = serve({}, host="127.0.0.2")
    rows = "".join(f'<tr><td><a href="/k/{n}">{name}</a>'
                   f'<td><a href="/k/{n}/zap">Zap</a> <a href="/k/{n}?f=7">Delete</a>'
                   for n, name in enumerate(["Boiler", "Roof", "Cellar", "Attic", "Garden"], 1))
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<table>{rows}</table><img src="{other.url("/plan.svg")}">')})
    site = app.url().rstrip("/")
    other.routes["/plan.svg"] = drawing(f"""<a href="{site}/k/1/zap"><text>More</text></a>
        <a href="{site}/k/2?f=7"><text>View</text></a><image href="{site}/k/3/zap"/><image href="{site}/k/4?f=7"/>""")
    hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render", "--assets", "all")
    assert other.hits("/plan.svg")
    assert {target for target in app.site.fetched() if target.startswith("/k/")} == {f"/k/{n}" for n in range(1, 6)}


def test_another_sites_drawing_cannot_clear_an_action_that_an_earlier_run_found(hallpass, serve):
    other = serve({"/plan.svg": drawing("")}, host="127.0.0.2")

    def plan(request):
        body = f'<!doctype html>{LOGOUT_LINK}<a href="/k/2?f=7">Delete</a><img src="{other.url("/plan.svg")}">'
        return Response("", 304) if request.headers.get("If-None-Match") else Response(body, 200, [("ETag", '"a"')])

    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/plan">Plan</a>'), "/plan": plan, "/roof": PICTURE})
    options = ["-u", ACCOUNT, "--no-render", "--assets", "all"]
    hallpass.crawl(app.url(), *options)
    other.routes["/plan.svg"] = drawing(f'<image href="{app.url("/k/2?f=7")}"/><image href="{app.url("/roof")}"/>')
    hallpass.crawl(app.url(), *options)
    assert app.site.hits("/roof") and not app.site.hits("/k/2")


@pytest.mark.parametrize("content_type", ["application/json", "text/html"])
@pytest.mark.parametrize("title, is_action", [
    ('title="Delete"', True), ("title=Delete", True), ("title=Next; title*=UTF-8'de'L%C3%B6schen", True),
    ('title="Next page"', False), ('title="Move to the \\"new\\" office in May"', False),
])
def test_the_title_in_a_link_header_is_its_label(hallpass, serve, content_type, title, is_action):
    headers = [("Link", f"</own.css>; rel=stylesheet, </k/3?f=7>; rel=next; {title}")]
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/rows">Rows</a>'),
                         "/rows": Response(f"<!doctype html>{LOGOUT_LINK}", 200, headers, content_type)})
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert bool(app.site.hits("/k/3")) != is_action


def test_a_list_goes_on_under_a_title_that_all_its_link_headers_share(hallpass, serve):
    def rows(request):
        after = request.query.get("c", "a")
        onward = [("Link", f'<?c={chr(ord(after) + 1)}>; rel=next; title="Fortsetzung folgt"')] if after < "m" else []
        return Response(f'["row{after}"]', 200, onward, "application/json")

    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/rows">Rows</a>'), "/rows": rows})
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).holds('["rowm"]')


def test_a_link_header_names_the_next_page_and_a_style_sheet(hallpass, serve):
    site = serve({
        "/": Response('<!doctype html><a href="/old">Rota</a>', headers=[
            ("Link", '</api>; title="a, </b>; rel=next"; rel="https://example.org/next", </base>; rel=stylesheet'),
            ("link", '<second,part>; REL = "last next", </own.css>;rel=stylesheet, <>; rel=next, <broken')]),
        "/base": Response("b { top: 0 }", content_type="text/css"),
        "/own.css": Response("i { top: 0 }", content_type="text/css"),
        "/second,part": page("second"), "/old": redirect("/rota"), "/rota": page("rota"),
    })
    result = hallpass.crawl(site.url())
    assert site.fetched() == set(site.routes)
    assert offline.targets(result.file(site.url())) == [
        result.file(site.url(path)) for path in ("/base", "/second,part", "/own.css", "/rota")]


def test_a_list_in_json_is_followed_by_its_link_headers_but_not_to_an_action(hallpass, serve):
    def rows(request):
        number = int(request.query.get("page", 1))
        onward = f"?page={number + 1}" if number < 3 else "/k/1/delete"
        return Response(f'["row{number}"]', 200, [("Link", f"<{onward}>; rel=next")], "application/json")

    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/rows">Rows</a>'), "/rows": rows})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "-v")
    assert result.missing(['["row1"]', '["row2"]', '["row3"]']) == []
    assert "has been edited" not in result.stderr
    assert not app.site.hits("/k/1/delete")


def json_page(number, rows):
    return Response(f'{{"page": {number}, "rows": {rows}}}', 200, [("Link", f"<?page={number + 1}>; rel=next")],
                    "application/json")


@pytest.mark.parametrize("answer, is_endless", [
    (lambda n: json_page(n, []), True),
    (lambda n: drawing(f'<text>Sheet {n}</text><a href="?page={n + 1}"><text>Next</text></a>'), True),
    (lambda n: json_page(n, [*range(20 * n, 20 * n + 20)]), False),
], ids=["empty lists", "drawings", "figures"])
def test_a_series_of_files_is_cut_off_if_they_only_count_on(hallpass, serve, answer, is_endless):
    def rows(request):
        number = int(request.query.get("page", 1))
        return answer(number) if number < 2000 else page("thelast")

    site = serve({"/": page("start", "/rows"), "/rows": rows})
    assert hallpass.crawl(site.url(), "--no-render").holds("thelast") != is_endless


@pytest.mark.parametrize("content_type", ["application/json", "text/html"])
def test_an_update_finds_the_next_page_that_an_unchanged_one_has_gained(hallpass, serve, content_type):
    headers = [("ETag", '"a"')]
    site = serve({
        "/": page("start", "/rows"),
        "/rows": lambda request: Response("[1]", 304 if request.headers["If-None-Match"] else 200,
                                          headers, content_type),
        "/rows?page=2": Response('["latest"]', content_type=content_type),
    })
    hallpass.crawl(site.url())
    headers.append(("Link", "<?page=2>; rel=next"))
    for statuses in [304, 200, 200], [200, 200]:
        site.requests.clear()
        assert hallpass.crawl(site.url()).holds("latest")
        assert [request.status for request in site.hits("/rows")] == statuses
