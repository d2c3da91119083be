"""Logins whose first reading is wrong, and that a person gets through."""

import base64
import hmac
import time
from dataclasses import replace

import pytest

from lab.site import Response, page, redirect
from lab.webapp import (
    ACCOUNT, LOGOUT_LINK, OUTSIDE, PASSWORD, PASSWORD_INPUT, PASSWORD_STEP, USER, USER_INPUT, CodeStep, Step, WebApp,
    assert_complete, document, inline_form, private_pages, to_login,
)

FIELDS = f"{USER_INPUT}{PASSWORD_INPUT}<button>Log in</button>"
LOGIN_LINK = '<a href="/login">Log in</a>'


def test_a_header_form_that_posts_nowhere_gives_way_to_the_login_link(hallpass, serve):
    def outside(app, request):
        form = '<form method="post"><input name="login"><input type="password" name="password"><button>Login</button>'
        answer = document(f'<p>{OUTSIDE}</p><a href="/login">Login</a>{form}</form>')
        return answer if request.method == "GET" else Response(f"{OUTSIDE}: method not allowed", 405)

    app = WebApp(serve, anonymous=outside)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


@pytest.mark.parametrize("way_in", [
    """<button onclick="enter('/login')">Sign in</button>""",
    '<button data-href="/login">Sign in</button>',
    "<p>The members' area of our society opens in a moment.</p><script>if (!member) location = '/login'</script>",
    f'{LOGIN_LINK}<form action="javascript:void(0)">{FIELDS}</form>',
], ids=["function", "data-href", "conditional redirect", "scripted header form"])
def test_a_login_is_found_past_a_script_that_cannot_be_read(hallpass, serve, way_in):
    app = WebApp(serve, anonymous=lambda app, request: document(f"<p>{OUTSIDE}</p>{way_in}"))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))
    assert len(app.posts()) == 1


def test_a_start_url_that_always_leads_to_a_login_page_that_logs_out_is_not_asked_again(hallpass, serve):
    class LoginPageLogsOut(WebApp):
        def __call__(self, request):
            if request.path == "/":
                return redirect(self.login_path)
            if request.path == self.login_path and request.method == "GET":
                self.log_out(request)
                return self.login_page(request, destination="/main/")
            return super().__call__(request)

    app = LoginPageLogsOut(serve, private_pages(prefix="/main/"))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), prefix="/main/")


def test_one_form_that_holds_a_search_a_login_and_a_registration_is_logged_in_to(hallpass, serve):
    app = WebApp(serve)
    app.steps = [type(app.steps[0])(
        '<div><input name="q"><input type="submit" name="find" value="Search"></div>'
        '<fieldset><legend>Members</legend><input name="username"><input type="password" name="password">'
        '<input type="submit" name="enter" value="Log in"></fieldset>'
        '<fieldset><legend>New here?</legend><input name="new_name"><input type="password" name="new_password">'
        '<input type="password" name="repeat"><input type="submit" name="join" value="Register"></fieldset>',
        {**app.steps[0].required, "enter": "Log in", "new_password": ""})]
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


def test_a_redirect_chain_may_pass_one_address_twice_while_it_collects_cookies(hallpass, serve):
    def hop(request):
        if "pass" in request.cookies:
            return redirect("/reports/", headers=[("Set-Cookie", "reader=1; Path=/")])
        return redirect("/who")

    def who(request):
        if request.headers["Authorization"] != "Basic " + base64.b64encode(b"dana:gate-secret").decode():
            return Response("", 401, [("WWW-Authenticate", 'Basic realm="gate"')])
        return redirect("/hop", headers=[("Set-Cookie", "pass=1; Path=/")])

    site = serve({"/": page("portal", "/reports/"), "/hop": hop, "/who": who,
                  "/reports/": lambda request: page("thereports") if "reader" in request.cookies else redirect("/hop")})
    result = hallpass.crawl(site.url(), "-u", "dana:gate-secret")
    assert (result.code, result.holds("thereports")) == (0, True)


