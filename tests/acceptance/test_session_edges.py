"""A session that ends while something else is going on."""

import stat
from dataclasses import replace

import pytest

from lab.outputs import with_validator
from lab.runs import changes, in_state
from lab.site import Response, markers, redirect
from lab.webapp import (
    ACCOUNT, LOGOUT_LINK, OUTSIDE, PAGES, WebApp, anonymous_version, assert_complete, document, error, inline_form,
    private_pages, notice, to_login,
)


def login(app):
    return app.url(), "-u", ACCOUNT, "--login-url", app.url("/login")


@pytest.mark.parametrize("anonymous, menu", [
    (inline_form, LOGOUT_LINK), (notice, LOGOUT_LINK), (to_login, ""), (error(404), ""),
], ids=["form", "notice", "redirect without a logout link", "404 without a logout link"])
def test_assets_redirects_and_large_files_outlast_short_sessions(hallpass, serve, anonymous, menu):
    files = {f"/i{n}.gif": Response(b"GIF89a%d" % n, content_type="image/gif") for n in range(8)}
    files["/big.zip"] = Response(bytes(3 << 20), content_type="application/zip")
    links = "".join(f'<img src="{path}">' for path in files) + '<a href="/moved">moved</a>'
    routes = {**private_pages(menu=menu + links), **files, "/moved": redirect("/last"), "/last": document(menu)}
    app = WebApp(serve, routes, expired=anonymous, pages_per_session=5)
    result = hallpass.crawl(*login(app))
    assert_complete(result)
    assert in_state(result, app.site) == set(routes) - {"/moved"}
    assert all(result.file(app.url(path)).read_bytes() == response.body for path, response in files.items())


@pytest.mark.parametrize("anonymous", [anonymous_version, error(404)], ids=["anonymous pages", "404"])
def test_a_session_that_ends_in_an_update_changes_and_prunes_nothing(hallpass, serve, anonymous):
    routes = {path: with_validator(response) for path, response in private_pages(30).items()}
    app = WebApp(serve, routes, expired=anonymous)
    command = (*login(app), "--format", "mirror,jsonl", "--prune")
    hallpass.crawl(*command)
    app.pages_per_session = 7
    app._delivered.clear()
    result = hallpass.crawl(*command)
    assert_complete(result, 30)
    assert (changes(result), app.expiries > 0) == ({}, True)


def test_logged_out_answers_use_up_neither_the_url_limit_nor_the_quota(hallpass, serve):
    app = WebApp(serve, private_pages(40), expired=inline_form, pages_per_session=6)
    result = hallpass.crawl(*login(app), "--url-limit", 30, "--quota", "20K")
    assert (result.code, len(in_state(result, app.site))) == (0, 30)


def test_a_sitemap_behind_the_login_is_read_logged_in(hallpass, serve):
    app = WebApp(serve, pages_per_session=1, routes=private_pages(1))
    app.site.routes["/map.txt"] = Response(f"{app.url('/hidden')}\n{app.url('/logout')}\n", content_type="text/plain")
    app.site.routes["/hidden"] = document(f"{LOGOUT_LINK}unlinked")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--sitemap", app.url("/map.txt"), "--format", "mirror,jsonl")
    assert (result.code, result.holds("unlinked"), app.site.hits("/logout")) == (0, True, [])
    assert set(changes(result)) == {app.url(), app.url("/hidden")}


def test_a_page_follows_its_login_where_the_delay_outlasts_the_session_timeout(hallpass, serve):
    app = WebApp(serve, private_pages(3))
    assert_complete(hallpass.crawl(*login(app), "--delay", 0.15, "--session-timeout", 0.1), 3)
    assert 2 <= app.logins <= 4


def test_login_every_request_copes_with_errors_redirects_and_assets(hallpass, serve):
    routes = private_pages(4, menu='<img src="/i.gif"><a href="/missing">a</a><a href="/moved">b</a>')
    routes.update({"/i.gif": Response(b"GIF89a", content_type="image/gif"), "/moved": redirect("/p1.html")})
    app = WebApp(serve, routes, expired=notice, pages_per_session=1, single_session=True)
    result = hallpass.crawl(*login(app), "--login-every-request")
    assert_complete(result, 4)
    assert (in_state(result, app.site, "gone"), result.holds("GIF89a")) == ({"/missing"}, True)


def test_a_late_answer_to_the_old_session_does_not_take_the_new_cookie_away(hallpass, serve):
    def withdraws_cookie(app, request):
        return redirect("/login", headers=[("Set-Cookie", "sid=; Path=/; Max-Age=0")])

    app = WebApp(serve, private_pages(60), expired=withdraws_cookie, pages_per_session=25, latency=0.01)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), 60)
    assert app.logins == 3


def test_cookies_saved_after_a_crawl_are_those_of_its_last_session(hallpass, serve):
    app = WebApp(serve, pages_per_session=5)
    jar = hallpass.folder / "jar"
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT, "--save-cookies", jar))
    assert [sid in jar.read_text() for sid in app.session_ids] == [False] * (app.logins - 1) + [True]
    assert stat.S_IMODE(jar.stat().st_mode) == 0o600
    assert_complete(hallpass.crawl(app.url(), "--cookies", jar, "--save-cookies", jar))


def test_a_login_replaces_an_anonymous_answer_under_the_same_date(hallpass, serve):
    def dated(response):
        response = replace(response, headers=[("Last-Modified", "Wed, 01 Jan 2020 00:00:00 GMT")])
        return lambda request: Response(status=304) if request.headers["If-Modified-Since"] else response

    routes = {path: dated(response) for path, response in private_pages().items()}
    app = WebApp(serve, routes, anonymous=lambda app, request: dated(anonymous_version(app, request))(request))
    assert hallpass.crawl(app.url()).missing(markers(1))
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).missing(markers(PAGES)) == []


@pytest.mark.parametrize("options, code", [((), 1), (("-u", ACCOUNT), 3), (("--bearer", "a-stale-token"), 3)])
def test_a_start_url_that_answers_403_despite_credentials_is_a_failed_login(hallpass, serve, options, code):
    assert hallpass.crawl(serve({"/": Response("", 403)}).url(), *options).code == code


def test_a_public_site_without_a_login_is_crawled_with_a_warning_and_updated(hallpass, serve):
    site = serve(private_pages(menu=""))
    for options in (("-u", ACCOUNT), ("-u", ACCOUNT), ()):
        result = hallpass.crawl(site.url(), *options)
        assert (result.code, result.missing(markers(PAGES)), "warning" in result.stderr) == (0, [], bool(options))


@pytest.mark.parametrize("option", [("--logged-out-text", OUTSIDE), ("--logged-in-text", "content")])
def test_a_text_pattern_stops_a_crawl_whose_cookies_have_ended(hallpass, serve, option):
    app = WebApp(serve, private_pages(menu=""), anonymous=notice, pages_per_session=5)
    result = hallpass.crawl(app.url(), "-H", f"Cookie: sid={app.open_session()}", *option)
    assert (result.code, result.holds(OUTSIDE)) == (3, False)
