"""Sessions on sites that give few login indicators, mix public and private pages, or ask for a login late."""

from dataclasses import replace

import pytest

from lab.site import Response, markers, page, redirect, tree
from lab.webapp import (
    ACCOUNT, LOGOUT_LINK, OUTSIDE, WebApp, assert_complete, cookies_txt, document, error, inline_form, private_pages,
    to_login,
)

TOKEN = "tok-4f9a1c77e2b0"


def test_checks_add_under_two_percent_to_the_requests(hallpass, serve):
    routes = private_pages(600)
    for n, path in enumerate(list(routes)):
        extra = f'<img src="/i{n}.png">' + f'<a href="/missing{n}">x</a>' * (n % 10 == 0)
        routes[path] = replace(routes[path], body=routes[path].body + extra)
        routes[f"/i{n}.png"] = Response(b"png", content_type="image/png")
    app = WebApp(serve, routes)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), 600)
    assert len(app.site.requests) < 1.02 * (1200 + 60)


@pytest.mark.parametrize("expired", [to_login, error(403), error(404)], ids=["redirect", "403", "404"])
def test_a_site_without_a_logout_link_is_renewed_too(hallpass, serve, expired):
    app = WebApp(serve, private_pages(40, menu=""), pages_per_session=12, latency=0.01, expired=expired)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), 40)
    assert app.logins == 1 + app.expiries


def test_an_anonymous_answer_in_place_of_an_image_is_not_stored(hallpass, serve):
    images = {f"/i{n}.png": Response(f"picture{n}end", content_type="image/png") for n in range(30)}
    routes = {"/": document(LOGOUT_LINK + "".join(f'<img src="{path}">' for path in images)), **images}
    app = WebApp(serve, routes, pages_per_session=12, expired=lambda *_: Response(OUTSIDE, content_type="image/png"))
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert_complete(result, 0)
    assert not result.missing(image.body for image in images.values())


def test_a_private_area_below_a_public_start_page_is_logged_in_to(hallpass, serve):
    app = WebApp(serve, {"/": page("welcome", "/area/"), **private_pages(prefix="/area/")}, public=("/",))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT), prefix="/area/")
    assert app.logins == 1


def test_stale_cookies_below_a_public_start_page_give_exit_3(hallpass, serve):
    app = WebApp(serve, {"/": page("welcome", "/area/"), **private_pages(prefix="/area/")}, public=("/",))
    stale = hallpass.write("cookies.txt", cookies_txt(app.site, sid="ended-last-night"))
    assert_complete(hallpass.crawl(app.url(), "--cookies", stale), 0, code=3)


def test_a_start_url_that_redirects_to_a_login_gives_exit_3_without_credentials(hallpass, serve):
    result = hallpass.crawl(WebApp(serve).url())
    assert_complete(result, 0, code=3)
    assert "-u" in result.stderr


def test_a_login_form_on_the_start_page_is_pointed_out_without_credentials(hallpass, serve):
    result = hallpass.crawl(WebApp(serve, anonymous=inline_form).url())
    assert "login form" in result.stderr and "-u" in result.stderr


def test_a_page_that_redirects_authenticated_users_to_the_login_is_forbidden(hallpass, serve):
    app = WebApp(serve, private_pages(menu=f'{LOGOUT_LINK}<a href="/board">board</a>'))
    app.site.routes["/board"] = redirect("/login?next=/board")
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert_complete(result)
    assert (result.listing()[app.url("/board")]["state"], app.logins) == ("forbidden", 1)


def test_a_logout_link_is_known_by_its_text_too(hallpass, serve):
    app = WebApp(serve, private_pages(menu='<a href="/x?p=9">Abmelden</a>'))
    app.site.routes["/x"] = app.log_out
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))
    assert not app.site.hits("/x")


def test_a_url_that_ended_the_session_is_not_tried_by_an_update(hallpass, serve):
    app = WebApp(serve, private_pages(menu=f'{LOGOUT_LINK}<a href="/weather">more</a>'))
    app.site.routes["/weather"] = app.log_out
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))
    app.site.requests.clear()
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))
    assert not app.site.hits("/weather")


def test_two_sites_on_one_host_keep_their_sessions_apart(hallpass, serve):
    one, other = (WebApp(serve, private_pages(prefix=prefix)) for prefix in ("/a/", "/b/"))
    result = hallpass.crawl(one.url("/a/"), other.url("/b/"), "-u", ACCOUNT)
    assert not result.missing(markers(13, "/a/") + markers(13, "/b/"))
    assert (one.logins, other.logins) == (1, 1)


