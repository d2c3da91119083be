"""Applications that scripts build: where they keep a login, what they may send, and how they are explored."""

import json
import secrets
import stat
import threading
import time
import zipfile

import pytest

from lab.chromium import markdown_by_url
from lab.results import TEXT, rows
from lab.site import Response
from lab.webapp import ACCOUNT, LOGOUT_LINK, PASSWORD, USER, WebApp, document

SHELL = Response('<!doctype html><title>App</title><div id="app"></div><script src="/app.js"></script>')
real = pytest.mark.real


def as_json(value, status=200):
    return Response(json.dumps(value), status, content_type="application/json")


def application(serve, script, routes=None):
    return serve({"/": SHELL, "/app.js": Response(script, content_type="text/javascript"), **(routes or {})})


def copy(hallpass, site, chromium, *options):
    return hallpass.crawl(site.url(), *TEXT, *chromium[1:], *options, timeout=240)


def gaps(hallpass, result):
    return json.loads(hallpass.run("status", result.output, "--json").stdout)["gaps"]


def test_without_a_browser_or_credentials_a_shell_is_a_failure(hallpass, serve, tmp_path):
    result = hallpass.crawl(application(serve, "").url(), env={"PATH": str(tmp_path)})
    assert result.code == 1
    assert "apt install chromium" in result.stderr


def test_with_no_render_a_shell_is_stored_as_a_gap(hallpass, serve):
    result = hallpass.crawl(application(serve, "").url(), "--no-render")
    assert result.code == 0
    assert [gap["options"] for gap in gaps(hallpass, result)] == [["--render"]]


KEEPERS = {
    "sessionStorage": "const keep = async t => sessionStorage.token = t, kept = async () => sessionStorage.token;",
    "IndexedDB": """
        const done = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
        const store = async () => {
            const request = indexedDB.open("app", 3);
            request.onupgradeneeded = () => request.result.createObjectStore("things");
            return (await done(request)).transaction("things", "readwrite").objectStore("things");
        };
        const keep = async t => done((await store()).put(t, "token"));
        const kept = async () => done((await store()).get("token"));""",
}
# Its token is bytes with a date, among more cached records than are carried over.
KEEPERS["IndexedDB with a cache"] = KEEPERS["IndexedDB"].partition("const keep =")[0] + """
    const keep = async t => {
        const things = await store();
        for (let n = 0; n < 600; n++) things.put(`record ${n}`, n);
        await done(things.put({bytes: new TextEncoder().encode(t), since: new Date()}, "token"));
    };
    const kept = async () => {
        const {bytes, since} = await done((await store()).get("token")) ?? {};
        return since?.getTime() && new TextDecoder().decode(bytes);
    };"""
# It trades the token that it keeps for one that it does not.
LOGIN = """
const post = (path, body) => fetch(path, {method: "POST", body: JSON.stringify(body)}).then(answer => answer.json());
async function show() {
    const {access} = await post("/auth/refresh", {token: await kept()});
    if (access)
        return app.textContent = await (await fetch("/data", {headers: {"X-Access-Token": access}})).text();
    app.innerHTML = '<input id=u placeholder="User name"><input id=p type=password><button id=go>Sign in</button>';
    go.onclick = async () => { await keep((await post("/in", {user: u.value, password: p.value})).token); show(); };
}
show();"""


class Vault:
    def __init__(self, serve, keeper):
        self.token, self.access = secrets.token_hex(20), secrets.token_hex(20)
        self.site = application(serve, KEEPERS[keeper] + LOGIN, {
            "/in": lambda request: as_json(
                {"token": self.token} if json.loads(request.body) == {"user": USER, "password": PASSWORD} else {}),
            "/auth/refresh": lambda request: as_json(
                {"access": self.access} if json.loads(request.body).get("token") == self.token else {}),
            "/data": lambda request: Response("the private text", content_type="text/plain")
            if request.headers.get("X-Access-Token") == self.access else as_json({}, 401)})


@real
@pytest.mark.parametrize("keeper", KEEPERS)
def test_a_login_in_any_storage_serves_the_crawl_and_may_renew_its_token(hallpass, serve, chromium, keeper):
    vault = Vault(serve, keeper)
    result = copy(hallpass, vault.site, chromium, "-u", ACCOUNT, "--format", "mirror,jsonl,warc")
    assert (result.code, result.missing(["the private text"])) == (0, [])
    assert result.leaks(vault.token) + result.leaks(vault.access) == []


@real
def test_a_profile_lets_one_login_serve_a_later_run(hallpass, serve, chromium, tmp_path):
    vault, profile = Vault(serve, "sessionStorage"), tmp_path / "profile"
    login = hallpass.run("login", vault.site.url(), "-u", ACCOUNT, "--profile", profile, *chromium, timeout=240)
    assert login.code == 0
    result = copy(hallpass, vault.site, chromium, "--profile", profile)
    assert (result.code, result.missing(["the private text"])) == (0, [])
    assert len(vault.site.hits("/in")) == 1
    assert stat.S_IMODE(profile.stat().st_mode) == 0o700


