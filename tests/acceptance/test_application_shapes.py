"""Logins, menus and links in the shapes that real applications give them."""

import base64
import itertools
from dataclasses import dataclass, replace
from urllib.parse import quote

import pytest

from lab.site import page, redirect
from lab.webapp import (
    ACCOUNT, BUTTON, LOGOUT_LINK, OUTSIDE, PASSWORD_STEP, USER, CodeStep, WebApp, assert_complete, document,
    private_pages, notice,
)
from test_traps import prose

KEY = base64.b32encode(b"a key of twenty byte").decode()


@dataclass
class BoxStep(CodeStep):
    def accepts(self, form):
        digits = "".join(form.get(f"d{n}", "") for n in range(6))
        return super().accepts({"otp": form.get("code", digits)})


BOXES = {
    "named": "".join(f'<input name="d{n}" maxlength="1">' for n in range(6)),
    "gathered by a script": '<input maxlength="1">' * 6 + '<input type="hidden" name="code">',
}


@pytest.mark.parametrize("boxes", BOXES.values(), ids=BOXES)
def test_a_code_is_typed_into_six_boxes(hallpass, serve, boxes):
    app = WebApp(serve, steps=(PASSWORD_STEP, BoxStep(KEY, boxes + BUTTON)))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--totp-secret", KEY))


@pytest.mark.parametrize("menu", [
    '<a href data-url="/leave">Sign Out</a>', '<a href="#" onclick="leave()">Log out</a>',
    '<a href="javascript:leave()">Abmelden</a>', '<button id="leave">Logout</button>',
])
def test_a_logout_that_a_script_answers_is_a_login_indicator(hallpass, serve, menu):
    routes = private_pages(40, menu=menu + '<a href="/hook">hook</a>')
    routes["/hook"] = document(f'{menu}<form method="post">hooksecret <input type="password" name="key"></form>')
    app = WebApp(serve, routes, pages_per_session=15, expired=notice)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert_complete(result, 40)
    assert result.holds("hooksecret")


@pytest.mark.parametrize("answers", [{"expired": notice}, {"anonymous": notice}], ids=["ended", "anonymous"])
def test_a_site_that_gives_no_login_indicator_is_still_checked(hallpass, serve, answers):
    app = WebApp(serve, private_pages(40, menu=""), pages_per_session=15, **answers)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--login-url", app.url("/login")), 40)


def test_checking_a_site_without_login_indicators_adds_under_two_percent(hallpass, serve):
    app = WebApp(serve, private_pages(1000, menu=""))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), 1000)
    assert len(app.site.requests) < 1020


def test_a_login_page_with_a_logout_button_is_still_a_login_page(hallpass, serve):
    app = WebApp(serve, layout="<button>Log out</button>{form}", pages_per_session=5,
                 anonymous=lambda app, request: app.login_page(request, destination=request.target))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


@pytest.mark.parametrize("login_path", ["/login", "/users/sign_in", "/accounts/login/"])
def test_a_start_url_that_is_the_login_page_stands_for_the_site(hallpass, serve, login_path):
    app = WebApp(serve, login_path=login_path)
    for _ in range(2):
        result = hallpass.crawl(app.url(login_path), "-u", ACCOUNT, "--format", "mirror,warc")
        assert_complete(result)
        assert not result.leaks(OUTSIDE)


def site_with_one_front_page(serve, **options):
    routes = {"/": page("welcome", "/area/", "/login"), **private_pages(prefix="/area/", menu="")}
    app = WebApp(serve, routes, **options)
    log_in = app.log_in
    app.log_in = lambda destination: log_in("/area/")
    return app


def test_a_login_is_proved_where_it_leads_if_the_start_page_is_the_same_for_all(hallpass, serve):
    app = site_with_one_front_page(serve, public=("/",))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), prefix="/area/")
    assert app.logins == 1


