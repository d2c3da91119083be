"""--push, against imitations of the engines. real_engines.py has the engines themselves."""

import base64
import json
import threading

import pytest

from lab.results import rows
from lab.site import Response, page, redirect, tree
from lab.webapp import PASSWORD, WebApp, document, private_pages

KEY = "the-engines-own-key-0123"


def answer(value, status=200):
    return Response(json.dumps(value), status, content_type="application/json")


class Engine:
    """Speaks both protocols. A `fault` may answer a write in its place."""

    def __init__(self, serve, kind):
        self.kind, self.index, self.written, self.tasks = kind, {}, [], []
        self.fault, self.refusal = lambda request: None, lambda document: None
        self.site = serve(gate=self.gate)
        self.option = ("--push", f"{kind}+{self.site.url('/pages')}")

    def gate(self, request):
        if request.path.startswith("/tasks/"):
            return answer(next(self.tasks[int(request.path.rpartition("/")[2])]))
        if request.method == "GET":
            return answer({"count": len(self.index), "numberOfDocuments": len(self.index)})
        if response := self.fault(request):
            return response
        if request.path == "/pages/_bulk":
            return self.bulk(iter(request.body.splitlines()))
        self.tasks.append(self.task(json.loads(request.body)))
        return answer({"taskUid": len(self.tasks) - 1}, 202)

    def apply(self, key, document):
        self.written.append(key)
        if status := document and self.refusal(document):
            return status
        was_there = self.index.pop(key, None)
        self.index.update({key: document} if document else {})
        return 200 if was_there else 201 if document else 404

    def bulk(self, lines):
        items = []
        for line in lines:
            [(verb, target)] = json.loads(line).items()
            status = self.apply(target["_id"], None if verb == "delete" else json.loads(next(lines)))
            items.append({verb: {"status": status, "error": {"type": "some_exception", "reason": "not this one"}}})
        return answer({"errors": True, "items": items})

    def task(self, items):
        yield {"status": "processing"}
        statuses = [self.apply(item, None) if isinstance(item, str) else self.apply(item["id"], item) for item in items]
        yield {"status": "failed", "error": {"message": "not this one"}} if 400 in statuses else {"status": "succeeded"}

    def assert_equal_to(self, result, name="pages.jsonl"):
        assert result.code == 0, result.stderr
        assert self.index == {row["id"]: row for row in rows(result, name)}


@pytest.fixture(params=["opensearch", "meilisearch"])
def engine(request, serve):
    return Engine(serve, request.param)


def test_a_first_push_sends_everything_and_later_ones_what_differs(hallpass, serve, engine):
    site = serve(tree(5))
    hallpass.crawl(site.url(), "--format", "jsonl")
    engine.assert_equal_to(hallpass.crawl(site.url(), *engine.option))
    engine.written.clear()
    site.routes["/p2.html"] = page("Changed")
    engine.assert_equal_to(hallpass.crawl(site.url(), *engine.option))
    assert [engine.index[key]["title"] for key in engine.written] == ["Changed"]
    engine.index.clear()
    engine.assert_equal_to(hallpass.crawl(site.url(), *engine.option))


@pytest.mark.parametrize("loses_ledger", [False, True])
def test_a_push_brings_the_index_up_to_date_even_after_a_missed_night(hallpass, serve, engine, loses_ledger):
    site = serve(tree(4))
    command = (site.url(), *engine.option, "--retries", "0")
    engine.assert_equal_to(hallpass.crawl(*command))
    del site.routes["/p3.html"]
    engine.fault = lambda request: answer({}, 503)
    assert hallpass.crawl(*command).code == 1
    engine.fault = lambda request: None
    if loses_ledger:
        next(hallpass.output.glob(".hallpass/push-*")).write_text("damaged")
    engine.assert_equal_to(hallpass.crawl(*command))
    assert sorted(row["url"] for row in engine.index.values()) == sorted(map(site.url, site.routes))


def test_a_document_whose_acknowledgement_a_kill_lost_is_still_deleted(hallpass, serve):
    def take_and_kill(request):
        started.wait()
        response = engine.bulk(iter(request.body.splitlines()))
        process.kill()
        return response

    site = serve({"/": document("<h2>Old</h2><p>Text</p>")})
    engine, started = Engine(serve, "elasticsearch"), threading.Event()
    command = (site.url(), *engine.option, "--format", "chunks")
    engine.fault = take_and_kill
    process = hallpass.start("-o", hallpass.output, *command)
    started.set()
    process.communicate()
    assert len(engine.index) == 1
    engine.fault, site.routes["/"] = lambda request: None, document("<h2>New</h2><p>Text</p>")
    engine.assert_equal_to(hallpass.crawl(*command), "chunks.jsonl")


