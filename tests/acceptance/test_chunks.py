"""chunks.jsonl: a page's text by heading, in pieces of a bounded size."""

import pytest

from lab.results import rows
from lab.site import Response
from lab.webapp import document


@pytest.fixture
def chunks_of(hallpass, serve):
    def crawl(body, size=2000):
        site = serve({"/": document(f"<main>{body}</main>")})
        return rows(hallpass.crawl(site.url(), "--format", "chunks", "--chunk-size", str(size)), "chunks.jsonl")

    return crawl


def test_chunks_follow_the_headings_keep_their_ids_and_fit_the_size(hallpass, serve):
    def manual(first):
        long = "".join(f"<p>Sentence number {n} is about travel.</p>" for n in range(200))
        return document(f'<h1>Manual</h1><h2 id="pay">Pay</h2><p>{first}</p><h2 id="travel">Travel</h2>{long}')

    site = serve({"/": manual("Paid monthly.")})
    command = (site.url(), "--format", "chunks", "--chunk-size", "1000")
    result = hallpass.crawl(*command)
    chunks = rows(result, "chunks.jsonl")
    assert {chunk["page_id"] for chunk in chunks} == {rows(result, "pages.jsonl")[0]["id"]}
    assert max(len(chunk["text"]) for chunk in chunks) <= 1000
    assert all(f"number {n} is" in "".join(chunk["text"] for chunk in chunks) for n in range(200))
    travel = [chunk for chunk in chunks if "about travel" in chunk["text"]]
    assert {(chunk["url"], *chunk["headings"]) for chunk in travel} == {(site.url("/#travel"), "Manual", "Travel")}
    site.routes["/"] = manual("Paid weekly, from May on. " * 100)
    again = rows(hallpass.crawl(*command), "chunks.jsonl")
    assert [chunk for chunk in again if "about travel" in chunk["text"]] == travel


@pytest.mark.parametrize("text", ["出張の経費について。" * 90, "x" * 999, "ที่นี่" * 200, "word " * 300],
                         ids=["japanese", "one word", "thai", "words"])
def test_any_text_is_cut_to_the_size_and_none_is_lost(chunks_of, text):
    pieces = [chunk["text"] for chunk in chunks_of(f"<p>{text}</p>", 100)]
    assert 90 <= max(map(len, pieces)) <= 100
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert not any(piece[0] in "ี่" for piece in pieces)


def test_code_and_tables_stay_whole_where_they_fit(chunks_of):
    filler = f"<p>{'Some words. ' * 14}</p>"
    code, table = "# no heading\n\nx = [a](b)\n\nprint(x)", "<tr><th>Day<th>Who" + "<tr><td>Monday<td>Kim" * 4
    chunks = chunks_of(f"<h1>Top</h1>{filler}<pre>{code}</pre>{filler}<table>{table}</table>", 200)
    assert any(f"```\n{code}\n```" in chunk["text"] for chunk in chunks)
    assert any("Day" in chunk["text"] and chunk["text"].count("Monday") == 4 for chunk in chunks)
    assert all(chunk["headings"] == ["Top"] for chunk in chunks)


def test_links_and_images_are_reduced_to_their_text(chunks_of):
    [chunk] = chunks_of('<h2 id="é 1">The <b>big_</b> one</h2><p>See [1] <a href="https://example.org/a_(b)">the '
                        '<img alt="map" src="https://example.org/m.png"></a> or <code>[a](b)</code>, as you like.</p>')
    assert chunk["text"].endswith("See [1] the map or `[a](b)`, as you like.")
    assert chunk["headings"] == ["The big_ one"] and chunk["url"].endswith("/#%C3%A9%201")


def test_sections_with_the_same_heading_have_ids_of_their_own(chunks_of):
    chunks = chunks_of("<h2>Example</h2><p>The same.</p>" * 3)
    assert len({chunk["id"] for chunk in chunks}) == 3


def test_chunks_are_made_of_an_earlier_crawls_text(hallpass, serve):
    site = serve({"/": Response("Plain notes", content_type="text/plain")})
    hallpass.crawl(site.url(), "--format", "jsonl")
    [chunk] = rows(hallpass.crawl(site.url(), "--format", "chunks"), "chunks.jsonl")
    assert (chunk["url"], chunk["headings"], chunk["text"]) == (site.url(), [], "Plain notes")
