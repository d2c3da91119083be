"""A fault of the machine gives exit 4 and says what to do, and the same command then ends as an unbroken run does."""

import contextlib
import itertools
import os
import random
import resource
import shutil
import signal
import sqlite3
import tempfile
import threading
import time
from pathlib import Path

import pytest

from lab.outputs import ALL_FORMATS, assert_same, everything, varied_routes
from lab.runner import Runner
from lab.site import Response, page

NOBODY = 65534


@pytest.fixture
def site(serve):
    return serve(varied_routes(1))


def crawl(hallpass, site, **options):
    return hallpass.crawl(site.url(), *ALL_FORMATS, **options)


def unbroken(hallpass, site, *versions):
    for version in versions:
        site.routes = varied_routes(version)
        expected = everything(crawl(hallpass, site))
    shutil.rmtree(hallpass.output)
    site.routes = varied_routes(1)
    return expected


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def assert_stopped(result, *advice):
    assert result.code == 4, result.stderr
    assert any(words in result.stderr for words in advice), result.stderr


@pytest.mark.memory  # a sanitizer writes a file of its own
@pytest.mark.parametrize("is_update", [False, True], ids=["first", "update"])
def test_a_disk_that_fills_at_any_size_loses_nothing(hallpass, site, is_update):
    """The limits stop the state's creation, its first commit, a download, the archive and the finishing step."""
    expected = unbroken(hallpass, site, *range(1, 2 + is_update))
    codes = set()
    for size in (0, 9_000, 40_000, 100_000, 210_000, 270_000, 330_000, 600_000):
        site.routes = varied_routes(1)
        if is_update:
            crawl(hallpass, site)
            site.routes = varied_routes(2)
        result = crawl(hallpass, site, preexec_fn=limit(resource.RLIMIT_FSIZE, size))
        codes.add(result.code)
        if result.code:
            assert_stopped(result, "ulimit -f")
            result = crawl(hallpass, site)
        assert_same(result, expected)
        shutil.rmtree(hallpass.output)
    assert 4 in codes


@pytest.mark.parametrize("request_number", [1, 20, 45])
def test_a_disk_that_fills_in_mid_crawl_loses_nothing(hallpass, site, request_number):
    expected = unbroken(hallpass, site, 1)
    count, started = itertools.count(1), threading.Event()

    def gate(request):
        if next(count) == request_number and started.wait(10):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100, 100))

    site.gate = gate
    process = hallpass.start("crawl", "-o", hallpass.output, site.url(), *ALL_FORMATS)
    started.set()
    assert_stopped(hallpass.finish(process), "ulimit -f")
    assert_same(crawl(hallpass, site), expected)


@pytest.mark.memory  # a sanitizer needs descriptors of its own
def test_any_shortage_of_descriptors_loses_nothing(hallpass, site):
    expected = unbroken(hallpass, site, 1)
    for count in itertools.count(4):
        result = crawl(hallpass, site, preexec_fn=limit(resource.RLIMIT_NOFILE, count))
        if result.code == 0:
            break
        assert_stopped(result, "ulimit -n")
    assert_same(result, expected)


@pytest.fixture
def unprivileged(hallpass):
    """A runner, and the options with which it obeys permissions. Root's own folders are closed to other users."""
    if os.geteuid():
        yield hallpass, {}
        return
    with tempfile.TemporaryDirectory() as name:
        os.chown(name, NOBODY, NOBODY)
        yield Runner(shutil.copy(hallpass.program, name), Path(name)), {"user": NOBODY, "group": NOBODY}


@pytest.mark.parametrize("name, mode", [
    (".", 0o555), ("mirror/*", 0o555), ("mirror/*", 0), ("warc", 0o555), (".hallpass", 0o555), (".hallpass", 0),
    (".hallpass/state.db", 0o444), (".hallpass/state.db", 0), (".hallpass/pages.base", 0), (".hallpass/lock", 0o444),
])
def test_a_missing_permission_loses_nothing(unprivileged, site, name, mode):
    hallpass, user = unprivileged
    expected = unbroken(hallpass, site, 1, 2)
    assert crawl(hallpass, site, **user).code == 0
    site.routes = varied_routes(2)
    [path] = [hallpass.output] if name == "." else hallpass.output.glob(name)
    usual_mode = path.stat().st_mode
    path.chmod(mode)
    assert_stopped(crawl(hallpass, site, **user), "check its permissions")
    path.chmod(usual_mode)
    assert_same(crawl(hallpass, site, **user), expected)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".hallpass" not in path.parts}


