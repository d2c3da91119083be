"""More shapes of endless sites, and of long real ones that resemble them."""

import calendar
import datetime
import itertools
import random
import uuid
from urllib.parse import urlencode

import pytest

from lab.site import page
from test_traps import MAX_REQUESTS, caught, cut_offs, prose, site_with_trap

DAY = datetime.timedelta(days=1)
RECORDS = 20000


def assert_cut_off(hallpass, site, max_requests=MAX_REQUESTS):
    result = hallpass.crawl(site.url())
    assert result.code == 0
    assert caught(site) <= max_requests
    assert all("--no-trap-limits" in row["reason"] for row in cut_offs(result))
    assert cut_offs(result) or any("another address" in row.get("reason", "") for row in result.listing().values())
    return result


def assert_whole(hallpass, serve, routes):
    site = serve(routes)
    assert hallpass.crawl(site.url(), "--format", "warc", timeout=300).code == 0
    assert len(set(routes) - site.fetched()) == 0


def word(seed):
    return prose(seed).split()[0] + prose(seed).split()[1]


GROWING = {
    "five links": lambda request: page("our servers", "infra/", "www/", "mail/", "news/", "files/"),
    "the path in the text": lambda request: page(f"Index of {request.path}", "left/", "right/"),
    "fresh text": lambda request: page(prose(request.path), "more/"),
    "numbers": lambda request: page(f"level {request.path.count('/')}", f"{request.path.count('/')}/"),
    "a query": lambda request: page(prose(request.target), "/trap/?" + urlencode({"back": request.target})),
    "a name": lambda request: page(prose(request.path), request.path + "x"),
}


@pytest.mark.parametrize("trap", GROWING.values(), ids=GROWING)
def test_a_growing_address_costs_at_most_fifty_requests(hallpass, serve, trap):
    assert_cut_off(hallpass, site_with_trap(serve, "/trap/", trap), 50)


def calendar_by_path(request):
    """Years, months and days, each with links to its neighbours."""
    year, month, day = (*map(int, request.path.split("/")[2:]), 0, 0)[:3]
    if not month:
        return page(f"The year {year}", f"/trap/{year - 1}", f"/trap/{year + 1}", *(
            f"/trap/{year}/{number:02}" for number in range(1, 13)))
    first = datetime.date(year, month, day or 1)
    if day:
        return page(f"{first:%A, %d %B %Y}: nothing planned", *(
            f"/trap/{date:%Y/%m/%d}" for date in (first - DAY, first + DAY)))
    days = (f"/trap/{year}/{month:02}/{number + 1:02}" for number in range(calendar.monthrange(year, month)[1]))
    return page(f"{first:%B %Y}", f"/trap/{year}", f"/trap/{first - DAY:%Y/%m}", f"/trap/{first + 31 * DAY:%Y/%m}",
                *days)


def calendar_by_timestamp(request):
    moment = int(request.query.get("t", 1700000000))
    return page(f"{datetime.date.fromtimestamp(moment):%A %d %B %Y} by {request.query.get('view')}", *(
        f"?view={view}&amp;t={moment + days * 86400}" for view in ("day", "week", "month") for days in (-1, 1, 30)))


def number_in(request):
    return int("".join(filter(str.isdigit, request.target)) or 1)


ENDLESS = {
    "calendar by path": ("/trap/2024/05", calendar_by_path),
    "calendar by timestamp": ("/trap/agenda", calendar_by_timestamp),
    "empty pagination": ("/trap/list", lambda request: page("No results", f"?page={number_in(request) + 1}")),
    "numbered chain": ("/trap/item", lambda request: page(f"No {number_in(request)}", f"?id={number_in(request) + 1}")),
    "numbered tree": ("/trap/1", lambda request: page(f"Node {number_in(request)}", *(
        f"/trap/{number_in(request)}{digit}" for digit in range(5)))),
    "random names": ("/trap/in", lambda request: page("a maze", *(word(request.path + turn) for turn in "lrs"))),
    "random ids": ("/trap/in", lambda request: page("a maze", *(f"?id={random.getrandbits(40)}" for _ in range(4)))),
}


