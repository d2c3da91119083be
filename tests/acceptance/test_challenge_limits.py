"""Pace and limits on sites that ask for a login."""

import gzip
import json
import random
import time

import pytest

from lab.challenges import Basic, Bearer, Digest, Gate, Ntlm
from lab.site import Response, markers, page, tree

ACCOUNTS = {"alice": "correct-horse-battery"}
ALICE = ["-u", "alice:correct-horse-battery"]
SCHEMES = pytest.mark.parametrize("scheme", [Basic, Digest, Ntlm])


def long_winded(gate, size):
    """The same gate, with challenge pages of that size."""
    def answer(request):
        if response := gate(request):
            response.body = "x" * size
        return response

    return answer


def gzipped(response):
    return Response(gzip.compress(response.body.encode()), response.status, [("Content-Encoding", "gzip")],
                    response.content_type)


@SCHEMES
def test_a_challenge_page_counts_for_neither_max_size_nor_quota(hallpass, serve, scheme):
    site = serve(tree(13), long_winded(Gate(scheme(ACCOUNTS)), 50_000))
    result = hallpass.crawl(site.url(), *ALICE, "--max-size", "1K", "--quota", "20K")
    assert (result.code, result.missing(markers(13))) == (0, [])


@pytest.mark.parametrize("encode", [lambda response: response, gzipped], ids=["plain", "gzip"])
def test_max_size_holds_for_neither_robots_txt_nor_an_error_page(hallpass, serve, encode):
    rules = Response("# padding\n" * 1000 + "User-agent: *\nDisallow: /closed\n", content_type="text/plain")
    routes = {"/robots.txt": encode(rules), "/missing": encode(Response("not here " * 1000, 404))}
    site = serve({**tree(4, extra_links=["/closed", "/missing"]), **routes})
    result = hallpass.crawl(site.url(), "--max-size", "1K", "--bearer", "tok-4f9a1c77e2b0")
    assert (result.code, result.missing(markers(4)), site.hits("/closed")) == (0, [], [])


def test_max_size_counts_decoded_bytes_even_where_compression_adds_some(hallpass, serve):
    def packed(size):
        return Response(gzip.compress(random.Random(1).randbytes(size)), headers=[("Content-Encoding", "gzip")],
                        content_type="application/octet-stream")

    site = serve({"/": page("home", "/fits", "/over"), "/fits": packed(1024), "/over": packed(1025)})
    rows = hallpass.crawl(site.url(), "--max-size", "1K").listing()
    assert (rows[site.url("/fits")]["state"], rows[site.url("/over")]["state"]) == ("stored", "failed")


def test_max_size_does_not_hold_for_an_oauth2_token(hallpass, serve):
    token = "t" * 2000
    issuer = serve({"/token": Response(json.dumps({"access_token": token}), content_type="application/json")})
    site = serve(tree(4), Gate(Bearer(token.__eq__)))
    result = hallpass.crawl(site.url(), *ALICE, "--oauth2-token-url", issuer.url("/token"), "--max-size", "1K")
    assert (result.code, result.missing(markers(4))) == (0, [])


@SCHEMES
def test_the_answer_to_a_challenge_keeps_the_delay(hallpass, serve, scheme):
    site = serve(tree(4), Gate(scheme(ACCOUNTS)))
    assert hallpass.crawl(site.url(), *ALICE, "--delay", 0.2).code == 0
    assert site.requests[-1].time - site.requests[0].time >= 0.18 * (len(site.requests) - 1)


@SCHEMES
def test_a_stall_after_a_challenge_times_out_and_is_no_refusal(hallpass, serve, scheme):
    def stall():
        yield b"<p>"
        time.sleep(3)

    routes = {**tree(4, extra_links=["/stall"]), "/stall": lambda request: Response(stall())}
    site = serve(routes, Gate(scheme(ACCOUNTS)))
    result = hallpass.crawl(site.url(), *ALICE, "--timeout", 1, "--retries", 0)
    assert (result.code, result.missing(markers(4))) == (1, [])
    assert "--timeout" in result.listing()[site.url("/stall")]["reason"]


def test_limit_rate_holds_on_the_connections_of_ntlm(hallpass, serve):
    files = {f"/{n}.bin": Response(bytes(50_000), content_type="application/octet-stream") for n in range(4)}
    site = serve({"/": page("home", *files), **files}, Gate(Ntlm(ACCOUNTS)))
    started = time.monotonic()
    assert hallpass.crawl(site.url(), *ALICE, "--limit-rate", "100K").code == 0
    assert time.monotonic() - started >= 1.7
