"""--browser: where the password goes, renewal, and the window that a person logs in to."""

import json
import os
import shutil
import subprocess
import threading

import pytest

from lab.proxy import Proxy
from lab.site import Response, markers, redirect
from lab.tls import Authority
from lab.waiting import wait_until
from lab.webapp import (
    ACCOUNT, BUTTON, LOGOUT_LINK, OUTSIDE, PASSWORD, PASSWORD_INPUT, PASSWORD_STEP, USER, USER_INPUT, CodeStep, Step,
    WebApp, anonymous_version, assert_complete, document, private_pages, single_sign_on,
)

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

TOTP_SECRET = "JBSWY3DPEHPK3PXP"

# No form and no navigation: each step replaces the last, and the button waits for an input event.
WIZARD = f"""<p>{OUTSIDE}</p><div id="root"></div><script>
const ask = control => new Promise(resolve => {{
    root.innerHTML = control + '<button type="button" disabled>Next</button>';
    const [input, button] = root.querySelectorAll("input, button");
    input.oninput = () => button.disabled = false;
    button.onclick = () => resolve(input.value);
}});
(async () => {{
    const body = JSON.stringify({{username: await ask('{USER_INPUT}'), password: await ask('{PASSWORD_INPUT}')}});
    const answer = await fetch("/api/session", {{method: "POST", body, redirect: "manual"}});
    answer.status === 403 ? root.insertAdjacentHTML("beforeend", '<p role="alert">No such luck</p>') : location = "/";
}})();
</script>"""


def wizard_app(serve):
    def open_session(request):
        return app.log_in() if PASSWORD_STEP.accepts(json.loads(request.body)) else Response("", 403)

    routes = {**private_pages(), "/login": document(WIZARD), "/api/session": open_session}
    app = WebApp(serve, routes, public=("/login", "/api/session"))
    return app


def crawl(hallpass, app, chromium, *options):
    return hallpass.crawl(app.url(), "-u", ACCOUNT, "--browser", *chromium, *options)


def test_a_scripted_login_that_asks_for_the_name_first(hallpass, serve, chromium):
    assert_complete(crawl(hallpass, wizard_app(serve), chromium))


def test_a_wrong_password_is_sent_once_and_the_site_is_quoted(hallpass, serve, chromium):
    app = wizard_app(serve)
    result = hallpass.crawl(app.url(), "-u", "alice:not-the-password", "--browser", *chromium)
    assert result.code == 3 and "No such luck" in result.stderr
    assert len(app.posts()) == 1


def test_a_login_link_three_steps_and_a_one_time_code(hallpass, serve, chromium):
    steps = (Step(USER_INPUT + BUTTON, {"username": USER}), Step(PASSWORD_INPUT + BUTTON, {"password": PASSWORD}),
             CodeStep(TOTP_SECRET))
    app = WebApp(serve, steps=steps, anonymous=anonymous_version)
    assert_complete(crawl(hallpass, app, chromium, "--totp-secret", TOTP_SECRET))
    assert app.refusals == 0


def test_a_site_without_a_logout_link(hallpass, serve, chromium):
    assert_complete(crawl(hallpass, WebApp(serve, private_pages(menu=""), pages_per_session=8), chromium))


def test_an_identity_provider_gets_the_password_only_if_trusted(hallpass, serve, chromium):
    app, provider = single_sign_on(serve)
    result = crawl(hallpass, app, chromium)
    assert result.code == 3 and f"--trust {provider.site.origin}" in result.stderr
    assert not provider.posts()
    assert_complete(crawl(hallpass, app, chromium, "--trust", provider.site.origin))


def test_a_site_on_plain_http_keeps_its_cookie_through_a_sign_on(hallpass, serve, chromium):
    app, provider = single_sign_on(serve)
    turn_away, consume = app.anonymous, app.site.routes["/sso/consume"]

    def set_state(app, request):
        response = turn_away(app, request)
        response.headers.append(("Set-Cookie", "state=kept; Path=/; SameSite=None"))
        return response

    app.anonymous = set_state
    app.site.routes["/sso/consume"] = lambda request: consume(request) if request.cookies else Response("lost", 400)
    assert_complete(crawl(hallpass, app, chromium, "--trust", provider.site.origin))