def test_a_login_that_lies_behind_a_button_and_no_link_is_found(hallpass, serve):
    def outside(app, request):
        return document(f'<p>{OUTSIDE}</p><form action="/door"><button name="go" value="in">Login</button></form>')

    app = WebApp(serve, anonymous=outside, login_path="/door")
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


def showing(markup):
    return lambda app, request: document(f"<p>{OUTSIDE}</p>{markup}")


def test_a_header_form_whose_post_would_be_ignored_gets_no_password(hallpass, serve):
    app = WebApp(serve, anonymous=showing(f'{LOGIN_LINK}<form method="post">{FIELDS}</form>'), pages_per_session=5)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))
    assert {request.path for request in app.posts()} == {"/login"}


def test_a_header_form_whose_action_is_gone_gives_way_to_the_login_link(hallpass, serve):
    app = WebApp(serve, anonymous=showing(f'{LOGIN_LINK}<form method="post" action="/old">{FIELDS}</form>'),
                 public=("/old",))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


def test_a_header_form_is_used_when_the_login_link_leads_to_no_form(hallpass, serve):
    def outside(app, request):
        if request.method == "POST" and request.form.get("password") == PASSWORD:
            return app.log_in()
        return document(f'<p>{OUTSIDE}</p>{LOGIN_LINK}<form method="post">{FIELDS}</form>')

    app = WebApp(serve, {**private_pages(), "/login": page("Use the form above")}, anonymous=outside,
                 login_path=None, public=("/login",))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


@pytest.mark.parametrize("action", ["", "/login"])
def test_a_wrong_password_is_sent_once_though_there_are_two_forms(hallpass, serve, action):
    app = WebApp(serve, anonymous=showing(f'{LOGIN_LINK}<form method="post" action="{action}">{FIELDS}</form>'))
    assert (hallpass.crawl(app.url(), "-u", "alice:wrong").code, len(app.posts())) == (3, 1)


@pytest.mark.parametrize("start, menu", [("/", LOGOUT_LINK), ("/", ""), ("/login", LOGOUT_LINK), ("/login", "")])
def test_the_login_page_is_asked_for_once(hallpass, serve, start, menu):
    app = WebApp(serve, private_pages(prefix="/main/", menu=menu))
    app.site.gate = lambda request: redirect("/login?next=/main/") if request.target in ("/", "/login") and \
        request.method == "GET" else app(request)
    assert_complete(hallpass.crawl(app.url(start), "-u", ACCOUNT), prefix="/main/")
    assert [request.method for request in app.site.requests if "next" in request.query] == ["GET"]


def test_a_start_page_that_is_the_form_and_logs_out_gives_way_to_the_landing_page(hallpass, serve):
    def gate(request):
        if request.path != "/":
            return app(request)
        app.log_out(request)
        return app.login_page(request, destination="/main/")

    app = WebApp(serve, private_pages(prefix="/main/"))
    app.site.gate = gate
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), prefix="/main/")


@pytest.mark.parametrize("markup", [
    '<form action="/door"><input type="search" name="q"><input type="submit" value="Sign in"></form>',
    2 * '<form action="/door"><button>Log in</button></form>',
    '<form action="/find"><button>Search</button><button formaction="/door">Log in</button></form>',
    """<button onclick="location.href='/door'">Log in</button>""",
    "<script>window.location.replace('/door')</script>",
])
def test_the_way_to_the_login_need_not_be_a_link(hallpass, serve, markup):
    app = WebApp(serve, anonymous=showing(markup), login_path="/door")
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


def test_a_refresh_header_leads_to_the_login(hallpass, serve):
    app = WebApp(serve, anonymous=lambda app, request: Response("", headers=[("Refresh", "0;url=/door")]),
                 login_path="/door", pages_per_session=5)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