@pytest.mark.parametrize("hosts, domain", [
    pytest.param(("127.0.0.1", "127.0.0.1"), "", id="one host"),
    pytest.param(("one.corp.localhost", "two.corp.localhost"), "; Domain=corp.localhost", id="parent domain"),
])
def test_two_applications_that_see_each_others_cookies_do_not_log_each_other_out(hallpass, serve, hosts, domain):
    def application(name):
        def answer(request):
            if request.path == "/login" and request.method == "POST":
                logins.append(name)
                return redirect("/", headers=[("Set-Cookie", f"{name}=in; Path=/{domain}")])
            if request.path in ("/login", "/robots.txt"):
                form = '<form method="post"><input name="user"><input type="password" name="pw"></form>'
                return document(form, 200 if request.path == "/login" else 404)
            if name not in request.cookies:
                return redirect("/login")
            number = int(request.path[2:] or 0)
            links = "".join(f'<a href="/p{n}">page</a>' for n in (2 * number + 1, 2 * number + 2) if n < 60)
            return Response(f'{LOGOUT_LINK}<p>{name} {"x" * number}</p>{links}<a href="{second}/">other</a>')
        return serve(gate=answer, latency=0.02)

    logins = []
    first, second = (f"http://{host}:{application(name).port}" for host, name in zip(hosts, ("first", "second")))
    result = hallpass.crawl(first, "-u", ACCOUNT, "--host", second, "--trust", second, "--save-cookies", "jar.txt")
    assert (result.code, sorted(logins)) == (0, ["first", "second"])
    saved = (hallpass.folder / "jar.txt").read_text().splitlines()[1:]
    assert sorted(line.split("\t")[5] for line in saved) == ["first", "second"]


def test_a_url_that_ended_the_session_stays_skipped_when_it_is_found_nearer(hallpass, serve):
    app = WebApp(serve, private_pages())
    app.site.routes["/p12.html"] = app.log_out
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).listing()[app.url("/p12.html")]["state"] == "skipped"
    app.site.routes["/"].body += '<a href="/p12.html">weather</a>'
    app.site.latency = 0.6  # the update has passed the URL over by the time that the new link is read
    app.site.requests.clear()
    row = hallpass.crawl(app.url(), "-u", ACCOUNT).listing()[app.url("/p12.html")]
    assert not app.site.hits("/p12.html")
    assert (row["depth"], row["state"]) == (2, "skipped") and "ends the session" in row["reason"]


def test_a_wrong_password_is_not_posted_to_every_site(hallpass, serve):
    apps = [WebApp(serve, latency=0.05) for _ in range(6)]
    assert hallpass.crawl(*(app.url() for app in apps), "-u", "alice:mistyped").code == 3
    assert 1 <= sum(app.refusals for app in apps) <= 3


def token_site(serve, tokens, status):
    def gate(request):
        if request.path.endswith(".html") and request.headers["Authorization"] not in tokens:
            return document(f"<p>{OUTSIDE}</p>", status)

    return serve(tree(40), gate)


def test_a_token_that_ends_in_mid_crawl_gives_exit_3_though_the_start_page_is_public(hallpass, serve):
    tokens = {f"Bearer {TOKEN}"}
    site = token_site(serve, tokens, 404)
    last = site.routes["/p9.html"]
    site.routes["/p9.html"] = lambda request: tokens.clear() or last
    result = hallpass.crawl(site.url(), "--bearer", TOKEN)
    assert result.code == 3
    assert "gone" not in {row["state"] for row in result.listing().values()}


@pytest.mark.parametrize("status", [200, 404])
def test_a_stale_token_is_noticed_though_the_start_page_is_public(hallpass, serve, status):
    site = token_site(serve, {f"Bearer {TOKEN}"}, status)
    assert_complete(hallpass.crawl(site.url(), "--bearer", TOKEN), 40)
    assert_complete(hallpass.crawl(site.url(), "--bearer", "tok-ended-last-night"), 40, code=3)
    assert_complete(hallpass.crawl(site.url(), "--bearer", TOKEN), 40)


def test_a_public_site_that_was_crawled_with_a_token_can_be_updated(hallpass, serve):
    site = serve(tree(13))
    assert_complete(hallpass.crawl(site.url(), "--bearer", TOKEN))
    site.routes["/"] = Response(site.routes["/"].body + "<p>and some news")
    assert hallpass.crawl(site.url(), "--bearer", TOKEN).holds("and some news")


def test_no_login_check_lets_an_update_go_on_logged_out(hallpass, serve):
    site = token_site(serve, {f"Bearer {TOKEN}"}, 200)
    assert_complete(hallpass.crawl(site.url(), "--bearer", TOKEN), 40)
    result = hallpass.crawl(site.url(), "--no-login-check")
    assert result.code == 0 and result.holds(OUTSIDE)


@pytest.mark.parametrize("by_way_of", ["/", "/set-cookie"])
def test_a_redirect_that_sets_a_cookie_may_lead_back(hallpass, serve, by_way_of):
    def gate(request):
        if request.path == by_way_of and "seen" not in request.cookies:
            return redirect("/", headers=[("Set-Cookie", "seen=1")])
        return None if "seen" in request.cookies or request.path == "/robots.txt" else redirect(by_way_of)

    assert_complete(hallpass.crawl(serve(tree(13), gate).url()))


def test_two_redirects_that_lead_to_each_other_fail(hallpass, serve):
    site = serve({"/": page("home", "/a"), "/a": redirect("/b"), "/b": redirect("/a")})
    assert hallpass.crawl(site.url()).code == 1
    assert len(site.requests) <= 8
