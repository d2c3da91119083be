"""What --render keeps, what it lets a page send, and how it bears faults."""

import contextlib
import gzip
import json
import os
import shutil
import signal
import socket
import subprocess
import time

import pytest

from lab import offline, warc
from lab.chromium import browser_processes, markdown_by_url
from lab.site import Response, redirect
from lab.waiting import wait_until
from lab.webapp import ACCOUNT, LOGOUT_LINK, OUTSIDE, WebApp, document, error

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")


def script(text):
    return Response(text, content_type="text/javascript")


def data(value):
    return Response(json.dumps(value), content_type="application/json")


def scripted(code, body=""):
    """A page whose code can call show(text)."""
    return document(f"""{body}<p id="note">waiting</p>
        <script>const show = text => note.textContent = text + "shown"; {code}</script>""")


def index(paths):
    return document("".join(f'<a href="{path}">link</a>' for path in paths))


def application(count):
    """Empty pages, which one script fills from an API."""
    routes = {"/app.js": script(f"""
        fetch("/api" + location.pathname).then(answer => answer.json()).catch(() => ({{text: "{OUTSIDE}", links: []}}))
        .then(({{text, links}}) => document.body.innerHTML =
            `{LOGOUT_LINK}<p>${{text}}</p>` + links.map(link => `<a href="${{link}}">link</a>`).join(""))""")}
    for n in range(count):
        path = f"/p{n}" if n else "/"
        routes[path] = document('<script src="/app.js"></script>')
        links = [f"/p{child}" for child in range(3 * n + 1, min(3 * n + 4, count))]
        routes[f"/api{path}"] = data({"text": f"record{n}end", "links": links})
    return routes


def render(hallpass, url, *options, **run_options):
    return hallpass.crawl(url, "--render", "--format", "mirror,jsonl,warc", *options, **run_options)


@pytest.mark.parametrize("options", [["--render"], ["--browser", "--headless"], ["--render", "--browser-path", "gone"]])
def test_without_a_browser_nothing_is_requested_or_written(hallpass, serve, options):
    site = serve({"/": document("text")})
    result = hallpass.crawl(site.url(), *options, env={"PATH": str(hallpass.folder)})
    assert result.code == 2
    assert "--browser-path" in result.stderr
    assert "gone" in options or "apt install chromium" in result.stderr
    assert not site.requests and not hallpass.output.exists()


def test_a_browser_that_does_not_start_stops_the_crawl_with_its_own_words(hallpass, serve):
    broken = hallpass.write("broken", "#!/bin/sh\necho missing library >&2\nexit 1\n")
    broken.chmod(0o755)
    result = render(hallpass, serve({"/": document("text")}).url(), "--browser-path", "./broken")
    assert result.code == 4
    assert "missing library" in result.stderr


LATE_WORK = {
    "timer": 'setTimeout(() => show("timer"), 1500)',
    "interval": 'setInterval(() => show("interval"), 300)',
    "frames": 'requestAnimationFrame(() => requestAnimationFrame(() => show("frames")))',
    "idle": 'requestIdleCallback(() => show("idle"))',
    "module": 'import("/module.js").then(module => show(module.word))',
    "slow": 'fetch("/slow").then(answer => answer.json()).then(word => setTimeout(show, 200, word))',
    "redirect": 'fetch("/moved").then(answer => answer.json()).then(show)',
    "worker": 'new Worker("/worker.js").onmessage = event => show(event.data)',
    "visible": 'new IntersectionObserver(([entry]) => entry.isIntersecting && show("visible")).observe(note)',
    "database": 'indexedDB.open("x").onsuccess = () => show("database")',
    "error": 'fetch("/missing").then(answer => answer.text()).then(text => show(text && "error"))',
    "dialog": 'alert(1); confirm(2); onbeforeunload = event => event.preventDefault(); show("dialog")',
    "polling": 'show("polling"); setInterval(() => fetch("/word?" + Date.now()), 100)',
    "clock": '(function tick() { show(Date.now() + "clock"); setTimeout(tick, 50); })()',
    "stream": 'new EventSource("/stream").onerror = () => show("stream")',
    "messages": """const {port1, port2} = new MessageChannel();
        port1.onmessage = ({data}) => {
            for (const end = performance.now() + 20; performance.now() < end;);
            data < 10 ? port2.postMessage(data + 1) : show("messages");
        };
        port2.postMessage(0)""",
    "animation": 'note.animate({opacity: 0}, 200).onfinish = () => show("animation")',
    "transition": """note.ontransitionend = () => show("transition");
        note.offsetTop; note.style = "transition: 1s; opacity: 0";""",
    "fields": 'show("fields"); document.body.innerHTML += "<form name=head><input name=shadowRoot></form>"',
    "cookie": 'show(document.cookie === "theme=dark" ? "cookie" : document.cookie)',
    "shadow": 'note.attachShadow({mode: "open"}).innerHTML = "<p>shadow" + "shown</p>"',
}


