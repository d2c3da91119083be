"""journal.jsonl has every change of every run, once."""

import shutil

import pytest

from lab.results import TEXT, rows
from lab.site import page, tree

KILL_AT_RENAME = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
int rename(const char *from, const char *to)
{
    int (*real)(const char *, const char *) = dlsym(RTLD_NEXT, "rename");
    int result = real(from, to);
    if (strstr(to, getenv("KILL_AFTER")))
        raise(SIGKILL);
    return result;
}
"""


def journal(result, site):
    return [(row["seq"], row["run"], row["url"].removeprefix(site.origin), row["change"])
            for row in rows(result, "journal.jsonl")]


@pytest.mark.parametrize("formats", ["jsonl", "soif", "jsonl,soif"])
def test_a_deletion_can_still_be_read_after_a_second_run(hallpass, serve, formats):
    site = serve(tree(4))
    first = journal(hallpass.crawl(site.url(), "--format", formats), site)
    assert [(seq, run, change) for seq, run, _, change in first] == [(seq, 1, "new") for seq in (1, 2, 3, 4)]
    del site.routes["/p3.html"]
    hallpass.crawl(site.url(), "--format", formats)
    assert journal(hallpass.crawl(site.url(), "--format", formats), site) == [*first, (5, 2, "/p3.html", "gone")]


@pytest.mark.parametrize("removed", ["journal.jsonl", ".hallpass"])
def test_the_numbers_rise_after_the_journal_or_the_state_was_removed(hallpass, serve, removed):
    site = serve({"/": page("one")})
    output = hallpass.crawl(site.url(), *TEXT).output
    shutil.move(output / removed, output.parent / "moved")
    site.routes["/"] = page("two")
    assert journal(hallpass.crawl(site.url(), *TEXT), site)[-1][0] == 2


@pytest.mark.parametrize("moment", ["changes.jsonl", "pages.changes.", "pages.base", "journal-seq", "report.html"])
def test_a_kill_in_the_finish_neither_drops_a_change_nor_repeats_one(hallpass, serve, preload, moment):
    site = serve(tree(4))
    first = journal(hallpass.crawl(site.url(), *TEXT), site)
    del site.routes["/p3.html"]
    killed = hallpass.crawl(site.url(), *TEXT, env={**preload(KILL_AT_RENAME), "KILL_AFTER": moment})
    assert killed.code == -9
    if moment == "pages.base":
        with open(killed.output / "journal.jsonl", "a") as torn:
            torn.write('{"seq":5,"ru')
    assert journal(hallpass.crawl(site.url(), *TEXT), site) == [*first, (5, 2, "/p3.html", "gone")]
