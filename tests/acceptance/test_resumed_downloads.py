"""A download that is cut goes on where it stopped, and is never joined to another version."""

import gzip
import random
import re
import signal
import threading

import pytest

from lab import warc
from lab.site import Response, page, redirect
from lab.waiting import wait_until

MIB = 1 << 20
OLD, NEW = (random.Random(seed).randbytes(MIB) for seed in (1, 2))
BINARY = "application/octet-stream"
LONG_AGO = "Tue, 01 Jan 2019 00:00:00 GMT"
ETAG = ("ETag", '"1"')


def whole(data, *headers, cut=None):
    return Response(data, 200, list(headers), BINARY, cut)


def ranged(data, first, *headers, end=None, cut=None):
    content_range = f"bytes {first}-{(end or len(data)) - 1}/{len(data)}"
    return Response(data[first:end], 206, [*headers, ("Content-Range", content_range)], None, cut)


def offset(request):
    return int(re.fullmatch(r"bytes=(\d+)-", request.headers["Range"] or "bytes=0-")[1])


def download_site(serve, first, rest, again=None):
    """The file is answered with `first`, then with `rest(offset)`, or with `again` if no range is asked for."""
    def download(request):
        if len(site.hits("/disk.iso")) == 1:
            return first
        return rest(offset(request)) if offset(request) else again

    site = serve({"/": page("home", "/disk.iso"), "/disk.iso": download})
    return site


def offsets(site):
    return [offset(request) for request in site.hits("/disk.iso")]


def parts(hallpass):
    return sorted(hallpass.output.glob(".hallpass/parts/*"))


def copy_of(result, site):
    assert result.code == 0
    return result.file(site.url("/disk.iso")).read_bytes()


@pytest.mark.parametrize("validator", [ETAG, ("Last-Modified", LONG_AGO)], ids=["etag", "date"])
def test_a_file_that_is_cut_more_often_than_retries_allows_arrives_whole(hallpass, serve, validator):
    site = download_site(serve, whole(OLD, validator, cut=100_000),
                         lambda first: ranged(OLD, first, validator, cut=100_000))
    result = hallpass.crawl(site.url(), "--format", "mirror,warc")
    assert copy_of(result, site) == OLD
    assert offsets(site) == list(range(0, MIB, 100_000))
    assert site.hits("/disk.iso")[-1].headers["If-Range"] == validator[1]
    request, response = sorted((r for r in warc.read_all(result.output) if r.url == site.url("/disk.iso")),
                               key=lambda record: record.type)
    assert (response.status, response.headers["Content-Type"], response.body) == (200, BINARY, OLD)
    assert "Content-Range" not in response.headers and "Range" not in request.headers
    assert parts(hallpass) == []


def test_a_large_file_goes_on_at_the_very_byte_where_it_was_cut(hallpass, serve):
    data, cut = random.Random(3).randbytes(25 * MIB), 11 * MIB + 1
    site = download_site(serve, whole(data, ETAG, cut=cut), lambda first: ranged(data, first, ETAG, cut=cut))
    assert copy_of(hallpass.crawl(site.url()), site) == data
    assert offsets(site) == [0, cut, 2 * cut]


@pytest.mark.parametrize("rest", [lambda first: ranged(OLD, first - 999, ETAG),
                                  lambda first: ranged(OLD, first, ETAG, end=min(first + 300_000, MIB))],
                         ids=["overlapping", "short"])
def test_a_range_that_leaves_no_gap_is_joined(hallpass, serve, rest):
    site = download_site(serve, whole(OLD, ETAG, cut=100_000), rest)
    assert copy_of(hallpass.crawl(site.url()), site) == OLD


