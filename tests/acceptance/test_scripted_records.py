"""One small application in many styles: each record is copied or is a gap, and no token is written."""

import json
import secrets
import time

import pytest

from lab.results import rows
from lab.site import Response
from lab.webapp import ACCOUNT, PASSWORD
from test_real_replay import replay  # noqa: F401
from test_scripted_applications import SHELL, as_json, gaps

pytestmark = pytest.mark.real

ITEMS = [{"id": n, "name": f"Gadget {chr(64 + n)}x", "text": f"private text {n} ends"} for n in range(1, 13)]
TEXTS = [item["text"] for item in ITEMS]

# A style replaces some of these functions.
SCRIPT = """
const bar = "<header>Desk <button>Sign out</button></header>", icon = "<svg width=9 height=9></svg>";
let keep = token => localStorage.token = token, kept = () => localStorage.token;
let ask = path => fetch(`/api${path}`, {headers: {Authorization: `Bearer ${kept()}`}});
const api = async path => (await ask(path)).json();
const add = (place, html) => place.insertAdjacentHTML("beforeend", html);
const textOf = async id => { const {name, text} = await api(`/items/${id}`); return `<h2>${name}</h2><p>${text}</p>`; };
let row = item => `<tr data-id=${item.id} style="cursor:pointer"><td>${item.name}<td>new`;
let choose = id => { history.pushState(null, "", `/items/${id}`); show(); };
let wire = (type = "click") => app.querySelectorAll("[data-id]")
    .forEach(each => each.addEventListener(type, () => choose(each.dataset.id, each)));
const draw = (items, more = "") => {
    app.innerHTML = `${bar}<main><table>${items.map(row).join("")}</table><div id=pane></div></main>${more}`;
    wire();
};
let list = async () => draw(await api("/items"));
let detail = async id => app.innerHTML = `${bar}<main id=pane>${await textOf(id)}</main>`;
function logIn() {
    app.innerHTML = '<input id=u placeholder="User name"><input id=p type=password><button id=go>Sign in</button>';
    go.onclick = async () => show(keep((await (await fetch("/in", {method: "POST", body: p.value})).json()).token));
}
const id = () => location.href.match(/items\\/(\\d+)/)?.[1];
let show = () => !kept() ? logIn() : id() ? detail(id()) : list();
onpopstate = () => show();
"""


class Shop:
    def __init__(self, serve, style):
        self.token, self.refresh_token = secrets.token_hex(20), secrets.token_hex(20)
        self.script = Response(f"{SCRIPT}{style}; show();", content_type="text/javascript")
        self.answers = {"/api/items": [{"id": item["id"], "name": item["name"]} for item in ITEMS],
                        "/api/me": {"session": {"refreshToken": self.refresh_token}},
                        **{f"/api/items/{item['id']}": item for item in ITEMS}}
        self.site = serve({"/": SHELL, "/app.js": self.script, "/in": self.log_in,
                           **{f"/items/{item['id']}": SHELL for item in ITEMS}}, gate=self.answer)

    def log_in(self, request):
        self.token = secrets.token_hex(20)
        return as_json({"token": self.token} if request.body.decode() == PASSWORD else {})

    def answer(self, request):
        if request.path not in self.answers:
            return None
        is_known = self.token in request.target + request.headers.get("Authorization", "")
        return as_json(self.answers[request.path]) if is_known else as_json({}, 401)


def copy(hallpass, shop, chromium, *options):
    return hallpass.crawl(shop.site.url(), "-u", ACCOUNT, "--format", "mirror,jsonl,warc", *chromium[1:], *options,
                          timeout=240)


