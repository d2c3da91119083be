#include "base/buf.h"
#include "base/regex.h"
#include "scope/clues.h"
#include "support/testing.h"

static bool fits(const char *pattern, const char *subject)
{
    struct trigrams trigrams;
    trigrams_init(&trigrams, str_of(subject));
    return clue_fits(clue_of_pattern(test_arena(), str_of(pattern)), &trigrams);
}

static void usual_patterns_are_ruled_out_without_a_search(void **state)
{
    (void)state;
    const char *patterns[] = {"/private/",     "(?i)\\.(?:gif|jpg|png)$", "^https?://other\\.test/",
                              "draft|/old\\b", "[?&]print=\\d{1,3}",      "(?<=/api/)version[^/]+$"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_false(fits(patterns[i], "http://site.test/docs/a.html"));
}

static unsigned draw(uint64_t *seed, size_t count)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*seed >> 33) % count);
}

static const char *compose(struct buf *text, uint64_t *seed, const char *const *pieces, size_t count)
{
    text->len = 0;
    for (unsigned left = 1 + draw(seed, 8); left; left--)
        buf_add(text, str_of(pieces[draw(seed, count)]));
    return buf_cstr(text);
}

static void a_clue_never_rules_out_a_match(void **state)
{
    (void)state;
    static const char *const syntax[] = {
        "a",     "b",    "ab",    "aba",   "bab",       "AB",         "\\.",  ".",   "|",   "(",
        ")",     ")",    "(?:",   "(?!",   "(?=",       "(?i)",       "(?x)", " ",   "?",   "*",
        "+",     "{0}",  "{0,2}", "{2}",   "{",         "[ab]",       "[^]",  "[",   "]",   "\\1",
        "\\b",   "\\Q",  "\\E",   "\\x61", "^",         "$",          "#",    "(?#", "\\w", "(?|",
        "(aba)", "(*F)", "(?<!",  "(?1)",  "(*ACCEPT)", "[[:alpha:]]"};
    static const char *const letters[] = {"a", "b", "ab", "ba", "A", "B", ".", "]", "{"};
    struct buf pattern = {0}, subject = {0};
    uint64_t seed = 1;
    unsigned matches = 0;
    for (int i = 0; i < 30000; i++) {
        struct error error;
        struct regex *regex = regex_new(str_of(compose(&pattern, &seed, syntax, COUNT_OF(syntax))), &error);
        for (int j = 0; regex && j < 20; j++) {
            if (regex_search(regex, str_of(compose(&subject, &seed, letters, COUNT_OF(letters)))) !=
                REGEX_MATCH)
                continue;
            matches++;
            if (!fits(pattern.data, subject.data))
                fail_msg("'%s' matches '%s'", pattern.data, subject.data);
        }
        regex_free(regex);
    }
    assert_true(matches > 10000);
    buf_release(&pattern);
    buf_release(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_patterns_are_ruled_out_without_a_search),
        cmocka_unit_test(a_clue_never_rules_out_a_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
