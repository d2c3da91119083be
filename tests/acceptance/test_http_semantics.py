"""Answers that RFC 9110, RFC 9309, HTML and the sitemap protocol allow, and that few sites give."""

import gzip
import json

import pytest

from lab import offline
from lab.site import Response, page
from lab.webapp import ACCOUNT, WebApp, assert_complete

FEEDS = {
    "rss": '<rss version="2.0"><channel><title>t</title><item><link>{url}</link></item></channel></rss>',
    "guid": '<rss><channel><item><guid isPermaLink="true">{url}</guid></item></channel></rss>',
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{url}"/></entry></feed>',
}


def test_a_download_is_typed_by_the_name_that_the_server_gives_it(hallpass, serve):
    named = [("Content-Disposition", 'attachment; filename="budget.pdf"')]
    site = serve({"/": page("start", "/get.aspx?id=7"),
                  "/get.aspx": Response(b"%PDF-1.7", headers=named, content_type="application/octet-stream")})
    result = hallpass.crawl(site.url(), "--format", "mirror,jsonl")
    indexed = [json.loads(line)["url"] for line in (result.output / "pages.jsonl").read_text().splitlines()]
    url = site.url("/get.aspx?id=7")
    assert (result.file(url).suffix, url in indexed) == (".pdf", True)


def test_a_gzip_file_that_is_labelled_with_its_own_coding_stays_a_gzip_file(hallpass, serve):
    packed = gzip.compress(b"the content of a tar file")
    archive = Response(packed, headers=[("Content-Encoding", "gzip")], content_type="application/x-gzip")
    site = serve({"/": page("start", "/release.tar.gz"), "/release.tar.gz": archive})
    assert hallpass.crawl(site.url()).file(site.url("/release.tar.gz")).read_bytes() == packed


def test_a_refresh_header_leads_on_as_its_meta_element_does(hallpass, serve):
    site = serve({"/": Response("", headers=[("Refresh", "0;url=/home.html")]), "/home.html": page("homecontent")})
    assert hallpass.crawl(site.url()).holds("homecontent")


def test_a_refresh_header_leads_to_the_login_form(hallpass, serve):
    app = WebApp(serve, anonymous=lambda app, request: Response("", headers=[("Refresh", "0;url=/login")]))
    assert_complete(hallpass.crawl(app.url(), "-u", ACCOUNT))


@pytest.mark.parametrize("feed", FEEDS)
def test_a_feed_serves_as_a_sitemap(hallpass, serve, feed):
    site = serve({"/": page("start"), "/orphan.html": page("orphancontent")})
    site.routes["/feed.xml"] = Response(FEEDS[feed].format(url=site.url("/orphan.html")), content_type="text/xml")
    assert hallpass.crawl(site.url(), "--sitemap", site.url("/feed.xml")).holds("orphancontent")


def test_robots_txt_holds_for_the_agent_name_of_a_nutch_configuration(hallpass, serve):
    site = serve({"/": page("start", "/closed.html"), "/closed.html": page("closed"),
                  "/robots.txt": Response("User-agent: acmebot\nDisallow: /closed\n", content_type="text/plain")})
    agent = "<property><name>http.agent.name</name><value>acmebot</value></property>"
    conf = hallpass.write("conf/nutch-site.xml", f"<configuration>{agent}</configuration>").parent
    hallpass.crawl(site.url(), "--nutch-conf", conf)
    assert site.requests[0].headers["User-Agent"] == "acmebot"
    assert not site.hits("/closed.html")


def test_an_answer_that_is_not_ready_replaces_no_copy_on_any_night(hallpass, serve):
    site = serve({"/": page("start", "/a.html"), "/a.html": page("goodcontent")})
    hallpass.crawl(site.url())
    site.routes["/a.html"] = Response("Please wait.", 202)
    for _ in range(2):
        result = hallpass.crawl(site.url())
        assert (result.code, result.holds("goodcontent"), result.holds("Please wait")) == (1, True, False)
    site.routes["/a.html"] = page("revised")
    result = hallpass.crawl(site.url())
    assert (result.code, result.holds("revised")) == (0, True)


@pytest.mark.parametrize("name, content_type, ending", [
    ("x.tar.gz", "application/x-gzip", ".tar.gz"),
    ("X.TAR.XZ", "application/octet-stream", ".tar.xz"),
    ("guitar.gz", "application/gzip", ".gz"),
    ("=?UTF-8?B?w5xiZXJzaWNodC5wZGY=?=", "application/octet-stream", ".pdf"),
    ("C:\\plans;old\\x.tar.gz", "application/x-gzip", ".tar.gz"),
    ("floor plan.dwg", "application/octet-stream", ".dwg"),
    ("notes.unheard", "application/octet-stream", ".bin"),
])
def test_a_download_keeps_the_whole_extension_of_its_name(hallpass, serve, name, content_type, ending):
    named = [("Content-Disposition", f'attachment; filename="{name}"')]
    site = serve({"/": page("start", "/get.php?id=7"), "/get.php": Response(b"\0bytes", 200, named, content_type)})
    home = hallpass.crawl(site.url()).file(site.url())
    [file] = offline.targets(home)
    assert ("".join(file.suffixes[1:]), file.read_bytes()) == (ending, b"\0bytes")


@pytest.mark.parametrize("path, headers, content_type, ending", [
    ("/get.php", [("Content-Disposition", "inline; filename=a.xlsx")], "application/vnd.ms-excel", ".xlsx"),
    ("/get.php", [("Content-Disposition", "filename=a.pdf")], "application/save", ".pdf"),
    ("/dump.sql.gz", [("Content-Encoding", "x-gzip")], "text/plain", ".gz"),
])
def test_a_files_name_counts_for_more_than_a_careless_type(hallpass, serve, path, headers, content_type, ending):
    body = gzip.compress(b"content")
    site = serve({"/": page("start", path), path: Response(body, 200, headers, content_type)})
    file = hallpass.crawl(site.url()).file(site.url(path))
    assert (file.suffix, file.read_bytes()) == (ending, body)