BARE_ROWS = "row = item => `<tr data-id=${item.id}><td>${item.name}`;"
IN_PANE = "choose = async id => pane.innerHTML = await textOf(id);"
IN_DIALOG = """choose = async id => {
    add(document.body, `<dialog id=box class=modal>${await textOf(id)}<button onclick="fetch('/x')">OK</button>`);
    box.showModal();
    box.onclose = event => event.target.remove();
};"""
STYLES = {
    "rows with a listener": BARE_ROWS,
    "a table with a listener": BARE_ROWS + """wire = () => app.querySelector("table")
        .addEventListener("click", event => choose(event.target.closest("tr").dataset.id))""",
    "double clicks": "wire = wire.bind(null, 'dblclick')",
    "double clicks that the widget hears": """list = async () => {
        app.innerHTML = `${bar}<div id=widget><ul>${(await api("/items"))
            .map(item => `<li data-id=${item.id}>${item.name}`).join("")}</ul></div>`;
        widget.addEventListener("dblclick", event => choose(event.target.dataset.id));
    }""",
    "new windows": "choose = id => open(`/items/${id}`)",
    "rows that start alike": """row = item =>
        `<tr data-id=${item.id} style="cursor:pointer"><td>Open<td>${icon} ${item.name}`""",
    "names that are buttons": "row = item => `<tr><td><a data-id=${item.id}>${item.name}</a><td>new`",
    "cards": """list = async () => wire(void (app.innerHTML = bar + (await api("/items"))
        .map(item => `<div role=button data-id=${item.id}><h3>${item.name}</h3><p>new</div>`).join("")))""",
    "a button in each row": """row = item => `<tr><td>${item.name}<td><button data-id=${item.id}>View</button>`
        + `<button onclick="fetch('/x')">Delete</button>`""",
    "an icon that opens a dialog": IN_DIALOG + """row = item =>
        `<tr><td>${item.name}<td><button data-id=${item.id} title=Details aria-haspopup=dialog>${icon}</button>`""",
    "rows that unfold": """choose = async (id, button) => add(button.closest("td"), await textOf(id));
        row = item => `<tr><td>${item.name}<td><button data-id=${item.id} title="Expand row">${icon}</button>`""",
    "details": """row = item => `<tr><td><details data-id=${item.id}><summary>${item.name}</summary></details>`;
        wire = wire.bind(null, "toggle");
        choose = async (id, details) => details.open && add(details, await textOf(id))""",
    "records in the place of a paged list": """
        list = async (page = 0) => draw((await api("/items")).slice(page * 4, page * 4 + 4),
            page < 2 ? `<button onclick="list(${page + 1})">Next</button>` : "");
        choose = async id => { await detail(id); add(app, '<button onclick="list()">Back to the list</button>'); }""",
    "folders": IN_PANE + """list = async (folder = 0) => draw((await api("/items")).slice(folder * 4, folder * 4 + 4),
        `<nav>${["Spring", "Summer", "Winter"].map((name, n) => `<button onclick="list(${n})">${name}</button>`)}`)""",
    "a side column": IN_PANE + """list = async () => wire(void (app.innerHTML = `${bar}
        <div style="float:left;width:200px;height:90vh">${(await api("/items"))
            .map(item => `<button data-id=${item.id}>${item.name}</button>`).join("")}</div><main id=pane></main>`))""",
    **{f"a record that goes when its visit cannot be noted by {name}": f"const note = fail => {send};" + """
        choose = async id => { pane.innerHTML = await textOf(id); note(() => pane.innerHTML = "<p>Sorry"); }"""
       for name, send in [("fetch", 'fetch("/x", {method: "PUT"}).catch(fail)'), ("XHR", """{
        const request = Object.assign(new XMLHttpRequest(), {onerror: fail});
        request.open("PUT", "/x");
        request.send();
    }""")]},
    "a record that comes when that has failed": """choose = id => fetch("/x", {method: "PUT"})
        .catch(async () => pane.innerHTML = await textOf(id))""",
    "rows that go by the pointer's place": """wire = () => app.querySelector("table").onclick = ({clientY}) =>
        choose([...app.querySelectorAll("tr")].find(each => each.getBoundingClientRect().bottom > clientY)
            .dataset.id)""",
    "plain fragments": """row = item => `<tr><td><a href="#items/${item.id}">${item.name}</a>`""",
    "a feed that watches its end": """list = async () => {
        const items = await api("/items");
        app.innerHTML = `${bar}<ul id=feed></ul><div id=end style="height:5px"></div>`;
        new IntersectionObserver(([{isIntersecting}]) => isIntersecting && add(feed, items.splice(0, 4)
            .map(item => `<li><a href="/items/${item.id}">${item.name}</a>`).join(""))).observe(end);
    }""",
    "tabs without roles": """detail = id => app.innerHTML = `${bar}<h1>Item ${id}</h1><ul class=nav-tabs>
        <li><a onclick="textOf(${id}).then(text => pane.innerHTML = text)">Notes</a></ul><div id=pane></div>`""",
    "a written frame": """detail = async id => {
        app.innerHTML = `${bar}<iframe id=letter></iframe>`;
        letter.contentDocument.body.innerHTML = await textOf(id);
    }""",
}


