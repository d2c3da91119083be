"""Lists of URLs as spreadsheets save them: read rightly, or refused with exit 2 before any request."""

import pytest

from lab.site import page


@pytest.mark.parametrize("text", [
    pytest.param("URL\r\n{a}\r\n{b}\r\n", id="header row"),
    pytest.param("{a},Handbook\r\n{b},Price list\r\n", id="second column"),
    pytest.param("{a};\r\n{b};\r\n", id="empty second column"),
    pytest.param("Handbook\t{a}\r\nPrices\t{b}\r\n", id="title first"),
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