@real
def test_a_refused_post_is_a_gap_whose_option_sends_it(hallpass, serve, chromium):
    script = 'fetch("/rpc?m=list", {method: "POST"}).then(r => r.text()).then(text => app.textContent = text)'
    site = application(serve, script, {"/rpc?m=list": Response("the answer", content_type="text/plain")})
    result = copy(hallpass, site, chromium)
    assert site.url("/rpc?m=list") in result.stderr and not site.hits("/rpc?m=list")
    [gap] = gaps(hallpass, result)
    assert copy(hallpass, site, chromium, *gap["options"]).missing(["the answer"]) == []


@real
@pytest.mark.parametrize("paths", [["/rpc/list2", "/rpc/list"], ["/rpc/panel/1", "/rpc/panel/2"]])
def test_a_gaps_options_send_each_request_that_its_page_needs_and_no_command(hallpass, serve, chromium, paths):
    script = f"const paths = {paths};" + """const post = path => fetch(path, {method: "POST"}).then(r => r.text());
        post("/notes/delete").finally(() => Promise.all(paths.map(post))
            .then(texts => app.textContent = texts.join(" ")).finally(() => post("/drafts/delete")))"""
    site = application(serve, script, dict(zip(paths, map(Response, ["the", "answer"]))))
    [gap] = gaps(hallpass, copy(hallpass, site, chromium))
    assert copy(hallpass, site, chromium, *gap["options"]).missing(["the answer"]) == []
    assert {request.path for request in site.requests if request.method == "POST"} == set(paths)


EXPLORED = {
    "virtual": """
        app.innerHTML = '<div id=box style="height:200px;overflow:auto">'
            + '<div id=list style="height:1200px;position:relative">';
        const draw = () => list.innerHTML = [0, 1, 2, 3, 4, 5].map(n => n + Math.floor(box.scrollTop / 40) + 1)
            .filter(n => n <= 30)
            .map(n => `<div style="position:absolute;top:${n * 40 - 40}px">record ${n}.</div>`).join("");
        box.addEventListener("scroll", draw);
        draw();""",
    "more": """
        app.innerHTML = '<ul id=list></ul><button id=more>Load more</button><button id=wipe>Delete all</button>';
        (more.onclick = () => {
            for (let i = 0; i < 10; i++) list.innerHTML += `<li>record ${list.children.length + 1}.`;
            more.hidden = list.children.length == 30;
        })();
        wipe.onclick = () => fetch("/x1");""",
    "numbers": """
        const show = page => app.innerHTML = `<table>${[...Array(10).keys()]
            .map(n => `<tr><td>record ${page * 10 + n - 9}.`)
            .join("")}</table>` + [1, 2, 3].map(n => `<button onclick="show(${n})">${n}</button>`).join("");
        show(1);""",
    "icon": """
        const icon = page => `<button onclick="show(${page})"><svg width=9 height=9></svg></button>`;
        const show = page => app.innerHTML = `<ul>${[...Array(10).keys()]
            .map(n => `<li>record ${page * 10 + n - 9}.`).join("")}</ul>`
            + `<div>${page > 1 ? icon(page - 1) : ""}<p>Page ${page} of 3</p>${page < 3 ? icon(page + 1) : ""}</div>`;
        show(1);""",
    "tabs": """
        const show = tab => app.innerHTML = ["Open", "Closed", "Others"].map((name, n) =>
            `<button role=tab aria-selected=${n == tab} onclick="show(${n})">${name}</button>`).join("")
            + `<p>${[...Array(10).keys()].map(n => `record ${tab * 10 + n + 1}.`).join(" ")}</p>`;
        show(0);""",
    "tabs that take a second click for a double click": """
        app.innerHTML = `<ul class=tabs><li><a>Open</a><li><a>Closed</a><li><a>Others</a></ul><p id=pane></p>`;
        let clicks = 0;
        app.querySelectorAll("a").forEach((tab, n) => tab.onclick = () => {
            if (++clicks == 2)
                return pane.textContent = "Rename this tab";
            tab.className = "active";
            pane.textContent = [...Array(10).keys()].map(each => `record ${n * 10 + each + 1}.`).join(" ");
        });""",
    "many tabs that are anchors": """
        app.innerHTML = `<ul id=sheet-tabs>${[...Array(30).keys()]
            .map(n => `<li><a href="#s${n + 1}">Sheet ${n + 1}</a><span></span>`).join("")}</ul><main id=pane></main>`
            + '<div style="height:99px;overflow:auto" onscroll="0"><hr style="height:900px"></div>'.repeat(3);
        const show = n => pane.innerHTML = `<p>record ${n}.</p>`;
        app.querySelectorAll("a").forEach((tab, n) => tab.onclick = event => (event.preventDefault(), show(n + 1)));
        show(1);""",
}


