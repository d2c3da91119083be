"""A page that only posts a hidden form onward holds no content, and the crawl says so."""

import json

import pytest

from lab.site import Response

FORM = '<form method="post" action="/list"><input type="hidden" name="data" value="e30=">{}</form>'
SCRIPT = "<script>document.forms[0].submit()</script>"


@pytest.mark.parametrize("body, is_gap", [
    (f"<body>{FORM.format('')}{SCRIPT}", True),
    (f'<body onload="document.forms[0].submit()">{FORM.format("<noscript><button>Go</button></noscript>")}', True),
    (f"<body>{FORM.format('<input name=q>')}<script>document.forms[0].q.focus()</script>", False),
    (f"<body><p>Opening hours are nine to five.</p>{FORM.format('')}", False),
])
def test_a_page_that_is_only_a_hidden_form_is_a_gap(hallpass, serve, body, is_gap):
    site = serve({"/": Response(f"<!DOCTYPE html><title>Loading...</title>{body}")})
    result = hallpass.crawl(site.url())
    gaps = json.loads(hallpass.run("status", hallpass.output, "--json").stdout)["gaps"]
    assert ([gap["route"] for gap in gaps], "Complete" in result.stderr) == (["/"] * is_gap, not is_gap)
    assert not site.hits("/list")
