#include "support/testing.h"

#include "fetch/jar.h"

#define HOST_ONLY "#HttpOnly_wiki.example.org\tFALSE\t/\tTRUE\t0\tsid\tsecret\n"
#define PARENT ".example.org\tTRUE\t/\tFALSE\t0\twide\t1\n"
#define SIBLING "sso.example.org\tFALSE\t/\tFALSE\t0\tticket\t2\n"

static void expect_and_free(struct jar *jar, const char *lines)
{
    struct buf saved = {0};
    jar_save(jar, &saved);
    assert_string_equal(buf_cstr(&saved), lines);
    buf_release(&saved);
    jar_free(jar);
}

static void a_cookie_is_saved_as_a_line_of_cookies_txt(void **state)
{
    (void)state;
    struct jar *jar = jar_new();
    jar_add(jar, &(struct cookie){.domain = S("wiki.example.org"),
                                  .name = S("sid"),
                                  .value = secret_new(S("secret")),
                                  .secure = true,
                                  .http_only = true});
    expect_and_free(jar, HOST_ONLY);
}

static void a_loaded_line_is_never_a_command(void **state)
{
    (void)state;
    struct jar *jar = jar_new();
    jar_load(jar, S("# a comment\r\n" SIBLING "ALL\nSESS\n"));
    expect_and_free(jar, SIBLING);
}

static void a_copy_leaves_out_all_that_one_host_would_get(void **state)
{
    (void)state;
    struct jar *from = jar_new(), *copy = jar_new();
    jar_load(from, S(HOST_ONLY PARENT SIBLING));
    jar_add_all(copy, from, S("wiki.example.org"));
    jar_free(from);
    expect_and_free(copy, SIBLING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cookie_is_saved_as_a_line_of_cookies_txt),
        cmocka_unit_test(a_loaded_line_is_never_a_command),
        cmocka_unit_test(a_copy_leaves_out_all_that_one_host_would_get),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
