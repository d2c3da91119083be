#include "support/testing.h"

#include "base/codec.h"
#include "base/log.h"
#include "base/secret.h"

static void lines_end_in_any_of_three_ways(void **state)
{
    (void)state;
    const char *expected[] = {"a", "b", "", "c", "d"};
    size_t count = 0;
    str line;
    for (str rest = S("a\r\nb\n\nc\rd"); count < COUNT_OF(expected) && str_next_line(&rest, &line); count++)
        assert_str_equal(line, expected[count]);
    assert_int_equal(count, COUNT_OF(expected));
}

static void a_part_of_any_length_is_found_at_any_place(void **state)
{
    (void)state;
    char text[80], part[20];
    for (size_t length = 1; length <= sizeof part; length++) {
        memset(part, 'a', length);
        part[length / 2] = 'b'; /* so that its ends fit everywhere */
        memset(text, 'a', sizeof text);
        assert_true(str_find((str){text, sizeof text}, (str){part, length}) == STR_NONE);
        for (size_t at = sizeof text - length + 1; at-- > 0;) {
            memcpy(text + at, part, length);
            assert_int_equal(str_find((str){text, sizeof text}, (str){part, length}), at);
        }
    }
}

static void a_number_is_all_digits_and_fits(void **state)
{
    (void)state;
    uint64_t number = 0;
    assert_true(str_to_u64(S("18446744073709551615"), &number));
    assert_true(number == UINT64_MAX);
    assert_false(str_to_u64(S("18446744073709551616"), &number));
    assert_false(str_to_u64(S(""), &number));
    assert_false(str_to_u64(S("3x"), &number));
}

static void base64_and_varints_come_back_as_they_went(void **state)
{
    (void)state;
    for (size_t length = 0; length <= 4; length++) {
        struct buf text = {0}, bytes = {0};
        base64_encode(&text, (str){"\0a\xFF\0", length});
        assert_true(base64_decode(&bytes, buf_str(&text)));
        assert_true(str_eq(buf_str(&bytes), (str){"\0a\xFF\0", length}));
        buf_release(&text);
        buf_release(&bytes);
    }
    struct buf packed = {0};
    uint64_t number = 0;
    varint_add(&packed, UINT64_MAX);
    str cut = str_head(buf_str(&packed), packed.len - 1), whole = buf_str(&packed);
    assert_false(varint_take(&cut, &number));
    assert_true(varint_take(&whole, &number) && number == UINT64_MAX && whole.len == 0);
    buf_release(&packed);
}

static void messages_hold_no_secret_and_no_control_character(void **state)
{
    (void)state;
    struct buf out = {0};
    secret_new(S("open sesame&1"));
    log_make_harmless(&out, S("/a?p=open+sesame%261 open sesame&1 \x1b[2J\xC2\x9B\xFF caf\xC3\xA9"));
    assert_string_equal(buf_cstr(&out), "/a?p=*** *** ?[2J?\xEF\xBF\xBD caf\xC3\xA9");
    buf_release(&out);
    secrets_wipe();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_end_in_any_of_three_ways),
        cmocka_unit_test(a_part_of_any_length_is_found_at_any_place),
        cmocka_unit_test(a_number_is_all_digits_and_fits),
        cmocka_unit_test(base64_and_varints_come_back_as_they_went),
        cmocka_unit_test(messages_hold_no_secret_and_no_control_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