@pytest.mark.parametrize("button", [
    '<a href="javascript:WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions(&quot;c$go&quot;, &quot;&quot;,'
    ' true))"><span>OK</span></a>',
    '<a href="javascript:__doPostBack(&#39;c$go&#39;,&#39;&#39;)"><img src="go.png" alt="Sign in"></a>'
    '<input name="q"><input type="submit" name="find" value="Search">',
    """<a href="javascript:__doPostBack('c$en','')">English</a><a href="javascript:__doPostBack('c$go','')">OK</a>""",
    """<button onclick="__doPostBack('c$go','')" id="c_go">Log in</button>""",
    """<a href="#" onclick="__doPostBack('c$go',''); return false">Log in</a>""",
    """<a href="javascript:__doPostBack('c$go','')">Log in</a><input type="submit" name="no" value="Cancel">""",
])
def test_a_link_button_is_pressed_however_it_is_written(hallpass, serve, button):
    controls = f'<input type="hidden" name="__EVENTTARGET">{USER_INPUT}{PASSWORD_INPUT}{button}'
    app = WebApp(serve, steps=[Step(controls, {"username": USER, "password": PASSWORD, "__EVENTTARGET": "c$go"})])
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))
    assert not {"find", "no"} & set(app.posts()[0].form)


def test_the_login_page_gets_a_referer_from_the_page_that_links_to_it(hallpass, serve):
    app = WebApp(serve, anonymous=showing(LOGIN_LINK))
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert app.site.hits("/login")[0].headers["Referer"] == app.url()


@pytest.mark.parametrize("notice", ["Too many attempts. Try again later.", "Ihr Konto wird noch geprüft."])
@pytest.mark.parametrize("form_path", ["/", "/login"])
def test_a_notice_in_place_of_the_site_is_no_login(hallpass, serve, notice, form_path):
    footer = '<a href="/">Home</a> <a href="/privacy">Privacy</a> <a href="mailto:help@example.org">Help</a>'
    footer += '<script src="/site.js"></script>'

    def gate(request):
        if request.method == "POST":
            return redirect("/", headers=[("Set-Cookie", "state=1; Path=/")])
        if "state" in request.cookies:
            return document(f"<p>{notice}</p>{footer}")
        form = document(f'<h1>Log in</h1><form method="post" action="/login">{FIELDS}</form>{footer}')
        return form if request.path == form_path else redirect(form_path)

    result = hallpass.crawl(serve(gate=gate).url(), "-u", ACCOUNT)
    assert (result.code, "Logged in" in result.stderr, result.holds(notice)) == (3, False, False)
    assert notice in result.stderr and "password" not in result.stderr


@pytest.mark.parametrize("notice", [
    "<p>Tilisi odottaa hyväksyntää.</p>", '<div class="error">Väärä salasana</div>',
    '<h1>Väärä salasana</h1><a href="javascript:history.back()">Takaisin</a>',
])
def test_a_message_in_unknown_words_is_no_login_unless_the_user_says_so(hallpass, serve, notice):
    app = WebApp(serve, {"/": document(notice)})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (result.code, result.holds(notice), "--logged-in-text" in result.stderr) == (3, False, True)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--logged-in-text", "Tilisi|salasana")
    assert (result.code, result.holds(notice)) == (0, True)


def test_a_short_page_that_strangers_get_too_is_no_login(hallpass, serve):
    app = WebApp(serve, anonymous=lambda app, request: document("<p>Pääsy kielletty</p>"),
                 refusal=lambda app, request: redirect("/"))
    result = hallpass.crawl(app.url(), "-u", f"{USER}:mistyped", "--login-url", app.url("/login"))
    assert (result.code, result.holds("kielletty"), app.refusals) == (3, False, 1)


@pytest.mark.parametrize("markup", [
    '<button id="b">Anmelden</button><script>document.getElementById("b").addEventListener("click", '
    '() => { location.href = "/door" })</script>',
    '<a id="b" href="#">Log in</a><script>$(() => { $("#b").click(function () { location = "/door" }) })</script>',
    '<button id="b">Log in</button><script>const b = document.querySelector("#b"); b.onclick = () => location = "/door"'
    '</script>',
    '<button data-url="/door">Log in</button>',
], ids=["listener", "jquery", "variable", "attribute"])
def test_a_login_button_that_is_wired_elsewhere_is_found(hallpass, serve, markup):
    app = WebApp(serve, anonymous=lambda app, request: document(f"<!-- {OUTSIDE} -->{markup}"), login_path="/door")
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render"))


