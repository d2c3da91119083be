"""--push to the real engines, which `tests/realsites/install-apps opensearch meilisearch` installs.

They are too large for every run of the tests, so pytest collects this file only by name, as `make bench-apps` does.
"""

import json
import urllib.request

import pytest

from lab.results import rows
from lab.site import page, tree
from lab.webapp import document
from test_real_servers import real  # noqa: F401

KEY = "meilisearch-secret-key"


def ask(url, method="GET"):
    request = urllib.request.Request(url, method=method, headers={"Authorization": f"Bearer {KEY}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def documents(name, server):
    if name == "meilisearch":
        return ask(server.url("/indexes/wiki/documents?limit=10000"))["results"]
    ask(server.url("/wiki/_refresh"), "POST")
    return [hit["_source"] for hit in ask(server.url("/wiki/_search?size=10000"))["hits"]["hits"]]


@pytest.mark.parametrize("name", ["meilisearch", "opensearch"])
def test_the_index_stays_equal_to_the_text(hallpass, serve, real, name):  # noqa: F811
    def push(*options, key=KEY):
        return hallpass.crawl(site.url(), "--push", f"{name}+{server.url('/wiki')}", "--retries", "1", *options,
                              env={"HALLPASS_PUSH_KEY": key}, timeout=300)

    def assert_equal(result, file="pages.jsonl"):
        assert result.code == 0, result.stderr
        assert {row["id"]: row for row in documents(name, server)} == {row["id"]: row for row in rows(result, file)}

    # The first title looks like a date, and the pages together are more than the engine takes in one request.
    routes = {path: document(f"<h1>Page {path}</h1>" + f"<p>Über 経費 in {path}.</p>" * 600) for path in tree(12)}
    routes["/"] = page("2026-03-04", *routes)
    site, server = serve(routes), real(name)
    assert_equal(push())

    del site.routes["/p3.html"]
    site.routes["/p4.html"] = page("Changed")
    if name == "meilisearch":
        assert push(key="another-key").code == 1
    else:
        ask(server.url("/wiki/_close"), "POST")
        assert push().code == 1
        ask(server.url("/wiki/_open"), "POST")
    assert_equal(push())
    assert_equal(push("--format", "chunks"), "chunks.jsonl")
