"""After SIGKILL at any instant, the same command ends as an unbroken run does. HALLPASS_KILLS=200 kills more often."""

import collections
import contextlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import threading
import time

import pytest

from lab.outputs import ALL_FORMATS, assert_same, everything, varied_routes, wait_for_state
from lab.site import Response, page, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp

KILLS_PER_CASE = int(os.environ.get("HALLPASS_KILLS", 12)) // 4
STRACE = shutil.which("strace")
UNDER_STRACE = {"ASAN_OPTIONS": "detect_leaks=0"}  # the leak checker is a tracer itself
WRITING_CALLS = ("/^mkdir", "write", "pwrite64", "ftruncate", "/sync$", "syncfs", "/^rename", "/^unlink")


class Crawl:
    """One command on one site, which can be run again and again from the same DIR."""

    def __init__(self, hallpass, serve, is_update, logs_in):
        menu = LOGOUT_LINK if logs_in else ""
        routes = varied_routes(1, menu)
        self.hallpass = hallpass
        self.site = WebApp(serve, routes).site if logs_in else serve(routes)
        self.command = ("crawl", "-o", hallpass.output, self.site.url(), "--prune", *ALL_FORMATS,
                        *(("-u", ACCOUNT) if logs_in else ()))
        self.run_number = 1 + is_update
        self.before = hallpass.folder / "before"
        if is_update:
            assert hallpass.run(*self.command).code == 0
            hallpass.output.rename(self.before)
            self.site.routes = varied_routes(2, menu)
        self.rewind()
        started = time.monotonic()
        result = hallpass.run(*self.command)
        self.seconds, self.last_seconds = (time.monotonic() - t for t in (started, self.site.requests[-1].time))
        self.request_count = len(self.site.requests)
        assert result.code == 0
        self.expected = everything(result)

    def rewind(self):
        shutil.rmtree(self.hallpass.output, ignore_errors=True)
        if self.before.exists():
            shutil.copytree(self.before, self.hallpass.output)
        self.site.requests.clear()

    def kill_somewhere(self, chance):
        """Whether the process was still there to be killed."""
        self.site.requests.clear()
        ways = [
            lambda: self.kill_after(0, chance.uniform(0, self.seconds)),
            lambda: self.kill_after(chance.randint(1, self.request_count), 0),
            lambda: self.kill_after(self.request_count - 1, chance.uniform(0, self.last_seconds)),
        ]
        if STRACE:
            ways += [lambda: self.kill_in_call(chance.choice(WRITING_CALLS), chance.randint(1, 6))] * 3
        return self.hallpass.finish(chance.choice(ways)()).code == -signal.SIGKILL

    def kill_after(self, request_count, seconds):
        process = self.hallpass.start(*self.command)
        while len(self.site.requests) < request_count and process.poll() is None:
            time.sleep(0.0005)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        process.kill()
        return process

    def kill_in_call(self, name, number):
        """Start-up and commits are over too soon for a clock to hit them often."""
        tracer = (STRACE, "-fo/dev/null", f"-etrace={name}", f"-einject={name}:signal=KILL:when={number}")
        return self.hallpass.start(*self.command, wrapper=tracer, env=UNDER_STRACE)

    def stage(self):
        status = json.loads(self.hallpass.run("status", self.hallpass.output, "--json").stdout or "{}")
        if status.get("run") != self.run_number:
            return "starting"
        if status["stage"] == "finished":
            return "finished"
        return "fetching" if status["pending"] else "finishing"


@pytest.mark.parametrize("logs_in", [False, True], ids=["public", "login"])
@pytest.mark.parametrize("is_update", [False, True], ids=["first", "update"])
def test_a_kill_at_any_instant_changes_no_result(hallpass, serve, is_update, logs_in):
    crawl = Crawl(hallpass, serve, is_update, logs_in)
    chance = random.Random(f"{is_update} {logs_in}")
    stages = collections.Counter()
    while stages.total() < KILLS_PER_CASE:
        crawl.rewind()
        stage = None
        for _ in range(min(chance.randint(1, 2), KILLS_PER_CASE - stages.total())):
            was_killed = crawl.kill_somewhere(chance)
            stage = crawl.stage()
            stages[stage] += was_killed
            if stage == "finished":
                break
        # Once the run's end is recorded, the same command would begin the next update.
        command = ("status", hallpass.output) if stage == "finished" else crawl.command
        assert_same(hallpass.run(*command), crawl.expected)
    print("kills:", dict(stages))