@pytest.mark.parametrize("markup", [
    '<button onclick="enter()">Anmelden</button><script>function enter() { location.href = "/door" }</script>',
    '<script>function on() { location = location.protocol + "//" + location.host + "/door" } on()</script>',
], ids=["button", "redirect"])
def test_a_login_that_a_function_of_the_page_leads_to_is_found(hallpass, serve, markup):
    app = WebApp(serve, anonymous=lambda app, request: document(f"<!-- {OUTSIDE} -->{markup}"), login_path="/door")
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render"))


@pytest.mark.parametrize("content", [
    "<h1>Rota</h1><table><tr><td>Monday<td>Ann<tr><td>Tuesday<td>Bo</table>", "<p>Door code: 4711</p>",
], ids=["table", "line"])
@pytest.mark.parametrize("anonymous", [to_login, inline_form])
def test_a_site_of_one_short_page_without_a_logout_link_is_copied(hallpass, serve, anonymous, content):
    app = WebApp(serve, {"/": document(content)}, anonymous=anonymous)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (result.code, result.holds(content), app.logins) == (0, True, 1)
    assert ("Logged in" in result.stderr, "--logged-in-text" in result.stderr) == (True, False)


@pytest.mark.parametrize("answer, advice", [
    (Response("No", 404), "--login-url"),
    (Response("No", 405), "--login-url"),
    (Response("Page expired", 419), "--browser"),
    (Response("Oops", 500), "--browser"),
    (Response("Maintenance", 503), "later"),
    (document('<form method="post" action="/login/2"><input name="branch"><button>Go</button></form>'),
     "--login-field 'branch=VALUE'"),
])
def test_a_failure_that_the_password_did_not_cause_does_not_blame_it(hallpass, serve, answer, advice):
    app = WebApp(serve, anonymous=inline_form, refusal=lambda app, request: answer,
                 steps=[replace(PASSWORD_STEP, required={"never": "sent"})])
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--retries", 0)
    assert (result.code, advice in result.stderr, "password" in result.stderr) == (3, True, False), result.stderr


