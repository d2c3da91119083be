#include "extract/html/selector.h"

#include "base/utf8.h"
#include "extract/html/references.h"

enum {
    MAX_ESCAPE_DIGITS = 6
};

/* --- Parsing. --- */

struct parser {
    struct arena *arena;
    struct selector *selector;
    str rest;
    unsigned compound;
    const char *expected; /* after a failure */
};

static bool expect(struct parser *parser, const char *what)
{
    parser->expected = what;
    return false;
}

static bool take_sign(struct parser *parser, str sign)
{
    parser->rest = str_trim(parser->rest);
    bool is_there = str_take(&parser->rest, sign);
    parser->rest = str_trim(parser->rest);
    return is_there;
}

/* CSS Syntax, 4.3.7. `*rest` follows the backslash. */
static void take_escape(str *rest, struct buf *out)
{
    uint32_t code = 0;
    size_t digits = 0;
    for (; digits < MIN(rest->len, MAX_ESCAPE_DIGITS) && ascii_hex_value(rest->ptr[digits]) >= 0; digits++)
        code = code << 4 | (uint32_t)ascii_hex_value(rest->ptr[digits]);
    *rest = str_skip(*rest, digits);
    if (digits)
        str_take(rest, S(" "));
    if (digits || rest->len)
        utf8_add(out, digits ? code : utf8_next(rest));
}

/* Up to `quote`, or without one as far as a name goes. */
static str take_text(struct parser *parser, char quote)
{
    struct buf text = {0};
    while (parser->rest.len) {
        char c = parser->rest.ptr[0];
        if (quote ? c == quote : !ascii_is_alnum(c) && !ascii_is_among(c, "-_\\") && (uint8_t)c < 0x80)
            break;
        parser->rest = str_skip(parser->rest, 1);
        c == '\\' ? take_escape(&parser->rest, &text) : buf_add_char(&text, c);
    }
    return arena_take_buf(parser->arena, &text);
}

static bool add_test(struct parser *parser, struct selector_test test)
{
    test.compound = (uint8_t)parser->compound;
    VEC_PUSH_IN(parser->arena, &parser->selector->tests, test);
    return true;
}

static bool parse_value(struct parser *parser, struct selector_test *test)
{
    str quote = str_head(parser->rest, 1);
    bool is_quoted = str_take(&parser->rest, S("\"")) || str_take(&parser->rest, S("'"));
    test->value = take_text(parser, (char)(is_quoted ? quote.ptr[0] : 0));
    if (is_quoted ? !str_take(&parser->rest, quote) : !test->value.len)
        return expect(parser, is_quoted ? "a closing quote" : "a value");
    test->ignores_case = take_sign(parser, S("i"));
    return true;
}

static bool parse_attribute(struct parser *parser)
{
    parser->rest = str_trim(parser->rest);
    struct selector_test test = {.attribute = take_text(parser, 0)};
    if (!test.attribute.len)
        return expect(parser, "an attribute's name");
    for (str signs = S("= ~= |= ^= $= *="); signs.len && !test.comparison;) {
        str sign = str_next_word(&signs);
        if (take_sign(parser, sign))
            test.comparison = sign.ptr[0];
    }
    if (test.comparison && !parse_value(parser, &test))
        return false;
    return str_take(&parser->rest, S("]")) ? add_test(parser, test) : expect(parser, "']'");
}

static bool parse_name(struct parser *parser, str attribute, char comparison)
{
    struct selector_test test = {attribute, take_text(parser, 0), .comparison = comparison};
    return test.value.len ? add_test(parser, test) : expect(parser, "a name");
}

