"""The side doors by which a secret could reach another origin or the output."""

import ssl

import pytest

from lab.challenges import Basic, Digest, Gate, Ntlm, ProxyGate, authorizations, chain
from lab.oldnet import FtpServer
from lab.proxy import Proxy
from lab.site import Response, markers, page, redirect, tree
from lab.tls import Authority, client_name

PASSWORD = "correct/horse&battery"
ACCOUNTS = {"alice": PASSWORD}
ALICE = ["-u", f"alice:{PASSWORD}"]
TOKEN, SESSION = "tok-4f9a1c77e2b0", "sid-b72e04c9d1aa"
EXTRAS = ["-H", f"X-Api-Key: {TOKEN}", "-H", f"Cookie: sid={SESSION}"]
EVERY_OUTPUT = ["-v", "--format", "mirror,wacz,jsonl,soif"]


def secret_headers(requests):
    names = {name.lower() for request in requests for name in request.headers}
    return names & {"authorization", "proxy-authorization", "x-api-key", "cookie"}


@pytest.mark.parametrize("scheme", [Basic, Digest, Ntlm])
def test_robots_txt_and_sitemaps_lead_no_credential_to_another_port(hallpass, serve, tmp_path, scheme):
    authority, names = Authority(tmp_path), []
    context = authority.context(client_certificates=ssl.CERT_OPTIONAL)
    lure = chain(lambda request: names.append(client_name(request)), Gate(scheme(ACCOUNTS), under="/asks"))
    other = serve(gate=lure, tls=context)
    other.routes["/rules"] = Response(f"Sitemap: {other.url('/asks.xml')}\n", content_type="text/plain")
    routes = {**tree(13, extra_links=["/go"]), "/robots.txt": redirect(other.url("/rules"))}
    site = serve({**routes, "/go": redirect(other.url("/asks"), 307)}, Gate(scheme(ACCOUNTS)), tls=context)
    alice = authority.client("alice")
    result = hallpass.crawl(site.url(), *ALICE, *EXTRAS, "--cacert", authority.cert, "--cert", alice.cert,
                            "--key", alice.key, "--host", other.origin, "--connections", 1)
    assert not result.missing(markers(13))
    assert other.fetched() == {"/rules", "/asks.xml", "/asks"}
    assert not secret_headers(other.requests) and set(names) == {None}


def test_an_ftp_link_gets_no_password(hallpass, serve):
    with FtpServer({"/a.txt": b"text"}, account=("alice", PASSWORD)) as ftp:
        site = serve({"/": page("home", ftp.url("/a.txt"))}, Gate(Basic(ACCOUNTS)))
        hallpass.crawl(site.url(), *ALICE, "--scheme", "http,ftp", "--host", ftp.url())
        assert {argument for verb, argument in ftp.commands if verb == "USER"} == {"anonymous"}


def test_ftps_through_an_http_proxy_sends_no_password_in_the_clear(hallpass):
    with FtpServer({"/a.txt": b"text"}) as ftp, Proxy() as proxy:
        hallpass.crawl(ftp.url().replace("ftp:", "ftps:"), *ALICE, "--proxy", proxy.url, "--retries", 0, "--timeout", 2)
    assert {request.method for request in proxy.requests} == {"CONNECT"}
    verbs = {verb for verb, _ in ftp.commands}
    assert "AUTH" in verbs and not verbs & {"GET", "PASS"}


@pytest.mark.parametrize("scheme", [Basic, Digest, Ntlm])
def test_a_site_beside_the_proxy_gets_no_proxy_password(hallpass, serve, scheme):
    direct = serve(tree(13, "/direct/"), host="127.0.0.2")
    site = serve(tree(13, extra_links=[direct.url("/direct/")]))
    with Proxy(ProxyGate(scheme(ACCOUNTS))) as proxy:
        env = {"http_proxy": proxy.url.replace("//", "//alice:correct%2Fhorse%26battery@"), "no_proxy": "127.0.0.2"}
        result = hallpass.crawl(site.url(), "--host", direct.origin, *EVERY_OUTPUT, env=env)
    assert (result.code, result.missing(markers(13) + markers(13, "/direct/"))) == (0, [])
    assert not secret_headers(site.requests + direct.requests)
    assert not result.leaks(PASSWORD)


def test_userinfo_in_a_redirect_is_neither_sent_nor_kept(hallpass, serve):
    site = serve({"/": page("home", "/go"), "/there": page("arrived")})
    site.routes["/go"] = redirect(site.url("/there").replace("//", "//bob:userinfo-secret@"))
    result = hallpass.crawl(site.url(), *EVERY_OUTPUT)
    assert result.holds("arrived") and not authorizations(site.requests)
    assert not result.leaks("userinfo-secret")


def test_a_secret_that_a_header_echoes_is_not_kept(hallpass, serve):
    echoes = [("X-Seen-Key", TOKEN), ("X-Seen-Cookie", f"sid={SESSION}"), ("X-Seen-Password", PASSWORD)]
    site = serve({"/": Response("home", headers=echoes)}, Gate(Basic(ACCOUNTS)))
    result = hallpass.crawl(site.url(), *ALICE, *EXTRAS, *EVERY_OUTPUT)
    assert result.code == 0
    assert not result.leaks(TOKEN) + result.leaks(SESSION) + result.leaks(PASSWORD)


def test_a_secret_that_a_redirect_echoes_is_not_kept(hallpass, serve):
    site = serve({"/": page("home", "/go"), "/go": redirect(f"/x?key={TOKEN}&n=1"), "/x?n=1": page("arrived")})
    result = hallpass.crawl(site.url(), *EXTRAS, *EVERY_OUTPUT)
    assert result.holds("arrived")
    assert not result.leaks(TOKEN)
