#include "model/origin_set.h"
#include "support/testing.h"
#include "support/url_of.h"

static void add(struct origin_set *set, const char *text, bool subdomains)
{
    struct url url = url_of(text);
    origin_set_add(test_arena(), set, &url, subdomains);
}

static const char *found(const struct origin_set *set, const char *text)
{
    struct url url = url_of(text);
    const struct origin_pattern *pattern = origin_set_find(set, &url);
    return pattern ? pattern->origin.href.ptr : "";
}

static void an_origin_covers_its_upgrade_and_nothing_else(void **state)
{
    (void)state;
    struct origin_set set = {0};
    assert_string_equal(found(&set, "http://a.test/"), "");
    add(&set, "http://a.test/first", false);
    add(&set, "http://a.test/second", false);
    add(&set, "http://b.test:8080/", false);
    add(&set, "https://c.test/", false);
    add(&set, "https://corp.test/", true);
    assert_int_equal(set.count, 4);
    assert_string_equal(found(&set, "https://a.test/x"), "http://a.test/first");
    assert_string_equal(found(&set, "https://a.test:80/"), "http://a.test/first");
    assert_string_equal(found(&set, "https://b.test:8080/"), "http://b.test:8080/");
    assert_string_equal(found(&set, "https://x.y.corp.test/"), "https://corp.test/");
    static const char *const strangers[] = {"http://a.test:443/", "http://www.a.test/", "ftp://a.test:80/",
                                            "https://b.test/",    "http://c.test/",     "https://corp.test/",
                                            "https://xcorp.test/"};
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        assert_string_equal(found(&set, strangers[i]), "");
}

static void each_of_many_origins_is_found(void **state)
{
    (void)state;
    struct origin_set set = {0};
    for (int i = 0; i < 5000; i++)
        add(&set, arena_printf(test_arena(), "http://h%d.test:%d/", i / 50, 1000 + i % 50), false);
    assert_int_equal(set.count, 5000);
    VEC_EACH (pattern, &set)
        assert_ptr_equal(origin_set_find(&set, &pattern->origin), pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_origin_covers_its_upgrade_and_nothing_else),
        cmocka_unit_test(each_of_many_origins_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
