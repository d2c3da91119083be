#include "support/testing.h"
#include "support/url_of.h"

#include "auth/auth.h"

static bool goes_direct(const char *exception, const char *href)
{
    struct auth_settings settings = {0};
    struct proxy_rule proxy = {.schemes = 1U << SCHEME_HTTP};
    struct url url = url_of(href);
    VEC_PUSH_IN(test_arena(), &proxy.exceptions, str_of(exception));
    VEC_PUSH_IN(test_arena(), &settings.proxies, proxy);
    return !auth_proxy_for(&settings, &url);
}

static void a_name_covers_itself_and_the_hosts_below(void **state)
{
    (void)state;
    assert_true(goes_direct("Example.org", "http://example.org/"));
    assert_true(goes_direct(".example.org", "http://wiki.example.org./"));
    assert_false(goes_direct("example.org", "http://badexample.org/"));
    assert_true(goes_direct("*", "http://[::1]/"));
    assert_true(goes_direct("wiki.*", "http://wiki.example.org/"));
}

static void addresses_match_whole_or_by_network(void **state)
{
    (void)state;
    assert_true(goes_direct("10.0.0.0/9", "http://10.127.0.1/"));
    assert_false(goes_direct("10.0.0.0/9", "http://10.128.0.1/"));
    assert_false(goes_direct("10.0.0.0/33", "http://10.0.0.0/"));
    assert_false(goes_direct("0.0.1", "http://127.0.0.1/"));
    assert_true(goes_direct("::1", "http://[::1]/"));
    assert_true(goes_direct("fd00::/8", "http://[fd12::1]/"));
}

static void a_port_or_a_scheme_narrows_the_choice(void **state)
{
    (void)state;
    assert_true(goes_direct("[::1]:8080", "http://[::1]:8080/"));
    assert_false(goes_direct("example.org:8080", "http://example.org/"));
    assert_true(goes_direct("other.example", "https://example.org/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_covers_itself_and_the_hosts_below),
        cmocka_unit_test(addresses_match_whole_or_by_network),
        cmocka_unit_test(a_port_or_a_scheme_narrows_the_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
