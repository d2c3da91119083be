#include <jansson.h>

#include "base/utf8.h"
#include "output/html.h"
#include "output/text.h"
#include "support/testing.h"

static void any_bytes_give_valid_json_that_reads_back(void **state)
{
    (void)state;
    static const char alphabet[] = "aaaaaaaaaaaaaaaaaaaa !#[]\"\\\n\t\x01\x1f\x7f\xc3\xa9\xff";
    unsigned seed = 4;
    for (int i = 0; i < 20000; i++) {
        struct buf bytes = {0}, repaired = {0}, json = {0};
        for (int length = rand_r(&seed) % 40; length > 0; length--)
            buf_add_char(&bytes, alphabet[rand_r(&seed) % sizeof alphabet]);
        utf8_add_repaired(&repaired, buf_str(&bytes));
        json_add_string(&json, buf_str(&bytes));
        json_t *value = json_loadb(json.data, json.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        assert_non_null(value);
        assert_true(str_eq((str){json_string_value(value), json_string_length(value)}, buf_str(&repaired)));
        json_decref(value);
        buf_release(&bytes);
        buf_release(&repaired);
        buf_release(&json);
    }
}

static void numbers_and_times_are_spelled_for_people(void **state)
{
    (void)state;
    struct buf out = {0};
    buf_add_count(&out, 1002030);
    for (const double *seconds = (double[]){0.25, 125, 7200, -1}; *seconds >= 0; seconds++) {
        buf_add_char(&out, '|');
        html_add_duration(&out, *seconds);
    }
    buf_add_char(&out, '|');
    time_add_rfc3339(&out, 1700000000);
    assert_string_equal(buf_cstr(&out), "1,002,030|0.25 s|2 min 5 s|2 h|2023-11-14T22:13:20Z");
    buf_release(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_give_valid_json_that_reads_back),
        cmocka_unit_test(numbers_and_times_are_spelled_for_people),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
