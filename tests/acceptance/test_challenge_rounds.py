"""What challenges cost, and challenges that are odd, malformed or a proxy's."""

import threading
from pathlib import Path

import pytest

from lab.challenges import Basic, Digest, Gate, Negotiate, Ntlm, ProxyGate, authorizations, chain
from lab.proxy import Proxy, firewall
from lab.site import Response, markers, page, tree
from lab.tls import Authority

ACCOUNTS = {"alice": "correct-horse-battery"}
ALICE = ["-u", "alice:correct-horse-battery"]


@pytest.mark.parametrize("scheme", [Basic, Digest, Ntlm])
def test_a_thousand_pages_in_many_folders_cost_at_most_1020_requests(hallpass, serve, scheme):
    folders = [f"/docs/{chr(97 + n // 10)}{chr(97 + n % 10)}/" for n in range(100)]
    routes = {path: response for folder in folders for path, response in tree(10, folder).items()}
    site = serve({"/docs/": page("home", *folders), **routes}, Gate(scheme(ACCOUNTS), under="/docs/"))
    assert hallpass.crawl(site.url("/docs/"), *ALICE, "--no-trap-limits").code == 0
    assert len(site.fetched()) == 1001
    assert len(site.requests) <= 1020


def test_ntlm_that_forgets_its_connections_costs_two_requests_a_page(hallpass, serve):
    site = serve(tree(100), Gate(Ntlm(ACCOUNTS, persistent=False)))
    assert not hallpass.crawl(site.url(), *ALICE).missing(markers(100))
    assert len(site.requests) <= 2 * 100 + 20


def test_public_pages_on_an_ntlm_site_keep_their_connections(hallpass, serve):
    gate = Gate(Ntlm(ACCOUNTS))
    routes = {"/": page("home", "/public/"), **tree(60, "/public/")}
    site = serve(routes, lambda request: None if request.path.startswith("/public/") else gate(request))
    assert hallpass.crawl(site.url(), *ALICE).code == 0
    assert len({id(request.connection) for request in site.requests}) <= 1 + 8


def test_a_next_nonce_is_used_without_another_challenge(hallpass, serve):
    digest = Digest(ACCOUNTS, nonce_uses=1)

    def with_next_nonce(response):
        def route(request):
            nonce = digest.challenge().split('"')[3]
            return Response(response.body, headers=[("Authentication-Info", f'nextnonce="{nonce}"')])
        return route

    site = serve({path: with_next_nonce(response) for path, response in tree(20).items()}, Gate(digest))
    assert not hallpass.crawl(site.url(), *ALICE, "--connections", 1, "--no-robots").missing(markers(20))
    assert sum(request.status == 401 for request in site.requests if "Authorization" in request.headers) == 0


@pytest.mark.parametrize("challenge", [
    "", 'Basic realm="never closed', "Digest", 'Digest realm="r", nonce="n", qop="auth-conf"', "=,=", "," * 9000,
    "NTLM !!!", "NTLM TlRMTVNTUAACAAAA", 'Digest realm="r", nonce="n", stale=true',
], ids=lambda text: str(text)[:24])
def test_a_malformed_or_endless_challenge_fails_that_url_only(hallpass, serve, challenge):
    odd = Response("odd", 401, [("WWW-Authenticate", challenge)])
    gate = chain(lambda request: request.path == "/odd" and odd, Gate(Basic(ACCOUNTS)))
    site = serve(tree(13, extra_links=["/odd"]), gate)
    result = hallpass.crawl(site.url(), *ALICE)
    assert (result.code, result.missing(markers(13))) == (1, [])
    assert result.listing()[site.url("/odd")]["state"] == "failed"
    assert len(site.hits("/odd")) <= 12


def test_a_401_without_a_challenge_is_forbidden_where_the_password_works(hallpass, serve):
    gate = chain(lambda request: request.path == "/odd" and Response("odd", 401), Gate(Basic(ACCOUNTS)))
    site = serve(tree(13, extra_links=["/odd"]), gate)
    result = hallpass.crawl(site.url(), *ALICE)
    assert (result.code, result.missing(markers(13))) == (0, [])
    assert result.listing()[site.url("/odd")]["state"] == "forbidden"


def test_a_sites_407_gets_no_proxy_password(hallpass, serve, tmp_path):
    authority = Authority(tmp_path)
    site = serve(tree(4), ProxyGate(Basic(ACCOUNTS)), tls=authority.context())
    with Proxy() as proxy:
        result = hallpass.crawl(site.url(), "--cacert", authority.cert, "--proxy", proxy.url, "--proxy-user", ALICE[1])
    assert result.code == 1
    assert not authorizations(site.requests + proxy.requests, "Proxy-Authorization")


@pytest.mark.parametrize("secure", [False, True], ids=["plain", "CONNECT"])
def test_a_proxy_is_answered_with_negotiate(hallpass, serve, tmp_path, secure):
    authority = Authority(tmp_path)
    routes = tree(30)
    for response in list(routes.values())[::4]:
        response.headers.append(("Connection", "close"))
    site = serve(routes, firewall, tls=authority.context() if secure else None)
    with Proxy(ProxyGate(Negotiate(ACCOUNTS, domain="CORP"))) as proxy:
        result = hallpass.crawl(
            site.url(), "--cacert", authority.cert, "--proxy", proxy.url, "--proxy-user", f"CORP\\{ALICE[1]}"
        )
    assert (result.code, result.missing(markers(30))) == (0, [])
    assert (proxy.gate.accepted(), proxy.gate.refused()) == ({("Negotiate", "alice")}, [])


def test_without_gss_ntlmssp_the_message_names_the_package(hallpass, serve):
    site = serve(tree(1), Gate(Ntlm(ACCOUNTS)))
    result = hallpass.crawl(site.url(), *ALICE, env={"GSS_MECH_CONFIG": str(hallpass.write("no-mechanisms", ""))})
    assert result.code == 3
    assert "gss-ntlmssp" in result.stderr


def test_a_start_url_without_credentials_says_what_was_asked_for(hallpass, serve):
    site = serve(tree(1), Gate(Digest(ACCOUNTS, realm="board")))
    result = hallpass.crawl(site.url())
    assert result.code == 3
    assert all(text in result.stderr for text in ("Digest", "board", "-u"))


def test_login_shows_the_challenge_and_its_answer(hallpass, serve):
    site = serve(tree(1), Gate(Basic(ACCOUNTS), Digest(ACCOUNTS, realm="board")))
    result = hallpass.run("login", site.url(), *ALICE)
    assert result.code == 0
    assert 'accepts the password of alice for Digest (realm "board")' in result.stdout + result.stderr


def test_a_password_is_wiped_from_the_process_list(hallpass, serve):
    started, seen = threading.Event(), []

    def look(request):
        started.wait(10)
        seen.append(Path(f"/proc/{process.pid}/cmdline").read_bytes())

    site = serve(tree(1), chain(look, Gate(Basic(ACCOUNTS))))
    process = hallpass.start("crawl", "-o", hallpass.output, site.url(), *ALICE, "--bearer=token-5e1c07aa")
    started.set()
    assert hallpass.finish(process).code == 0
    assert seen and not any(b"correct-horse" in line or b"5e1c07aa" in line for line in seen)