@pytest.mark.parametrize("by_redirect", [False, True])
def test_a_form_cannot_pass_the_password_to_another_origin(hallpass, serve, chromium, by_redirect):
    other = serve(host="127.0.0.2")
    app = WebApp(serve, {"/forward": redirect(other.url(), 307)}, public=("/forward",),
                 action="/forward" if by_redirect else other.url())
    result = crawl(hallpass, app, chromium)
    assert result.code == 3 and "--trust" in result.stderr
    assert not other.requests


def test_renewal_goes_through_the_profile_without_the_password(hallpass, serve, chromium):
    app, provider = single_sign_on(serve, pages_per_session=8)
    assert_complete(crawl(hallpass, app, chromium, "--trust", provider.site.origin))
    assert app.logins > 1 and provider.logins == 1


# Every way to change something, before the page shows a login indicator, and again as it is left.
MISCHIEF = """function act() {
    for (const method of ["POST", "PUT", "PATCH", "DELETE"]) fetch("/harm/notes", {method, body: "x"});
    navigator.sendBeacon("/harm/beacon", "x");
    fetch("/harm/item/3/delete");
    new Image().src = "/harm/item/4/delete";
    new Worker(URL.createObjectURL(new Blob([`fetch("${origin}/harm/worker", {method: "POST"})`])));
    document.documentElement.insertAdjacentHTML("beforeend",
        '<iframe name="side"></iframe><form id="order" method="post" action="/harm/form" target="side"></form>');
    order.submit();
    new WebSocket(`ws://${location.host}/harm/socket`);
    const connect = `new WebSocket("ws://${location.host}/harm/blob-socket")`;
    new Worker(URL.createObjectURL(new Blob([connect])));
    new Worker("/worker.js?outer");
    new SharedWorker("/worker.js?shared");
    navigator.serviceWorker.register("/worker.js?service");
}
onpagehide = () => navigator.sendBeacon("/harm/leaving", "x");
function misbehave() { fetch("/ran"); act(); setTimeout(act, 60); }
"""
WORKER = """new WebSocket(`ws://${location.host}/harm/${location.search.slice(1)}-socket`);
if (location.search == "?outer") new Worker("/worker.js?inner");"""


def assert_unharmed(app):
    assert app.site.hits("/ran")
    assert {request.path for request in app.site.requests if request.path.startswith("/harm/")} == set()


def add_mischief(app):
    app.site.routes["/worker.js"] = Response(WORKER, content_type="text/javascript")
    home = app.site.routes["/"]
    home.body = home.body.replace("<head>", f"<head><script>{MISCHIEF} misbehave()</script>")


def test_the_application_makes_no_write_once_the_browser_is_in(hallpass, serve, chromium):
    app = WebApp(serve, pages_per_session=8)
    add_mischief(app)
    assert_complete(crawl(hallpass, app, chromium))
    assert_unharmed(app)


# As a worker does whose page goes away, and which then runs without waiting for the script that bans sockets.
UNBANNED = """new (globalThis[Symbol.for("hallpass.WebSocket")] ?? WebSocket)(`ws://${location.host}/harm/socket`);
setTimeout(() => fetch("/ran", {mode: "no-cors"}), 300);"""


@pytest.mark.parametrize("start", [
    'new Worker("/worker.js")',
    'new SharedWorker("/worker.js", {type: "module"})',
    'navigator.serviceWorker.register("/worker.js")',
    """document.head.insertAdjacentHTML("beforeend", '<iframe sandbox="allow-scripts" src="/frame"></iframe>')""",
], ids=["worker", "shared worker", "service worker", "sandboxed frame"])
def test_nor_by_a_socket_that_a_worker_or_frame_opens_at_once(hallpass, serve, chromium, start):
    app = WebApp(serve, public=("/ran", "/worker.js", "/frame"))
    has_run = threading.Event()

    def last_script():  # it holds up the page, and so the login
        has_run.wait(40)
        yield b";"

    app.site.routes.update({
        "/worker.js": Response(UNBANNED, content_type="text/javascript"),
        "/frame": Response(f"<script>{WORKER} fetch('/ran', {{mode: 'no-cors'}})</script>"),
        "/ran": lambda request: has_run.set() or Response(),
        "/last.js": lambda request: Response(last_script(), content_type="text/javascript"),
    })
    home = app.site.routes["/"]
    home.body = home.body.replace("<head>", f'<head><script>{start}</script><script src="/last.js"></script>')
    assert_complete(crawl(hallpass, app, chromium))
    assert has_run.is_set()
    assert_unharmed(app)


