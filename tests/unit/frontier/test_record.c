/* Packed records, of each state format. */
#include "base/codec.h"
#include "frontier/record.h"
#include "support/testing.h"

static struct record unpack(struct buf *outcome)
{
    struct packed_record packed = {.id = 1,
                                   .href = S("http://a/"),
                                   .discovery = S("\1\0\2\5\0\0"),
                                   .outcome = arena_str(test_arena(), buf_str(outcome))};
    buf_release(outcome);
    struct record record;
    assert_true(record_unpack(&packed, 1, &record));
    return record;
}

static struct entry format1_entry(enum state state, unsigned status, const char *reason)
{
    struct buf outcome = {0};
    const uint64_t numbers[] = {1, state, PENDING_NONE, CHANGE_NONE, status, 0, 0, strlen(reason)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        varint_add(&outcome, numbers[i]);
    buf_add(&outcome, str_of(reason));
    return unpack(&outcome).entry;
}

static void format_1_gets_codes_and_keeps_its_sentences(void **state)
{
    (void)state;
    const struct {
        enum reason_code code;
        enum state state;
        unsigned status;
        const char *text;
    } cases[] = {
        {REASON_NONE, STATE_STORED, 200, ""},
        {REASON_ENDS_SESSION, STATE_SKIPPED, 302,
         "it ends the session each time that it is requested; --allow-action would try it again"},
        {REASON_DIRECTORY, STATE_SKIPPED, 0,
         "NeverUp (a.conf:7): outside the start URL's directory; to fetch it, use --allow-up"},
        {REASON_PATTERN, STATE_SKIPPED, 0, "--exclude: matches 'action link: '"},
        {REASON_HOST_LIMIT, STATE_SKIPPED, 0, "--host-limit: past the limit of 2 origins"},
        {REASON_URL_LIMIT, STATE_SKIPPED, 0, "--url-limit: past the limit of 1 URL"},
        {REASON_HTTP_STATUS, STATE_GONE, 404, "the server answered 404"},
        {REASON_NETWORK, STATE_FAILED, 0, "the connection was refused"},
        {REASON_OTHER, STATE_SKIPPED, 0, "Command: too old"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct entry entry = format1_entry(cases[i].state, cases[i].status, cases[i].text);
        assert_int_equal(entry.reason.code, cases[i].code);
        assert_str_equal(entry.reason.text, cases[i].text);
        assert_int_equal(entry_ends_session(&entry), cases[i].code == REASON_ENDS_SESSION);
    }
}

static void format_2_goes_by_the_code_and_ignores_later_fields(void **state)
{
    (void)state;
    for (unsigned formats = 0; formats < 2; formats++) {
        struct record record = {.entry = {.state = STATE_SKIPPED,
                                          .reason = REASON_OF(REASON_ENDS_SESSION, "in other words"),
                                          .version.formats = formats}};
        struct buf outcome = {0};
        record_pack_outcome(&outcome, &record, 1);
        varint_add(&outcome, 12345);
        record = unpack(&outcome);
        assert_true(entry_ends_session(&record.entry));
        assert_int_equal(record.entry.version.formats, formats);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_gets_codes_and_keeps_its_sentences),
        cmocka_unit_test(format_2_goes_by_the_code_and_ignores_later_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