def test_the_index_follows_a_change_from_pages_to_chunks_and_of_their_size(hallpass, serve, engine):
    site = serve({"/": document("<p>Some words in a row.</p>" * 30)})
    engine.assert_equal_to(hallpass.crawl(site.url(), *engine.option))
    for size in ("50", "500"):
        result = hallpass.crawl(site.url(), *engine.option, "--format", "chunks", "--chunk-size", size)
        engine.assert_equal_to(result, "chunks.jsonl")


def test_requests_shrink_after_a_413_and_are_repeated_after_a_429(hallpass, serve, engine):
    busy = [answer({}, 429)]
    engine.fault = lambda request: answer({}, 413) if len(request.body) > 2500 else busy.pop() if busy else None
    engine.assert_equal_to(hallpass.crawl(serve(tree(20)).url(), *engine.option))
    assert not busy


def test_a_document_that_a_bulk_request_had_no_room_for_is_sent_again(hallpass, serve):
    engine, statuses = Engine(serve, "opensearch"), [429, None]
    engine.refusal = lambda document: statuses.pop() if statuses else None
    engine.assert_equal_to(hallpass.crawl(serve(tree(4)).url(), *engine.option))
    assert len(engine.written) == 5


def test_an_error_behind_a_success_fails_the_push(hallpass, serve, engine):
    site = serve(tree(4))
    engine.refusal = lambda document: 400 if document["url"] == site.url() else None
    result = hallpass.crawl(site.url(), *engine.option)
    assert (result.code, len(engine.index)) == (1, 3) and "not this one" in result.stderr
    engine.refusal = lambda document: None
    engine.assert_equal_to(hallpass.crawl(site.url(), *engine.option))


@pytest.mark.parametrize("response", [page("Welcome"), redirect("/login"), answer({"error": KEY}, 400)])
def test_another_kind_of_answer_is_no_acknowledgement(hallpass, serve, engine, response):
    engine.fault = lambda request: response
    result = hallpass.crawl(serve(tree(1)).url(), *engine.option, env={"HALLPASS_PUSH_KEY": KEY})
    assert result.code == 1 and "cannot push" in result.stderr and KEY not in result.stderr


@pytest.mark.parametrize("kind, userinfo, variable, header", [
    ("meilisearch", "", KEY, f"Bearer {KEY}"), ("meilisearch", f"{KEY}@", "", f"Bearer {KEY}"),
    ("elasticsearch", "", KEY, f"ApiKey {KEY}"), ("opensearch", f"bob:{KEY}@", "", None),
    ("opensearch", "bob@", KEY, None), ("opensearch", "", f"bob:{KEY}", None),
])
def test_the_engine_and_the_site_each_get_only_their_own_secrets(hallpass, serve, kind, userinfo, variable, header):
    app, engine = WebApp(serve, private_pages(3)), Engine(serve, kind)
    result = hallpass.crawl(app.url(), "-v", "-u", f"alice:{PASSWORD}", "-H", "X-Team: blue", "--push",
                            engine.option[1].replace("://", f"://{userinfo}"), env={"HALLPASS_PUSH_KEY": variable})
    engine.assert_equal_to(result)
    header = header or "Basic " + base64.b64encode(f"bob:{KEY}".encode()).decode()
    assert {(request.headers["Authorization"], request.headers["Cookie"], request.headers["X-Team"])
            for request in engine.site.requests} == {(header, None, None)}
    assert header not in {request.headers["Authorization"] for request in app.site.requests}
    files = [file.read_bytes() for file in result.output.rglob("*") if file.is_file()]
    assert not any(KEY.encode() in text for text in (*files, result.stderr.encode()))


@pytest.mark.parametrize("target", ["{}/pages", "solr+{}/pages", "opensearch+{}", "opensearch+{}/a?b", "opensearch"])
def test_a_bad_target_is_refused_before_the_crawl(hallpass, serve, target):
    site = serve(tree(1))
    result = hallpass.crawl(site.url(), "--push", target.format(site.origin.replace("://", f"://bob:{KEY}@")))
    assert (result.code, site.requests) == (2, []) and "ENGINE+URL/INDEX" in result.stderr and KEY not in result.stderr
