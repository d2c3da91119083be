"""PostgreSQL as a database administrator hands it out, and workers as they come and go."""

import json
import socket
import subprocess
import time

from lab.site import page, tree


def test_a_silent_first_host_gives_way_to_the_second(hallpass, serve, server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosts = f"host=127.0.0.1,{server.folder} port={silent.getsockname()[1]},5432"
        address = f"{hosts} user=hallpass dbname=postgres connect_timeout=2"
        subprocess.run(["psql", address, "-c", "SELECT"], check=True)
        result = hallpass.crawl(serve(tree(4)).url(), "--state", address, "--job", "failover")
    assert result.code == 0, result.stderr


def test_a_role_that_owns_only_the_schema_of_its_job_can_run_it(hallpass, serve, server):
    setup = "CREATE ROLE guest LOGIN; CREATE SCHEMA hallpass_given AUTHORIZATION guest"
    subprocess.run(["psql", server.url, "-c", setup], check=True)
    address = server.url.replace("user=hallpass", "user=guest")
    result = hallpass.crawl(serve(tree(4)).url(), "--state", address, "--job", "given")
    assert result.code == 0, result.stderr


def test_a_deleted_page_of_an_absent_worker_is_reported_gone(hallpass, serve, server):
    def run(*workers):
        options = ("--state", server.url, "--job", "wiki", "--format", "mirror,jsonl", site.url())
        processes = [hallpass.start("crawl", "-o", worker, *options) for worker in workers]
        assert {hallpass.finish(process, timeout=120).code for process in processes} == {0}

    def rows(name):
        return [json.loads(line) for line in (hallpass.folder / name).read_bytes().splitlines()]

    site = serve(tree(200), latency=0.1)
    run("stays", "leaves")
    url = rows("leaves/pages.jsonl")[-1]["url"]
    del site.routes[url.removeprefix(site.origin)]
    time.sleep(11)  # so that the next run is an update
    run("stays")
    assert [row["url"] for row in rows("stays/changes.jsonl") if row["change"] == "gone"] == [url]
    assert [row["url"] for row in rows("stays/journal.jsonl") if row["change"] == "gone"] == [url]


def test_a_bad_night_stops_every_worker(hallpass, serve, server):
    def run():
        options = ("--state", server.url, "--job", "night", "--mirror-dir", "out/mirror", site.url())
        processes = [hallpass.start("crawl", "-o", worker, *options) for worker in ("one", "two")]
        return [hallpass.finish(process, timeout=120) for process in processes]

    site = serve(tree(200), latency=0.05)
    assert [result.code for result in run()] == [0, 0]
    time.sleep(11)  # so that the next run is an update
    site.gate = lambda request: None if request.path == "/robots.txt" else page("Closed tonight")
    results = run()
    assert ([result.code for result in results], results[0].holds("Closed tonight")) == ([5, 5], False)
