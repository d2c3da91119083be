"""--format search and `hallpass search`."""

import json

import pytest

from lab.site import Response, page
from lab.webapp import document


def hits(hallpass, *query):
    result = hallpass.run("search", "--json", hallpass.output, *query)
    assert result.code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def found(hallpass, *query):
    return [hit["url"].rpartition("/")[2] for hit in hits(hallpass, *query)]


@pytest.fixture
def indexed(hallpass, serve):
    def crawl(pages, formats="search"):
        routes = {f"/{name}": page(body) if isinstance(body, str) else body for name, body in pages.items()}
        site = serve({"/": page("home", *routes), **routes})
        assert hallpass.crawl(site.url(), "--format", formats).code == 0
        return site

    return crawl


def test_search_finds_a_page_with_no_server_and_follows_updates(hallpass, indexed):
    site = indexed({"a": "Parking permits at the café", "b": "Travel expenses", "c": "Keys"})
    assert found(hallpass, "PARKING cafe") == found(hallpass, "cafe", "parking") == ["a"]
    del site.routes["/a"]
    site.routes["/b"] = page("Travel costs")
    hallpass.crawl(site.url(), "--format", "search")
    assert [found(hallpass, word) for word in ("parking", "expenses", "costs", "keys")] == [[], [], ["b"], ["c"]]


def test_words_are_found_in_any_script_whatever_their_case_and_accents(hallpass, indexed):
    cases = {"出張の経費について": "経費", "使用Linux系统": "linux 系统", "การเดินทางไปทำงาน": "เดินทาง", "서울에서": "서울",
             "Straße": "STRASSE", "ΟΔΌΣ": "οδος", "Ёлка": "елка", "Łódź": "lodz", "Tiếng Việt": "tieng viet",
             "مُحَمَّد": "محمد", "ｶﾞｲﾄﾞ": "ガイド", "cre\u0300me": "crème", "Ur\u00adlaub": "urlaub", "किताब": "किताब"}
    indexed({str(n): text for n, text in enumerate(cases)})
    assert [found(hallpass, query) for query in cases.values()] == [[str(n)] for n in range(len(cases))]
    assert found(hallpass, "費経") == found(hallpass, "カイト") == []


def test_quotes_make_a_phrase_and_nothing_else_is_syntax(hallpass, indexed):
    indexed({"a": "red or green", "b": "green or red"})
    assert found(hallpass, '"red or green"') == found(hallpass, "“red or” green") == ["a"]
    assert sorted(found(hallpass, '"green red')) == sorted(found(hallpass, "(red) OR green*")) == ["a", "b"]
    for query in ('"unbalanced AND (', "", '""', "*", "title:red", "NEAR(a b)", "'; --", "^ {x} -", "\udcff"):
        assert found(hallpass, query) == []


def test_a_title_ranks_first_and_the_snippet_shows_the_match(hallpass, indexed):
    filler = "Other matters. " * 100
    indexed({"often": document(f"<p>{filler} On <b>leave</b> policy: {'leave policy ' * 9}</p>", title="Minutes"),
             "longer": document("<p>Leave policy.</p>", title="Old leave policy drafts"),
             "exact": document(f"<p>{filler}</p>", title="Leave policy")}, "mirror,search")
    assert found(hallpass, "leave policy") == ["exact", "longer", "often"]
    assert found(hallpass, "leave policy", "--hits", "1") == ["exact"]
    hit = hits(hallpass, "leave policy")[2]
    assert "On leave policy" in hit["snippet"] and len(hit["snippet"]) < 400
    assert hit["title"] == "Minutes" and (hallpass.output / hit["path"]).is_file()


def test_a_short_page_and_a_rare_word_count_for_more(hallpass, indexed):
    texts = {"long": "bus " + "other " * 200, "short": "bus stop", "usual": "bus bus bus tram",
             "rare": "bus tram tram tram"}
    indexed({name: document(f"<p>{text}</p>") for name, text in texts.items()})
    assert found(hallpass, "bus")[-1] == "long" and found(hallpass, "bus tram") == ["rare", "usual"]


def test_a_pages_text_cannot_control_the_terminal(hallpass, indexed):
    indexed({"a": Response("alarm \x1b[2J \x9b2J \x07", content_type="text/plain; charset=utf-8")})
    for options in ([], ["--json"]):
        shown = hallpass.run("search", hallpass.output, "alarm", *options).stdout
        assert "alarm" in shown and not set(shown) & set("\x1b\x9b\x07")


@pytest.mark.parametrize("damage", [
    lambda data: None, lambda data: b"", lambda data: data[:len(data) // 2], lambda data: b"x" * len(data),
    lambda data: data.replace(b"parking", b"barking"),
], ids=["missing", "empty", "cut", "overwritten", "altered"])
def test_the_next_run_rebuilds_a_damaged_index(hallpass, indexed, damage):
    site = indexed({"a": "Parking"})
    file = hallpass.output / ".hallpass/search.sqlite"
    data = damage(file.read_bytes())
    file.unlink()
    if data is not None:
        file.write_bytes(data)
    result = hallpass.run("search", hallpass.output, "parking")
    assert result.code == 0 or "--format search" in result.stderr
    assert hallpass.crawl(site.url(), "--format", "search").code == 0
    assert found(hallpass, "parking") == ["a"]


def test_a_run_without_changes_leaves_the_index_alone_and_a_missed_run_is_made_up_for(hallpass, indexed):
    site = indexed({"a": "Parking"})
    file = hallpass.output / ".hallpass/search.sqlite"
    before = file.stat().st_mtime_ns
    hallpass.crawl(site.url(), "--format", "search")
    assert file.stat().st_mtime_ns == before
    site.routes["/a"] = page("Cycling")
    hallpass.crawl(site.url(), "--format", "jsonl")
    hallpass.crawl(site.url(), "--format", "search")
    assert (found(hallpass, "parking"), found(hallpass, "cycling")) == ([], ["a"])