@real
@pytest.mark.parametrize("kind", EXPLORED)
def test_a_list_is_stored_with_each_of_its_rows_once(hallpass, serve, chromium, kind):
    site = application(serve, EXPLORED[kind])
    result = copy(hallpass, site, chromium)
    text = markdown_by_url(result)[site.url()]
    assert [n for n in range(1, 31) if text.count(f"record {n}.") != 1] == []
    assert (site.hits("/x1"), gaps(hallpass, result)) == ([], [])


@real
def test_an_endless_feed_costs_one_page_and_is_a_gap(hallpass, serve, chromium):
    script = """app.innerHTML = '<ul id=list></ul><button id=more>More</button>';
        more.onclick = () => list.innerHTML += `<li>entry ${list.children.length}`;"""
    result = copy(hallpass, application(serve, script), chromium)
    assert (result.code, len(gaps(hallpass, result))) == (0, 1)


# Its rows push their addresses, and it draws the record at once. `FOLLOWS` says whether it also heeds the history.
ROUTER = """
function show(path) {
    const id = path.match(/\\d+/);
    app.innerHTML = id ? `<h1>Record</h1><p>text of record ${id}.</p>`
        : [...Array(8).keys()].map(n => `<div class=row style="cursor:pointer">Record ${n + 1}</div>`).join("");
    app.querySelectorAll(".row").forEach((row, n) => row.onclick = () => {
        history.pushState(null, "", `/records/${n + 1}`);
        show(`/records/${n + 1}`);
    });
}
onpopstate = () => (FOLLOWS || location.pathname == "/") && show(location.pathname);
fetch("/boot").then(() => show(location.pathname));"""


@real
@pytest.mark.parametrize("follows", [True, False])
def test_pushed_addresses_are_pages_reached_by_moves_where_those_work(hallpass, serve, chromium, follows):
    records = {f"/records/{n}": SHELL for n in range(1, 9)}
    site = application(serve, f"const FOLLOWS = {json.dumps(follows)};{ROUTER}", {"/boot": as_json({}), **records})
    result = copy(hallpass, site, chromium, "--tabs", "1")
    pages = {row["url"]: row["markdown"] for row in rows(result, "pages.jsonl")}
    assert [n for n in range(1, 9) if f"text of record {n}." not in pages.get(site.url(f"/records/{n}"), "")] == []
    assert len(site.hits("/boot")) == (3 if follows else 9)


@pytest.mark.parametrize("script, options", [
    ('fetch("/body").then(r => r.text()).then(t => document.getElementById("mails").innerHTML = t)', [["--render"]]),
    ('q.onkeyup = () => fetch("/hints").then(r => r.text()).then(text => mails.innerHTML = text)', []),
])
def test_a_body_that_a_script_loads_into_a_served_page_is_a_gap(hallpass, serve, script, options):
    site = serve({"/": Response(f'<h1>Ticket 7</h1><div id="mails">Loading...</div><script>{script}</script>')})
    assert [gap["options"] for gap in gaps(hallpass, hallpass.crawl(site.url()))] == options


@pytest.mark.parametrize("body, options", [
    ('<h1>Users</h1><div id="app"></div><script src="/b.js"></script>', [["--render"]]),
    ('<div id="react-admin"> <script src="/b.js"></script> </div><div>Version 5</div>', [["--render"]]),
    ('<table><tr><td>Room 7</td></table><div id="modal-root"></div><script src="/b.js"></script>', []),
    ('<h1>Users</h1><div id="toasts"></div><script src="/b.js"></script>', []),
])
def test_an_application_that_is_mounted_in_a_served_frame_is_a_gap(hallpass, serve, body, options):
    site = serve({"/": Response(f'<nav><a href="/">Home</a></nav>{body}')})
    assert [gap["options"] for gap in gaps(hallpass, hallpass.crawl(site.url()))] == options


@real
def test_the_option_for_a_refused_request_with_a_masked_token_lets_it_through(hallpass, serve, chromium):
    app = WebApp(serve, {"/": document(f"""{LOGOUT_LINK}<meta name="csrf-token" content="{secrets.token_hex(16)}">
        <main></main><script>fetch("/rows?_xsrf=" + document.querySelector("[name=csrf-token]").content)
        .then(answer => answer.text()).then(text => document.querySelector("main").append(text))</script>"""),
                         "/rows": Response("all the rows")})
    [gap] = gaps(hallpass, copy(hallpass, app.site, chromium, "--render", "-u", ACCOUNT))
    result = copy(hallpass, app.site, chromium, "--render", "-u", ACCOUNT, *gap["options"])
    assert result.missing(["all the rows"]) == []


