#include "fixture.h"

#define PAGE "mirror/example.org/1~.html"

static void a_copy_is_replaced_only_by_the_commit(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_MIRROR);
    store(&fixture, 1, "first");
    output_discard(prepare(&fixture, 1, "text/html", "dropped"));
    struct pending_write *pending = prepare(&fixture, 1, "text/html", "second");
    assert_str_equal(test_read(path_in(&fixture, PAGE)), "first");
    assert_int_equal(count_files(&fixture, "mirror/*/*"), 1);
    commit(&fixture, pending);
    assert_str_equal(test_read(path_in(&fixture, PAGE)), "second");
    assert_int_equal(count_files(&fixture, ".hallpass/scratch/*/*"), 0);
    fixture_release(&fixture);
}

static void a_copy_of_another_type_is_removed(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_MIRROR);
    store(&fixture, 1, "page");
    commit(&fixture, prepare(&fixture, 1, "application/pdf", "paper"));
    assert_int_equal(count_files(&fixture, "mirror/*/*"), 1);
    assert_str_equal(test_read(path_in(&fixture, "mirror/example.org/1~.pdf")), "paper");
    fixture_release(&fixture);
}

static void a_spooled_body_is_moved_into_place(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_MIRROR);
    for (const char *const *text = (const char *[]){"first", "second", NULL}; *text; text++) {
        struct response response = {.status = 200};
        assert_true(body_append(&response.body, str_of(*text), NULL, &fixture.error));
        assert_true(body_spill(&response.body, test_folder(), &fixture.error));
        commit(&fixture, prepare_response(&fixture, 1, "image/png", &response));
        assert_str_equal(test_read(path_in(&fixture, "mirror/example.org/1~.png")), *text);
    }
    fixture_release(&fixture);
}

static void a_mirror_elsewhere_keeps_no_drafts(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_MIRROR);
    fixture.settings.mirror_dir = path_in(&fixture, "shared");
    reopen(&fixture);
    store(&fixture, 1, "first");
    store(&fixture, 1, "second");
    fixture_release(&fixture);
    assert_str_equal(test_read(path_in(&fixture, "shared/example.org/1~.html")), "second");
    assert_int_equal(count_files(&fixture, "shared/.hallpass-files-*"), 1);
    assert_int_equal(count_files(&fixture, "shared/.hallpass*"), 1);
}

static void removing_a_file_removes_the_folders_that_it_empties(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_MIRROR);
    store(&fixture, 1, "page");
    assert_true(output_has_file(fixture.output, &fixture.entries[1]));
    assert_true(output_remove_file(fixture.output, &fixture.entries[1], &fixture.error));
    assert_false(output_has_file(fixture.output, &fixture.entries[1]));
    assert_int_equal(count_files(&fixture, "mirror/*"), 0);
    assert_int_equal(count_files(&fixture, "mirror"), 1);
    fixture_release(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_is_replaced_only_by_the_commit),
        cmocka_unit_test(a_copy_of_another_type_is_removed),
        cmocka_unit_test(a_spooled_body_is_moved_into_place),
        cmocka_unit_test(a_mirror_elsewhere_keeps_no_drafts),
        cmocka_unit_test(removing_a_file_removes_the_folders_that_it_empties),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
