/* The file that holds one machine's state. */
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

enum {
    USER_VERSION_OFFSET = 60, /* in SQLite's file header */
    NOBODY = 65534,
};

/* Leaves a closed crawl of 3,000 URLs, and returns its file's bytes. */
static str finished_file(void **state)
{
    struct fixture *fixture = *state;
    add_pages(open_writer(state), "http://a", 3000);
    assert_works(frontier_commit(fixture->writer, &error));
    frontier_close(fixture->writer);
    fixture->writer = NULL;
    return test_read(arena_printf(test_arena(), "%s/state.db", fixture->folder));
}

static void assert_refused(void **state, str content, const char *advice)
{
    struct fixture *fixture = *state;
    struct error error = {0};
    const char *path = test_write(fixture->folder, "state.db", content);
    assert_null(frontier_open(&fixture->settings, fixture->folder, FRONTIER_WRITE, &error));
    assert_int_equal(error.fault, FAULT_LOCAL);
    assert_non_null(strstr(error.text, advice));
    assert_true(str_eq(test_read(path), content));
}

static void a_newer_state_is_refused_and_left_alone(void **state)
{
    str file = finished_file(state);
    char *newer = arena_cstr(test_arena(), file);
    newer[USER_VERSION_OFFSET + 3]++;
    assert_refused(state, (str){newer, file.len}, "upgrade hallpass");
}

static void a_damaged_state_is_refused_and_left_alone(void **state)
{
    str file = finished_file(state);
    char *blotted = arena_cstr(test_arena(), file);
    memset(blotted + file.len / 2, 0xFF, file.len / 4);
    assert_refused(state, (str){blotted, file.len}, "is damaged");
    assert_refused(state, str_head(file, file.len / 2), "is damaged");
    assert_refused(state, S("some other program's file, which is long enough to have a header"),
                   "is damaged");
}

static void a_reader_needs_no_right_to_write(void **state)
{
    struct fixture *fixture = *state;
    finished_file(state);
    char *parent = arena_cstr(test_arena(), str_of(fixture->folder));
    *strrchr(parent, '/') = '\0';
    struct stat status;
    assert_int_equal(stat(parent, &status), 0);
    if (!(status.st_mode & S_IXOTH))
        assert_int_equal(chmod(parent, 0711), 0);
    assert_int_equal(chmod(fixture->folder, 0555), 0);
    uid_t user = geteuid();
    assert_int_equal(seteuid(user ? user : NOBODY), 0); /* root may write anywhere */

    struct error error = {0};
    struct tally counts = {0};
    struct frontier *reader = frontier_open(&fixture->settings, fixture->folder, FRONTIER_READ, &error);
    if (reader)
        frontier_tally(reader, &counts, &error);
    frontier_close(reader);
    assert_int_equal(seteuid(user) | chmod(fixture->folder, 0700), 0);
    assert_string_equal(error.text, "");
    assert_int_equal(counts.pending, 3000);
}

static void every_url_is_found_again_after_growing_and_reopening(void **state)
{
    finished_file(state);
    struct frontier *frontier = open_writer(state);
    add_pages(frontier, "http://a", 6000);
    add_pages(frontier, "http://a", 6000);
    assert_int_equal(tally(frontier).pending, 6000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SQLITE(a_newer_state_is_refused_and_left_alone),
        ON_SQLITE(a_damaged_state_is_refused_and_left_alone),
        ON_SQLITE(a_reader_needs_no_right_to_write),
        ON_SQLITE(every_url_is_found_again_after_growing_and_reopening),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
