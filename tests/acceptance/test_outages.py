"""An origin that is down or limits its rate is waited for, and a page that fails alone is not."""

import signal
import socket
import time

import pytest

from lab.site import Response, markers, page, tree
from lab.waiting import wait_until
from lab.webapp import ACCOUNT, WebApp


def hang_up(request):
    request.connection["socket"].shutdown(socket.SHUT_RDWR)


def outage(site, after, seconds, answer):
    """A gate that gives `answer` for a time, from request number `after` on."""
    began, usual = [], site.gate

    def gate(request):
        if len(site.requests) > after and not began:
            began.append(request.time)
        if began and request.time < began[0] + seconds:
            return answer(request)
        return usual and usual(request)

    return gate


@pytest.mark.parametrize("answer, seconds, options", [
    pytest.param(hang_up, 15, [], id="hang-up"),
    pytest.param(lambda request: Response("bad gateway", 502), 2, ["--retries", 1], id="502"),
    pytest.param(lambda request: Response("slow down", 429), 4, ["--retries", 1], id="429"),
])
def test_an_outage_costs_no_page(hallpass, serve, answer, seconds, options):
    site = serve(tree(300))
    site.gate = outage(site, 60, seconds, answer)
    result = hallpass.crawl(site.url(), *options, timeout=120)
    assert (result.code, result.missing(markers(300))) == (0, [])
    assert len(site.requests) < 300 + 100


def test_an_outage_is_noticed_with_only_one_url_left(hallpass, serve):
    site = serve({"/": page("home", "last"), "/last": page("the end")})
    site.gate = outage(site, 2, 2, hang_up)
    result = hallpass.crawl(site.url(), "--retries", 1)
    assert (result.code, result.holds("the end")) == (0, True)


def test_an_answer_that_was_under_way_does_not_hide_an_outage(hallpass, serve):
    def slow_body():
        yield b"the slow "
        wait_until(lambda: any(request.status == 429 for request in site.requests))
        time.sleep(0.2)
        yield b"page"

    def gate(request):
        return None if request.path == "/slow" else refuse(request)

    site = serve({"/": page("home", "slow", "last"), "/last": page("the end"),
                  "/slow": lambda request: Response(slow_body())})
    refuse = outage(site, 2, 4, lambda request: Response("slow down", 429))
    site.gate = gate
    result = hallpass.crawl(site.url(), "--retries", 1)
    assert (result.code, result.missing(["the slow page", "the end"])) == (0, [])


def test_an_outage_behind_a_login_costs_no_page(hallpass, serve):
    app = WebApp(serve)
    whole = hallpass.crawl(app.url(), "-u", ACCOUNT).listing()
    hallpass.output = hallpass.folder / "second"
    app.site.gate = outage(app.site, 2 * len(app.site.requests) - 5, 2, lambda request: Response("sorry", 502))
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--retries", 1)
    assert result.code == 0
    assert {url: row["state"] for url, row in result.listing().items()} == {
        url: row["state"] for url, row in whole.items()}


def test_a_rate_limit_that_names_no_pause_costs_no_page(hallpass, serve):
    admitted = []

    def limiter(request):
        if len(admitted) > 2 and request.time < admitted[-1] + 0.3:
            return Response("too fast", 503)
        admitted.append(request.time)

    result = hallpass.crawl(serve(tree(7), limiter).url(), timeout=120)
    assert (result.code, result.missing(markers(7))) == (0, [])


def test_pages_that_fail_alone_get_their_tries_and_no_more(hallpass, serve):
    broken = {f"/broken{n}": Response("sorry", 502) for n in range(6)}
    site = serve({"/": page("home", *broken), **broken})
    assert hallpass.crawl(site.url(), "--retries", 1).code == 1
    assert [len(site.hits(path)) for path in broken] == [2] * 6


def test_a_site_that_stays_down_is_given_up_and_the_next_run_completes_it(hallpass, serve):
    site = serve(tree(300))
    site.gate = outage(site, 60, 3600, lambda request: Response("bad gateway", 502))
    result = hallpass.crawl(site.url(), "--retries", 1, timeout=120)
    assert result.code == 1 and "the site was down" in result.stderr
    assert len(site.requests) < 120
    site.gate = None
    result = hallpass.crawl(site.url())
    assert (result.code, result.missing(markers(300))) == (0, [])


def test_a_crawl_can_be_interrupted_while_it_waits(hallpass, serve):
    site = serve(tree(100))
    site.gate = outage(site, 30, 3600, lambda request: Response("bad gateway", 502))
    process = hallpass.start("crawl", "-o", hallpass.output, site.url())
    wait_until(lambda: len(site.hits("/")) > 2)
    process.send_signal(signal.SIGINT)
    assert hallpass.finish(process).code == 130
    site.gate = None
    assert hallpass.crawl(site.url()).missing(markers(100)) == []
