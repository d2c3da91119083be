#include "keywords/forms.h"
#include "support/testing.h"

static void finds_words_however_they_are_joined(void **state)
{
    (void)state;
    static const char *const texts[] = {"Sign up",    "signUp",      "SIGNUP",      "btn_sign-up2",
                                        "usersignup", "РЕГИСТРАЦИЯ", "新規登録する"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_true(text_mentions(str_of(texts[i]), WORDS_SIGN_UP));
    assert_true(text_mentions(S("txtOtpCode"), WORDS_CODE));
    assert_true(text_mentions(S("Don't allow"), WORDS_REFUSING));
}

static void finds_no_word_inside_another(void **state)
{
    (void)state;
    static const char *const texts[] = {"",      "sign", "Design update", "Registry", "Registered users",
                                        "joint", "\xff"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(text_mentions(str_of(texts[i]), WORDS_SIGN_UP));
    assert_false(text_mentions(S("rootPath"), WORDS_CODE));
}

static void compares_whole_names_in_every_row(void **state)
{
    (void)state;
    assert_true(name_is_among(S("SAMLResponse"), WORDS_HAND_OFF_FIELD));
    assert_true(name_is_among(S("openid.mode"), WORDS_HAND_OFF_FIELD));
    assert_false(name_is_among(S("my_id_token"), WORDS_HAND_OFF_FIELD));
}

static void spells_a_list_for_scripts(void **state)
{
    (void)state;
    struct buf pattern = {0};
    form_words_pattern(&pattern, WORDS_NEEDS_BROWSER);
    assert_str_equal(buf_str(&pattern), "captcha|(?<!\\p{L})java\\P{L}*script(?!\\p{L})");
    buf_release(&pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_words_however_they_are_joined),
        cmocka_unit_test(finds_no_word_inside_another),
        cmocka_unit_test(compares_whole_names_in_every_row),
        cmocka_unit_test(spells_a_list_for_scripts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
