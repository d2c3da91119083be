"""Files in the output folder that are missing, damaged, left over or not hallpass's own."""

import shutil
import zipfile

import pytest

from lab import warc
from lab.results import TEXT, changes, rows
from lab.site import Response, markers, page, tree
from lab.waiting import wait_until


def unchanging_site(serve, count):
    routes = {path: Response(answer.body, headers=[("ETag", '"1"')]) for path, answer in tree(count).items()}
    return serve(routes, lambda request: Response("", 304) if request.headers["If-None-Match"] else None)


def replayable(result):
    with zipfile.ZipFile(result.output / "crawl.wacz") as archive:
        files = [archive.read(name) for name in archive.namelist() if name.startswith("archive/")]
    return {record.url for data in files for record in warc.captures(warc.read(data))}


def test_an_update_after_the_warc_folder_was_removed_leaves_a_whole_wacz(hallpass, serve):
    """The WACZ holds all of warc/, so removing that folder is the obvious way to free half of the room."""
    site = unchanging_site(serve, 40)
    first = hallpass.crawl(site.url(), "--format", "wacz")
    assert len(replayable(first)) == 40
    shutil.rmtree(first.output / "warc")
    assert len(replayable(hallpass.crawl(site.url(), "--format", "wacz"))) == 40


def test_an_archive_that_is_partly_lost_is_fetched_again(hallpass, serve):
    site = unchanging_site(serve, 40)
    output = hallpass.crawl(site.url(), "--format", "wacz").output
    oldest, = (output / "warc").iterdir()
    site.routes["/p1.html"], site.gate = page("revised"), None
    hallpass.crawl(site.url(), "--format", "wacz")
    oldest.unlink()
    (output / "crawl.wacz").unlink()
    assert len(replayable(hallpass.crawl(site.url(), "--format", "wacz"))) == 40


@pytest.mark.parametrize("damage", [lambda data: data.replace(b"contentx7end", b"contentx7enD"),
                                    lambda data: data[:3000] + data[3100:]],
                         ids=["one letter", "missing stretch"])
@pytest.mark.parametrize("formats", ["jsonl", "mirror,jsonl"])
def test_only_the_damaged_text_is_fetched_again(hallpass, serve, damage, formats):
    site = unchanging_site(serve, 40)
    first = hallpass.crawl(site.url(), "--format", formats)
    before = [(row["url"], row["markdown"]) for row in rows(first, "pages.jsonl")]
    base = first.output / ".hallpass/pages.base"
    base.write_bytes(damage(base.read_bytes()))
    site.requests.clear()
    result = hallpass.crawl(site.url(), "--format", formats)
    assert [(row["url"], row["markdown"]) for row in rows(result, "pages.jsonl")] == before
    assert 1 <= [request.status for request in site.requests].count(200) <= 3
    assert "damaged" in result.stderr and "gone" not in changes(result).values()


def test_a_zeroed_block_in_the_state_does_not_shorten_pages_jsonl(hallpass, serve):
    site = unchanging_site(serve, 600)
    first = hallpass.crawl(site.url(), *TEXT)
    files = [path for path in (first.output / ".hallpass").rglob("*") if path.is_file() and path.stat().st_size > 30000]
    with open(min(files, key=lambda path: (path.name == "state.db", -path.stat().st_size)), "r+b") as damaged:
        damaged.seek(4 * 4096)
        damaged.write(bytes(4096))
    result = hallpass.crawl(site.url(), *TEXT)
    text = (result.output / "pages.jsonl").read_bytes()
    assert (text.count(b"\n"), text.count(b"\0")) == (600, 0)


@pytest.mark.parametrize("name", ["index.html", "report.html", "pages.jsonl"])
def test_a_first_crawl_overwrites_no_file_that_was_in_the_folder(hallpass, serve, name):
    own = hallpass.write(f"out/{name}", "written by hand")
    result = hallpass.crawl(serve(tree(4)).url(), *TEXT)
    assert (result.code, own.read_text(), list(result.output.iterdir())) == (2, "written by hand", [own])


def test_an_update_leaves_the_users_own_index(hallpass, serve):
    site = serve(tree(4))
    hallpass.crawl(site.url())
    own = hallpass.write("out/index.html", "written by hand")
    assert (hallpass.crawl(site.url()).code, own.read_text()) == (0, "written by hand")


def test_files_that_a_kill_left_uncommitted_are_pruned_once_their_pages_are_gone(hallpass, serve):
    site = serve(tree(1000))
    process = hallpass.start("crawl", "-o", hallpass.output, site.url())
    wait_until(lambda: len(list(hallpass.output.glob("mirror/*/*"))) >= 300)
    own = hallpass.write("out/mirror/notes.txt", "written by hand")
    process.kill()
    hallpass.finish(process)
    site.routes = {"/": page(markers(1)[0])}
    hallpass.crawl(site.url(), "--accept-changes")
    result = hallpass.crawl(site.url(), "--force-prune", "--accept-changes")
    assert result.mirror_files() == sorted([own, result.file(site.url())])
