"""Whatever a server sends costs that URL only, in bounded time and memory."""

import contextlib
import ctypes
import functools
import gzip
import itertools
import re
import resource
import shutil
import socket
import struct
import time
import zlib

import pytest

from lab.outputs import ALL_FORMATS
from lab.site import Response, page
from lab.tls import Authority
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document

MIB = 1 << 20
MEMORY_LIMIT = 256 * MIB


def beside_a_good_page(routes):
    return {"/": page("home", *routes, "/good"), **routes, "/good": page("good page")}


def states(result, site, paths):
    """In a crawl that must have stored the good page."""
    listing = result.listing()
    assert listing[site.url("/good")]["state"] == "stored"
    return {listing[site.url(path)]["state"] for path in paths}


def raw(data, resets=False):
    """A route that sends these bytes and hangs up."""
    def answer(request):
        connection = request.connection["socket"]
        with contextlib.suppress(OSError):
            connection.sendall(data)
        if resets:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            socket.close(connection.detach())
        raise ConnectionAbortedError

    return answer


@pytest.fixture
def capped(hallpass):
    """Crawls with every format, under caps on memory and processor time that end the process."""
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 * MEMORY_LIMIT,) * 2)  # this counts what is never touched too
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    def crawl(*arguments):
        result, peak = hallpass.crawl_watching_memory(*arguments, *ALL_FORMATS, "--retries", "0", preexec_fn=cap,
                                                      timeout=240)
        assert 0 < peak < MEMORY_LIMIT
        return result

    yield crawl
    shutil.rmtree(hallpass.output, ignore_errors=True)  # pytest keeps the folders of past runs


OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
BROKEN_ANSWERS = {
    "nothing": raw(b""),
    "reset-at-once": raw(b"", resets=True),
    "reset-in-the-headers": raw(OK, resets=True),
    "reset-in-a-body-without-length": raw(OK + b"Connection: close\r\n\r\nfragment", resets=True),
    "cut-in-the-headers": raw(OK + b"Content-Le"),
    "cut-in-a-chunk": raw(OK + b"Transfer-Encoding: chunked\r\n\r\nff\r\nfragment"),
    "no-last-chunk": raw(OK + b"Transfer-Encoding: chunked\r\n\r\n8\r\nfragment\r\n"),
    "bad-chunk-size": raw(OK + b"Transfer-Encoding: chunked\r\n\r\nzz\r\nfragment\r\n0\r\n\r\n"),
    "negative-length": raw(OK + b"Content-Length: -8\r\n\r\nfragment"),
    "length-of-an-exabyte": raw(OK + b"Content-Length: %d\r\n\r\nfragment" % 2 ** 60),
    "cut-gzip": raw(OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(b"fragment" * 99)[:-9]),
    "no-status-line": raw(b"<p>fragment"),
    "binary-noise": raw(bytes(range(256)) * 99),
    "no-status": raw(b"HTTP/1.1\r\n\r\nfragment"),
    "status-in-letters": raw(b"HTTP/1.1 abc OK\r\n\r\nfragment"),
    "status-000": raw(b"HTTP/1.1 000 OK\r\n\r\nfragment"),
    "status-999": raw(b"HTTP/1.1 999 OK\r\n\r\nfragment"),
    "status-of-many-digits": raw(b"HTTP/1.1 20000000000000000000 OK\r\n\r\nfragment"),
    "unknown-version": raw(b"HTTP/9.9 200 OK\r\n\r\nfragment"),
    "nul-in-a-header": raw(OK + b"X: a\0b\r\n\r\nfragment"),
    "only-interim-answers": raw(b"HTTP/1.1 100 Continue\r\n\r\n" * 20_000),
    "switching-protocols": raw(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: x\r\n\r\nfragment"),
    "folded-without-end": raw(OK + b"X: a\r\n" + b" a\r\n" * 200_000 + b"\r\nfragment"),
    "unasked-part": raw(b"HTTP/1.1 206 Partial\r\nContent-Range: bytes 0-7/99\r\n\r\nfragment"),
    "unasked-304": raw(b"HTTP/1.1 304 Not Modified\r\n\r\n"),
    "redirect-to-a-huge-url": raw(b"HTTP/1.1 302 Found\r\nLocation: /" + b"a" * 50_000 + b"\r\n\r\n"),
}


def test_a_broken_answer_fails_its_own_url_with_a_reason(hallpass, serve):
    site = serve(beside_a_good_page({f"/{name}": route for name, route in BROKEN_ANSWERS.items()}))
    result = hallpass.crawl(site.url(), "--retries", "0", *ALL_FORMATS)
    not_failed = {url for url, row in result.listing().items() if row["state"] != "failed" or not row["reason"]}
    assert (result.code, not_failed) == (1, {site.url(), site.url("/good")})
    assert not result.holds("fragment")


class BrokenHandshake:
    """A Site's `tls`."""

    def __init__(self, reply, seconds=0):
        self.reply, self.seconds = reply, seconds

    def wrap_socket(self, connection, server_side):
        connection.recv(4096)
        connection.sendall(self.reply)
        time.sleep(self.seconds)
        raise ConnectionAbortedError


def test_bad_tls_fails_its_own_origin(hallpass, serve, tmp_path):
    authority = Authority(tmp_path)
    good = serve({"/": page("good page")}, tls=authority.context())
    bad = [serve({"/": page("fragment")}, tls=tls) for tls in (
        authority.context(authority.server("127.0.0.9")), BrokenHandshake(b""), BrokenHandshake(b"HTTP/1.1 400\r\n"),
        BrokenHandshake(b"\x16\x03\x03\x00\x40" + bytes(64)), BrokenHandshake(b"\x16\x03\x03\x3f\xff", seconds=9))]
    result = hallpass.crawl(good.url(), *(site.url() for site in bad), "--cacert", authority.cert, "--timeout", "2",
                            "--retries", "0")
    listing = result.listing()
    assert [listing[site.url()]["state"] for site in (good, *bad)] == ["stored"] + ["failed"] * len(bad)


@pytest.mark.parametrize("content_type, headers", [
    ("text/event-stream", []), ("multipart/x-mixed-replace; boundary=frame", []), ("audio/mpeg", [("icy-br", "128")]),
], ids=["events", "camera", "radio"])
def test_a_live_stream_is_left_at_once(hallpass, serve, content_type, headers):
    def endless():
        while True:
            time.sleep(0.01)
            yield b"fragment" * 99

    site = serve(beside_a_good_page({"/live": lambda request: Response(endless(), 200, headers, content_type)}))
    result = hallpass.crawl(site.url(), timeout=20)
    assert (result.code, states(result, site, ["/live"]), len(site.hits("/live"))) == (1, {"failed"}, 1)


def test_an_endless_error_page_is_not_read_to_its_end(hallpass, serve):
    site = serve(beside_a_good_page({"/odd": lambda request: Response(itertools.repeat(bytes(MIB), 200), 500)}))
    result = hallpass.crawl(site.url(), "--retries", "0")
    assert "--max-size" in result.listing()[site.url("/odd")]["reason"]


@functools.cache
def bomb(coding):
    zeros = bytes(80 * MIB)
    if coding in ("gzip", "deflate"):
        packer = zlib.compressobj(wbits=31 if coding == "gzip" else 15, strategy=zlib.Z_RLE)
        return packer.compress(zeros) + packer.flush()
    if coding == "zstd":  # a frame with a window of 32 MB, and blocks that each repeat a byte 131,072 times
        return b"\x28\xb5\x2f\xfd\x00\x78" + b"\x02\x00\x10\x00" * 99_999 + b"\x03\x00\x10\x00"
    packed, size = ctypes.create_string_buffer(MIB), ctypes.c_size_t(MIB)
    assert ctypes.CDLL("libbrotlienc.so.1").BrotliEncoderCompress(2, 24, 0, ctypes.c_size_t(len(zeros)), zeros,
                                                                  ctypes.byref(size), packed)
    return packed.raw[:size.value]


@pytest.mark.memory
def test_many_bombs_at_once_in_every_coding(capped, serve):
    bodies = {coding: bomb(coding) for coding in ("gzip", "deflate", "br", "zstd")}
    bodies["zstd, gzip, gzip"] = gzip.compress(gzip.compress(bomb("zstd")))
    routes = {f"/{n}": Response(body, headers=[("Content-Encoding", coding)])
              for n, (coding, body) in enumerate(list(bodies.items()) * 4)}
    site = serve(beside_a_good_page(routes))
    result = capped(site.url(), "--connections", "32")
    assert (result.code, states(result, site, routes)) == (1, {"failed"})
    assert all("bomb" in row["reason"] for row in result.listing().values() if row["state"] == "failed")


def prose(size):
    paragraph = "<p>" + "All work and no play makes a dull page. " * 25 + "</p>\n"
    return paragraph * (size // len(paragraph))


def long_base(count):
    return f'<base href="/{"b" * 15_000}/">' + '<a href="same">x</a>' * count


# Each is the markup of a page, and how many such pages come at once.
HEAVY_PAGES = {
    "a-million-equal-links": (lambda: '<a href="/good">link</a>\n' * 1_000_000, 1),
    "two-million-short-links": (lambda: "<a href=a>" * 2_100_000, 1),
    "dense-links-in-small-pages": (lambda: "<a href=a>" * 400_000, 4),
    "a-long-base": (lambda: long_base(100_000), 4),
    "60-MB-of-prose": (lambda: prose(60 * MIB), 3),
    "60-MB-of-control-characters": (lambda: "\x01\xe9*" * (15 * MIB), 1),
    "small-pages-that-expand": (lambda: prose(4_000_000), 64),
    "deep-nesting": (lambda: "<div><ul><li><blockquote><table><tr><td><b>text" * 400_000, 1),
    "a-million-attributes": (lambda: "<a " + 'href="/good" x=y ' * 1_000_000 + ">", 1),
    "a-million-fields": (lambda: "<form>" + "<input name=a>" * 1_000_000, 1),
}


@pytest.mark.memory
@pytest.mark.parametrize("name", HEAVY_PAGES)
def test_heavy_pages_are_stored_in_bounded_memory(capped, serve, name):
    markup, count = HEAVY_PAGES[name]
    response = Response(gzip.compress(markup().encode(), 1), headers=[("Content-Encoding", "gzip")])
    routes = {f"/heavy{n}.html": response for n in range(count)}
    site = serve(beside_a_good_page(routes))
    result = capped(site.url(), "--connections", "64")
    assert (result.code, states(result, site, routes)) == (0, {"stored"})


@pytest.mark.memory
def test_a_million_distinct_links_on_a_page_are_all_listed(hallpass, capped, serve):
    markup = "".join(f'<a href="/other/{n}.html">link</a>\n' for n in range(1_000_000))
    site = serve({"/": Response(markup + '<a href="/good">last</a>'), "/good": page("good page")})
    result = capped(site.url(), "--exclude", "/other/")
    assert (result.code, len(site.hits("/good"))) == (0, 1)
    assert '"skipped": 1000000' in hallpass.run("status", result.output, "--json").stdout


@pytest.mark.memory
def test_a_great_many_wrong_guesses_on_a_page_are_all_fixed(capped, serve):
    site = serve({"/": Response("".join(f'<a href="/{n}.html#top">link</a>' for n in range(250_000)))})
    result = capped(site.url(), "--url-limit", "1", "--no-trap-limits")
    [copy] = result.mirror_files()
    assert re.findall('href="(.*?)"', copy.read_text()) == [site.url(f"/{n}.html#top") for n in range(250_000)]


def test_links_past_the_limit_are_reported(hallpass, serve):
    site = serve({"/": Response(long_base(100_000))})
    result = hallpass.crawl(site.url(), "--format", "warc")
    assert "too many links" in result.stderr
    assert "too many links" in result.listing()[site.url()]["reason"]


def test_urls_up_to_the_limit_are_mirrored_and_longer_ones_left_out(hallpass, serve):
    long, many_folders = "/" + "a" * 16_000, "".join(f"/{n:x}{'f' * 200}" for n in range(70))
    routes = {long: page("long"), many_folders: page("deep")}
    site = serve(beside_a_good_page(routes))
    site.routes["/good"] = page("good page", "/" + "a" * 17_000, "/" + "é" * 100_000)
    result = hallpass.crawl(site.url(), "--no-trap-limits", *ALL_FORMATS)
    assert (result.code, states(result, site, routes), len(site.fetched())) == (0, {"stored"}, 4)


@pytest.mark.memory
@pytest.mark.parametrize("size", [60 * MIB, 100 * MIB], ids=["60-MB", "100-MB"])
def test_the_start_of_a_huge_robots_txt_is_obeyed(capped, serve, size):
    rules = b"User-agent: *\nDisallow: /private\n" + b"Disallow: /*a*a*a*a*a*a*a*a*b\n" * (size // 30)
    site = serve({**beside_a_good_page({"/private": page("private")}),
                  "/robots.txt": Response(rules, content_type="text/plain")})
    result = capped(site.url())
    assert (result.code, states(result, site, ["/private"])) == (0, {"skipped"})


def test_large_pages_behind_a_login_do_not_wait_for_each_other(hallpass, serve):
    logs = {f"/{n}.txt": Response(b"a line\n" * 700_000, content_type="text/plain") for n in range(4)}
    app = WebApp(serve, {"/": document(LOGOUT_LINK + "".join(f'<a href="{path}">log</a>' for path in logs)), **logs})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, timeout=25)
    assert (result.code, len(result.mirror_files())) == (0, 6)  # with the notice that the logout link opens