def from_a_newer_release(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 9999")


DAMAGE = {
    "noise": lambda path: path.write_bytes(random.Random(0).randbytes(path.stat().st_size)),
    "cut": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
    "removed": Path.unlink,
}


@pytest.mark.parametrize("name, damage, advice", [
    pytest.param("state.db", from_a_newer_release, "upgrade hallpass", id="newer"),
    *(pytest.param(name, DAMAGE[kind], "restore it", id=f"{name}-{kind}")
      for name in ("state.db", "pages.base") for kind in DAMAGE if (name, kind) != ("state.db", "removed")),
])
def test_a_state_that_cannot_be_read_is_refused_and_the_output_kept(hallpass, site, name, damage, advice):
    assert crawl(hallpass, site).code == crawl(hallpass, site).code == 0
    before = contents(hallpass.output)
    path = hallpass.output / ".hallpass" / name
    backup = path.read_bytes()
    damage(path)
    assert_stopped(crawl(hallpass, site), advice)
    after = contents(hallpass.output)
    assert {path: after[path] for path in before} == before
    path.write_bytes(backup)
    assert crawl(hallpass, site).code == 0
    assert (hallpass.output / "pages.jsonl").read_bytes() == before[hallpass.output / "pages.jsonl"]


def test_the_advice_for_a_damaged_state_works(hallpass, site):
    first = everything(crawl(hallpass, site))
    shutil.rmtree(hallpass.output / ".hallpass")
    again = everything(crawl(hallpass, site))
    assert all(again[name] == first[name] for name in ("list", "mirror", "pages.jsonl", "objects.soif"))


def test_a_second_process_is_told_what_to_do(hallpass, serve):
    asked = threading.Event()
    site = serve({"/": lambda request: asked.set() or Response("busy", 503, [("Retry-After", "600")])})
    hallpass.start("crawl", "-o", hallpass.output, site.url())
    assert asked.wait(10)
    assert_stopped(hallpass.crawl(site.url()), "choose another folder")


def interrupt(hallpass, process):
    """Whatever is under way here would go on far longer than this waits."""
    process.send_signal(signal.SIGINT)
    result = hallpass.finish(process, timeout=10)
    assert (result.code, "the same command resumes" in result.stderr) == (130, True)


def endless_download(is_under_way):
    for count in itertools.count():
        if count == 100:
            is_under_way.set()
        time.sleep(0.002)
        yield bytes(1 << 18)


@pytest.mark.parametrize("route", [
    lambda is_under_way: Response(endless_download(is_under_way), content_type="application/zip"),
    lambda is_under_way: threading.Timer(0.3, is_under_way.set).start() or Response("", 429, [("Retry-After", "600")]),
], ids=["download", "pause"])
def test_ctrl_c_waits_for_no_server(hallpass, serve, route):
    is_under_way = threading.Event()
    site = serve({"/": page("home", "/odd"), "/odd": lambda request: route(is_under_way)})
    process = hallpass.start("crawl", "-o", hallpass.output, site.url(), *ALL_FORMATS)
    assert is_under_way.wait(20)
    interrupt(hallpass, process)
    site.routes["/odd"] = page("at last")
    assert crawl(hallpass, site).holds("at last")
    assert not list(hallpass.output.glob(".hallpass/spool/*"))


@pytest.mark.memory  # a sanitizer holds signals back
def test_ctrl_c_does_not_wait_for_the_finishing_step(hallpass, site):
    """An archive that is a pipe holds the packing of crawl.wacz up for good."""
    expected = unbroken(hallpass, site, 1)
    pipe = hallpass.output / "warc" / "hallpass-0.warc.gz"
    pipe.parent.mkdir(parents=True)
    os.mkfifo(pipe)
    process = hallpass.start("crawl", "-o", hallpass.output, site.url(), *ALL_FORMATS)
    while not (hallpass.output / ".hallpass/scratch/wacz-pages").exists():
        assert process.poll() is None
        time.sleep(0.01)
    interrupt(hallpass, process)
    pipe.unlink()
    assert_same(crawl(hallpass, site), expected)


def test_with_stdout_and_stderr_closed_no_message_lands_in_a_file(hallpass, site):
    expected = unbroken(hallpass, site, 1)
    assert_same(crawl(hallpass, site, preexec_fn=lambda: os.closerange(0, 3)), expected)
    assert not (hallpass.output / ".hallpass/lock").read_bytes()
