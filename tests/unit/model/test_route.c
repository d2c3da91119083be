#include "model/route.h"
#include "support/testing.h"
#include "support/url_of.h"

static struct url url_at(const char *path)
{
    return url_of(arena_printf(test_arena(), "https://example.org%s", path));
}

static str pattern_of(const char *path, uint32_t blanks)
{
    struct url url = url_at(path);
    struct buf pattern = {0};
    route_pattern(&pattern, &url, blanks);
    return arena_take_buf(test_arena(), &pattern);
}

static void ids_dates_and_values_are_blanks_but_commands_are_not(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/", "/"},
        {"/case/17/print", "/case/*/print"},
        {"/files/2024/statement-2024-05-03.pdf", "/files/*/statement-*.pdf"},
        {"/i/0b5f6a52-9c1e-4d0b-8f57-2f4a1d6c7e90", "/i/*"},
        {"/t/printer-is-on-fire/45", "/t/*/*"},
        {"/caf%C3%A9;jsessionid=1", "/caf%C3%A9"},
        {"/device.php?action=edit&id=7", "/device.php?action=edit&id=*"},
        {"/doku.php?id=plan&do=revisions&raw", "/doku.php?id=*&do=revisions&raw"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_str_equal(pattern_of(cases[i][0], 0), cases[i][1]);
}

static void segments_that_were_seen_to_vary_are_blanks(void **state)
{
    (void)state;
    assert_str_equal(pattern_of("/wiki/Plan/history", 2), "/wiki/*/history");
}

static void the_hash_ignores_the_order_of_parameters(void **state)
{
    (void)state;
    struct url a = url_at("/x?id=1&do=print"), b = url_at("/x?do=print&id=2"), c = url_at("/x?do=diff&id=2");
    assert_true(route_hash(&a, 0) == route_hash(&b, 0));
    assert_false(route_hash(&a, 0) == route_hash(&c, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_dates_and_values_are_blanks_but_commands_are_not),
        cmocka_unit_test(segments_that_were_seen_to_vary_are_blanks),
        cmocka_unit_test(the_hash_ignores_the_order_of_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