@pytest.mark.parametrize("entrance, trap", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_series_is_cut_off(hallpass, serve, entrance, trap):
    assert_cut_off(hallpass, site_with_trap(serve, entrance, trap))


def test_an_update_does_not_pay_for_a_trap_again(hallpass, serve):
    site = site_with_trap(serve, *ENDLESS["calendar by path"])
    hallpass.crawl(site.url())
    known = site.fetched()

    hallpass.crawl(site.url())

    assert len(site.fetched() - known) <= 20


@pytest.mark.parametrize("form", ["/trap/{0}?PHPSESSID={1}", "/trap/(S({1}))/{0}", "/trap/{0}?visit={1}",
                                  "/trap/{0}?n={2}"], ids=["named", "segment", "unnamed", "counter"])
def test_ids_in_every_link_of_a_larger_site_lose_none_of_its_pages(hallpass, serve, form):
    rooms, counter = [word(number) for number in range(100)], itertools.count()

    def link(number):
        return form.format(rooms[number % len(rooms)], uuid.uuid4().hex, next(counter))

    def room(request):
        number = rooms.index(request.path.rpartition("/")[2])
        return page(prose(rooms[number]), *map(link, [0, number + 1, number + 7, number * 3]))

    result = assert_cut_off(hallpass, site_with_trap(serve, link(0), room))

    assert result.missing(map(prose, rooms)) == []


@pytest.mark.parametrize("form", ["/trap/{}?{}", "/trap/wiki?title={}&amp;{}"], ids=["path", "query"])
def test_views_of_every_page_are_cut_off_but_one_with_content_is_kept(hallpass, serve, form):
    names = [word(number) for number in range(400)]
    views = ["", "view=print", "view=plain", "view=mobile", "skin=dark", "font=large", "action=info", "tab=talk"]

    def article(request):
        name = request.query.get("title") or request.path.rpartition("/")[2]
        children = names[2 * names.index(name) + 1:][:2]
        links = [form.format(child, "") for child in children] + [form.format(name, view) for view in views]
        text = prose(name + "talk") if "tab" in request.query else prose(name)
        return page(text, *(link.rstrip("?").removesuffix("&amp;") for link in links))

    entrance = form.format(names[0], "").rstrip("?").removesuffix("&amp;")
    result = assert_cut_off(hallpass, site_with_trap(serve, entrance, article))

    assert result.missing([*map(prose, names), *(prose(name + "talk") for name in names)]) == []


def test_filters_on_many_shelves_share_one_budget(hallpass, serve):
    shelves, filters = [word(number) for number in range(40)], ["red", "wool", "sale", "small", "warm", "new", "eco"]

    def shelf(request):
        name = request.path.rpartition("/")[2]
        toggled = (sorted(request.query.keys() ^ {chosen}) for chosen in filters)
        return page(f"{prose(name)}<p>Filtered by {' and '.join(request.query)}", *shelves, *(
            "?" + "&amp;".join(f"{chosen}=1" for chosen in choice) for choice in toggled if choice))

    result = assert_cut_off(hallpass, site_with_trap(serve, f"/trap/{shelves[0]}", shelf))

    assert result.missing(prose(name)[:40] for name in shelves) == []


@pytest.mark.parametrize("form", ["/log?page={}", "/log/{}.html", "/log?year=2024&week={}", "/?f=2&t=5&start={}"])
def test_a_chain_of_pages_that_differ_only_by_a_number_is_kept(hallpass, serve, form):
    paths = [form.format(number) for number in range(300)]
    routes = {path: page(f"Page {index}", *paths[index + 1:index + 2]) for index, path in enumerate(paths)}

    assert_whole(hallpass, serve, {"/": page("start", paths[0]), **routes})


@pytest.mark.parametrize("form", ["/view?pageId={}", "/invoice/{}"])
def test_records_that_differ_only_by_a_number_are_kept_when_index_pages_list_them(hallpass, serve, form):
    routes = {form.format(number): page(f"Record {number}") for number in range(RECORDS)}
    for number in range(0, RECORDS, 50):
        following = [f"/list?from={number + 50}"] if number + 50 < RECORDS else []
        records = map(form.format, range(number, number + 50))
        routes[f"/list?from={number}"] = page(f"From {number}", *following, *records)

    assert_whole(hallpass, serve, {"/": page("start", "/list?from=0"), **routes})


def test_records_that_differ_only_by_a_number_are_kept_when_they_form_a_tree(hallpass, serve):
    paths = [f"/view?pageId={number}" for number in range(RECORDS)]
    routes = {path: page(f"Record {index}", *paths[2 * index + 1:2 * index + 3]) for index, path in enumerate(paths)}

    assert_whole(hallpass, serve, {"/": page("start", paths[0]), **routes})


def test_pages_named_by_two_known_parameters_are_kept(hallpass, serve):
    words = prose("a small vocabulary").split()
    paths = [f"/read?book={book}&chapter={chapter}" for book in range(50) for chapter in range(50)]
    routes = {path: page(" ".join(random.Random(path).choices(words, k=60)), *paths[3 * index + 1:3 * index + 4])
              for index, path in enumerate(paths)}

    assert_whole(hallpass, serve, {"/": page("start", paths[0]), **routes})


def test_a_diary_with_an_entry_for_each_day_is_kept(hallpass, serve):
    paths = [f"/diary/{datetime.date(2018, 1, 1) + number * DAY:%Y/%m/%d}" for number in range(2500)]
    routes = {path: page(prose(path), *paths[index + 1:index + 9]) for index, path in enumerate(paths)}

    assert_whole(hallpass, serve, {"/": page("start", paths[0]), **routes})


def test_source_folders_that_repeat_their_names_are_kept(hallpass, serve):
    routes, links = {}, {}
    for module, package in itertools.product(range(20), ["util", "model"]):
        segments = f"com/acme/{word(module)}/src/main/java/com/acme/{package}/main".split("/")
        for count in range(len(segments)):
            parent = "/" + "".join(f"{segment}/" for segment in segments[:count])
            links.setdefault(parent, set()).add(f"{segments[count]}/")
    for parent, children in links.items():
        routes.update({parent + child: routes.get(parent + child, page("empty")) for child in children})
        routes[parent] = page(f"Index of {parent}", *sorted(children))

    assert_whole(hallpass, serve, routes)


def test_a_wide_trap_of_static_names_behind_a_long_real_site_is_cut_off(hallpass, serve):
    def gate(request):
        number = request.path.removesuffix(".html").removeprefix("/p")
        if request.path == "/" or number.isdigit():
            number = int(number) if number.isdigit() else 0
            return page(prose(number), f"/p{number + 1}.html" if number < 150 else "/maze/start.html")
        if request.path.startswith("/maze/"):
            return page("Nothing here", *(f"{word(request.path + str(n))}.html" for n in range(5)))

    site = serve(gate=gate)
    assert hallpass.crawl(site.url()).code == 0
    assert "/p150.html" in site.fetched()
    assert len(site.requests) < 5000
