"""Files that embed further files: without end, or as deep and wide as real ones do."""

import itertools

import pytest

from lab.site import Response, page
from lab.webapp import document
from test_trap_shapes import word
from test_traps import cut_offs, prose

END = 2500  # of a chain that stands for an endless one


def sheet(addresses):
    return Response("".join(f'@import "{address}";' for address in addresses), content_type="text/css")


def drawing(addresses):
    images = "".join(f'<image href="{address}"/>' for address in addresses)
    return Response(f'<svg xmlns="http://www.w3.org/2000/svg">{images}</svg>', content_type="image/svg+xml")


def module(addresses, code=""):
    return Response("".join(f'import "{address}";' for address in addresses) + code, content_type="text/javascript")


def playlist(addresses):
    return Response("#EXTM3U\n#EXT-X-VERSION:3\n" + "\n".join(addresses), content_type="audio/mpegurl")


def frames(addresses, text=""):
    return document(f"<p>{text}</p>" + "".join(f'<iframe src="{address}"></iframe>' for address in addresses))


KINDS = {
    "style sheets": ('<link rel="stylesheet" href="{}">', lambda addresses, n: sheet(addresses)),
    "drawings": ('<img src="{}">', lambda addresses, n: drawing(addresses)),
    "modules": ('<script type="module" src="{}"></script>', lambda addresses, n: module(addresses)),
    "frames": ('<iframe src="{}"></iframe>', lambda addresses, n: frames(addresses, f"Part {n}")),
}
SCRIPT = KINDS["modules"][0]


def nest(serve, element, answer, branches=1, end=END):
    """A tree that stops growing at `end` files, in whatever order they are requested."""
    numbers, below = itertools.count(1), {}

    def part(request):
        n = request.query["id"]
        if n not in below:
            below[n] = [number for number in itertools.islice(numbers, branches) if number < end]
        return answer([f"/trap/part?id={number}" for number in below[n]], n)

    return serve({"/": document("<p>Welcome</p>" + element.format("/trap/part?id=0")), "/trap/part": part})


def crawl(hallpass, site, *options):
    result = hallpass.crawl(site.url(), "--no-render", *options, timeout=300)
    assert result.code == 0
    return result


@pytest.mark.parametrize("branches", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_files_that_embed_ever_more_files_are_cut_off(hallpass, serve, kind, branches):
    site = nest(serve, *KINDS[kind], branches, end=END * branches ** 2)
    result = crawl(hallpass, site)
    assert len(site.hits("/trap/part")) < END
    assert cut_offs(result) and all("--no-trap-limits" in row["reason"] for row in cut_offs(result))


def test_a_nest_ends_though_no_two_of_its_files_are_alike(hallpass, serve):
    site = nest(serve, SCRIPT, lambda addresses, n: module(addresses, f"// {word(n)}"), 2, end=60000)
    assert cut_offs(crawl(hallpass, site, "--format", "warc"))
    assert len(site.hits("/trap/part")) < 25000


def test_a_cut_off_holds_in_an_update_until_the_limits_are_lifted(hallpass, serve):
    site = nest(serve, *KINDS["style sheets"])
    crawl(hallpass, site)
    first = site.fetched()
    crawl(hallpass, site)
    assert site.fetched() == first and len(first) < END
    assert not cut_offs(crawl(hallpass, site, "--no-trap-limits"))
    assert f"/trap/part?id={END - 1}" in site.fetched()


def test_a_file_that_was_cut_off_is_fetched_once_a_page_embeds_it(hallpass, serve):
    site = nest(serve, *KINDS["drawings"])
    [row] = cut_offs(crawl(hallpass, site))
    site.routes["/"] = document(f'<p>Welcome</p><img src="/trap/part?id=0"><img src="{row["url"]}">')
    assert crawl(hallpass, site).listing()[row["url"]]["state"] == "stored"


@pytest.mark.parametrize("element, answer, branches, end", [
    (SCRIPT, lambda addresses, n: module(addresses, f"export function {word(n)}() {{}}"), 1, 2000),
    (SCRIPT, lambda addresses, n: module(addresses), 1, 1000),
    (SCRIPT, lambda addresses, n: module(addresses), 3, 6000),
    (KINDS["frames"][0], lambda addresses, n: frames(addresses, prose(n)), 1, 2000),
], ids=["deep modules", "deep and alike", "wide and alike", "a list in frames"])
def test_a_large_nest_with_an_end_stays_whole(hallpass, serve, element, answer, branches, end):
    site = nest(serve, element, answer, branches, end)
    crawl(hallpass, site, "--format", "warc")
    assert len(site.hits("/trap/part")) == end


def test_a_long_playlist_deep_in_a_nest_stays_whole(hallpass, serve):
    site = serve({
        "/": page("start", "/watch"), "/watch": frames(["/0"]),
        **{f"/{n}": frames([f"/{n + 1}"]) for n in range(10)},
        "/10": document('<video src="/all.m3u8"></video>'),
        "/all.m3u8": playlist(["/low.m3u8"]), "/low.m3u8": playlist(f"/clip?n={n}" for n in range(2000)),
        "/clip": Response("clip", content_type="video/mp2t"),
    })
    crawl(hallpass, site, "--format", "warc")
    assert len(site.hits("/clip")) == 2000


def test_the_streams_in_a_sites_players_do_not_add_up_to_a_trap(hallpass, serve):
    site = serve({
        "/": frames(f"/player?id={n}" for n in range(1, 6)),
        "/player": lambda request: document(f'<video src="/all.m3u8?id={request.query["id"]}"></video>'),
        "/all.m3u8": lambda request: playlist(f"/one.m3u8?id={request.query['id']}{n:04}" for n in range(4100)),
        "/one.m3u8": lambda request: playlist([f"/clip?id={request.query['id']}"]),
        "/clip": Response("clip", content_type="video/mp2t"),
    })
    crawl(hallpass, site, "--format", "warc")
    assert len(site.hits("/clip")) == 5 * 4100


def test_frames_and_drawings_that_take_turns_are_one_nest(hallpass, serve):
    def answer(addresses, n):
        if int(n) % 2:
            markup = "".join(f'<iframe src="{address}"/>' for address in addresses)
            return Response(f"<svg><foreignObject>{markup}</foreignObject></svg>", content_type="image/svg+xml")
        return document("".join(f'<script src="{address}"></script>' for address in addresses))

    site = nest(serve, KINDS["frames"][0], answer, end=2 * END)
    assert cut_offs(crawl(hallpass, site, "--format", "warc"))