@pytest.mark.parametrize("rest", [
    pytest.param(lambda first: whole(NEW, ("ETag", '"2"')), id="whole"),
    pytest.param(lambda first: ranged(NEW, first, ("ETag", '"2"')), id="if-range-ignored"),
    pytest.param(lambda first: ranged(NEW, first), id="no-validator"),
    pytest.param(lambda first: ranged(NEW, first + 1, ETAG), id="gap"),
    pytest.param(lambda first: ranged(NEW + b"longer", first, ETAG), id="other-length"),
    pytest.param(lambda first: ranged(NEW, first, ETAG, ("Content-Encoding", "gzip")), id="coded"),
    pytest.param(lambda first: Response(NEW[first:], 206, [ETAG]), id="no-content-range"),
    pytest.param(lambda first: Response("", 416), id="416"),
])
def test_an_answer_that_does_not_continue_the_part_starts_the_file_over(hallpass, serve, rest):
    site = download_site(serve, whole(OLD, ETAG, cut=100_000), rest, whole(NEW))
    assert copy_of(hallpass.crawl(site.url(), "--retries", 1), site) == NEW
    assert parts(hallpass) == []


@pytest.mark.parametrize("first", [
    pytest.param(whole(OLD, cut=100_000), id="no-validator"),
    pytest.param(whole(OLD, ("ETag", 'W/"1"'), ("Last-Modified", LONG_AGO), cut=100_000), id="weak"),
    pytest.param(whole(OLD, ("Last-Modified", "Fri, 01 Jan 2100 00:00:00 GMT"), cut=100_000), id="weak-date"),
    pytest.param(whole(gzip.compress(OLD), ETAG, ("Content-Encoding", "gzip"), cut=100_000), id="coded"),
])
def test_no_range_is_asked_for_where_the_bytes_might_differ(hallpass, serve, first):
    site = download_site(serve, first, None, whole(NEW))
    assert copy_of(hallpass.crawl(site.url()), site) == NEW
    assert offsets(site) == [0, 0]


def test_a_server_that_ignores_ranges_and_always_cuts_is_given_up(hallpass, serve):
    cut = whole(OLD, ETAG, cut=100_000)
    site = download_site(serve, cut, lambda first: cut)
    assert hallpass.crawl(site.url(), "--retries", 1).code == 1
    assert len(offsets(site)) == 2


def test_a_download_from_storage_goes_on_under_a_new_signature(hallpass, serve):
    storage = download_site(serve, whole(OLD, ETAG, cut=100_000), lambda first: ranged(OLD, first, ETAG), whole(OLD))
    site = serve({"/": page("home", "/disk.iso"),
                  "/disk.iso": lambda request: redirect(storage.url(f"/disk.iso?Signature={len(site.requests)}"))})
    assert copy_of(hallpass.crawl(site.url()), site) == OLD
    assert offsets(storage) == [0, 100_000]


def stopped_download(hallpass, serve, data, signal_number):
    released = threading.Event()

    def stalling():
        yield data[:5 * MIB]
        released.wait(30)

    site = download_site(serve, whole(stalling(), ETAG), lambda first: ranged(data, first, ETAG), whole(data))
    process = hallpass.start("crawl", "-o", hallpass.output, site.url())
    wait_until(lambda: len(parts(hallpass)) == 2 and parts(hallpass)[0].stat().st_size == 5 * MIB)
    process.send_signal(signal_number)
    hallpass.finish(process)
    released.set()
    return site


@pytest.mark.parametrize("signal_number, restarts, kept", [
    (signal.SIGINT, False, 5 * MIB), (signal.SIGKILL, False, 5 * MIB),
    (signal.SIGINT, True, 5 * MIB), (signal.SIGKILL, True, 0),
], ids=["INT", "KILL", "INT-restart", "power-cut"])
def test_the_next_run_goes_on_with_the_bytes_that_are_safe(hallpass, serve, signal_number, restarts, kept):
    site = stopped_download(hallpass, serve, OLD * 3 + NEW * 3, signal_number)
    if restarts:
        note = parts(hallpass)[1]
        note.write_text("another-boot\n" + note.read_text().partition("\n")[2])
    assert copy_of(hallpass.crawl(site.url()), site) == OLD * 3 + NEW * 3
    assert (offsets(site), parts(hallpass)) == ([0, kept], [])


def test_a_part_that_a_complete_run_has_no_use_for_is_removed(hallpass, serve):
    site = stopped_download(hallpass, serve, OLD * 6, signal.SIGKILL)
    assert hallpass.crawl(site.url(), "--exclude", "iso$").code == 0
    assert parts(hallpass) == []
