#include <jansson.h>

#include "base/utf8.h"
#include "extract/charset.h"
#include "samples.h"

static struct document served(const char *content_type, str body)
{
    return extracted(input_at(PAGE_URL, content_type, body));
}

static void html5lib_cases_pass(void **state)
{
    (void)state;
    size_t cases = 0, failures = 0;
    for (str files = S("tests1 tests2 test-yahoo-jp"); files.len;) {
        const char *name =
            arena_printf(test_arena(), "html5lib/encoding/%s.dat", test_cstr(str_next_word(&files)));
        str rest = test_read(test_conformance_path(name));
        for (; (rest = str_skip(rest, str_find(rest, S("#data\n")))).len; cases++) {
            str_take(&rest, S("#data\n"));
            str body = str_head(rest, str_find(rest, S("#encoding\n")));
            rest = str_skip(rest, body.len + strlen("#encoding\n"));
            const char *expected = charset_of_label(str_next_word(&rest))->name;
            if (strcmp(served("text/html", body).charset, expected) != 0) {
                print_message("not %s: %.*s\n", expected, STR_ARG(str_head(body, 300)));
                failures++;
            }
        }
    }
    assert_int_equal(cases, 82);
    assert_int_equal(failures, 0);
}

static void queries_are_sent_in_the_charset_of_the_page(void **state)
{
    (void)state;
    json_t *cases = json_load_file(test_conformance_path("wpt-url/percent-encoding.json"), 0, NULL),
           *expected = NULL;
    assert_non_null(cases);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *test = json_array_get(cases, i);
        const char *label = NULL;
        json_object_foreach(json_object_get(test, "output"), label, expected)
        {
            /* ISO-2022-JP pages are read as UTF-8, and iconv gives U+E5E5 its gb18030 code. */
            if (str_is_one_of(str_of(label), "iso-2022-jp gb18030"))
                continue;
            struct buf page = {0};
            buf_add(&page, S("<a href='/?"));
            for (str input = str_of(json_string_value(json_object_get(test, "input"))); input.len;)
                buf_printf(&page, "&#%u;", utf8_next(&input));
            buf_add(&page, S("'>"));
            const char *links =
                links_of(served(arena_printf(test_arena(), "text/html;charset=%s", label), buf_str(&page)));
            assert_string_equal(links + strlen("/?"), json_string_value(expected));
            buf_release(&page);
        }
    }
    json_decref(cases);
}

static void paths_and_fragments_are_sent_as_utf8(void **state)
{
    (void)state;
    assert_string_equal(links_of(served("text/html; charset=latin1", S("<a href='/\xE9?\xE9#\xE9'>"))),
                        "/%C3%A9?%E9#%C3%A9");
    assert_string_equal(links_of(served("text/css", S("@charset \"koi8-r\"; a{b:url(/\xC1)}"))), "/%D0%B0");
    assert_string_equal(
        links_of(served("text/css; charset=sjis", S("a{content:\"\x95\x5C\";b:url(/\x95\x5C)}"))),
        "/%E8%A1%A8");
}

static void a_mark_beats_the_header_and_the_header_a_meta(void **state)
{
    (void)state;
    assert_string_equal(served("text/html; charset=koi8-r", S("\xEF\xBB\xBF<meta charset=gbk>")).charset,
                        "UTF-8");
    assert_string_equal(served("text/html; CHARSET=\"KOI8-R\"", S("<meta charset=gbk>")).charset, "KOI8-R");
    assert_string_equal(served("text/html; charset=unheard-of", S("<meta charset=gb2312>")).charset, "GBK");
    assert_string_equal(served("application/xhtml+xml", S("<?xml version='1.0' encoding='latin2'?>")).charset,
                        "ISO-8859-2");
    assert_string_equal(served("text/plain", S("a")).charset, "UTF-8");
}

static void a_declaration_is_lacking_only_where_the_header_alone_is_right(void **state)
{
    (void)state;
    assert_false(page_of("<meta charset=UTF8>").lacks_charset);
    assert_false(page_of("\xEF\xBB\xBF<p>").lacks_charset);
    assert_false(served("text/html", S("<p>")).lacks_charset);
    struct document contradicted = page_of("<!doctype html><html><!-- --><head><meta charset=gbk>");
    assert_true(contradicted.lacks_charset);
    assert_int_equal(contradicted.charset_offset, strlen("<!doctype html><html><!-- --><head>"));
    assert_int_equal(page_of("<!doctype html><meta charset=gbk><head>").charset_offset,
                     strlen("<!doctype html>"));
    assert_int_equal(page_of("\xEF\xBB\xBF<p>").charset_offset, 3);
    struct document late =
        page_of(arena_printf(test_arena(), "<!doctype html><!--%2000s--><head><meta charset=utf-8>", ""));
    assert_true(late.lacks_charset);
    assert_int_equal(late.charset_offset, strlen("<!doctype html>"));
}

static void invalid_bytes_give_valid_text(void **state)
{
    (void)state;
    for (str labels = S("utf-8 sjis gbk big5 euc-kr euc-jp iso-2022-jp utf-16 cp1255 cp1258 latin1");
         labels.len;) {
        const char *type =
            arena_printf(test_arena(), "text/html; charset=%s", test_cstr(str_next_word(&labels)));
        struct page_text text =
            served(type, S("<title>\xFF\x81</title>a\xED\xA0\x80\xD8\xD8\xC2<b>\xE2\x80")).text;
        assert_true(text.markdown.len && utf8_is_valid(text.markdown) && utf8_is_valid(text.plain) &&
                    utf8_is_valid(text.title));
    }
    assert_str_equal(served("text/plain; charset=cp1255", S("\xE0\xE1")).text.plain, "\xD7\x90\xD7\x91");
}

static void utf16_is_transcoded(void **state)
{
    (void)state;
    struct extract_input input =
        input_at(PAGE_URL, "text/html", S("\xFF\xFE<\0a\0 \0h\0r\0e\0f\0=\0\xE9\0>\0"));
    struct buf out = {0};
    assert_true(extract_transcode(&input, &out));
    assert_string_equal(buf_cstr(&out), "\xEF\xBB\xBF<a href=\xC3\xA9>");
    struct document document = extracted(input);
    assert_string_equal(links_of(document), "/docs/%C3%A9");
    assert_int_equal(document.links.items[0].syntax, SYNTAX_NONE);
    input.body = buf_str(&out);
    assert_false(extract_transcode(&input, &out));
    buf_release(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(html5lib_cases_pass),
        cmocka_unit_test(queries_are_sent_in_the_charset_of_the_page),
        cmocka_unit_test(paths_and_fragments_are_sent_as_utf8),
        cmocka_unit_test(a_mark_beats_the_header_and_the_header_a_meta),
        cmocka_unit_test(a_declaration_is_lacking_only_where_the_header_alone_is_right),
        cmocka_unit_test(invalid_bytes_give_valid_text),
        cmocka_unit_test(utf16_is_transcoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