static bool parse_compound(struct parser *parser)
{
    if (parser->compound == MAX_COMPOUNDS)
        return expect(parser, "the end, after 64 parts,");
    size_t length = parser->rest.len;
    str type = str_take(&parser->rest, S("*")) ? S("") : take_text(parser, 0);
    add_test(parser,
             (struct selector_test){.value = type, .comparison = type.len ? '=' : 0, .ignores_case = true});
    for (bool ok = true; ok;) {
        if (str_take(&parser->rest, S("#")))
            ok = parse_name(parser, S("id"), '=');
        else if (str_take(&parser->rest, S(".")))
            ok = parse_name(parser, S("class"), '~');
        else if (str_take(&parser->rest, S("[")))
            ok = parse_attribute(parser);
        else
            return parser->rest.len < length || expect(parser, "a tag, #id, .class or [attribute]");
    }
    return false;
}

static bool parse_list(struct parser *parser)
{
    struct selector *selector = parser->selector;
    selector->first = 1;
    for (; parse_compound(parser); parser->compound++) {
        uint64_t compound = UINT64_C(1) << parser->compound;
        bool has_space = parser->rest.len && ascii_is_space(parser->rest.ptr[0]);
        if (!parser->rest.len) {
            selector->last |= compound;
            return true;
        }
        if (take_sign(parser, S(","))) {
            selector->last |= compound;
            selector->first |= compound << 1;
        } else if (take_sign(parser, S(">"))) {
            selector->children |= compound << 1;
        } else if (!has_space) {
            return expect(parser, "a space, '>' or ','");
        }
    }
    return false;
}

bool selector_parse(struct arena *arena, str text, struct selector *selector, struct error *error)
{
    struct parser parser = {arena, selector, .rest = str_trim(text)};
    *selector = (struct selector){0};
    return parse_list(&parser) ||
           fail_with(error, FAULT_USAGE,
                     "the selector \"%.*s\" needs %s %s%.*s%s; use tags, #ids, .classes and [attributes], "
                     "joined by spaces, '>' or ','",
                     STR_ARG(text), parser.expected, parser.rest.len ? "in place of \"" : "at its end",
                     STR_ARG(parser.rest), parser.rest.len ? "\"" : "");
}

/* --- Matching. --- */

static bool equals(const struct selector_test *test, str value)
{
    return test->ignores_case ? str_eq_nocase(value, test->value) : str_eq(value, test->value);
}

/* Selectors Level 4, 6.1 and 6.2 */
static bool passes(const struct selector_test *test, str value)
{
    size_t length = test->value.len;
    switch (test->comparison) {
    case '=':
        return equals(test, value);
    case '|':
        return equals(test, str_head(value, length)) && (value.len == length || value.ptr[length] == '-');
    case '^':
        return length && equals(test, str_head(value, length));
    case '$':
        return length && equals(test, str_skip(value, value.len - MIN(length, value.len)));
    case '*':
        return length && (test->ignores_case ? str_find_nocase : str_find)(value, test->value) != STR_NONE;
    case '~':
        while (length && value.len)
            if (equals(test, str_next_word(&value)))
                return true;
        return false;
    default:
        return true;
    }
}

static bool attribute_passes(const struct selector_test *test, str attributes)
{
    struct html_attribute attribute;
    do {
        if (!html_next_attribute(&attributes, &attribute))
            return false;
    } while (!str_eq_nocase(attribute.name, test->attribute));
    if (str_find_char(attribute.value, '&') == STR_NONE)
        return passes(test, attribute.value);
    struct buf value = {0};
    html_decode(&value, attribute.value, IN_ATTRIBUTE);
    bool has_passed = passes(test, buf_str(&value));
    buf_release(&value);
    return has_passed;
}

struct selector_state selector_step(const struct selector *selector, struct selector_state parent, str name,
                                    str attributes)
{
    uint64_t possible = selector->first | (parent.own << 1 & selector->children) |
                        (parent.inherited << 1 & ~selector->children);
    VEC_EACH (test, &selector->tests) {
        uint64_t compound = UINT64_C(1) << test->compound;
        if (possible & compound &&
            !(test->attribute.len ? attribute_passes(test, attributes) : passes(test, name)))
            possible &= ~compound;
    }
    return (struct selector_state){possible, parent.inherited | possible};
}
