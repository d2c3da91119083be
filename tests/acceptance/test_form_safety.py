"""Which forms get no credentials, where a password never goes, and when "Logged in" is not said."""

import itertools
import shutil

import pytest

from lab.site import Response, redirect
from lab.webapp import ACCOUNT, PASSWORD, USER, document

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

FIELDS = '<input name="user"><input type="password" name="pw">'
LOGIN_FORM = f'<form method="post" action="/session">{FIELDS}<button>Log in</button></form>'
LOGOUT = '<a href="/logout">Log out</a>'
SIGN_UP = ('<h1>Create your account</h1><form method="post" action="/join"><input type="email" name="email">'
           '<input type="password" name="password"><button>Continue</button></form>')
OTHER_FORMS = [
    pytest.param('<h1>Set up your wiki</h1><form method="post" action="/install"><input name="setlogin">'
                 '<input type="password" name="setpassword"><input name="title"><button>Install</button></form>',
                 id="installer"),
    pytest.param(SIGN_UP, id="sign-up"),
    pytest.param('<h1>Forgot your password?</h1><form method="post" action="/login"><input name="username">'
                 '<button>Send</button></form>', id="recovery"),
]


@pytest.fixture(params=["plain", pytest.param("browser", marks=needs_chromium)])
def way(request):
    return ["--browser", *request.getfixturevalue("chromium")] if request.param == "browser" else []


def writes(site):
    return [request for request in site.requests if request.method != "GET"]


def log_in(hallpass, *arguments):
    result = hallpass.run("login", *arguments)
    return result.code, result.stdout + result.stderr


@pytest.mark.parametrize("page", OTHER_FORMS)
def test_a_form_that_makes_or_recovers_an_account_is_not_taken_for_a_login(hallpass, serve, page, way):
    site = serve({"/": document(page)})
    result = hallpass.crawl(site.url(), "-u", ACCOUNT, *way)
    assert [request.target for request in writes(site)] == []
    assert "Logged in" not in result.stderr


def test_the_login_below_a_sign_up_gets_the_password(hallpass, serve, way):
    site = serve({"/": document(f"{SIGN_UP}<h2>Members</h2>{LOGIN_FORM}"), "/session": lambda _: Response("No", 403)})
    hallpass.crawl(site.url(), "-u", ACCOUNT, *way)
    assert [(request.path, request.form) for request in writes(site)] == [("/session", {"user": USER, "pw": PASSWORD})]


def site_with_method(serve, method):
    form = f'<h1>Log in</h1><form {method} action="/session">{FIELDS}</form>'
    return serve({"/": document(form), "/session": lambda _: Response("No", 403)})


@pytest.mark.parametrize("method", ["", 'method="get"'])
def test_a_password_is_not_put_into_an_address(hallpass, serve, method, way):
    site = site_with_method(serve, method)
    hallpass.crawl(site.url(), "-u", ACCOUNT, *way)
    assert [request.path for request in site.requests if PASSWORD in request.query.values()] == []
    assert [request.form["pw"] for request in writes(site)] == [PASSWORD]


def test_the_refusal_of_such_a_post_names_the_option_that_sends_it_by_get(hallpass, serve):
    site = site_with_method(serve, 'method="get"')
    assert "--password-in-url" in log_in(hallpass, "-u", ACCOUNT, site.url())[1]
    log_in(hallpass, "-u", ACCOUNT, "--password-in-url", site.url())
    assert [request.path for request in site.requests if PASSWORD in request.query.values()] == ["/session"]


def page_that_changes(_, words=itertools.count()):
    return Response(document(f'<p>Word of the day: {"a" * (next(words) + 1)}</p><iframe src="/login"></iframe>'))


@pytest.mark.parametrize("routes, options", [
    pytest.param({"/": document("<p>Welcome</p>")}, [], id="no form"),
    pytest.param({"/": document(LOGOUT)}, [], id="a logout link for all"),
    pytest.param({"/": document(LOGOUT)}, ["-H", "Cookie: session=stale"], id="a logout link for all, and cookies"),
    pytest.param({"/": document("<p>Welcome</p>")}, ["--preemptive"], id="credentials that nobody asked for"),
    pytest.param({"/": document('<a href="/login">Log in</a>'), "/login": document(LOGOUT)}, [], id="a manual"),
    pytest.param({"/": page_that_changes, "/login": document(LOGIN_FORM), "/session": document("<p>Thanks</p>")}, [],
                 id="a start page that changes by itself"),
    pytest.param({"/": document("<p>Welcome</p>"), "/login": document(LOGIN_FORM), "/session": lambda _: redirect("/")},
                 ["--login-url", "{}login"], id="a redirect that changes nothing"),
    pytest.param({"/": document(LOGOUT), "/login": document(LOGOUT + LOGIN_FORM), "/session": lambda _: redirect("/")},
                 ["--login-url", "{}login"], id="a logout link before and after"),
])
def test_logged_in_is_not_said_without_a_login(hallpass, serve, routes, options):
    site = serve(routes)
    options = ["-u", ACCOUNT, *(option.format(site.url()) for option in options)]
    assert "Logged in" not in log_in(hallpass, *options, site.url())[1]
    assert "Logged in" not in hallpass.crawl(site.url(), *options).stderr


def test_a_logout_link_on_a_public_page_is_no_login(hallpass, serve, way):
    result = hallpass.crawl(serve({"/": document(LOGOUT)}).url(), "-u", ACCOUNT, *way)
    assert result.code == 0 and "Logged in" not in result.stderr and "without a form login" in result.stderr


def test_a_form_that_is_named_gets_the_password_whatever_it_looks_like(hallpass, serve, way):
    form = f'<h1>Router setup</h1><form id="door" method="post" action="/in">{FIELDS}<button>OK</button></form>'
    site = serve({"/": document(form), "/in": lambda _: Response("No", 403)})
    hallpass.crawl(site.url(), "-u", ACCOUNT, "--login-form", "door", *way)
    assert [request.form for request in writes(site)] == [{"user": USER, "pw": PASSWORD}]
