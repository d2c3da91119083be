#include "crawl/guesses.h"
#include "model/media.h"
#include "model/settings.h"
#include "support/testing.h"
#include "support/url_of.h"

static void answer(struct guesses *guesses, const char *address, const char *content_type, int times)
{
    struct entry entry = {.url = url_of(address), .state = content_type ? STATE_STORED : STATE_GONE};
    if (content_type)
        entry.version = (struct stored_version){.formats = FORMAT_MIRROR,
                                                .suffix = media_suffix(&entry.url, str_of(content_type))};
    while (times--)
        guesses_note_answer(guesses, &entry);
}

/* The extension that its file is expected to get, or "live". */
static str guess(const struct guesses *guesses, const char *address)
{
    struct cached_url slot = {.target_state = TARGET_AWAITED};
    guesses_apply(guesses, &(struct link){.url = url_of(address), .role = ROLE_PAGE}, 0, &slot);
    return slot.target_state == TARGET_LIVE ? S("live") : media_suffix_extension(slot.suffix);
}

static void a_route_is_expected_to_answer_as_it_did(void **state)
{
    (void)state;
    static struct guesses guesses;
    answer(&guesses, "http://a.test/file.php?id=1", "application/pdf", 2);
    assert_str_equal(guess(&guesses, "http://a.test/file.php?id=9"), "html");
    answer(&guesses, "http://a.test/file.php?id=2", "application/pdf", 1);
    answer(&guesses, "http://a.test/old/1", NULL, 3);
    assert_str_equal(guess(&guesses, "http://a.test/file.php?id=9"), "pdf");
    assert_str_equal(guess(&guesses, "http://a.test/old/9"), "live");
    assert_str_equal(guess(&guesses, "http://b.test/file.php?id=9"), "html");
    assert_str_equal(guess(&guesses, "http://a.test/page.php?id=9"), "html");
}

static void one_odd_answer_only_ends_a_guess(void **state)
{
    (void)state;
    static struct guesses guesses;
    answer(&guesses, "http://a.test/item/1", "application/pdf", 5);
    answer(&guesses, "http://a.test/item/2", NULL, 1);
    assert_str_equal(guess(&guesses, "http://a.test/item/9"), "html");
}

static void an_extension_is_believed(void **state)
{
    (void)state;
    static struct guesses guesses;
    answer(&guesses, "http://a.test/scan-1.png", NULL, 5);
    assert_str_equal(guess(&guesses, "http://a.test/scan-9.png"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_is_expected_to_answer_as_it_did),
        cmocka_unit_test(one_odd_answer_only_ends_a_guess),
        cmocka_unit_test(an_extension_is_believed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
