#include "routes/routes.h"
#include "support/testing.h"

static const struct routes_options logged_in = {.guards_actions = true, .limits_traps = true};

/* The entry for the one link of a page. */
static struct entry follow(struct routes *routes, struct arena *arena, url_id id, const char *page_path,
                           const char *link_path, const char *label)
{
    struct entry page = {.id = id, .discovery.role = ROLE_PAGE}, target = {.discovery.role = ROLE_PAGE};
    assert_true(url_from_href(str_of(arena_printf(arena, "http://a%s", page_path)), &page.url));
    assert_true(url_from_href(str_of(arena_printf(arena, "http://a%s", link_path)), &target.url));
    struct link link = {.url = target.url,
                        .label = str_of(label),
                        .role = ROLE_PAGE,
                        .flags = LINK_IS_ANCHOR | LINK_HAS_TEXT};
    struct survey survey = {.arena = arena, .page = &page, .links = &link, .link_count = 1};
    routes_note_link(routes, &survey, 0, true);
    routes_compare_links(routes, &survey);
    routes_describe_link(routes, &survey, &link, survey.readings.items, &target.discovery);
    return target;
}

static struct entry control_of(struct routes *routes, unsigned record, const char *verb)
{
    return follow(routes, test_arena(), record, arena_printf(test_arena(), "/case/%u", record),
                  arena_printf(test_arena(), "/case/%u/%s", record, verb), verb);
}

static void a_control_is_refused_once_three_records_have_it_unless_it_reads(void **state)
{
    (void)state;
    struct routes *routes = routes_new(logged_in);
    struct entry first = control_of(routes, 1, "zorbl"), history = control_of(routes, 1, "history");
    assert_int_equal(routes_judge_safety(routes, &first).code, REASON_NONE);
    for (unsigned record = 2; record <= 3; record++) {
        control_of(routes, record, "zorbl");
        control_of(routes, record, "history");
    }
    assert_int_equal(routes_judge_safety(routes, &first).code, REASON_CONTROL);
    assert_int_equal(routes_judge_safety(routes, &history).code, REASON_NONE);
    assert_int_equal(history.discovery.standing, STANDING_VIEW);
    routes_free(routes);
}

static void a_later_run_and_another_worker_know_a_control_at_first_sight(void **state)
{
    (void)state;
    struct routes *first = routes_new(logged_in), *later = routes_new(logged_in),
                  *other = routes_new(logged_in);
    struct buf *journal = routes_keep_journal(first), saved = {0};
    for (unsigned record = 1; record <= 3; record++)
        control_of(first, record, "zorbl");
    routes_save_verdicts(first, &saved);
    routes_load_verdicts(later, buf_str(&saved));
    routes_replay(other, buf_str(journal));
    struct entry in_later = control_of(later, 9, "zorbl"), in_other = control_of(other, 9, "zorbl");
    assert_int_equal(routes_judge_safety(later, &in_later).code, REASON_CONTROL);
    assert_int_equal(routes_judge_safety(other, &in_other).code, REASON_CONTROL);
    buf_release(&saved);
    routes_free(first);
    routes_free(later);
    routes_free(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_control_is_refused_once_three_records_have_it_unless_it_reads),
        cmocka_unit_test(a_later_run_and_another_worker_know_a_control_at_first_sight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
