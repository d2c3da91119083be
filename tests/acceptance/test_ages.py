"""A page has not changed because what it shows has grown older."""

import pytest

from lab.results import changes
from lab.site import Response


@pytest.mark.parametrize("before, after, change", [
    ("Added 33 seconds ago by Ann.", "Added about 1 hour ago by Ann.", None),
    ('Added <a href="/log?at=1">less than a minute</a> ago.', 'Added <a href="/log?at=1">2 days</a> ago.', None),
    ("Vor Ort, vor einer Minute.", "Vor Ort, vor etwa 3 Stunden.", None),
    ("Ajouté il y a 2 minutes.", "Ajouté il y a environ une heure.", None),
    ("Added 2 minutes ago by Ann.", "Added 3 minutes ago by Bob.", "changed"),
    ("Boil for 2 minutes, as long ago.", "Boil for 3 minutes, as long ago.", "changed"),
    ("Paid 40 euros 2 days ago.", "Paid 50 euros 2 days ago.", "changed"),
])
def test_an_age_alone_is_no_change(hallpass, serve, before, after, change):
    says = [before]
    site = serve({"/": lambda request: Response(f"<meta charset=utf-8><h1>Boiler</h1><p>{says[0]}</p>"),
                  "/log": "<p>The log</p>"})
    hallpass.crawl(site.url(), "--format", "jsonl")
    says[0] = after
    assert changes(hallpass.crawl(site.url(), "--format", "jsonl")).get(site.url()) == change