@pytest.mark.parametrize("script, options", [("list.run('nextpage')", ["--render"]), ("__doPostBack('page')", [])])
def test_the_gap_of_a_pager_names_rendering_unless_it_posts(hallpass, serve, script, options):
    site = serve({"/": Response(f'<h1>Inbox</h1><a href="#" onclick="{script}">Next</a>')})
    assert [gap["options"] for gap in gaps(hallpass, hallpass.crawl(site.url()))] == [options]


@real
@pytest.mark.parametrize("address, is_gap", [("/?action=list&refresh=1", True), ("/closed/list", True),
                                             ("/logout", False), ("/mails/7/delete", False)])
def test_a_refused_get_is_a_gap_unless_it_is_plainly_a_command(hallpass, serve, chromium, address, is_gap):
    robots = Response("User-agent: *\nDisallow: /closed/", content_type="text/plain")
    site = application(serve, f'app.textContent = "Inbox"; fetch("{address}")', {"/robots.txt": robots})
    result = copy(hallpass, site, chromium, "-H", "X-Key: letmein-letmein")
    assert (site.hits(address), len(gaps(hallpass, result))) == ([], is_gap)
    if "?" in address:  # the pattern must not allow the other commands of that path
        assert gaps(hallpass, result)[0]["options"][1].endswith(r"/\?action=list&refresh=[0-9]+$")


@real
@pytest.mark.parametrize("answers", [0, 1])
def test_a_page_with_a_long_poll_is_explored_and_updated(hallpass, serve, chromium, answers):
    end = threading.Event()
    script = f'const ask = n => fetch(`/x?n=${{n}}`).then(() => ask(n + 1)); ask(0); {EXPLORED["tabs"]}'
    site = application(serve, script)

    def news(number):
        if number >= answers:
            end.wait(240)
        yield b"[]"

    site.routes["/x"] = lambda request: Response(news(int(request.query["n"])), content_type="application/json")
    for _ in range(2):
        result = copy(hallpass, site, chromium, "--render-timeout", 15)
        assert (result.code, result.missing(["record 30."]), len(gaps(hallpass, result))) == (0, [], 1)
    end.set()


@real
def test_a_slow_answer_is_no_long_poll_whatever_its_name(hallpass, serve, chromium):
    site = application(serve, 'fetch("/events").then(answer => answer.text()).then(text => app.append(text))',
                       {"/events": lambda request: time.sleep(7) or as_json("the agenda")})
    result = copy(hallpass, site, chromium)
    assert (result.missing(["the agenda"]), gaps(hallpass, result)) == ([], [])


NEWS = """fetch("/upgrades").catch(() => {});
    const show = () => fetch(`/data${location.pathname}`).then(answer => answer.json())
        .then(({html}) => app.innerHTML = html, () => app.innerHTML = "<p>Sorry, nothing can be shown just now.");
    (onpopstate = show)();"""


@real
def test_a_request_that_always_fails_holds_up_no_update_and_a_new_failure_does(hallpass, serve, chromium):
    site = application(serve, NEWS, {"/upgrades": Response("", 500)})

    def night(text, *options):
        site.routes["/data/"] = as_json({"html": text}) if text else Response("", 500)
        result = copy(hallpass, site, chromium, "--retries", 0, *options)
        return result.code, markdown_by_url(result)[site.url()].split()[0]

    nights = [night("long " * 900), night("short " * 300), night(None)]
    assert nights == [(0, "long"), (0, "short"), (1, "short")]
    assert night(None, "--accept-changes") == (0, "Sorry,")


@real
def test_a_record_that_always_fails_does_not_excuse_the_others(hallpass, serve, chromium):
    script = """Promise.all([1, 2, 3].map(n => fetch(`/parts/${n}`).then(r => r.ok ? r.text() : "Sorry")))
        .then(texts => app.textContent = texts.join(" "))"""
    site = application(serve, script, {"/parts/3": Response("", 500)})
    for status, code in (200, 0), (500, 1):
        site.routes.update({f"/parts/{n}": Response(f"part {n}", status) for n in (1, 2)})
        result = copy(hallpass, site, chromium, "--retries", 0)
        assert (result.code, result.missing(["part 1 part 2"])) == (code, [])


@real
def test_a_request_that_fails_from_now_on_and_changes_nothing_holds_up_no_update(hallpass, serve, chromium):
    site = application(serve, NEWS)
    for status, text in (200, "first"), (500, "first"), (500, "second"):
        site.routes.update({"/upgrades": Response("", status), "/data/": as_json({"html": text})})
        result = copy(hallpass, site, chromium, "--retries", 0)
        assert (result.code, result.missing([text])) == (0, [])


