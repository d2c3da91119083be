/* The URL tests of web-platform-tests. */
#include <jansson.h>

#include "support/testing.h"
#include "url/url.h"

static str member(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_string(value) ? (str){json_string_value(value), json_string_length(value)} : S("");
}

static json_t *load(const char *name)
{
    json_error_t error;
    json_t *cases = json_load_file(test_conformance_path(name), JSON_ALLOW_NUL, &error);
    if (!cases)
        fail_msg("%s, line %d: %s", name, error.line, error.text);
    return cases;
}

static str unless_bare(str part)
{
    return part.len > 1 ? part : S("");
}

static bool has_expected_parts(const json_t *test, const struct url *url, const struct url_extras *extras)
{
    const char *origin = arena_printf(test_arena(), "%.*s//%.*s", STR_ARG(member(test, "protocol")),
                                      STR_ARG(member(test, "host")));
    /* A struct url has no userinfo to hand down. */
    bool may_inherit = str_find_char(member(test, "base"), '@') != STR_NONE && !extras->user.len;
    return str_eq(url_origin(url), str_of(origin)) && str_eq(url_host(url), member(test, "hostname")) &&
           str_eq(url_path(url), member(test, "pathname")) &&
           str_eq(unless_bare(str_skip(url->href, url->query_start)), member(test, "search")) &&
           str_eq(unless_bare(extras->fragment), member(test, "hash")) &&
           str_find(member(test, "href"), url_target(url)) != STR_NONE &&
           (may_inherit || (str_eq(extras->user, member(test, "username")) &&
                            str_eq(extras->password, member(test, "password"))));
}

static void parses_as_browsers_do(void **state)
{
    (void)state;
    json_t *cases = load("wpt-url/urltestdata.json"), *test;
    size_t index, valid = 0, invalid = 0, wrong = 0;
    json_array_foreach(cases, index, test)
    {
        struct url base = {0}, url;
        struct url_extras extras;
        str protocol = member(test, "protocol");
        bool must_fail = json_is_true(json_object_get(test, "failure"));
        if (!must_fail && !str_is_one_of(protocol, "http: https: ftp:"))
            continue;
        url_parse(test_arena(), member(test, "base"), NULL, &base, NULL);
        enum url_result result = url_parse(test_arena(), member(test, "input"), &base, &url, &extras);
        valid += !must_fail;
        invalid += must_fail && result == URL_INVALID;
        if (must_fail ? result == URL_OK : result != URL_OK || !has_expected_parts(test, &url, &extras)) {
            print_error("%s gives %s\n", member(test, "input").ptr, result == URL_OK ? url.href.ptr : "none");
            wrong++;
        }
    }
    json_decref(cases);
    print_message("%zu valid and %zu invalid URLs\n", valid, invalid);
    assert_true(valid > 200 && invalid > 100);
    assert_int_equal(wrong, 0);
}

/* Where libidn2 2.3.3 differs from browsers. A later release may agree with them. */
static bool is_beyond_libidn2(str domain)
{
    static const char *const beginnings[] = {
        /* It checks the hyphens and the length of a label that is not ASCII. */
        "a\u2020--",
        "-\u2020",
        "x01234567890123456789012345678901234567890123456789012345678901\u2020",
        /* Its tables are older than Unicode 16, which maps these anew. */
        "look\u180E",
        "look\u206B",
        "\u04C0",
        "\U0002F868",
        "\u2183",
        "\u1E9E",
        /* Its transitional mode, which symbols need, has no Bidi rule. */
        "look\u05BE",
    };
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (str_starts(domain, str_of(beginnings[i])))
            return true;
    return false;
}

static void converts_domains_as_browsers_do(void **state)
{
    (void)state;
    json_t *cases = load("wpt-url/toascii.json"), *test;
    size_t index, checked = 0, wrong = 0;
    json_array_foreach(cases, index, test)
    {
        str input = member(test, "input");
        if (!input.len || is_beyond_libidn2(input))
            continue;
        struct url url = {0};
        url_parse(test_arena(), str_of(arena_printf(test_arena(), "https://%s/x", input.ptr)), NULL, &url,
                  NULL);
        checked++;
        if (!str_eq(url_host(&url), member(test, "output"))) {
            print_error("%s gives '%.*s'\n", input.ptr, STR_ARG(url_host(&url)));
            wrong++;
        }
    }
    json_decref(cases);
    print_message("%zu domains\n", checked);
    assert_true(checked > 50);
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parses_as_browsers_do),
        cmocka_unit_test(converts_domains_as_browsers_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
