#include "support/testing.h"

#include <stdio.h>

#include "base/mask.h"

static void assert_masked(const char *text, const char *expected)
{
    struct buf out = {0};
    mask_text(&out, str_of(text), MASK_TOKEN);
    assert_string_equal(buf_cstr(&out), expected);
    buf_release(&out);
}

static void a_value_is_found_at_every_offset_and_in_mixed_spellings(void **state)
{
    (void)state;
    static const char *const encodings[] = {"<a&b'c/d", "%3ca%26b%27c%2Fd", "&lt;a&amp;b&#039;c&#x2F;d",
                                            "\\u003Ca\\u0026b'c\\/d"};
    mask_add(S("<a&b'c/d"), MASK_PASSWORD);
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        for (int offset = 0; offset < 9; offset++) {
            char text[64], expected[64];
            snprintf(text, sizeof text, "%*s%s", offset, "", encodings[i]);
            snprintf(expected, sizeof expected, "%*s***", offset, "");
            assert_masked(text, expected);
        }
    }
    assert_masked("<a&b'c/ <A&b'c/d", "<a&b'c/ <A&b'c/d");
    mask_forget_all();
}

static void an_option_stays_in_content(void **state)
{
    (void)state;
    mask_add(S("Europe/Berlin"), MASK_OPTION);
    assert_masked("in Europe/Berlin", "in Europe/Berlin");
    mask_forget_all();
}

static void fresh_tokens_push_out_only_those_that_nobody_needs(void **state)
{
    (void)state;
    mask_add(S("open sesame"), MASK_PASSWORD);
    mask_hold(S("held-0123456789abcdef"), false);
    mask_release(mask_hold(S("login-0123456789abcdef"), true));
    mask_release(mask_hold(S("old-0123456789abcdef"), false));
    for (unsigned i = 0; i < 10000; i++) {
        char token[32];
        snprintf(token, sizeof token, "%08x00000000", i * 0x9E3779B1U);
        mask_release(mask_hold(str_of(token), false));
    }
    assert_masked("open sesame held-0123456789abcdef login-0123456789abcdef old-0123456789abcdef",
                  "*** *** *** old-0123456789abcdef");
    mask_forget_all();
}

static void words_and_short_values_are_no_tokens(void **state)
{
    (void)state;
    assert_true(mask_suits_token(S("0123456789abcdef")));
    assert_true(mask_suits_token(S("qzkxwvrtplmnbhgfdsjcyqwr")));
    assert_false(mask_suits_token(S("0123456789abcde")));
    assert_false(mask_suits_token(S("administration-guide")));
    assert_false(mask_suits_token(S("00000000000000000000")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_found_at_every_offset_and_in_mixed_spellings),
        cmocka_unit_test(an_option_stays_in_content),
        cmocka_unit_test(fresh_tokens_push_out_only_those_that_nobody_needs),
        cmocka_unit_test(words_and_short_values_are_no_tokens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
