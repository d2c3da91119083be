#include "base/background_write.h"
#include "model/body.h"
#include "support/testing.h"

static struct hash128 hash_in_pieces(str bytes, size_t in_memory, bool wants_hash)
{
    struct body body = {.wants_hash = wants_hash};
    struct error error;
    struct hash128 hash;
    const char *spool = test_folder();
    assert_true(body_append(&body, str_head(bytes, in_memory), spool, &error));
    assert_true(body_spill(&body, spool, &error));
    for (str rest = str_skip(bytes, in_memory); rest.len; rest = str_skip(rest, 777))
        assert_true(body_append(&body, str_head(rest, 777), spool, &error));
    body_seal(&body);
    assert_true(body_hash(&body, &hash, &error));
    body_release(&body);
    return hash;
}

static void a_body_has_one_hash_wherever_its_bytes_lie(void **state)
{
    (void)state;
    struct buf bytes = {0};
    for (int i = 0; i < 3000; i++)
        buf_printf(&bytes, "%d,", i);
    struct hash128 expected = hash128(buf_str(&bytes), 0);
    for (size_t in_memory = 0; in_memory <= bytes.len; in_memory += bytes.len / 2) {
        assert_true(hash128_eq(hash_in_pieces(buf_str(&bytes), in_memory, true), expected));
        assert_true(hash128_eq(hash_in_pieces(buf_str(&bytes), in_memory, false), expected));
    }
    buf_release(&bytes);
}

static void a_body_that_is_written_in_the_background_keeps_its_bytes_and_hash(void **state)
{
    (void)state;
    struct body body = {.wants_hash = true};
    struct buf bytes = {0};
    struct error error;
    struct hash128 hash;
    const char *spool = test_folder();
    while (bytes.len < (size_t)3 * BACKGROUND_WRITE_SIZE)
        buf_printf(&bytes, "%zu,", bytes.len);
    assert_true(body_spill(&body, spool, &error));
    body_write_in_background(&body);
    for (str rest = buf_str(&bytes); rest.len; rest = str_skip(rest, 7777))
        assert_true(body_append(&body, str_head(rest, 7777), spool, &error));
    assert_true(body_flush(&body, &error));
    assert_true(body_hash(&body, &hash, &error));
    assert_true(hash128_eq(hash, hash128(buf_str(&bytes), 0)));
    assert_true(body_load(&body, &error));
    assert_true(str_eq(buf_str(&body.memory), buf_str(&bytes)));
    body_release(&body);
    buf_release(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_has_one_hash_wherever_its_bytes_lie),
        cmocka_unit_test(a_body_that_is_written_in_the_background_keeps_its_bytes_and_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