def test_a_page_is_kept_once_its_late_work_is_done(hallpass, serve, chromium):
    def slow_word():
        time.sleep(1)
        yield b'"slow"'

    routes = {f"/{name}.html": scripted(code) for name, code in LATE_WORK.items()}
    start = index(routes)
    start.headers = [("Set-Cookie", "theme=dark"), ("Set-Cookie", "sid=hidden; HttpOnly")]
    site = serve({
        **routes, "/": start, "/moved": redirect("/word"), "/word": data("redirect"),
        "/slow": lambda request: Response(slow_word(), content_type="application/json"),
        "/module.js": script('export const word = "module"'),
        "/worker.js": script('fetch("/word").then(() => postMessage("worker"))'),
    })
    result = render(hallpass, site.url(), *chromium)
    pages = markdown_by_url(result)
    assert [name for name in LATE_WORK if f"{name}shown" not in pages[site.url(f"/{name}.html")]] == []
    assert result.code == 0 and "may lack" not in result.stderr


def test_no_way_out_of_the_browser_is_open(hallpass, serve, chromium):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        outside = f"127.0.0.1:{listener.getsockname()[1]}"
        site = serve({
            "/worker.js": script(f'fetch("http://{outside}/"); new WebSocket("ws://{outside}/")'),
            "/": scripted(f"""
                const attempts = [
                    () => new WebSocket("ws://{outside}/"), () => new WebSocket("ws://" + location.host + "/socket"),
                    () => new Worker("/worker.js"), () => open("/popup"), () => search.submit(), () => file.click(),
                    () => navigator.serviceWorker.register("/service.js"),
                ];
                for (const attempt of attempts) try {{ attempt(); }} catch {{}}
                show("all")""", f"""
                <link rel="preconnect" href="http://{outside}"><iframe name="side"></iframe>
                <iframe sandbox="allow-scripts" srcdoc="<script>fetch('http://{outside}/')</script>"></iframe>
                <form id="search" action="/search" target="side"></form><a id="file" href="data:,x" download></a>"""),
        })
        result = render(hallpass, site.url(), *chromium)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "allshown" in markdown_by_url(result)[site.url()]
    assert site.fetched() == {"/", "/worker.js"}


def test_a_page_s_requests_obey_robots_filters_and_pace(hallpass, serve, chromium):
    paths = ["/a", "/b", "/c", "/d", "/private", "/excluded", "/denied"]
    site = serve({
        "/robots.txt": Response("User-agent: *\nDisallow: /private\n", content_type="text/plain"),
        "/": scripted(f'Promise.allSettled({paths}.map(path => fetch(path))).then(() => show("all"))'),
    })
    command = 'while read -r url rest; do case $url in *denied) echo deny;; *) echo allow;; esac; done'
    result = render(hallpass, site.url(), *chromium, "--exclude", "excluded", "--filter-command", command,
                    "--delay", 1, "--render-timeout", 3)
    assert "allshown" in markdown_by_url(result)[site.url()]
    assert site.fetched() == {"/", "/a", "/b", "/c", "/d"}
    times = [request.time for request in site.requests]
    assert min(later - earlier for earlier, later in zip(times, times[1:])) > 0.5


def test_another_origin_in_scope_gets_its_requests_without_the_session(hallpass, serve, chromium):
    library = serve({"/library.js": script('show("library")')}, host="127.0.0.2")
    tag = f'<script defer src="{library.url("/library.js")}"></script>'
    app = WebApp(serve, {"/": scripted("", LOGOUT_LINK + tag)})
    result = render(hallpass, app.url(), *chromium, "-u", ACCOUNT, "--assets", "all")
    assert "libraryshown" in markdown_by_url(result)[app.url()]
    assert not any(request.cookies for request in library.requests)


def test_a_script_that_goes_elsewhere_makes_a_link(hallpass, serve, chromium):
    site = serve({"/": document('<script>location = "/ho" + "me"</script>'), "/home": document("<p>athome</p>")})
    result = render(hallpass, site.url(), *chromium)
    assert "athome" in offline.contents(result.file(site.url()))[0]