@real
def test_a_page_that_was_moved_to_may_later_be_loaded_with_its_applications_failure(hallpass, serve, chromium):
    paths = [f"/notes/{n}" for n in range(6)]
    site = application(serve, NEWS, {"/upgrades": Response("", 500), **{path: SHELL for path in paths}})
    site.routes["/data/"] = as_json({"html": "".join(f'<a href="{path}">Note</a>' for path in paths)})
    for edition in "first", "second":
        site.routes.update({f"/data{path}": as_json({"html": f"{edition} {path}"}) for path in paths})
        result = copy(hallpass, site, chromium, "--retries", 0, "--tabs", 1)
        assert (result.code, result.missing([f"{edition} {path}" for path in paths])) == (0, [])
        site.routes["/app.js"].body = NEWS.replace("(onpopstate = show)", "show")


def template(blanks, loop='v-for="row in rows"'):
    cells = "<td>{{ row }}" * blanks
    return Response(f"""<a href="/">Folders</a><table id=list><tr {loop}>{cells}</table>
        <script>list.innerHTML = "<tr><td>record " + 7 * 6</script>""")


def test_the_login_form_in_a_template_is_left_to_the_browser(hallpass, serve, tmp_path):
    form = '<form ng-submit="enter()"><input name="user"><input name="password" type="password"><button>Go</form>'
    site = serve({"/": Response(form + template(12).body)})
    result = hallpass.crawl(site.url(), "-u", ACCOUNT, env={"PATH": str(tmp_path)})
    assert (result.code, {request.method for request in site.requests}) == (3, {"GET"})
    assert "apt install chromium" in result.stderr


@real
def test_a_template_that_is_filled_in_place_is_an_application(hallpass, serve, chromium):
    assert copy(hallpass, serve({"/": template(12)}), chromium).missing(["record 42"]) == []


@pytest.mark.parametrize("page, options", [(template(2), [["--render"]]), (template(12, loop=""), [])])
def test_a_small_template_is_a_gap_and_a_text_about_templates_is_none(hallpass, serve, page, options):
    assert [gap["options"] for gap in gaps(hallpass, hallpass.crawl(serve({"/": page}).url()))] == options


@real
def test_queries_are_sent_and_indexed_by_their_bodies_and_no_batch_hides_a_mutation(hallpass, serve, chromium):
    script = """
        const ask = body => fetch("/graphql", {method: "POST", body: JSON.stringify(body),
            headers: {"Content-Type": "application/json"}}).then(answer => answer.text());
        ask([{query: "{ a }"}, {query: "mutation { b }"}]).catch(() => {});
        for (const id of [1, 2])
            ask({query: "{ a }", variables: {id, also: {id: "x"}}}).then(text => app.append(text));"""
    site = application(serve, script, {"/graphql": as_json("answer")})
    result = hallpass.crawl(site.url(), "--format", "wacz", *chromium[1:], timeout=240)
    with zipfile.ZipFile(result.output / "crawl.wacz") as package:
        lines = [json.loads(line.split(" ", 2)[2]) for line in package.read("indexes/index.cdx").decode().splitlines()]
    assert sorted((line["method"], line["requestBody"]) for line in lines if "method" in line) == [
        ("POST", f"query=%7B+a+%7D&id={n}&id.2_=x") for n in (1, 2)]
    assert len(site.hits("/graphql")) == 2


@real
def test_a_later_run_renders_an_application_whose_start_page_does_not_come_first(hallpass, serve, chromium):
    script = """app.innerHTML = location.pathname == "/" ? '<a href="/a">A</a>' : "<p>text of the record</p>";"""
    site = application(serve, script, {"/a": SHELL})
    copy(hallpass, site, chromium)
    site.routes["/"] = Response("", 403)
    assert copy(hallpass, site, chromium).missing(["text of the record"]) == []


# Each control asks for an address that says nothing, so only the control itself can tell that it changes something.
COMMANDS = """
const hit = name => `onclick="fetch('/x/${name}')"`;
const twice = make => make(1) + make(2);
app.innerHTML = '<h1>Chores</h1><ul>'
    + twice(n => `<li style="cursor:pointer"><label><input type=checkbox ${hit("a")}>Milk ${n}</label>`)
    + twice(n => `<li style="cursor:pointer"><span role=switch ${hit("b")}>Lamp ${n}</span>`)
    + twice(n => `<li title="Delete this tag" ${hit("c")}>Garden ${n}`)
    + twice(n => `<li role=menuitemcheckbox ${hit("d")}>Colour ${n}`)
    + twice(n => `<li ${hit("r")}>https://example.org/${n}`)
    + `</ul><div><div class=b ${hit("e")}>Approve</div><div class=b ${hit("f")}>Reject</div></div>`
    + `<div><span class=c ${hit("g")}>Archive</span><span class=c ${hit("h")}>Mark as read</span></div>`
    + `<button ${hit("i")}>Add more</button><button ${hit("j")}>Save and next</button>`
    + `<button aria-expanded=false ${hit("k")}>Publish</button>`
    + ["Show and mark read", "Read & archive", "View, then nudge", "Anzeigen und quittieren", "Next (marks as seen)",
       "Mark seen and show more", "Show details"].map((words, n) => `<button ${hit(n < 6 ? n : "s")}>${words}</button>`)
    + `<nav>${["Publish", "Approve all", "Log out"].map(words => `<button ${hit("t")}>${words}</button>`)}</nav>`
    + `<table>${[1, 2, 3].map(n => `<tr><td><button ${hit("u")}>Nudge</button><td>Task ${n}<td>`
        + `<button ${hit("v")} aria-label="More actions"></button><button ${hit("w")} title="View and claim"></button>`
        + `<a href="#tasks/${n}/delete">Task ${n}</a>`).join("")}</table>`
    + `<button title="Show and star" ${hit("l")}>Show</button>`;
for (const name of ["", "&operationName=Bump"])
    fetch(`/x/p?extensions={"persistedQuery":{"sha256Hash":"1a"}}${name}`);
for (const name of ["query", "q"])
    fetch(`/x/m?${name}=${encodeURIComponent("mutation { a }")}`);
for (const path of ["/x/3/delete", "/x/3/toggle", "/x/3?_method=DELETE", "/x/api?action=remove&id=3", "/x/logout"])
    fetch(path);
onhashchange = () => location.hash && fetch("/x/y");
navigator.sendBeacon("/x/n");
new Worker(URL.createObjectURL(new Blob([`fetch("${origin}/x/o", {method: "POST"})`])));"""