@pytest.mark.parametrize("style", STYLES)
def test_every_record_is_in_the_mirror_and_the_index(hallpass, serve, chromium, style):
    shop = Shop(serve, STYLES[style])
    result = copy(hallpass, shop, chromium)
    index = json.dumps([row.get("markdown") for row in rows(result, "pages.jsonl")])
    assert result.missing(TEXTS) == []
    assert [text for text in TEXTS if index.count(text) != 1] == []
    assert (result.code, gaps(hallpass, result), shop.site.hits("/x")) == (0, [], [])


def test_a_record_brings_no_copy_of_the_panels_around_it(hallpass, serve, chromium):
    shop = Shop(serve, """choose = async id => pane.innerHTML = await textOf(id);
        list = async () => wire(void (app.innerHTML = `${bar}<main><div class=panel id=a>Left</div>
            <div class=panel id=b><table>${(await api("/items")).map(row).join("")}</table><div id=pane></div></div>
            <div class=panel id=c>Right</div></main>`))""")
    [text] = [row["markdown"] for row in rows(copy(hallpass, shop, chromium), "pages.jsonl")]
    assert [text.count(words) for words in (*TEXTS, ITEMS[0]["name"])] == [1] * len(TEXTS) + [2]


def test_exploring_goes_on_while_it_opens_records(hallpass, serve, chromium):
    shop = Shop(serve, "choose = async id => pane.innerHTML = await textOf(id)")
    shop.site.gate = lambda request: time.sleep(5.5 * ("/items/" in request.path)) or shop.answer(request)
    assert copy(hallpass, shop, chromium, "--render-timeout", 15).missing(TEXTS) == []


OUT_OF_REACH = {
    "WebSocket": "detail = () => { app.innerHTML = bar; new WebSocket(`ws://${location.host}/x`); }",
    "blank": "detail = () => app.replaceChildren()",
    "buttons in the rows": "row = item => `<tr><td>${item.name}<td><button data-id=${item.id}>${icon}</button>`",
    "a click took away": "choose = id => { onpopstate = null; detail(id); }",
}


@pytest.mark.parametrize("cause", OUT_OF_REACH)
def test_records_out_of_reach_are_a_gap_that_names_its_cause(hallpass, serve, chromium, cause):
    shop = Shop(serve, OUT_OF_REACH[cause])
    result = copy(hallpass, shop, chromium)
    assert any(cause in row.get("reason", "") for row in result.listing().values())
    assert (len(gaps(hallpass, result)), shop.site.hits("/x")) == (1, [])


@pytest.mark.parametrize("ask", [
    "fetch(`/api${path}?t=${kept()}`)",
    'fetch(`/api${path}`, {headers: {Authorization: `Player Token="${kept()}", Client="Web"`}})',
], ids=["in the query", "among a header's parameters"])
def test_a_token_under_a_name_that_says_nothing_is_masked(hallpass, serve, chromium, ask):
    shop = Shop(serve, f"ask = path => {ask};" + """keep = token => localStorage.k = token; kept = () => localStorage.k;
        detail = async id => api("/me").then(async () =>
            app.innerHTML = `${bar}${await textOf(id)}<img src="/cover/${id}?k=${kept()}">`)""")
    result = copy(hallpass, shop, chromium)
    assert result.missing(TEXTS) == []
    assert result.leaks(shop.token) + result.leaks(shop.refresh_token) == []


