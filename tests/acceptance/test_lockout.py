"""The harder cases of keeping an account from being locked, and a working password from being given up."""

import pytest

from lab.challenges import Basic, Digest, Gate, Ntlm, ProxyGate, basic_strings, chain
from lab.oldnet import FtpServer
from lab.proxy import Proxy, SocksProxy
from lab.site import Response, markers, page, tree

ACCOUNTS = {"alice": "correct-horse-battery"}
ALICE = ["-u", "alice:correct-horse-battery"]
SCHEMES = pytest.mark.parametrize("scheme", [Basic, Digest, Ntlm])


def changing(accounts, after):
    """A gate that changes every password once it has seen `after` requests."""
    seen = []

    def gate(request):
        seen.append(request)
        if len(seen) > after:
            accounts.update(dict.fromkeys(accounts, "brand-new-secret"))

    return gate


@SCHEMES
def test_closed_pages_do_not_use_up_the_tries_of_a_working_password(hallpass, serve, scheme):
    closed = [f"/board/{n}.html" for n in range(12)]
    gate = chain(Gate(scheme({}), under="/board/"), Gate(scheme(ACCOUNTS)))
    site = serve(tree(40, extra_links=closed), gate)
    result = hallpass.crawl(site.url(), *ALICE)
    assert result.code == 1
    assert not result.missing(markers(40))
    rows = result.listing()
    assert {(rows[site.url(path)]["state"], rows[site.url(path)]["status"]) for path in closed} == {("failed", 401)}


@pytest.mark.parametrize("scheme", [Digest, Ntlm])
@pytest.mark.parametrize("connections", [1, 8])
def test_a_changed_password_stops_the_crawl_in_every_scheme(hallpass, serve, scheme, connections):
    accounts = dict(ACCOUNTS)
    gate = Gate(scheme(accounts))
    gate.schemes[0].persistent = False
    site = serve(tree(100), chain(changing(accounts, after=40), gate), latency=0.005)
    result = hallpass.crawl(site.url(), *ALICE, "--connections", connections)
    assert result.code == 3
    assert 1 <= len(gate.refused()) <= 2 * connections + 3
    assert "failed" not in {row["state"] for row in result.listing().values()}


def test_a_changed_proxy_password_stops_the_crawl(hallpass, serve):
    accounts = dict(ACCOUNTS)
    gate = ProxyGate(Basic(accounts))
    site = serve(tree(100))
    with Proxy(chain(changing(accounts, after=30), gate)) as proxy:
        result = hallpass.crawl(site.url(), "--proxy", proxy.url, "--proxy-user", ALICE[1], "--connections", 2)
    assert result.code == 3
    assert 1 <= len(gate.refused()) <= 2 * 2 + 3


def test_a_proxy_that_wants_a_login_for_one_page_fails_that_page_only(hallpass, serve):
    site = serve(tree(13, extra_links=["/board.html"]))
    with Proxy(ProxyGate(Basic(ACCOUNTS), under=site.url("/board"))) as proxy:
        result = hallpass.crawl(site.url(), "--proxy", proxy.url)
    assert (result.code, result.missing(markers(13))) == (1, [])


def test_a_wrong_socks_password_stops_the_crawl(hallpass, serve):
    site = serve(tree(4))
    with SocksProxy(ACCOUNTS) as proxy:
        result = hallpass.crawl(site.url(), "--proxy", proxy.url, "--proxy-user", "alice:wrong")
    assert result.code == 3
    assert "--proxy-user" in result.stderr


@SCHEMES
def test_three_tries_hold_over_all_origins_and_the_public_pages_are_stored(hallpass, serve, scheme):
    gate = Gate(scheme(ACCOUNTS), under="/staff/")
    private = [f"/staff/{n}.html" for n in range(6)]
    sites = [serve(tree(4, f"/{n}/", extra_links=private), gate, latency=0.01) for n in range(3)]
    result = hallpass.crawl(*(site.url(f"/{n}/") for n, site in enumerate(sites)), "-u", "alice:wrong", "--allow-up")
    assert result.code == 1
    assert not result.missing(marker for n in range(3) for marker in markers(4, f"/{n}/"))
    assert len(gate.attempts) == 3


def test_a_password_that_only_ever_gets_403_is_tried_three_times(hallpass, serve):
    gate = Gate(Basic(ACCOUNTS), under="/staff/")

    def forbid_wrong_passwords(request):
        refusal = gate(request)
        return Response("forbidden", 403) if refusal and "Authorization" in request.headers else refusal

    site = serve({"/": page("home", *(f"/staff/{n}.html" for n in range(20)))}, forbid_wrong_passwords)
    assert hallpass.crawl(site.url(), "-u", "alice:wrong").code == 1
    assert len(gate.attempts) == 3


def test_a_wrong_preemptive_password_is_tried_at_most_three_times(hallpass, serve):
    gate = Gate(Basic(ACCOUNTS), under="/wiki/")
    site = serve(tree(12, "/wiki/"), gate, latency=0.02)
    result = hallpass.crawl(*map(site.url, site.routes), "-u", "alice:wrong", "--preemptive")
    assert result.code == 3
    assert 1 <= len(gate.attempts) <= 3


@pytest.mark.parametrize("connections", [1, 8])
def test_a_public_page_does_not_vouch_for_a_preemptive_password(hallpass, serve, connections):
    gate = Gate(Basic(ACCOUNTS), under="/staff/")
    site = serve({"/": page("home", *(f"/staff/{n}.html" for n in range(20)))}, gate, latency=0.02)
    assert hallpass.crawl(site.url(), "-u", "alice:wrong", "--preemptive", "--connections", connections).code == 3
    assert len(gate.attempts) == 3


@pytest.mark.parametrize("connections", [1, 8])
def test_a_hidden_page_does_vouch_for_a_preemptive_password(hallpass, serve, connections):
    def hide_from_anonymous(request):
        return Response("not found", 404) if basic_strings([request]) != [ALICE[1]] else None

    closed = [f"/board/{n}.html" for n in range(6)]
    site = serve(tree(30, extra_links=closed), chain(Gate(Basic({}), under="/board/"), hide_from_anonymous))
    result = hallpass.crawl(site.url(), *ALICE, "--preemptive", "--connections", connections)
    assert (result.code, result.missing(markers(30))) == (1, [])


def test_an_ftp_server_that_wants_a_login_names_the_option(hallpass):
    with FtpServer({"/a.txt": b"text"}, account=("alice", "secret")) as ftp:
        result = hallpass.crawl(ftp.url())
    assert result.code == 3
    assert "-u" in result.stderr


def test_a_wrong_oauth2_secret_is_tried_at_most_three_times(hallpass, serve):
    issuer = serve({"/token": Response('{"error": "invalid_client"}', 401, content_type="application/json")})
    site = serve(tree(12))
    result = hallpass.crawl(*map(site.url, site.routes), "--oauth2-token-url", issuer.url("/token"), *ALICE)
    assert result.code == 3
    assert "invalid_client" in result.stderr
    assert 1 <= len(issuer.requests) <= 3
