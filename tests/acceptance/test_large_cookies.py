"""Sessions whose cookies are more than libcurl sends by itself."""

import secrets
from dataclasses import replace

from lab.site import page, redirect
from lab.webapp import ACCOUNT, WebApp, assert_complete, private_pages

# A ticket that is too large for one cookie, cut up as ASP.NET Core and oauth2-proxy do it.
CHUNKS = {f"ticket{number}": secrets.token_hex(2000) for number in range(3)}


class ChunkedTicketApp(WebApp):
    def log_in(self, destination="/"):
        response = super().log_in(destination)
        chunks = [("Set-Cookie", f"{name}={value}; Path=/; HttpOnly") for name, value in CHUNKS.items()]
        return replace(response, headers=response.headers + chunks)

    def _use_session(self, request):
        return CHUNKS.items() <= request.cookies.items() and super()._use_session(request)


def test_a_session_of_more_than_8_kb_of_cookies_is_sent_whole(hallpass, serve):
    app = ChunkedTicketApp(serve)
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


def test_a_long_url_gets_the_session_cookie(hallpass, serve):
    target = "/report?state=" + "a" * 8200
    routes = private_pages(1, menu=f'<a href="/logout">Log out</a><a href="{target}">Report</a>')
    app = WebApp(serve, {**routes, "/report": page("longcontent")})
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert "sid" in app.site.hits("/report")[0].cookies


def test_large_cookies_keep_their_paths_and_can_be_replaced_and_deleted(hallpass, serve):
    def setting(target, *cookies):
        return redirect(target, headers=[("Set-Cookie", cookie) for cookie in cookies])

    other = serve({"/": page("other")}, host="127.0.0.2")
    site = serve({
        "/": setting("/a", *(f"{name}={value}; Path=/" for name, value in CHUNKS.items()),
                     "old=1; Path=/", "step=1; Path=/", "deep=1; Path=/c"),
        "/a": setting("/c/", "old=; Max-Age=0; Path=/", "step=2; Path=/", "alien=1; Domain=example.org"),
        "/c/": page("deep", "/cx", other.url()),
        "/cx": page("beside"),
    })
    hallpass.crawl(site.url(), "--host", other.origin)
    assert site.hits("/c/")[0].cookies == {**CHUNKS, "step": "2", "deep": "1"}
    assert site.hits("/cx")[0].cookies == {**CHUNKS, "step": "2"}
    assert other.hits("/")[0].cookies == {}


def test_one_response_may_set_170_cookies(hallpass, serve):
    many = {f"part{number}": str(number) for number in range(170)}
    cookies = [f"{name}={value}; Path=/; Max-Age=600" for name, value in many.items()]
    cookies += ["part0=; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "deep=1; Path=/c"]
    site = serve({"/": redirect("/a", headers=[("Set-Cookie", cookie) for cookie in cookies]), "/a": page("inside")})
    hallpass.crawl(site.url())
    del many["part0"]
    assert site.hits("/a")[0].cookies == many
