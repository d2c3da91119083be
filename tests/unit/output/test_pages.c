#include "fixture.h"

#define CHANGE(id, change) "{\"url\":\"https://example.org/" #id "\",\"change\":\"" change "\"}\n"
#define assert_changes(fixture, expected) \
    assert_str_equal(test_read(path_in(fixture, "changes.jsonl")), expected)

static size_t count_in_pages(const struct fixture *fixture, const char *part)
{
    return count_of(test_read(path_in(fixture, "pages.jsonl")), part);
}

static void crawl_two_pages(struct fixture *fixture)
{
    fixture_init(fixture, FORMAT_JSONL | FORMAT_SOIF);
    store(fixture, 2, "two");
    store(fixture, 1, "one");
    finish(fixture);
    assert_changes(fixture, CHANGE(1, "new") CHANGE(2, "new"));
    next_run(fixture);
}

static void finishing_a_run_again_gives_the_same_changes(void **state)
{
    (void)state;
    struct fixture fixture;
    crawl_two_pages(&fixture);
    store(&fixture, 2, "edited");
    for (int i = 0; i < 3; i++) {
        finish(&fixture);
        assert_changes(&fixture, CHANGE(2, "changed"));
        assert_int_equal(count_in_pages(&fixture, "\n"), 2);
        reopen(&fixture);
    }
    next_run(&fixture);
    finish(&fixture);
    assert_changes(&fixture, "");
    assert_int_equal(count_in_pages(&fixture, "edited"), 1);
    fixture_release(&fixture);
}

static void what_the_state_never_stored_is_taken_back(void **state)
{
    (void)state;
    struct fixture fixture;
    crawl_two_pages(&fixture);
    store_and_crash(&fixture, 1, "lost");
    finish(&fixture);
    assert_changes(&fixture, "");
    assert_int_equal(count_in_pages(&fixture, "\"one\""), 1);
    fixture_release(&fixture);
}

static void an_unfinished_run_publishes_nothing(void **state)
{
    (void)state;
    struct fixture fixture;
    crawl_two_pages(&fixture);
    store(&fixture, 1, "edited");
    finish_as(&fixture, false);
    assert_int_equal(count_in_pages(&fixture, "edited"), 0);
    assert_changes(&fixture, CHANGE(1, "new") CHANGE(2, "new"));
    fixture_release(&fixture);
}

static void a_page_that_returns_unchanged_needs_no_capture(void **state)
{
    (void)state;
    struct fixture fixture;
    crawl_two_pages(&fixture);
    fixture.entries[1].state = STATE_FORBIDDEN;
    finish(&fixture);
    assert_changes(&fixture, CHANGE(1, "gone\",\"reason\":\"forbidden"));
    assert_int_equal(count_of(test_read(path_in(&fixture, "objects.soif")), "@FILE"), 1);
    next_run(&fixture);
    fixture.entries[1].state = STATE_STORED;
    finish(&fixture);
    assert_changes(&fixture, CHANGE(1, "new"));
    assert_int_equal(count_in_pages(&fixture, "\"one\""), 1);
    fixture_release(&fixture);
}

static void a_page_that_became_an_image_is_gone(void **state)
{
    (void)state;
    struct fixture fixture;
    crawl_two_pages(&fixture);
    commit(&fixture, prepare(&fixture, 1, "image/png", "pixels"));
    finish(&fixture);
    assert_changes(&fixture, CHANGE(1, "gone\",\"reason\":\"no longer a page or a document"));
    fixture_release(&fixture);
}

static void a_format_that_was_left_out_keeps_its_journal(void **state)
{
    (void)state;
    struct fixture fixture;
    crawl_two_pages(&fixture);
    store(&fixture, 1, "edited");
    fixture.settings.formats = FORMAT_MIRROR;
    reopen(&fixture);
    store(&fixture, 3, "three");
    finish(&fixture);
    fixture.settings.formats = FORMAT_JSONL;
    next_run(&fixture);
    store(&fixture, 3, "three");
    finish(&fixture);
    assert_changes(&fixture, CHANGE(1, "changed") CHANGE(3, "new"));
    fixture_release(&fixture);
}

static void nightly_runs_do_not_grow_the_state(void **state)
{
    (void)state;
    struct fixture fixture;
    crawl_two_pages(&fixture);
    size_t size = test_read(path_in(&fixture, ".hallpass/pages.base")).len;
    for (int night = 0; night < 3; night++) {
        store(&fixture, 1, night % 2 ? "odd" : "eve");
        finish(&fixture);
        next_run(&fixture);
    }
    assert_int_equal(test_read(path_in(&fixture, ".hallpass/pages.base")).len, size);
    assert_int_equal(count_files(&fixture, ".hallpass/pages.*"), 2);
    fixture_release(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finishing_a_run_again_gives_the_same_changes),
        cmocka_unit_test(what_the_state_never_stored_is_taken_back),
        cmocka_unit_test(an_unfinished_run_publishes_nothing),
        cmocka_unit_test(a_page_that_returns_unchanged_needs_no_capture),
        cmocka_unit_test(a_page_that_became_an_image_is_gone),
        cmocka_unit_test(a_format_that_was_left_out_keeps_its_journal),
        cmocka_unit_test(nightly_runs_do_not_grow_the_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