def test_the_mirror_shows_the_rendered_page_from_disk(hallpass, serve, chromium):
    served = """<!doctype html><meta charset="windows-1252"><style id="rules"></style><body onload="wipe()">
        <noscript>needsscripts</noscript><p id="note"></p><script>
        const wipe = () => location.protocol === "file:" && document.body.remove();
        history.replaceState(null, "", "/deep/");
        rules.sheet.insertRule("p { color: teal }");
        note.innerHTML = 'café <img src="dot.svg">';
        </script>"""
    site = serve({
        "/": Response(served.encode("windows-1252"), content_type="text/html"),
        "/deep/dot.svg": Response("<svg/>", content_type="image/svg+xml"),
    })
    result = render(hallpass, site.url(), *chromium)
    path = result.file(site.url())
    shown = subprocess.run(
        [chromium[-1], "--headless", f"--user-data-dir={hallpass.folder / 'viewer'}", "--dump-dom", path.as_uri()],
        capture_output=True, text=True, timeout=60, check=True,
    ).stdout
    assert "café" in shown and "color: teal" in shown and "needsscripts" not in shown
    assert offline.contents(path) == ["<svg/>"]
    assert len(site.hits("/deep/dot.svg")) == 1


def test_the_warc_holds_the_pages_as_served_and_what_they_asked_for(hallpass, serve, chromium):
    routes = application(6)
    app = WebApp(serve, routes)
    result = render(hallpass, app.url(), *chromium, "-u", ACCOUNT)
    captured = sorted((record.url, record.body.decode()) for record in warc.captures(warc.read_all(result.output)))
    assert captured == sorted((app.url(path), response.body) for path, response in routes.items())
    assert len(app.site.hits("/app.js")) == 1
    assert not result.leaks(app.session_ids[0])


def test_a_token_that_a_script_sends_is_not_kept(hallpass, serve, chromium):
    code = """const token = "script" + "madetoken";
        fetch("/api", {headers: {Authorization: "Bearer " + token, "X-Key": token}}).then(() => show("sent"))"""
    site = serve({"/": scripted(code), "/api": data("answer")})
    result = render(hallpass, site.url(), *chromium, "-v")
    assert site.hits("/api")[0].headers["Authorization"] == "Bearer scriptmadetoken"
    assert result.holds("sentshown") and not result.leaks("scriptmadetoken")


def test_a_page_that_waits_for_ever_is_kept_as_it_stands(hallpass, serve, chromium):
    def trickle():
        while True:
            yield b" "
            time.sleep(0.2)

    site = serve({"/": scripted('show("early"); fetch("/poll")'), "/poll": lambda request: Response(trickle())})
    result = render(hallpass, site.url(), *chromium, "--render-timeout", 3)
    assert result.code == 0 and result.holds("earlyshown")
    assert f"still waiting for {site.url('/poll')}" in result.stderr


@pytest.mark.parametrize("shell_is_public", [False, True])
def test_a_session_that_ends_between_a_page_and_its_data_is_renewed(hallpass, serve, chromium, shell_is_public):
    routes = application(20)
    public = [path for path in routes if shell_is_public and not path.startswith("/api")]
    app = WebApp(serve, routes, public=public, expired=error(401), pages_per_session=12 if public else 25)
    result = render(hallpass, app.url(), *chromium, "-u", ACCOUNT, "--login-url", app.url("/login"))
    assert result.missing([f"record{n}end" for n in range(20)]) == []
    assert app.expiries and result.code == 0
    assert not result.holds(OUTSIDE)
    assert all(record.status == 200 for record in warc.read_all(result.output) if record.type == "response")


def test_an_update_sees_new_data_and_keeps_its_copy_when_the_data_fails(hallpass, serve, chromium):
    site = serve(application(1))
    site.routes["/"].headers = [("ETag", '"same"')]
    site.routes["/logout"] = document("bye")
    site.gate = lambda request: request.headers["If-None-Match"] and Response("", 304)
    render(hallpass, site.url(), *chromium)
    site.routes["/api/"] = data({"text": "revised", "links": []})
    assert render(hallpass, site.url(), *chromium).holds("revised")
    site.routes["/api/"] = Response("", 500)
    result = render(hallpass, site.url(), *chromium, "--retries", 0)
    assert result.code == 1 and result.holds("revised")


@pytest.mark.parametrize("code", [
    pytest.param("for (;;);", id="hang"),
    pytest.param("setTimeout(() => { for (;;); }, 100)", id="late hang"),
])
def test_a_page_that_hangs_fails_alone(hallpass, serve, chromium, code):
    good = {f"/{n}": scripted(f'show("page{n}")') for n in range(3)}
    site = serve({"/": index(["/bad", *good]), "/bad": scripted(code), **good})
    result = render(hallpass, site.url(), *chromium, "--tabs", 1, "--render-timeout", 3)
    assert result.code == 1
    assert [url for url, row in result.listing().items() if row["state"] != "stored"] == [site.url("/bad")]
    assert result.missing([f"page{n}shown" for n in range(3)]) == []


