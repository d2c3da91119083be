#include <jansson.h>

#include "base/utf8.h"
#include "extract/html/references.h"
#include "extract/html/tables.h"
#include "extract/html/tokenizer.h"
#include "support/testing.h"

static str text_of(const json_t *string)
{
    return (str){json_string_value(string), json_string_length(string)};
}

static json_t *load(const char *name)
{
    json_error_t error;
    json_t *data = json_load_file(test_conformance_path(name), JSON_ALLOW_NUL, &error);
    if (!data)
        fail_msg("%s: %s", name, error.text);
    return data;
}

/* Decodes the \uXXXX of a "doubleEscaped" case. */
static str unescaped(str text, bool is_escaped)
{
    struct buf out = {0};
    while (text.len) {
        bool has_escape = is_escaped && str_take(&text, S("\\u"));
        if (has_escape)
            utf8_add(&out, (uint32_t)strtoul(test_cstr(str_head(text, 4)), NULL, 16));
        else
            buf_add_char(&out, text.ptr[0]);
        text = str_skip(text, has_escape ? 4 : 1);
    }
    str kept = arena_str(test_arena(), buf_str(&out));
    buf_release(&out);
    return kept;
}

static void add_name(struct buf *out, str name)
{
    size_t start = out->len;
    html_decode(out, name, IN_RAW_TEXT);
    for (size_t i = start; i < out->len; i++)
        out->data[i] = ascii_lower(out->data[i]);
}

static void add_attributes(struct buf *out, str rest)
{
    json_t *seen = json_object();
    struct html_attribute attribute;
    while (html_next_attribute(&rest, &attribute)) {
        struct buf name = {0};
        add_name(&name, attribute.name);
        if (!json_object_get(seen, buf_cstr(&name))) {
            buf_printf(out, "{%s=", buf_cstr(&name));
            html_decode(out, attribute.value, IN_ATTRIBUTE);
        }
        json_object_set_new(seen, buf_cstr(&name), json_true());
        buf_release(&name);
    }
    json_decref(seen);
}

/* Both sides are written in one notation. A doctype's fields are not compared, as nothing reads them. */
static void add_tokens(struct buf *out, struct tokenizer *tokenizer)
{
    struct token token;
    while (tokenizer_next(tokenizer, &token)) {
        html_decode(out, token.text, IN_TEXT);
        if (token.kind == TOKEN_START_TAG || token.kind == TOKEN_END_TAG) {
            buf_add(out, token.kind == TOKEN_START_TAG ? S("{StartTag ") : S("{EndTag "));
            add_name(out, token.name);
        }
        if (token.kind == TOKEN_START_TAG) {
            /* The cases know nothing of the tree, which makes some elements' content raw. */
            tokenizer->at -= token.content.len;
            add_attributes(out, str_between(end_of(token.name), tokenizer->at));
            buf_add(out, token.is_self_closing ? S("/") : S(""));
        } else if (token.kind != TOKEN_END_TAG) {
            buf_add(out, token.kind == TOKEN_COMMENT   ? S("{Comment ")
                         : token.kind == TOKEN_DOCTYPE ? S("{DOCTYPE ")
                                                       : S(""));
            html_decode(out, token.kind == TOKEN_DOCTYPE ? S("") : token.content, IN_RAW_TEXT);
        }
        buf_add(out, token.kind == TOKEN_CDATA || token.kind == TOKEN_NOTHING ? S("") : S("}"));
    }
}

static void add_actual(struct buf *out, str input, str state, str last_tag)
{
    bool is_cdata = str_starts(state, S("CDATA"));
    struct buf whole = {0};
    buf_add(&whole, is_cdata ? S("<![CDATA[") : S(""));
    buf_add(&whole, input);
    struct tokenizer tokenizer = tokenizer_of(buf_str(&whole), is_cdata);
    if (str_starts(state, S("PLAINTEXT")))
        last_tag = S("plaintext");
    else if (last_tag.len == 0)
        last_tag = str_starts(state, S("Script")) ? S("script") : S("none");
    if (!is_cdata && !str_starts(state, S("Data")))
        html_decode(out, tokenizer_take_raw(&tokenizer, last_tag),
                    str_starts(state, S("RCDATA")) ? IN_TEXT : IN_RAW_TEXT);
    add_tokens(out, &tokenizer);
    buf_release(&whole);
}

/* The standard leaves a NUL in text for the tree builder to deal with. Here it is U+FFFD at once. */
static void add_expected_text(struct buf *out, const json_t *string, bool is_escaped)
{
    str text = unescaped(text_of(string), is_escaped);
    for (size_t i = 0; i < text.len; i++)
        buf_add(out, text.ptr[i] ? (str){text.ptr + i, 1} : S("\xEF\xBF\xBD"));
}

