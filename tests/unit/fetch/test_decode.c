#include "support/testing.h"

#include <libdeflate.h>
#include <zstd.h>

#include "fetch/decode.h"

typedef size_t packer(struct libdeflate_compressor *, const void *, size_t, void *, size_t);

static str pack(packer *compress, str text)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t room = text.len / 16 + 200;
    char *packed = arena_alloc(test_arena(), room);
    size_t length = compress(compressor, text.ptr, text.len, packed, room);
    libdeflate_free_compressor(compressor);
    assert_true(length);
    return (str){packed, length};
}

static str pack_zstd(str text)
{
    size_t room = text.len / 16 + 200;
    char *packed = arena_alloc(test_arena(), room);
    return (str){packed, ZSTD_compress(packed, room, text.ptr, text.len, 1)};
}

static str repeated(size_t count)
{
    return (str){memset(arena_alloc(test_arena(), count), 'x', count), count};
}

/* The decoded bytes, or the error's text. */
static str decoded(const char *coding, str packed, uint64_t max_size, bool from_disk)
{
    const char *spool = test_folder();
    struct response response = {0};
    struct body body = {0};
    struct error error;
    VEC_PUSH_IN(&response.arena, &response.headers, (struct header){S("content-encoding"), str_of(coding)});
    assert_true(body_append(&response.body, packed, spool, &error));
    assert_true(!from_disk || body_spill(&response.body, spool, &error));
    bool ok = decode_body(&response, max_size, spool, &body, &error) && body_load(&body, &error);
    str result = arena_str(test_arena(), ok ? buf_str(&body.memory) : str_of(error.text));
    body_release(&body);
    response_release(&response);
    return result;
}

static void expect(const char *coding, str packed, str expected)
{
    assert_true(str_eq(decoded(coding, packed, 0, false), expected));
    assert_true(str_eq(decoded(coding, packed, 0, true), expected));
}

static void every_coding_is_taken_off(void **state)
{
    (void)state;
    const size_t sizes[] = {1, 64 * KIB, 5 * MIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        str text = repeated(sizes[i]);
        expect("GZip", pack(libdeflate_gzip_compress, text), text);
        expect("deflate", pack(libdeflate_zlib_compress, text), text);
        expect("deflate", pack(libdeflate_deflate_compress, text), text);
        expect("zstd", pack_zstd(text), text);
    }
    expect("br", S("\x0b\x02\x80hello\x03"), S("hello"));
    expect("identity", S("hello"), S("hello"));
}

static void stacked_codings_and_several_members_are_read(void **state)
{
    (void)state;
    str member = pack(libdeflate_gzip_compress, S("hello"));
    expect("gzip, zstd", pack_zstd(member), S("hello"));
    struct buf twice = {0};
    buf_add(&twice, member);
    buf_add(&twice, member);
    expect("gzip", buf_str(&twice), S("hellohello"));
    buf_add(&twice, S("\0\0\0\0"));
    expect("gzip", buf_str(&twice), S("hellohello"));
    buf_release(&twice);
}

static void a_cut_damaged_or_unknown_coding_fails(void **state)
{
    (void)state;
    str packed = pack(libdeflate_gzip_compress, repeated(1000));
    expect("gzip", str_head(packed, packed.len - 1), S("the body's gzip coding is cut short"));
    expect("gzip", S("<html>not packed at all</html>"), S("the body's gzip coding is damaged"));
    expect("zstd", str_head(pack_zstd(repeated(1000)), 9), S("the body's zstd coding is cut short"));
    expect("br", S("\x0b\x02\x80hel"), S("the body's br coding is cut short"));
    expect("compress", packed, S("the body has the unknown content coding \"compress\""));
    expect("br,br,br,br,br", packed, S("the body has more than 4 content codings"));
}

static void max_size_counts_the_decoded_bytes(void **state)
{
    (void)state;
    str packed = pack(libdeflate_gzip_compress, repeated(1000));
    assert_int_equal(decoded("gzip", packed, 1000, false).len, 1000);
    assert_str_equal(decoded("gzip", packed, 999, false), "larger than --max-size");
}

static void a_bomb_fails(void **state)
{
    (void)state;
    assert_true(
        str_starts(decoded("zstd", pack_zstd(repeated(65 * MIB)), 0, false), S("a compression bomb")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_coding_is_taken_off),
        cmocka_unit_test(stacked_codings_and_several_members_are_read),
        cmocka_unit_test(a_cut_damaged_or_unknown_coding_fails),
        cmocka_unit_test(max_size_counts_the_decoded_bytes),
        cmocka_unit_test(a_bomb_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