def test_an_otpauth_uri_sets_the_digits_the_period_and_the_hash(hallpass, serve):
    class LongCodeStep(CodeStep):
        def accepts(self, form):
            return form.get("otp") in [self.code(time.time() + drift) for drift in (-60, 0)]

        def code(self, moment):
            digest = hmac.digest(base64.b32decode(self.secret), int(moment // 60).to_bytes(8, "big"), "sha512")
            return f"{(int.from_bytes(digest[digest[-1] & 15:][:4], 'big') & 0x7FFFFFFF) % 10 ** 8:08}"

    app = WebApp(serve, steps=[PASSWORD_STEP, LongCodeStep("JBSWY3DPEHPK3PXP")])
    uri = "otpauth://totp/Wiki:alice%40x?issuer=Wiki&secret=JBSWY3DPEHPK3PXP&algorithm=SHA512&digits=8&period=60"
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--totp-secret", uri))


@pytest.mark.parametrize("rest", ["hotp/a?secret=JBSWY3DPEHPK3PXP", "totp/a?issuer=JBSWY3DPEHPK3PXP",
                                  "totp/a?secret=JBSWY3DPEHPK3PXP&period=0",
                                  "totp/a?secret=JBSWY3DPEHPK3PXP&algorithm=MD5"])
def test_a_faulty_otpauth_uri_is_refused_and_not_shown(hallpass, serve, rest):
    result = hallpass.crawl(serve({}).url(), "-u", ACCOUNT, "--totp-secret", f"otpauth://{rest}")
    assert (result.code, "JBSWY3DPEHPK3PXP" in result.stderr) == (2, False)


def test_a_start_page_that_needs_one_more_pass_through_the_login_gets_it(hallpass, serve):
    def gate(request):
        if request.path == "/wiki/" and "wiki" not in request.cookies:
            return redirect("/login?service=wiki")
        if request.query.get("service") and "sid" in request.cookies:
            return redirect("/wiki/", headers=[("Set-Cookie", "wiki=1; Path=/")])
        return app(request)

    app = WebApp(serve, {"/": document(LOGOUT_LINK), **private_pages(prefix="/wiki/")})
    app.site.gate = gate
    assert_complete(hallpass.crawl(app.url("/wiki/"), "-u", ACCOUNT), prefix="/wiki/")


PHRASE = "Väärä salasana"
FORM = f'<form method="post" action="/login">{FIELDS}</form>'
PUBLIC_SITE = '<p>The society</p><a href="/news">News</a> <a href="/rules">Rules</a>'


@pytest.mark.parametrize("shown_at", ["/", "/refused", "every address"])
@pytest.mark.parametrize("outside, options", [
    (redirect("/login"), []),
    (document(FORM), []),
    (document(PUBLIC_SITE + LOGIN_LINK), []),
    (document(PUBLIC_SITE + FORM), []),
    (document(PUBLIC_SITE), ["--login-url", "{origin}/login"]),
], ids=["redirect", "form in place", "link", "header form", "no sign of a login"])
def test_a_refusal_that_is_a_bare_phrase_in_unknown_words_is_no_login(hallpass, serve, outside, options, shown_at):
    def gate(request):
        if request.method == "POST":
            return redirect("/refused" if shown_at == "/refused" else "/", headers=[("Set-Cookie", "state=1; Path=/")])
        if "state" in request.cookies and shown_at in (request.path, "every address"):
            return document(PHRASE)
        return document(FORM) if request.path == "/login" else outside

    site = serve(gate=gate)
    result = hallpass.crawl(site.url(), "-u", "alice:wrong", *(word.format(origin=site.origin) for word in options))
    assert (result.code, "Logged in" in result.stderr, PHRASE in result.stderr) == (3, False, True)
    assert len(site.hits("/login", "POST")) == 1


@pytest.mark.parametrize("outside, inside", [
    (document(f'{PUBLIC_SITE}<a href="/minutes">Minutes</a>{LOGIN_LINK}'),
     document(f'{PUBLIC_SITE}<a href="/minutes">Minutes</a> Hello Alice')),
    (redirect("/login"), document('<embed src="/minutes">')),
], ids=["a greeting in place of the link", "an embedded file"])
def test_a_login_that_adds_next_to_no_text_to_the_start_page_has_worked(hallpass, serve, outside, inside):
    def gate(request):
        if request.method == "POST":
            return redirect("/", headers=[("Set-Cookie", "member=1; Path=/")])
        if request.path == "/":
            return inside if "member" in request.cookies else outside
        if request.path == "/minutes":
            return document("<p>forthemembers</p>") if "member" in request.cookies else redirect("/login")

    result = hallpass.crawl(serve({"/login": document(FORM)}, gate).url(), "-u", ACCOUNT)
    assert (result.code, result.holds("forthemembers")) == (0, True)


@pytest.mark.parametrize("markup", [
    '<div id="in">Sign in</div><script>document.getElementById("in").onclick = () => location = "/door"</script>',
    """<script>document.write('<a href="/door">Log in</a>')</script>""",
], ids=["listener", "written"])
def test_a_script_may_make_the_way_to_the_login(hallpass, serve, markup):
    app = WebApp(serve, anonymous=lambda app, request: document(f"<!-- {OUTSIDE} -->{markup}"), login_path="/door")
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--no-render"))


def test_a_phrase_in_place_of_the_login_link_is_no_greeting_without_the_users_name(hallpass, serve):
    def gate(request):
        if request.method == "POST":
            return redirect("/", headers=[("Set-Cookie", "flash=1; Path=/")])
        if request.path == "/":
            corner = PHRASE if "flash" in request.cookies else LOGIN_LINK
            return document(f'{PUBLIC_SITE}<a href="/minutes">Minutes</a>{corner}')
        if request.path == "/minutes":
            return redirect("/login")

    result = hallpass.crawl(serve({"/login": document(FORM)}, gate).url(), "-u", "alice:wrong")
    assert (result.code, "Logged in" in result.stderr) == (3, False)
