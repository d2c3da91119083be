#include "support/testing.h"

#include "auth/challenge.h"

static challenge_list parsed(const char *header)
{
    challenge_list challenges = {0};
    challenges_parse(test_arena(), str_of(header), &challenges);
    return challenges;
}

static void expect(const char *header, const char *description)
{
    struct buf text = {0};
    challenge_list challenges = parsed(header);
    challenges_describe(&text, &challenges);
    assert_string_equal(buf_cstr(&text), description);
    buf_release(&text);
}

static void one_header_may_hold_several_challenges(void **state)
{
    (void)state;
    expect("Negotiate, NTLM,, Basic realm = plain", "Negotiate or NTLM or Basic (realm \"plain\")");
    expect("Newauth title=\"a \\\"b\\\", Digest realm=no\", Basic realm=\"x, \\\\y\"",
           "Newauth or Basic (realm \"x, \\y\")");
    expect("Negotiate YWJj==, Basic realm=\"a\"", "Negotiate or Basic (realm \"a\")");
    expect("Digest nonce=\"n\" realm=\"no commas\"", "Digest (realm \"no commas\")");
}

static void tokens_and_parameters_are_read(void **state)
{
    (void)state;
    challenge_list challenges =
        parsed("ntlm Tl+/R==, DIGEST Nonce=\"n\", stale=TRUE, opaque=\"\", userhash=true");
    assert_int_equal(challenges.count, 2);
    assert_int_equal(challenges.items[0].scheme, AUTH_NTLM);
    assert_str_equal(challenges.items[0].token, "Tl+/R==");
    const struct challenge *digest = &challenges.items[1];
    assert_int_equal(digest->scheme, AUTH_DIGEST);
    assert_str_equal(digest->nonce, "n");
    assert_true(digest->stale && digest->userhash && digest->opaque.ptr && !digest->qop.ptr);
    assert_str_equal(auth_parameter(test_arena(), S("qop=auth, nextnonce=\"m\""), S("nextnonce")), "m");
}

static void a_malformed_challenge_spoils_only_itself(void **state)
{
    (void)state;
    expect("NTLM, Basic realm=\"never closed", "NTLM");
    expect("Basic realm=\"ends in \\", "");
    expect("", "");
    expect("\"quoted\"", "");
    expect("=, =", "");
}

static void the_number_of_challenges_is_bounded(void **state)
{
    (void)state;
    struct buf header = {0};
    for (int i = 0; i < 1000; i++)
        buf_add(&header, S("Basic,"));
    assert_int_equal(parsed(buf_cstr(&header)).count, MAX_CHALLENGES);
    buf_release(&header);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_header_may_hold_several_challenges),
        cmocka_unit_test(tokens_and_parameters_are_read),
        cmocka_unit_test(a_malformed_challenge_spoils_only_itself),
        cmocka_unit_test(the_number_of_challenges_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
