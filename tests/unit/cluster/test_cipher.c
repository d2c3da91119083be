#include "cluster/cipher.h"
#include "support/testing.h"

static struct cipher cipher_for(const char *password, const char *salt)
{
    struct auth_settings *auth = ARENA_NEW(test_arena(), struct auth_settings);
    struct identity *identity = ARENA_NEW(test_arena(), struct identity);
    identity->user = S("alice");
    identity->password = password ? secret_new(str_of(password)) : NULL;
    VEC_PUSH_IN(test_arena(), &auth->identities, identity);
    return (struct cipher){.auth = auth, .salt = str_of(salt)};
}

static void only_the_same_credentials_job_and_topic_open_a_cipher(void **state)
{
    (void)state;
    struct cipher sender = cipher_for("right", "job"), receiver = cipher_for("right", "job");
    struct cipher anonymous = cipher_for("wrong", "job"), other_job = cipher_for("right", "other");
    struct buf encrypted = {0}, plain = {0};
    assert_true(cipher_encrypt(&sender, S("login"), S("sid=cookie"), &encrypted));
    assert_true(str_find(buf_str(&encrypted), S("cookie")) == STR_NONE);
    assert_false(cipher_decrypt(&anonymous, S("login"), buf_str(&encrypted), &plain));
    assert_false(cipher_decrypt(&other_job, S("login"), buf_str(&encrypted), &plain));
    assert_false(cipher_decrypt(&receiver, S("refusal"), buf_str(&encrypted), &plain));
    for (size_t i = 0; i < encrypted.len; i++) {
        assert_false(cipher_decrypt(&receiver, S("login"), str_head(buf_str(&encrypted), i), &plain));
        encrypted.data[i] ^= 1;
        assert_false(cipher_decrypt(&receiver, S("login"), buf_str(&encrypted), &plain));
        encrypted.data[i] ^= 1;
    }
    assert_true(cipher_decrypt(&receiver, S("login"), buf_str(&encrypted), &plain));
    assert_str_equal(buf_str(&plain), "sid=cookie");
    buf_release(&encrypted);
    buf_release(&plain);
}

static void a_user_name_alone_makes_no_key(void **state)
{
    (void)state;
    struct cipher cipher = cipher_for(NULL, "job");
    struct buf encrypted = {0};
    assert_false(cipher_encrypt(&cipher, S("login"), S("sid=cookie"), &encrypted));
    buf_release(&encrypted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_same_credentials_job_and_topic_open_a_cipher),
        cmocka_unit_test(a_user_name_alone_makes_no_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