@real
def test_no_control_that_gives_a_command_is_used(hallpass, serve, chromium):
    site = application(serve, COMMANDS)
    copy(hallpass, site, chromium, "--bearer", secrets.token_hex(20))
    assert sorted({request.target for request in site.requests if request.path.startswith("/x/")}) == ["/x/r", "/x/s"]


@real
def test_nor_an_unknown_word_among_the_commands_of_a_side_column(hallpass, serve, chromium):
    site = application(serve, """app.innerHTML = `<div style="float:left;width:200px;height:90vh">${
        ["Zorbl", "Quux", "Recalculate", "Delete"].map(word => `<button onclick="fetch('/x')">${word}</button>`)
        .join("")}</div><main>Tools</main>`""")
    result = copy(hallpass, site, chromium, "--bearer", secrets.token_hex(20))
    assert (site.hits("/x"), len(gaps(hallpass, result))) == ([], 1)


# The start URL shows a button to everybody, and nothing links to where the login lands.
PORTAL = """
if (location.pathname == "/home" && localStorage.token)
    app.innerHTML = "<button>Sign out</button><p>the private text";
else {
    app.innerHTML = "<button id=sso>Sign in with Acme</button>";
    sso.onclick = () => {
        app.innerHTML = '<input id=u placeholder="User name"><input id=p type=password><button id=go>Sign in</button>';
        go.onclick = () => { localStorage.token = "0f3a9c1e7b5d2468ace0"; location = "/home"; };
    };
}"""


@real
def test_a_lone_provider_button_is_pressed_and_the_crawl_starts_where_the_login_lands(hallpass, serve, chromium):
    result = copy(hallpass, application(serve, PORTAL, {"/home": SHELL}), chromium, "-u", ACCOUNT)
    assert (result.code, result.missing(["the private text"])) == (0, [])


GREETING = """if (localStorage.token && location.pathname == "/")
    app.innerHTML = "<button>Sign out</button><p>Welcome"; else """


@real
def test_the_page_where_a_login_lands_is_crawled_though_nothing_links_to_it(hallpass, serve, chromium):
    result = copy(hallpass, application(serve, GREETING + PORTAL, {"/home": SHELL}), chromium, "-u", ACCOUNT)
    assert (result.code, result.missing(["Welcome", "the private text"])) == (0, [])


@real
@pytest.mark.parametrize("form", ["/home/{}", "/home#!/enter/{}"])
def test_a_ticket_in_the_address_where_a_login_lands_enters_no_output(hallpass, serve, chromium, form):
    ticket = "Zq8f3KxW1mB7uP0cRt5yHn2Ld9Vs4Ge6"
    landing = form.format(ticket)
    path = landing.partition("#")[0]
    script = PORTAL.replace('location = "/home"', f'location = "{landing}"').replace('"/home"', f'"{path}"')
    result = copy(hallpass, application(serve, GREETING + script, {path: SHELL}), chromium, "-u", ACCOUNT)
    assert (result.code, result.missing(["Welcome"]), ticket in str(result.listing())) == (0, [], False)


@real
def test_a_start_url_may_name_a_route_in_its_fragment(hallpass, serve, chromium):
    site = application(serve, 'app.textContent = location.hash == "#/notes/3" ? "the third note" : "the front page"')
    result = hallpass.crawl(site.url("/#/notes/3"), *TEXT, *chromium[1:], timeout=240)
    assert "the third note" in markdown_by_url(result)[site.url("/#/notes/3")]