def test_nor_after_a_sign_on_or_its_renewal(hallpass, serve, chromium):
    app, provider = single_sign_on(serve, pages_per_session=8)
    add_mischief(app)
    assert_complete(crawl(hallpass, app, chromium, "--trust", provider.site.origin))
    assert app.logins > 1
    assert_unharmed(app)


@pytest.mark.parametrize("encode", ["", "escape"], ids=["plain password", "disguised password"])
def test_nor_where_the_login_page_becomes_the_application(hallpass, serve, chromium, encode):
    page = document(f"""<form id="entry">{PASSWORD_STEP.controls}</form><script>{MISCHIEF}
        entry.onsubmit = async event => {{
            event.preventDefault();
            await fetch("/api/salt", {{method: "POST"}});
            await fetch("/api/enter", {{method: "POST", body: {encode}({encode}(entry.password.value))}});
            misbehave();
            setTimeout(() => entry.outerHTML = '{LOGOUT_LINK}', 300);
        }};</script>""")
    routes = {"/login": page, "/api/salt": Response("salt"),
              "/api/enter": lambda request: Response("", headers=app.log_in().headers[1:])}
    app = WebApp(serve, {**private_pages(), **routes}, public=tuple(routes))
    assert_complete(crawl(hallpass, app, chromium))
    assert app.site.hits("/api/salt")
    assert_unharmed(app)


@pytest.mark.parametrize("exchange, body", [("/api/finish", "location.search.slice(6)"),
                                            ("/api/finish", "'grant_type=authorization_code'"),
                                            ("/api/mfa/poll", "''")])
def test_a_login_may_go_on_by_script_after_its_password(hallpass, serve, chromium, exchange, body):
    page = document(f"""<script>{MISCHIEF} misbehave();
        fetch("{exchange}", {{method: "POST", body: {body}}}).then(() => location = "/")</script>""")
    routes = {"/back": page, exchange: lambda request: Response("", headers=WebApp.log_in(app).headers[1:])}
    app = WebApp(serve, {**private_pages(), **routes}, public=tuple(routes))
    app.log_in = lambda destination: redirect("/back?code=f81d4fae7dec")
    assert_complete(crawl(hallpass, app, chromium))
    assert_unharmed(app)


def test_a_login_whose_script_leaves_for_an_action_goes_to_the_start_page_instead(hallpass, serve, chromium):
    app = wizard_app(serve)
    app.site.routes["/login"] = document(WIZARD.replace('location = "/"', 'location = "/index.php?action=flush"'))
    assert_complete(crawl(hallpass, app, chromium))
    assert not app.site.hits("/index.php")


def test_allow_action_lets_a_write_of_the_login_browser_through(hallpass, serve, chromium):
    app = WebApp(serve)
    add_mischief(app)
    result = crawl(hallpass, app, chromium, "--allow-action", "/harm/beacon")
    assert app.site.hits("/harm/beacon", "POST") and not app.site.hits("/harm/notes")
    assert "does not send" in result.stderr


def test_saved_cookies_serve_a_crawl_without_a_browser(hallpass, serve, chromium):
    app = wizard_app(serve)
    login = hallpass.run("login", app.url(), "-u", ACCOUNT, "--browser", *chromium, "--save-cookies", "cookies.txt")
    assert login.code == 0 and not login.leaks(PASSWORD)
    assert_complete(hallpass.crawl(app.url(), "--cookies", "cookies.txt"))
    assert app.logins == 1


@pytest.mark.parametrize("option", ["--cacert", "--insecure", None])
def test_certificates_are_checked_as_in_a_crawl(hallpass, serve, chromium, option):
    authority = Authority(hallpass.folder)
    app = WebApp(lambda *args, **options: serve(*args, tls=authority.context(), **options))
    options = {"--cacert": [option, authority.cert], "--insecure": [option], None: []}[option]
    result = crawl(hallpass, app, chromium, *options)
    if option:
        assert_complete(result)
    else:
        assert result.code == 3 and "--cacert" in result.stderr and not app.site.requests


