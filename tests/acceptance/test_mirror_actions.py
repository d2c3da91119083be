"""In the mirror of a logged-in crawl, nothing that a reader clicks or loads acts on the live site."""

import re
from pathlib import Path

import pytest

from lab import offline
from lab.site import redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, WebApp, document

START = "/app/team/"
ACTION, FORM = "not-copied~action.html", "not-copied~form.html"


def app_with(serve, markup, **options):
    return WebApp(serve, {START: document(LOGOUT_LINK + markup)}, **options)


def opened(result, app):
    """The name of the file, or else the URL, that each link after the logout link opens."""
    targets = offline.targets(result.file(app.url(START)))
    assert all(target.is_file() for target in targets if isinstance(target, Path))
    return [target.name if isinstance(target, Path) else target for target in targets[1:]]


@pytest.mark.parametrize("layout", [[], *(["--layout", name] for name in ("simple", "full", "flat"))])
def test_a_click_in_the_mirror_cannot_act_on_the_live_site(hallpass, serve, layout):
    app = app_with(serve, '<a href="item/3/delete">Delete</a>')
    targets = offline.targets(hallpass.crawl(app.url(START), "-u", ACCOUNT, *layout).file(app.url(START)))
    assert [target.name for target in targets] == [ACTION, ACTION]
    assert "--allow-action" in targets[0].read_text()


@pytest.mark.parametrize("markup", [
    pytest.param('<a href="k/7?v=2">Delete</a>', id="label"),
    pytest.param('<a href="k/7" data-method="post">7</a>', id="scripted method"),
    pytest.param('<a href="/other/item/3/delete">3</a>', id="outside the directory"),
    pytest.param('<a href="/other/k/7?v=2">Delete</a>', id="label outside the directory"),
    pytest.param('<a href="excluded/item/3/delete">3</a>', id="excluded"),
    pytest.param('<meta name="robots" content="nofollow"><a href="item/3/delete">3</a>', id="nofollow"),
    pytest.param('<meta name="robots" content="nofollow"><a href="k/7?v=2">Delete</a>', id="label, nofollow"),
    pytest.param('<img src="item/3/delete">', id="image"),
    pytest.param('<iframe src="item/3/delete"></iframe>', id="frame"),
    pytest.param('<meta http-equiv="refresh" content="900; url=/logout?idle=1">', id="refresh"),
    pytest.param('<a href="onward">3</a>', id="redirect"),
    pytest.param('<a href="weather">3</a>', id="ends the session"),
])
def test_an_action_opens_the_notice_however_it_was_left_out(hallpass, serve, markup):
    app = app_with(serve, f'{markup}<a href="/other/page">elsewhere</a>')
    app.site.routes.update({f"{START}onward": redirect("item/3/delete"), f"{START}weather": app.log_out})
    for news in ("", "", "<p>changed</p>"):
        app.site.routes[START].body += news
        result = hallpass.crawl(app.url(START), "-u", ACCOUNT, "--exclude", "excluded")
        assert opened(result, app) == [ACTION, app.url("/other/page")]


def test_a_label_counts_though_the_url_is_known_already(hallpass, serve):
    app = app_with(serve, '<a href="/other/k/7?v=2">7</a><a href="more">more</a>')
    app.site.routes[f"{START}more"] = document(f'{LOGOUT_LINK}<a href="/other/k/7?v=2">Delete</a>')
    result = hallpass.crawl(app.url(START), "-u", ACCOUNT)
    assert [target.name for target in offline.targets(result.file(app.url(f"{START}more")))] == [ACTION, ACTION]


def test_an_allowed_action_opens_its_copy_only_while_there_is_one(hallpass, serve):
    app = app_with(serve, '<a href="item/3/delete">3</a>')
    app.site.routes[f"{START}item/3/delete"] = document(f"{LOGOUT_LINK}<p>Are you sure?</p>")
    crawl, allow = (app.url(START), "-u", ACCOUNT), ("--allow-action", "delete")
    assert opened(hallpass.crawl(*crawl), app) == [ACTION]
    assert opened(hallpass.crawl(*crawl, *allow), app) == ["delete~.html"]
    assert opened(hallpass.crawl(*crawl), app) == [ACTION]


def test_a_copied_form_is_sent_to_a_notice(hallpass, serve):
    app = app_with(serve, f'<form method="post" action="{START}"><button formaction="/purge">Go</button></form>'
                          '<form action="/search"><input name="q"></form><a href="missing">fixed later</a>')
    page = hallpass.crawl(app.url(START), "-u", ACCOUNT).file(app.url(START))
    actions = [(page.parent / action).resolve() for action in re.findall('action="(.*?)"', page.read_text())]
    assert [action.name for action in actions] == [FORM] * 3
    assert "nothing has been sent" in actions[0].read_text()