static void add_expected(struct buf *out, const json_t *token, bool is_escaped)
{
    const char *kind = json_string_value(json_array_get(token, 0)), *name = NULL;
    bool is_text = strcmp(kind, "Character") == 0;
    if (!is_text)
        buf_printf(out, "{%s ", kind);
    if (strcmp(kind, "DOCTYPE") != 0) {
        add_expected_text(out, json_array_get(token, 1), is_escaped);
        json_t *value = NULL;
        json_object_foreach(json_array_get(token, 2), name, value)
        {
            buf_printf(out, "{%s=", name);
            add_expected_text(out, value, is_escaped);
        }
        buf_add(out, json_is_true(json_array_get(token, 3)) ? S("/") : S(""));
    }
    buf_add(out, is_text ? S("") : S("}"));
}

static bool passes(const json_t *test, str state)
{
    bool is_escaped = json_is_true(json_object_get(test, "doubleEscaped"));
    struct buf expected = {0}, actual = {0};
    const json_t *output = json_object_get(test, "output");
    for (size_t i = 0; i < json_array_size(output); i++)
        add_expected(&expected, json_array_get(output, i), is_escaped);
    add_actual(&actual, unescaped(text_of(json_object_get(test, "input")), is_escaped), state,
               text_of(json_object_get(test, "lastStartTag")));
    bool is_same = str_eq(buf_str(&expected), buf_str(&actual));
    if (!is_same)
        print_message("%s: %s, not %s\n", json_string_value(json_object_get(test, "description")),
                      buf_cstr(&actual), buf_cstr(&expected));
    buf_release(&expected);
    buf_release(&actual);
    return is_same;
}

static void html5lib_cases_pass(void **state)
{
    (void)state;
    str files =
        S("test1 test2 test3 test4 entities namedEntities numericEntities escapeFlag contentModelFlags domjs "
          "unicodeChars unicodeCharsProblematic pendingSpecChanges");
    size_t cases = 0, failures = 0;
    while (files.len) {
        json_t *file =
            load(arena_printf(test_arena(), "html5lib/tokenizer/%s.test", test_cstr(str_next_word(&files))));
        const json_t *tests = json_object_get(file, "tests");
        for (size_t i = 0; i < json_array_size(tests); i++, cases++) {
            const json_t *test = json_array_get(tests, i), *states = json_object_get(test, "initialStates");
            for (size_t k = 0; k < MAX(json_array_size(states), 1); k++)
                failures += !passes(test, states ? text_of(json_array_get(states, k)) : S("Data"));
        }
        json_decref(file);
    }
    assert_int_equal(cases, 6806);
    assert_int_equal(failures, 0);
}

static void the_entities_are_the_standards(void **state)
{
    (void)state;
    json_t *entities = load("whatwg-entities/entities.json"), *entity = NULL;
    assert_int_equal(json_object_size(entities), html_entity_count);
    const char *name = NULL;
    json_object_foreach(entities, name, entity)
    {
        struct buf text = {0};
        assert_int_equal(html_read_reference(&text, str_of(name), IN_TEXT), strlen(name));
        assert_string_equal(buf_cstr(&text), json_string_value(json_object_get(entity, "characters")));
        buf_release(&text);
    }
    json_decref(entities);
}

static struct token first_token(const char *markup)
{
    struct tokenizer tokenizer = tokenizer_of(str_of(markup), false);
    struct token token;
    assert_true(tokenizer_next(&tokenizer, &token));
    return token;
}

static void names_are_known_whole_and_in_any_case(void **state)
{
    (void)state;
    struct token token =
        first_token("<BlockQuote HREF=1 href=2 DATA-turbo-confirm data-turbo-methodic xlink:href=''>");
    assert_int_equal(token.tag, TAG_BLOCKQUOTE);
    assert_int_equal(token.attributes & ~HAS(OTHER), HAS(HREF) | HAS(DATA_TURBO_CONFIRM) | HAS(XLINK__HREF));
    assert_str_equal(token_value(&token, ATTRIBUTE_HREF), "1");
    assert_int_equal(first_token("<blockquotes>").tag, TAG_OTHER);
    assert_int_equal(first_token("<h\x11>").tag, TAG_OTHER);
    assert_int_equal(first_token("<a data-turbo-mexhod>").attributes, HAS(OTHER));
    assert_str_equal(first_token("<a\v\x01z\fhref=1>").name, "a\v\x01z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(html5lib_cases_pass),
        cmocka_unit_test(the_entities_are_the_standards),
        cmocka_unit_test(names_are_known_whole_and_in_any_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
