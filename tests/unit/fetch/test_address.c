#include "support/testing.h"

#include <arpa/inet.h>

#include "fetch/address.h"

static bool is_public(str text)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6};
    bool is_v4 = inet_pton(AF_INET, test_cstr(text), &v4.sin_addr) == 1;
    assert_true(is_v4 || inet_pton(AF_INET6, test_cstr(text), &v6.sin6_addr) == 1);
    bool verdict = address_is_public(is_v4 ? (struct sockaddr *)&v4 : (struct sockaddr *)&v6);
    assert_int_equal(address_text_is_public(text), verdict);
    return verdict;
}

static void expect_all(bool (*judge)(str), str texts, bool expected)
{
    for (str text; (text = str_next_word(&texts)).len;)
        if (judge(text) != expected)
            fail_msg("%s is judged wrongly", test_cstr(text));
}

static void special_addresses_are_not_public(void **state)
{
    (void)state;
    expect_all(
        is_public,
        S("0.0.0.0 127.0.0.1 127.255.255.254 10.1.2.3 172.16.0.0 172.31.255.255 192.168.1.1 169.254.0.1 "
          "100.64.0.1 100.127.255.255 192.0.0.8 198.19.0.1 224.0.0.1 255.255.255.255 "
          ":: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1 64:ff9b:1::1"),
        false);
}

static void their_neighbours_are_public(void **state)
{
    (void)state;
    expect_all(is_public,
               S("9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 203.0.113.7 "
                 "223.255.255.255 2001:db8::1"),
               true);
}

static void an_embedded_ipv4_address_is_judged_as_itself(void **state)
{
    (void)state;
    expect_all(is_public, S("::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::192.168.0.1 2002:7f00:1::1"), false);
    expect_all(is_public, S("::ffff:203.0.113.7 64:ff9b::203.0.113.7 2002:cb00:7107::1"), true);
}

static void an_unresolved_host_is_judged_by_its_looks(void **state)
{
    (void)state;
    expect_all(host_looks_public,
               S("localhost localhost. app.localhost wiki wiki. 10.0.0.1 [::1] [::ffff:a00:1]"), false);
    expect_all(host_looks_public, S("example.org example.org. 203.0.113.7 [2001:db8::1]"), true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_addresses_are_not_public),
        cmocka_unit_test(their_neighbours_are_public),
        cmocka_unit_test(an_embedded_ipv4_address_is_judged_as_itself),
        cmocka_unit_test(an_unresolved_host_is_judged_by_its_looks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
