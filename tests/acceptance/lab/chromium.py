"""Chromium for the program under test, and the traces that it leaves."""

import contextlib
import json
import time
from pathlib import Path

# Chromium's sandbox does not start as root or in most containers; the rest keeps the browser on loopback.
LAUNCHER = """#!/bin/sh
exec chromium --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking \\
    --disable-component-update --disable-sync '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*' "$@"
"""


def write_launcher(folder):
    launcher = folder / "launch-chromium"
    launcher.write_text(LAUNCHER)
    launcher.chmod(0o755)
    return launcher


def markdown_by_url(result):
    rows = map(json.loads, (result.output / "pages.jsonl").read_text().splitlines())
    return {row["url"]: row["markdown"] for row in rows}


def browser_processes(scratch, argument=""):
    """The ids of the processes that were given a profile in `scratch`, and `argument`."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            command = path.read_text(errors="replace")
            if f"{scratch}/hallpass-" in command and argument in command:
                found.append(int(path.parent.name))
    return found


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return value