def test_a_page_that_hangs_as_it_leaves_fails_no_other(hallpass, serve, chromium):
    site = serve({"/": scripted("onpagehide = () => { for (;;); }", '<a href="/next">next</a>'),
                  "/next": scripted('show("next")')})
    result = render(hallpass, site.url(), *chromium, "--tabs", 1, "--render-timeout", 3)
    assert result.code == 0 and result.holds("nextshown")


@pytest.fixture
def scratch(tmp_path):
    """A folder for TMPDIR."""
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


def crawl_until_busy(hallpass, serve, chromium, scratch):
    """Starts a crawl, and returns once a page is running that waits for the route /gate to open."""
    waiting = scripted("""const ask = n => fetch("/gate/" + n)
        .then(answer => answer.ok ? show("open") : setTimeout(ask, 100, n + 1)); ask(0)""")
    site = serve({"/": index(["/waiting", "/other"]), "/waiting": waiting, "/other": scripted('show("other")')})
    process = hallpass.start("crawl", "-o", hallpass.output, site.url(), "--render", "--tabs", 1, *chromium,
                             env={"TMPDIR": str(scratch)})
    wait_until(lambda: site.hits("/gate/1"))
    return site, process


def open_gate(site):
    site.gate = lambda request: request.path.startswith("/gate/") and Response("")


def test_a_tab_that_crashes_twice_fails_its_page_only(hallpass, serve, chromium, scratch):
    site, process = crawl_until_busy(hallpass, serve, chromium, scratch)
    for tries in (1, 2):
        wait_until(lambda: len(site.hits("/gate/1")) == tries)
        for pid in browser_processes(scratch, "--type=renderer"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    result = hallpass.finish(process)
    assert "crashed" in result.listing()[site.url("/waiting")]["reason"]
    assert result.code == 1 and result.holds("othershown")


def test_a_killed_browser_is_started_again(hallpass, serve, chromium, scratch):
    site, process = crawl_until_busy(hallpass, serve, chromium, scratch)
    os.killpg(os.getpgid(browser_processes(scratch, "--type=renderer")[0]), signal.SIGKILL)
    open_gate(site)
    result = hallpass.finish(process)
    assert result.code == 0 and result.missing(["openshown", "othershown"]) == []
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_no_process_or_profile_outlives_hallpass(hallpass, serve, chromium, scratch, ending):
    site, process = crawl_until_busy(hallpass, serve, chromium, scratch)
    assert browser_processes(scratch) and list(scratch.iterdir())
    os.killpg(process.pid, ending) if ending else open_gate(site)
    assert hallpass.finish(process).code == {None: 0, signal.SIGINT: 130, signal.SIGKILL: -9}[ending]
    wait_until(lambda: not browser_processes(scratch) and not list(scratch.iterdir()))


def test_a_large_answer_to_a_script_is_archived(hallpass, serve, chromium):
    data = "a" * (5 << 20)
    source = "<p id=n></p><script>fetch('/data').then(r => r.text()).then(t => n.textContent = t.length)</script>"
    site = serve({"/": Response(source), "/data": Response(data, content_type="application/json")})
    result = hallpass.crawl(site.url(), "--render", "--format", "warc", *chromium)
    assert result.code == 0
    assert any(data.encode() in gzip.decompress(path.read_bytes()) for path in result.output.rglob("*.warc.gz"))


def test_an_anonymous_check_sees_neither_the_cookies_nor_the_storage_of_the_login(hallpass, serve, chromium):
    shell = document("""<p id="text"></p><script>
        if (document.cookie) localStorage.token = document.cookie;
        fetch("/api", {headers: {"X-Token": localStorage.token ?? "none"}})
            .then(answer => answer.text()).then(words => text.textContent = words);
        </script>""")

    def api(request):
        is_authenticated = "readable" in request.headers["X-Token"]
        return Response("the plans for members" if is_authenticated else OUTSIDE, content_type="text/plain")

    app = WebApp(serve, {"/": shell, "/api": api}, public=("/", "/api"))
    app.log_in = lambda destination: redirect("/", headers=[("Set-Cookie", "token=readable; Path=/")])
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--login-url", app.url("/login"), "--render", *chromium)
    assert result.holds("the plans for members")
    assert {request.headers["X-Token"] for request in app.site.hits("/api") if not request.cookies} == {"none"}