def test_a_public_page_after_a_wrong_password_proves_nothing(hallpass, serve):
    app = site_with_one_front_page(serve, public=("/", "/sorry"), refusal=lambda *_: redirect("/sorry"))
    app.site.routes["/sorry"] = page("Sorry.")
    assert hallpass.crawl(app.url(), "-u", f"{USER}:wrong").code == 3


def test_a_refusal_that_a_script_shows_is_quoted(hallpass, serve):
    script = '<script>ui.label("Connection failed");{}</script>'
    app = WebApp(serve, layout="{form}" + script.format(""))

    def refuse(app, request):
        app.layout = "{form}" + script.format('ui.warn("No such account.");')
        return app.login_page(request)

    app.refusal = refuse
    result = hallpass.crawl(app.url(), "-u", f"{USER}:wrong")
    assert result.code == 3
    assert 'it says: "No such account."' in result.stderr


def test_a_token_in_the_logins_redirect_is_not_saved(hallpass, serve):
    token = "Zq3x9LmT0pW7vKc1Rb5nYh8s"
    app = WebApp(serve)
    log_in = app.log_in
    app.log_in = lambda destination: log_in(f"/?_token={token}")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert_complete(result)
    assert not result.leaks(token)


def test_login_says_once_that_it_worked(hallpass, serve):
    result = hallpass.run("login", WebApp(serve).url(), "-u", ACCOUNT)
    assert result.code == 0
    assert (result.stdout + result.stderr).count("Logged in") == 1


@pytest.mark.parametrize("status", [405, 406])
def test_a_link_that_is_meant_for_a_script_is_no_failure(hallpass, serve, status):
    routes = private_pages(menu=f'{LOGOUT_LINK}<a href="/watchers">Watchers</a>')
    app = WebApp(serve, {**routes, "/watchers": document("", status)})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert_complete(result)
    assert result.listing()[app.url("/watchers")]["state"] == "skipped"


def with_link(count, link_for):
    return {path: replace(answer, body=answer.body + f'<a href="{link_for(path)}">more</a>')
            for path, answer in private_pages(count, menu="").items()}


def requests_to(site, path):
    return sum(request.path == path for request in site.requests)


def test_a_page_is_not_fetched_for_every_return_address(hallpass, serve):
    routes = with_link(300, lambda path: f"/tool?return={quote(path, safe='')}")
    site = serve({**routes, "/tool": page(prose("tool"))})
    assert_complete(hallpass.crawl(site.url()), 300)
    assert requests_to(site, "/tool") < 100


def test_an_exit_page_is_not_fetched_for_every_destination(hallpass, serve):
    def leave(request):
        return page(f"Taking you to {prose(request.target)[:60]}", request.query["url"])

    routes = with_link(300, lambda path: f"/out?url={quote('http://127.0.0.2:9' + path, safe='')}")
    site = serve({**routes, "/out": leave})
    assert_complete(hallpass.crawl(site.url()), 300)
    assert requests_to(site, "/out") < 30


def test_pages_that_a_parameter_names_by_their_address_are_kept(hallpass, serve):
    routes = with_link(300, lambda path: f"/view?url={quote(path, safe='')}")
    site = serve({**routes, "/view": lambda request: page(prose(request.target))})
    assert hallpass.crawl(site.url()).code == 0
    assert requests_to(site, "/view") == 300


def test_a_list_is_not_fetched_in_every_order_though_its_numbers_change(hallpass, serve):
    clock = itertools.count()

    def issues(request):
        order = request.query.get("sort", "").split(",")[:2]
        return page(f"{prose('issues')}, updated {next(clock)} seconds ago",
                    *(f"/issues?tracker_id=1&sort={','.join([column, *order])}" for column in "abcdefghij"))

    site = serve({"/": page("home", "/issues"), "/issues": issues})
    assert hallpass.crawl(site.url()).code == 0
    assert requests_to(site, "/issues") < 100
