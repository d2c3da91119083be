"""Lists of URLs as spreadsheets save them: read rightly, or refused with exit 2 before any request."""

import pytest

from lab.site import page


@pytest.mark.parametrize("text", [
    pytest.param("URL\r\n{a}\r\n{b}\r\n", id="header row"),
    pytest.param("{a},Handbook\r\n{b},Price list\r\n", id="second column"),
    pytest.param("{a};\r\n{b};\r\n", id="empty second column"),
    pytest.param("Handbook\t{a}\r\nPrices\t{b}\r\n", id="title first"),
    pytest.param("Title,URL\r\nPlans; old,{a}\r\nPrices,{b}\r\n", id="the other separator in a title"),
    pytest.param("{a}\u00a0\r\n{b}\r\n", id="no-break space"),
    pytest.param("{a}\u200b\r\n{b}\r\n", id="zero-width space"),
])
def test_a_saved_list_is_read_rightly_or_refused(hallpass, serve, text):
    site = serve()  # it is its own proxy, so that a misread host is never looked up
    wanted = {site.url("/a"), site.url("/b")}
    site.routes.update(dict.fromkeys(wanted, page("content")))
    urls = hallpass.write("urls.csv", text.format(a=site.url("/a"), b=site.url("/b")))
    result = hallpass.crawl("-i", urls, "--proxy", site.origin, "--retries", "0", "--no-robots")
    if text.startswith("{a},Handbook"):  # as well two URLs with a comma in them
        assert (result.code, site.fetched()) == (2, set()) and "urls.csv:1" in result.stderr
    else:
        assert (result.code, site.fetched()) == (0, wanted)


@pytest.mark.parametrize("rest", ["/a Handbook", "/a.html plan.pdf", "/ Home", "/a?id=3 - Prices", "/a\u00a0Rota"])
def test_a_title_after_a_space_is_refused_with_its_line(hallpass, serve, rest):
    site = serve()
    result = hallpass.crawl("-i", hallpass.write("urls.txt", f"{site.url('/b')}\n{site.url(rest)}\n"))
    assert (result.code, site.requests, "urls.txt:2" in result.stderr) == (2, [], True)


@pytest.mark.parametrize("line", ["{}/Annual report.pdf", '"{}/Annual report"', "{}/Annual report\tTitle"])
def test_a_space_that_can_only_be_a_part_of_the_url_is_kept(hallpass, serve, line):
    site = serve(gate=lambda request: page("content"))
    hallpass.crawl("-i", hallpass.write("urls.txt", line.format(site.origin)))
    assert [target.removesuffix(".pdf") for target in site.fetched()] == ["/Annual%20report"]


def test_a_table_with_only_its_heading_has_no_start_url(hallpass, serve):
    site = serve()
    result = hallpass.crawl("-i", hallpass.write("urls.csv", "Title,URL,Updated\r\n"), "--proxy", site.origin)
    assert (result.code, "has no start URL" in result.stderr) == (2, True)