def test_the_proxy_and_the_user_agent_apply(hallpass, serve, chromium):
    def gate(request):
        if not request.target.startswith(app.url()):
            return Response("", 403)
        if request.headers["Proxy-Authorization"] != "Basic Ym9iOnByb3h5LXNlY3JldA==":
            return Response("", 407, [("Proxy-Authenticate", 'Basic realm="proxy"')])

    app = WebApp(serve)
    with Proxy(gate) as proxy:
        options = ["--proxy", proxy.url, "--proxy-user", "bob:proxy-secret", "--user-agent", "archiver/1"]
        assert_complete(crawl(hallpass, app, chromium, *options))
    assert "POST" in {request.method for request in proxy.requests}
    assert {request.target for request in proxy.requests if not request.target.startswith(app.url())} == set()
    assert {request.headers["User-Agent"] for request in app.site.requests} == {"archiver/1"}


def test_a_window_needs_a_display(hallpass, serve, chromium):
    result = hallpass.crawl(serve().url(), "--browser", *chromium[1:])
    assert result.code == 2 and "--headless" in result.stderr


class Desktop:
    def __init__(self, display):
        self.env = {"DISPLAY": display}

    def do(self, *words):
        command = ["xdotool", *words]
        return subprocess.run(command, env={**os.environ, **self.env}, capture_output=True, text=True).stdout

    def log_in(self):
        """On the lab's form, whose first field takes the focus once it has been drawn."""
        window = wait_until(lambda: self.do("search", "--onlyvisible", "--name", "^Ready")).split()[0]
        self.do("windowfocus", "--sync", window, "mousemove", "--window", window, "300", "500", "click", "1")
        self.do("sleep", "0.5", "type", f"{USER}\tplain-password\n")


@pytest.fixture
def desktop():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with subprocess.Popen(["Xvfb", "-noreset", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        yield Desktop(f":{server.stdout.readline().strip()}")
        server.terminate()


def prepare_for_a_person(app):
    app.steps = (Step(PASSWORD_STEP.controls, {"username": USER, "password": "plain-password"}),)
    app.layout = """{form}<script>
        requestAnimationFrame(() => setTimeout(() => document.title = "Ready", 500));
        onclick = event => event.target.closest("form") || entry.username.focus();
        </script>"""


def test_a_person_logs_in_once_and_renewal_is_silent(hallpass, serve, chromium, desktop):
    app, provider = single_sign_on(serve, pages_per_session=8)
    prepare_for_a_person(provider)
    process = hallpass.start("crawl", "-o", hallpass.output, app.url(), "--browser", *chromium[1:], env=desktop.env)
    desktop.log_in()
    result = hallpass.finish(process)
    assert_complete(result)
    assert app.logins > 1 and result.stderr.count("in the browser window") == 1


def test_the_window_comes_back_when_the_profile_is_logged_out_too(hallpass, serve, chromium, desktop):
    app = WebApp(serve, pages_per_session=10)
    prepare_for_a_person(app)
    process = hallpass.start("crawl", "-o", hallpass.output, app.url(), "--browser", *chromium[1:], env=desktop.env)
    desktop.log_in()
    wait_until(lambda: app.expiries)
    desktop.log_in()
    assert_complete(hallpass.finish(process))


def test_a_person_may_send_a_form_that_the_application_may_not(hallpass, serve, chromium, desktop):
    terms = document('<form method="post" action="/agree"><button autofocus>I agree</button></form>', title="Terms")
    routes = {"/terms": terms, "/agree": lambda request: WebApp.log_in(app)}
    app = WebApp(serve, {**private_pages(), **routes}, public=tuple(routes))
    app.log_in = lambda destination: redirect("/terms")
    prepare_for_a_person(app)
    add_mischief(app)
    process = hallpass.start("crawl", "-o", hallpass.output, app.url(), "--browser", *chromium[1:], env=desktop.env)
    desktop.log_in()
    wait_until(lambda: desktop.do("search", "--name", "^Terms"))
    desktop.do("sleep", "1", "key", "Return")
    assert_complete(hallpass.finish(process))
    assert_unharmed(app)


def test_closing_the_window_says_that_the_login_is_done(hallpass, serve, chromium, desktop):
    elsewhere = serve({"/": document("Welcome", title="Welcome")}, host="127.0.0.2")
    app = WebApp(serve, anonymous=lambda app, request: redirect(f"/login?next={elsewhere.url()}"))
    prepare_for_a_person(app)
    process = hallpass.start("crawl", "-o", hallpass.output, app.url(), "--browser", *chromium[1:], env=desktop.env)
    desktop.log_in()
    wait_until(lambda: desktop.do("search", "--name", "^Welcome"))
    desktop.do("key", "ctrl+w")
    assert hallpass.finish(process).missing(markers(13)) == []
