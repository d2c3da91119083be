"""For tests that take several runs: stopping one midway, and reading what each left."""

import json
import signal


def rows(result, name="pages.jsonl"):
    return {row["url"]: row for row in map(json.loads, (result.output / name).read_bytes().splitlines())}


def changes(result):
    return {url: row["change"] for url, row in rows(result, "changes.jsonl").items()}


def in_state(result, site, state="stored"):
    """The targets on `site` that are listed in `state`."""
    return {url.removeprefix(site.origin) for url, row in result.listing().items()
            if row["state"] == state and url.startswith(site.url())}


def interrupt(hallpass, site, after, *args):
    """Crawls until `site` has had `after` more requests."""
    gate, last = site.gate, len(site.requests) + after

    def watch(request):
        if len(site.requests) >= last and site.gate is watch:
            site.gate = gate
            process.send_signal(signal.SIGINT)
        return gate and gate(request)

    site.gate, site.latency, latency = watch, 0.02, site.latency
    process = hallpass.start("crawl", "-o", hallpass.output, *args)
    result = hallpass.finish(process)
    site.latency = latency
    assert result.code == 130
    return result
