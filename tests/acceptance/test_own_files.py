"""A --mirror-dir may hold the user's files and those of other crawls."""

import shutil

import pytest

from lab.site import markers, page, tree

INTO_WWW = ("--mirror-dir", "www", "--layout", "simple")


def plant(hallpass, name):
    path = hallpass.folder / "www" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("my own")
    return path


def test_a_file_of_the_users_stops_the_crawl_until_it_is_moved(hallpass, serve):
    site, own = serve(tree(8)), plant(hallpass, "p5.html")
    for _ in range(2):
        result = hallpass.crawl(site.url(), *INTO_WWW)
        assert (result.code, own.read_text(), str(own) in result.stderr) == (2, "my own", True)
    moved = own.rename(own.with_name("mine.html"))
    assert hallpass.crawl(site.url(), *INTO_WWW, "--prune").code == 0
    assert (markers(8)[5] in own.read_text(), moved.read_text()) == (True, "my own")


@pytest.mark.parametrize("options, code", [((), 2), (("--accept-changes",), 0)])
def test_a_new_page_replaces_a_file_of_the_users_only_on_request(hallpass, serve, options, code):
    site = serve({"/": page("start")})
    hallpass.crawl(site.url(), *INTO_WWW)
    own = plant(hallpass, "news.html")
    site.routes = {"/": page("start", "/news.html"), "/news.html": page("news")}
    assert hallpass.crawl(site.url(), *INTO_WWW, *options).code == code
    assert (own.read_text() == "my own") == (code == 2)


def test_the_files_of_other_crawls_are_replaced(hallpass, serve):
    site = serve(tree(8))
    shutil.rmtree(hallpass.crawl(site.url(), *INTO_WWW).output)
    site.routes["/p5.html"] = page("revised")
    assert hallpass.run("crawl", "-o", "another", site.url(), *INTO_WWW).code == 0
    assert "revised" in (hallpass.folder / "www/p5.html").read_text()


def test_a_file_in_another_mirror_dir_is_not_taken_for_the_copy(hallpass, serve):
    site = serve(tree(8))
    hallpass.crawl(site.url(), "--layout", "simple")
    own = plant(hallpass, "p5.html")
    site.routes["/p5.html"] = page("revised")
    assert (hallpass.crawl(site.url(), *INTO_WWW).code, own.read_text()) == (2, "my own")


def test_a_mirror_that_was_moved_is_still_the_copy(hallpass, serve):
    site = serve(tree(8))
    (hallpass.crawl(site.url(), "--layout", "simple").output / "mirror").rename(hallpass.folder / "www")
    site.routes["/p5.html"] = page("revised")
    assert hallpass.crawl(site.url(), *INTO_WWW).code == 0
    assert "revised" in (hallpass.folder / "www/p5.html").read_text()
