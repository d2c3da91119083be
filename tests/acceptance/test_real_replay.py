"""A first crawl and an update, clicked through in ReplayWeb.page under Chromium."""

import gzip
import json
import os
import queue
import re
import signal
import subprocess
import time
import zipfile
import zlib
from pathlib import Path

import pytest

from lab.chromium import write_launcher
from lab.outputs import with_validator, zstd_frame
from lab.site import Response, page, redirect

INSTALLER = Path(__file__).parents[2] / "tools" / "install-replayweb"

# Follows each page's first link, and posts the text of each page that it has seen.
VISITOR = """<!doctype html><script src="/ui.js"></script>
<replay-web-page source="/crawl.wacz" url="%(url)s" ts="%(ts)s" embed="replayonly"></replay-web-page>
<script type="module">
function replayedBody(root) {
    for (const element of root.querySelectorAll("*")) {
        const inner = element.shadowRoot ?? element.contentDocument;
        if (element.src?.includes("mp_/") && inner?.readyState == "complete" && inner.body?.textContent)
            return inner.body;
        const found = inner && replayedBody(inner);
        if (found)
            return found;
    }
}
const texts = [];
for (let last; ; await new Promise(resolve => setTimeout(resolve, 50))) {
    const body = replayedBody(document);
    if (!body || body == last)
        continue;
    last = body;
    texts.push((body.querySelector("p") ?? body).textContent);
    if (!body.querySelector("a"))
        break;
    body.querySelector("a").click();
}
fetch("/seen", {method: "POST", body: JSON.stringify(texts)});
</script>"""


def in_ranges(data):
    def route(request):
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers["Range"] or "")
        if not asked:
            return Response(data, 200, [("Accept-Ranges", "bytes")], "application/zip")
        first, last = int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)
        return Response(data[first:last + 1], 206, [("Content-Range", f"bytes {first}-{last}/{len(data)}")],
                        "application/zip")

    return route


@pytest.fixture
def replay(serve, tmp_path):
    """Opens a URL as the package's list of pages does, and returns the texts that clicking on leads through."""
    program = Path(subprocess.run([INSTALLER], stdout=subprocess.PIPE, text=True, check=True).stdout.strip())

    def click_through(result, url):
        package, seen = result.output / "crawl.wacz", queue.Queue()
        with zipfile.ZipFile(package) as files:
            [listed] = [row for row in map(json.loads, files.open("pages/pages.jsonl")) if row.get("url") == url]
        viewer = serve({
            "/": Response(VISITOR % {"url": url, "ts": re.sub(r"\D", "", listed["ts"])}),
            "/ui.js": Response((program / "ui.js").read_bytes(), content_type="text/javascript; charset=utf-8"),
            "/replay/sw.js": Response((program / "sw.js").read_bytes(), content_type="text/javascript; charset=utf-8"),
            "/crawl.wacz": in_ranges(package.read_bytes()),
            "/seen": lambda request: seen.put(json.loads(request.body)) or Response(),
        })
        command = [write_launcher(tmp_path), "--headless", f"--user-data-dir={tmp_path / str(viewer.port)}",
                   viewer.url()]
        with subprocess.Popen(command, start_new_session=True) as browser:
            try:
                return seen.get(timeout=120)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)

    return click_through


def coded(coding, encode, response):
    return Response(encode(response.body.encode()), headers=[("Content-Encoding", coding)])


def test_a_first_crawl_and_an_update_replay_as_the_site_was(hallpass, serve, replay):
    site = serve({
        "/": with_validator(page("start", "/zstd")),
        "/zstd": coded("zstd", zstd_frame, page("zstd", "/deflate")),
        "/deflate": coded("deflate", zlib.compress, page("deflate", "/moved")),
        "/moved": redirect("/gzip/?b=1&a=2"),
        "/gzip/": coded("gzip", gzip.compress, page("gzip", "/news")),
        "/news": page("old news"),
    })
    unchanged = ["start", "zstd", "deflate", "gzip"]
    first = hallpass.crawl(site.url(), "--format", "wacz")
    site.requests.clear()
    assert replay(first, site.url()) == [*unchanged, "old news"]
    assert site.requests == []

    time.sleep(1)  # an archive tells its captures apart by the second
    site.routes.update({"/news": page("new news", "/added"), "/added": page("added")})
    update = hallpass.crawl(site.url(), "--format", "wacz")
    site.requests.clear()
    assert replay(update, site.url()) == [*unchanged, "new news", "added"]
    assert site.requests == []


# It asks for two records at one address, and shows nothing until it has both.
QUERIES = """<script>
const ask = id => fetch("/graphql", {method: "POST", headers: {"Content-Type": "application/json"},
    body: JSON.stringify({variables: {id}, query: "query Note($id: Int) {\\n note(id: $id) { text } }"})});
Promise.all([1, 2].map(id => ask(id).then(answer => answer.json())))
    .then(texts => document.documentElement.innerHTML = `<p>${texts.join(" and ")}`);
</script>"""


def test_a_graphql_application_replays(hallpass, serve, chromium, replay):
    def answer(request):
        return Response(json.dumps(f"note {json.loads(request.body)['variables']['id']}"), content_type="text/json")

    site = serve({"/": Response(QUERIES), "/graphql": answer})
    result = hallpass.crawl(site.url(), "--format", "wacz", *chromium, timeout=120)
    assert replay(result, site.url()) == ["note 1 and note 2"]