@real
def test_a_page_that_stays_blank_does_not_replace_its_copy(hallpass, serve, chromium):
    script = 'fetch("/data").then(answer => answer.json()).then(({text}) => app.textContent = text)'
    site = application(serve, script)
    for answer in ({"text": "the whole text " * 40}, {"errors": ["the database is away"]}):
        site.routes["/data"] = as_json(answer)
        result = hallpass.crawl(site.url(), *chromium[1:], timeout=240)
        assert "the whole text" in result.file(site.url()).read_text()
    assert result.code == 1


@real
def test_a_frame_whose_data_on_another_origin_fails_does_not_replace_its_copy(hallpass, serve, chromium):
    api = serve({})
    site = application(serve, f"""app.textContent = "Desk";
        fetch("{api.url('/data')}").then(answer => answer.text()).then(text => app.append(text))""")
    for text, status in (("the whole text " * 40, 200), ("", 502)):
        api.routes["/data"] = Response(text, status, headers=[("Access-Control-Allow-Origin", "*")])
        result = hallpass.crawl(site.url(), "--assets", "all", *chromium[1:], timeout=240)
        assert "the whole text" in result.file(site.url()).read_text()
    assert result.code == 1


@real
@pytest.mark.parametrize("answer", [as_json({"errors": ["busy"]}), as_json({}, 400), as_json(None),
                                    as_json({"data": None})], ids=["reported", "refused", "thrown", "void"])
def test_a_frame_without_its_data_replaces_its_copy_only_if_that_is_accepted(hallpass, serve, chromium, answer):
    site = application(serve, """app.textContent = "Desk";
        fetch("/data").then(answer => answer.json()).then(data => app.append(data.text ?? ""))""")
    for site.routes["/data"] in (as_json({"text": "the whole text " * 40}), answer):
        result = hallpass.crawl(site.url(), *chromium[1:], timeout=240)
        assert "the whole text" in result.file(site.url()).read_text()
    assert result.code == 1
    if answer.status == 400:
        result = hallpass.crawl(site.url(), "--accept-changes", *chromium[1:], timeout=240)
        assert "the whole text" not in result.file(site.url()).read_text()


@real
def test_a_list_that_was_emptied_replaces_its_copy(hallpass, serve, chromium):
    site = application(serve, """app.innerHTML = "<h1>Notes</h1>";
        fetch("/data").then(answer => answer.json()).then(data => app.append(...data.notes))""")
    for site.routes["/data"] in (as_json({"notes": ["an old note "] * 40}), as_json({"notes": []})):
        result = hallpass.crawl(site.url(), *chromium[1:], timeout=240)
    assert (result.code, result.holds("an old note")) == (0, False)


# As Apollo's client does, it sends an operation's text only if the server does not know its hash.
PERSISTED = """
async function ask(operationName, query) {
    const send = more => fetch("/api?" + new URLSearchParams({operationName, ...more,
        extensions: '{"persistedQuery": {"sha256Hash": "1a"}}'})).then(answer => answer.json());
    const first = await send({});
    return first.errors?.[0].message == "PersistedQueryNotFound" ? send({query}) : first;
}
ask("Board", "query Board { a }").then(({data}) => app.append(data));
ask("Seen", "mutation Seen { b }").catch(() => {});"""


@real
def test_a_persisted_operation_is_sent_once_its_text_shows_a_query(hallpass, serve, chromium):
    site = application(serve, PERSISTED, {"/api": lambda request: as_json({"data": "the whole board"})})
    result = copy(hallpass, site, chromium)
    assert (result.missing(["the whole board"]), gaps(hallpass, result)) == ([], [])
    assert [request.query["operationName"] for request in site.requests if request.path == "/api"] == ["Board"]


@pytest.mark.parametrize("body, is_shell", [
    ('<img src="/plan.png">', False),
    ('<div id="photo"><img src="/plan.png" alt="Floor plan"></div>', False),
    ('<img src="/logo.png">', True),
    ('<div id="root"><img src="/a.gif"></div>', True),
    ('<img src="/a.gif"><div id="desk"></div>', True),
    ('<desk-app><img src="/a.gif"></desk-app>', True),
])
def test_a_picture_with_a_script_is_a_shell_only_beside_a_place_for_an_application(hallpass, serve, body, is_shell):
    site = serve({"/": Response(f'{body}<script src="/count.js"></script>')})
    found = gaps(hallpass, hallpass.crawl(site.url(), "--no-render"))
    assert any(gap["options"] == ["--render"] for gap in found) == is_shell


TOOLBAR = "<form><select><option>Newest first</select></form>" + "".join(f"<div>Menu {n}</div>" for n in range(9))


