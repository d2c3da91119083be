/* Input: the value of a WWW-Authenticate header on each line. */
#include "auth/digest.h"
#include "support/fuzz.h"

/* An answer has a challenge's syntax, so reading it back shows whether the server's text stayed text. */
static void require_faithful_answer(struct arena *arena, const struct challenge *challenge)
{
    struct password_rule login = {.user = S("al\"ice"), .password = secret_new(S("wonderland"))};
    nonce_counts counts = {0};
    struct buf answer = {0};
    digest_answer(&answer, challenge, &login, &(struct digest_request){S("GET"), S("/a?b"), S("")},
                  nonce_counts_use(&counts, challenge->nonce));
    VEC_RELEASE(&counts);
    secrets_wipe();

    str header = fuzz_keep(arena, &answer);
    REQUIRE(fuzz_is_one_line(header));
    challenge_list echoed = {0};
    challenges_parse(arena, header, &echoed);
    REQUIRE(echoed.count == 1 && echoed.items[0].scheme == AUTH_DIGEST);
    REQUIRE(str_eq(echoed.items[0].realm, challenge->realm));
    REQUIRE(str_eq(echoed.items[0].nonce, challenge->nonce));
    REQUIRE(str_eq(echoed.items[0].opaque, challenge->opaque));
}

void fuzz(struct arena *arena, str input)
{
    challenge_list challenges = {0};
    for (str line; str_next_line(&input, &line);) {
        challenges_parse(arena, str_head(line, str_find_char(line, '\0')),
                         &challenges); /* libcurl refuses NUL */
        REQUIRE(auth_parameter(arena, line, S("nextnonce")).len <= line.len);
    }
    REQUIRE(challenges.count <= MAX_CHALLENGES);
    VEC_EACH (challenge, &challenges) {
        REQUIRE(challenge->name.len);
        REQUIRE(!challenge->scheme ||
                str_eq_nocase(challenge->name, str_of(auth_scheme_name(challenge->scheme))));
        struct challenge copy = challenge_copy(arena, challenge);
        if (copy.scheme == AUTH_DIGEST && digest_strength(&copy))
            require_faithful_answer(arena, &copy);
    }
    struct buf description = {0};
    challenges_describe(&description, &challenges);
    REQUIRE(fuzz_is_one_line(fuzz_keep(arena, &description)));
}