def traced(hallpass, site, *options):
    trace = hallpass.folder / "trace"
    subprocess.run([STRACE, "-fyo", trace, "-e", "trace=write,pwrite64,syncfs,/sync$,/^rename,/^unlink",
                    hallpass.program, "-qo", hallpass.output, site.url(), *options], env=UNDER_STRACE, check=True)
    return [line for line in trace.read_text().splitlines() if " = -1 " not in line]


@pytest.mark.skipif(not STRACE, reason="needs strace")
def test_output_is_synced_before_the_state_that_refers_to_it(hallpass, serve):
    site = serve(varied_routes(1))
    for version in (1, 2):
        site.routes = varied_routes(version)
        unsynced_drafts, unsynced = set(), set()
        for call in traced(hallpass, site, "--prune", *ALL_FORMATS):
            if "syncfs(" in call:
                unsynced_drafts.clear()
                unsynced.clear()
            elif found := re.search(r"fsync\(\d+<(.*?)>", call):
                unsynced_drafts.discard(found[1])
                unsynced.discard(found[1])
            elif found := re.search(r"write\(\d+<(.*?/scratch/.*?)>", call):
                unsynced_drafts.add(found[1])
            elif found := re.search(r'rename\w*\(.*?"(.*?)", (?!.*/scratch/)', call):
                assert found[1] not in unsynced_drafts, f"renamed before it was synced: {call}"
                for folder, name in re.findall(r'/scratch/.*<(.*/mirror)>, "(.*?)"', call):
                    unsynced.add(os.path.dirname(f"{folder}/{name}"))
            elif found := re.search(r"write\(\d+<(.*/(warc/|pages\.\d|objects\.\d).*?)>", call):
                unsynced.add(found[1])
            elif re.search(r"pwrite64\(\d+<.*/state.db-wal>", call):
                assert not unsynced, f"the state was written first: {call}"


@pytest.mark.skipif(not STRACE, reason="needs strace")
def test_a_few_files_are_synced_without_the_rest_of_their_file_system(hallpass, serve):
    calls = traced(hallpass, serve({"/": page("home", "/a/b.html"), "/a/b.html": page("b")}))
    written = {found[1] for call in calls if (found := re.search(r" write\(\d+<(.*/mirror/.*?)>", call))}
    synced = {found[1] for call in calls if (found := re.search(r"fsync\(\d+<(.*?)>", call))}
    assert len(written) == 2 and written | {os.path.dirname(path) for path in written} <= synced
    assert not any("syncfs(" in call for call in calls)


@pytest.mark.parametrize("held, recorded", [("/check", "/page"), ("/slow", "/check")], ids=["halfway", "all-round"])
def test_a_kill_on_a_round_trip_for_a_cookie_loses_no_page(hallpass, serve, held, recorded):
    released = threading.Event()

    def stalling():
        released.wait(20)
        yield b"too late"

    def gate(request):
        if request.path == held and not released.is_set():
            return Response(stalling())

    site = serve({
        "/": page("home", "/page", "/slow"), "/slow": page("slow"),
        "/page": lambda request: page("behind the cookie") if request.cookies else redirect("/check"),
        "/check": redirect("/page", headers=[("Set-Cookie", "seen=1")]),
    }, gate=gate)
    process = hallpass.start("crawl", "-o", hallpass.output, site.url())
    wait_for_state(hallpass, site.url(recorded), "redirect")
    process.kill()
    hallpass.finish(process)
    released.set()
    result = hallpass.crawl(site.url())
    assert (result.code, result.missing(["behind the cookie"])) == (0, [])
