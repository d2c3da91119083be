#include "fixture.h"
#include "model/link_list.h"
#include "output/statistics.h"

static void a_broken_link_is_listed_with_each_page_that_holds_it_once(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_MIRROR);
    struct buf links = {0};
    link_list_add(&links, &(struct link_item){.id = 3});
    link_list_add(&links, &(struct link_item){.id = 3});
    store(&fixture, 1, "home");
    store(&fixture, 2, "holder");
    fixture.entries[2].links = buf_str(&links);
    fixture.entries[3] =
        (struct entry){3, url_of("https://example.org/it's"), .state = STATE_GONE, .status = 410};
    finish(&fixture);
    str report = test_read(path_in(&fixture, "report.html"));
    str table = str_skip(report, str_find(report, S("<table>")));
    table = str_head(table, str_find(table, S("</table>")));
    assert_int_equal(count_of(table, "https://example.org/it&#39;s"), 1);
    assert_int_equal(count_of(table, "href=\"mirror/example.org/2~.html\""), 1);
    assert_int_equal(count_of(table, "href="), 1);
    buf_release(&links);
    fixture_release(&fixture);
}

static void memory_is_bounded_and_counts_are_exact(void **state)
{
    (void)state;
    struct statistics stats = {0};
    struct entry entry = {.url = url_of(arena_printf(test_arena(), "https://example.org/%09000d", 0)),
                          .state = STATE_SKIPPED};
    for (int i = 0; i < 100000; i++) {
        entry.reason.text = str_of(arena_printf(test_arena(), "rule %d", i % 2 ? 1 : i));
        statistics_add(&stats, &entry);
    }
    assert_true(stats.arena.size < 16 * MIB);
    assert_int_equal(stats.skipped.count, 100000);
    assert_true(statistics_end(&stats, NULL, NULL));
    assert_str_equal(stats.skipped.groups.items[0]->name, "rule 1");
    assert_int_equal(stats.skipped.groups.items[0]->count, 50000);
    statistics_release(&stats);
}

static void a_group_that_comes_too_late_for_samples_is_still_counted(void **state)
{
    (void)state;
    struct statistics stats = {0};
    struct entry entry = {.url = url_of("https://example.org/"), .state = STATE_STORED};
    for (int i = 0; i < 310; i++) {
        entry.version.content_type = str_of(arena_printf(test_arena(), "type/%d", MIN(i, 300)));
        statistics_add(&stats, &entry);
    }
    assert_true(statistics_end(&stats, NULL, NULL));
    assert_str_equal(stats.stored.groups.items[0]->name, "type/300");
    assert_int_equal(stats.stored.groups.items[0]->count, 10);
    assert_int_equal(stats.stored.others.count, 110);
    statistics_release(&stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broken_link_is_listed_with_each_page_that_holds_it_once),
        cmocka_unit_test(memory_is_bounded_and_counts_are_exact),
        cmocka_unit_test(a_group_that_comes_too_late_for_samples_is_still_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