@pytest.mark.parametrize("body, is_shell", [
    (f"<div>Wird geladen…</div>{TOOLBAR}", True),
    (f"{TOOLBAR}<div>Loading…</div>", False),
    (f"<div>Loading…</div>{TOOLBAR}<p>{'A sentence of the page itself. ' * 3}</p>", False),
    (f"<div>Loading…</div><table>{'<tr><td>Room 7<td>Ann' * 9}</table>", False),
    (f'<div>Loading…</div>{TOOLBAR}<a href="/">Home</a>', False),
    ("<p>Please wait</p><form><button>Continue</button></form>", False),
])
def test_an_applications_menus_are_a_shell_only_behind_a_placeholder(hallpass, serve, body, is_shell):
    site = serve({"/": Response(f'<meta charset="utf-8">{body}<script src="/desk.js"></script>')})
    found = gaps(hallpass, hallpass.crawl(site.url(), "--no-render"))
    assert any(gap["options"] == ["--render"] for gap in found) == is_shell


ROTATING_KEEPERS = {**KEEPERS, "cookie": "const keep = async () => {}, kept = async () => {};"}


class RotatingVault:
    """Each renewal uses up the token, and gives the next one in its answer and in a cookie."""

    def __init__(self, serve, keeper):
        self.token, self.access, self.lock = None, secrets.token_hex(20), threading.Lock()
        self.by_cookie = keeper == "cookie"
        script = ROTATING_KEEPERS[keeper] + LOGIN.replace("const {access} =", "const {access, token} =").replace(
            "if (access)", "if (access && await keep(token) !== null)")
        self.site = application(serve, script, {
            "/in": lambda request: self.issue(), "/auth/refresh": self.renew,
            "/data": lambda request: Response("the private text", content_type="text/plain")
            if request.headers.get("X-Access-Token") == self.access else as_json({}, 401)})

    def issue(self):
        self.token = secrets.token_hex(20)
        cookie = [("Set-Cookie", f"refresh={self.token}; Path=/; HttpOnly")] if self.by_cookie else []
        return Response(json.dumps({"token": self.token, "access": self.access}), 200, cookie, "application/json")

    def renew(self, request):
        with self.lock:
            sent = request.headers.get("Cookie", "") if self.by_cookie else request.body.decode()
            return self.issue() if self.token and self.token in sent else as_json({})


@real
@pytest.mark.parametrize("keeper", ["IndexedDB", "cookie"])
def test_a_profile_keeps_the_token_that_a_crawl_has_renewed(hallpass, serve, chromium, tmp_path, keeper):
    vault, profile = RotatingVault(serve, keeper), tmp_path / "profile"
    for account in (["-u", ACCOUNT], []):
        result = copy(hallpass, vault.site, chromium, *account, "--profile", profile)
        assert (result.code, result.missing(["the private text"])) == (0, [])
    assert len(vault.site.hits("/in")) == 1


# A filter's label opens a list of choices, and the user's name unfolds the only sign of the login.
POPUPS = """
app.innerHTML = '<button id=user aria-expanded=false>alice</button><p id=menu></p><h1>Tickets</h1>'
    + ["State", "Owner"].map(name => `<div class=filter style="cursor:pointer">${name}</div>`).join("");
user.onclick = () => menu.innerHTML = (user.ariaExpanded = !menu.innerHTML) ? "<button>Log out</button>" : "";
for (const filter of app.querySelectorAll(".filter"))
    filter.onclick = () => document.body.insertAdjacentHTML("beforeend", '<ul style="position:fixed;z-index:9">'
        + [1, 2].map(n => `<li onclick="fetch('/x/${n}')">${filter.textContent} choice ${n}`).join("") + "</ul>");"""


@real
def test_a_popup_is_copied_and_nothing_in_it_is_chosen(hallpass, serve, chromium):
    site = application(serve, POPUPS)
    assert copy(hallpass, site, chromium).missing(["Owner choice 2"]) == []
    assert site.hits("/x/1") + site.hits("/x/2") == []


@real
def test_a_logout_link_in_a_folded_menu_is_not_missed_by_a_check_of_the_session(hallpass, serve, chromium):
    vault = Vault(serve, "sessionStorage")
    show_menu = f"const menus = () => {{{POPUPS}; app.append('the private text')}};"
    vault.site.routes["/app.js"].body = show_menu + vault.site.routes["/app.js"].body.replace(
        "return app.textContent = await", "return menus(), await")
    result = copy(hallpass, vault.site, chromium, "-u", ACCOUNT)
    assert (result.code, result.missing(["the private text"]), len(vault.site.hits("/in"))) == (0, [], 1)


@real
def test_a_login_form_keeps_a_method_that_only_its_script_knows(hallpass, serve, chromium):
    script = """
        const show = () => app.innerHTML = localStorage.token ? "<button>Sign out</button><p>the private text"
            : '<form method=put><input name=user><input name=password type=password><button>Sign in</button></form>';
        app.onsubmit = event => {
            event.preventDefault();
            if (event.target.getAttribute("method") == "put")
                show(localStorage.token = "0f3a9c1e7b5d2468ace0");
        };
        show();"""
    result = copy(hallpass, application(serve, script), chromium, "-u", ACCOUNT)
    assert (result.code, result.missing(["the private text"])) == (0, [])