def test_an_application_replays_without_its_login_and_its_secrets(hallpass, serve, chromium, replay):  # noqa: F811
    shop = Shop(serve, """const reverse = text => [...text].reverse().join("");
        keep = token => localStorage.user = JSON.stringify({token, a: reverse(token), b: p.value});
        kept = () => JSON.parse(localStorage.user ?? "{}").token;
        list = async () => app.innerHTML = bar + await textOf(3)""")
    result = hallpass.crawl(shop.site.url(), "-u", ACCOUNT, "--format", "wacz", *chromium[1:], timeout=240)
    assert replay(result, shop.site.url()) == [TEXTS[2]]
    assert result.leaks(shop.token) + result.leaks(shop.token[::-1]) + result.leaks(PASSWORD[:10]) == []


GRAPHQL = """
ask = path => fetch("/graphql", {method: "POST", headers: {Authorization: `Bearer ${kept()}`},
    body: JSON.stringify({query: `{ get(path: "${path}") }`})});
row = item => `<tr><td><a href="/items/${item.id}">${item.name}</a>`;
const read = async path => (ask("/admin"), await api(path)).data;
list = async () => { const items = await read("/items"); items ? draw(items) : app.innerHTML = `${bar}Sorry`; };
detail = async id => app.innerHTML = `${bar}<p>${(await read(`/items/${id}`))?.text ?? "Sorry"}`"""


@pytest.mark.parametrize("reads_per_login", [9, 1000])
def test_a_refusal_with_status_200_ends_a_session_unless_it_always_comes(hallpass, serve, chromium, reads_per_login):
    shop, reads = Shop(serve, GRAPHQL), []

    def answer(request):
        path = json.loads(request.body)["query"].split('"')[1]
        is_known = shop.token in request.headers["Authorization"] and reads.count(shop.token) < reads_per_login
        if path == "/admin" or not is_known:
            return as_json({"errors": [{"extensions": {"code": "FORBIDDEN"}}], "data": None})
        reads.append(shop.token)
        return as_json({"data": shop.answers[f"/api{path}"]})

    shop.site.routes["/graphql"] = answer
    result = copy(hallpass, shop, chromium)
    assert (result.code, result.missing(TEXTS)) == (0, [])
    assert (len(shop.site.hits("/in")) > 1) == (reads_per_login == 9)


def test_a_login_that_waits_for_a_refused_post_names_it(hallpass, serve, chromium):
    shop = Shop(serve, 'list = () => fetch("/api/me", {method: "POST"}).then(() => draw([]))')
    assert f"the page needs POST {shop.site.url('/api/me')}" in copy(hallpass, shop, chromium).stderr


def test_a_canvas_and_a_fetched_picture_are_kept(hallpass, serve, chromium):
    shop = Shop(serve, """list = async () => {
        app.innerHTML = `${bar}<canvas id=chart></canvas><img id=photo>`;
        chart.getContext("2d").fillRect(9, 9, 50, 50);
        photo.src = URL.createObjectURL(await (await fetch(chart.toDataURL())).blob());
    }""")
    result = copy(hallpass, shop, chromium)
    page = result.file(shop.site.url()).read_text()
    assert (page.count("data:image/"), "blob:" in page) == (2, False)
    assert "base64" not in (result.output / "pages.jsonl").read_text()


@pytest.mark.parametrize("is_async", ["true", "false"])
def test_an_application_that_cannot_replay_says_so(hallpass, serve, chromium, is_async):
    shop = Shop(serve, f"""const request = new XMLHttpRequest(); request.open("GET", "/app.js", {is_async});
        request.send(); list = async () => app.innerHTML = bar + await textOf(3)""")
    result = hallpass.crawl(shop.site.url(), "-u", ACCOUNT, "--format", "wacz", *chromium[1:], timeout=240)
    assert (result.code, "may not replay" in result.stderr) == (0, is_async == "false")
