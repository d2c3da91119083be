"""A first request is a switch if its answer confirms something, and not if the site's template has an alert."""

import pytest

from lab.site import Response, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document
from test_routes import application, prose

STANDING_ALERT = '<div role="alert">This site is read by auditors.</div>'
TOOLS = {"zorbl": "valves", "quux": "pumps", "frob": "hoses"}


def crawl_tools(hallpass, serve, body):
    """Each page has the same alert, and a menu whose items are not known to read."""
    def gate(request):
        menu = "".join(f'<a href="/{tool}.php">{tool}</a> ' for tool in TOOLS)
        content = app(request) or (body(request.path[1:-4]) if request.path.endswith(".php") else "<p>Welcome</p>")
        page = f"<nav>{LOGOUT_LINK}{menu}</nav>{STANDING_ALERT}{content}"
        return content if isinstance(content, Response) else document(page)

    app = WebApp(serve, {})
    app.site.gate = gate
    return hallpass.crawl(app.url(), "-u", ACCOUNT)


def test_an_alert_that_every_page_has_makes_no_short_page_a_switch(hallpass, serve):
    result = crawl_tools(hallpass, serve, lambda tool: f"<table><tr><td>{TOOLS[tool]}<td>in stock</table>")
    assert (result.missing(TOOLS.values()), result.stderr.count("may have switched")) == ([], 0)


def test_a_confirmation_beside_it_shows_each_switch(hallpass, serve):
    result = crawl_tools(hallpass, serve, lambda tool: '<div role="alert">Gespeichert.</div>')
    assert result.stderr.count("may have switched") == len(TOOLS)


def table(subject):
    return "<table>" + "".join(f"<tr><td>{subject} {n}<td>{prose(subject + str(n), 2)}" for n in range(20)) + "</table>"


def test_a_note_above_a_new_table_is_no_confirmation(hallpass, serve):
    result = crawl_tools(hallpass, serve, lambda tool: f'<p role="alert">Counted in May.</p>{table(TOOLS[tool])}')
    assert (result.missing(TOOLS.values()), result.stderr.count("may have switched")) == ([], 0)


def test_a_confirmation_counts_beside_a_table_of_new_figures(hallpass, serve):
    prices = "".join(f"<tr><td>{n}<td>{n * 7}.50 EUR" for n in range(40))
    result = crawl_tools(hallpass, serve, lambda tool: f'<p role="alert">Gespeichert.</p><table>{prices}</table>')
    assert result.stderr.count("may have switched") == len(TOOLS)


def test_a_note_above_figures_under_a_title_of_their_own_is_no_confirmation(hallpass, serve):
    def ledger(tool):
        menu = "".join(f'<a href="/{each}.php">{each}</a> ' for each in TOOLS)
        rows = "".join(f"<tr><td>{n}<td>{n * 7}.{ord(tool[0])} EUR" for n in range(40))
        return Response(f'<!doctype html><title>Sales of {TOOLS[tool]}</title><nav>{LOGOUT_LINK}{menu}</nav>'
                        f'<p role="alert">Counted in May.</p><table>{rows}</table>')

    result = crawl_tools(hallpass, serve, ledger)
    assert (result.missing(TOOLS.values()), result.stderr.count("may have switched")) == ([], 0)


def test_a_confirmation_counts_beside_a_table_in_another_language(hallpass, serve):
    menu = "".join(f'<a href="/{tool}.php">{tool}en</a> ' for tool in TOOLS)
    result = crawl_tools(hallpass, serve, lambda tool: document(
        f'<nav>{LOGOUT_LINK}{menu}</nav><p role="alert">Gespeichert.</p>{table("Ventil")}'))
    assert result.stderr.count("may have switched") == len(TOOLS)


@pytest.mark.parametrize("status, switches", [(301, 0), (308, 0), (302, len(TOOLS))])
def test_a_permanent_redirect_to_a_known_page_is_no_switch(hallpass, serve, status, switches):
    result = crawl_tools(hallpass, serve, lambda tool: redirect("/", status))
    assert result.stderr.count("may have switched") == switches


@pytest.mark.parametrize("label, switches", [("Zorbl", 0), ("Quux", 1)])
def test_a_known_page_under_the_same_label_at_another_address_is_no_switch(hallpass, serve, label, switches):
    def view(request):
        if request.path == "/":
            return '<p>Welcome</p><a href="/zorbl.php">Zorbl</a>'
        return f'<p>{prose(0)}</p><a href="/zorbl.php?server=main">{label}</a>'

    result = hallpass.crawl(application(serve, view).url(), "-u", ACCOUNT)
    assert result.stderr.count("may have switched") == switches


def test_a_link_that_repeats_each_page_under_one_label_costs_only_three_logins(hallpass, serve):
    def view(request):
        if request.path == "/":
            return "".join(f'<a href="/{prose(n, 1)}.php">{prose(-n, 2)}</a>' for n in range(1, 11))
        return f'<p>{prose(request.path)}</p><a href="{request.path}?server=main">Zorbl</a>'

    result = hallpass.crawl(application(serve, view).url(), "-u", ACCOUNT)
    assert result.stderr.count("may have switched") == 3
