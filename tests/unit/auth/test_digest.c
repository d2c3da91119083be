#include "support/testing.h"

#include "auth/digest.h"

static struct challenge challenge_of(const char *header)
{
    challenge_list challenges = {0};
    challenges_parse(test_arena(), str_of(header), &challenges);
    assert_int_equal(challenges.count, 1);
    return challenges.count ? challenges.items[0] : (struct challenge){0};
}

static str answered(const char *header, const char *parameter)
{
    struct challenge challenge = challenge_of(header);
    struct password_rule login = {.user = S("Mufasa"), .password = secret_new(S("Circle Of Life"))};
    struct nonce_use use = {.count = 1, .cnonce = "0a4f113b"};
    struct buf answer = {0};
    digest_answer(&answer, &challenge, &login,
                  &(struct digest_request){S("GET"), S("/dir/index.html"), S("")}, &use);
    str parameters = arena_str(test_arena(), str_skip(buf_str(&answer), strlen("Digest ")));
    buf_release(&answer);
    return auth_parameter(test_arena(), parameters, str_of(parameter));
}

#define RFC_2617 "Digest realm=\"testrealm@host.com\", nonce=\"dcd98b7102dd2f0e8b11d0f600bfb0c093\""

static void the_example_of_rfc_2617_comes_out(void **state)
{
    (void)state;
    assert_str_equal(answered(RFC_2617 ", qop=\"auth,auth-int\"", "response"),
                     "6629fae49393a05397450978507c4ef1");
    assert_str_equal(answered(RFC_2617 ", qop=auth", "nc"), "00000001");
    assert_str_equal(answered(RFC_2617, "nc"), "");
}

static void auth_int_signs_the_body_where_it_is_the_only_choice(void **state)
{
    (void)state;
    assert_str_equal(answered(RFC_2617 ", qop=auth-int", "response"), "5e6610ecf9ba3017a4870ad48e3ad30b");
    assert_str_equal(answered(RFC_2617 ", qop=auth-int", "qop"), "auth-int");
    assert_str_equal(answered(RFC_2617 ", qop=\"auth-int, auth\"", "qop"), "auth");
}

static void userhash_hides_the_name(void **state)
{
    (void)state;
    assert_str_equal(answered(RFC_2617 ", userhash=true", "username"), "74f54fe2c8045a5ffda7d02fd97f1716");
    assert_str_equal(answered(RFC_2617 ", userhash=true", "userhash"), "true");
}

static void what_the_server_quoted_stays_quoted(void **state)
{
    (void)state;
    assert_str_equal(answered("Digest nonce=n, realm=\"a\\\", uri=\\\"b\"", "realm"), "a\", uri=\"b");
}

static unsigned strength(const char *header)
{
    struct challenge challenge = challenge_of(header);
    return digest_strength(&challenge);
}

static void stronger_algorithms_rank_higher_and_unusable_challenges_not_at_all(void **state)
{
    (void)state;
    assert_true(strength("Digest nonce=n, algorithm=sha-256-sess") > strength("Digest nonce=n"));
    assert_int_equal(strength("Digest nonce=n, algorithm=SHA-1"), 0);
    assert_int_equal(strength("Digest nonce=n, qop=auth-conf"), 0);
    assert_int_equal(strength("Digest realm=r"), 0);
}

static void a_nonce_in_use_keeps_its_count_among_many_others(void **state)
{
    (void)state;
    nonce_counts counts = {0};
    for (unsigned i = 1; i <= 1000; i++) {
        assert_int_equal(nonce_counts_use(&counts, S("steady"))->count, i);
        assert_int_equal(nonce_counts_use(&counts, str_of(arena_printf(test_arena(), "%u", i)))->count, 1);
    }
    assert_true(counts.count < 1000);
    VEC_RELEASE(&counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_of_rfc_2617_comes_out),
        cmocka_unit_test(auth_int_signs_the_body_where_it_is_the_only_choice),
        cmocka_unit_test(userhash_hides_the_name),
        cmocka_unit_test(what_the_server_quoted_stays_quoted),
        cmocka_unit_test(stronger_algorithms_rank_higher_and_unusable_challenges_not_at_all),
        cmocka_unit_test(a_nonce_in_use_keeps_its_count_among_many_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
