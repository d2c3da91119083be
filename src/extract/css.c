#include "extract/css.h"

#include "base/utf8.h"

/* 4.3.7, from the backslash. Sets `*number` for a hexadecimal escape only. */
static size_t escape_length(str text, uint32_t *number)
{
    size_t length = 1;
    uint32_t sum = 0;
    for (; length < MIN(text.len, 7) && ascii_hex_value(text.ptr[length]) >= 0; length++)
        sum = sum * 16 + ascii_hex_value(text.ptr[length]);
    if (length > 1)
        *number = sum ? sum : UTF8_REPLACEMENT;
    if (str_starts(str_skip(text, length), S("\r\n")))
        return length + 2;
    return length + (length < text.len && (length == 1 || ascii_is_space(text.ptr[length])));
}

void css_unescape(struct buf *out, str text)
{
    while (text.len) {
        str plain = str_head(text, str_find_char(text, '\\'));
        buf_add(out, plain);
        text = str_skip(text, plain.len);
        if (text.len < 2)
            return;
        uint32_t number = 0;
        size_t length = escape_length(text, &number);
        if (number)
            utf8_add(out, number);
        else if (!strchr("\n\r\f", text.ptr[1]))
            buf_add_char(out, text.ptr[1]);
        text = str_skip(text, length);
    }
}

/* Takes up to the first unescaped character for which `stops` holds. */
static str take_until(str *rest, bool (*stops)(char c, char closer), char closer)
{
    size_t length = 0;
    while (length < rest->len) {
        if (rest->ptr[length] == '\\')
            length += escape_length(str_skip(*rest, length), &(uint32_t){0});
        else if (stops(rest->ptr[length], closer))
            break;
        else
            length++;
    }
    str taken = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return taken;
}

static bool ends_name(char c, char closer)
{
    return c == closer || !(ascii_is_alnum(c) || c == '-' || c == '_' || (uint8_t)c >= 0x80);
}

static bool ends_string(char c, char closer)
{
    return c == closer || c == '\n' || c == '\r' || c == '\f';
}

static bool ends_url(char c, char closer)
{
    return c == closer || ascii_is_space(c) || c == '"' || c == '\'' || c == '(';
}

static bool ends_bad_url(char c, char closer)
{
    return c == closer;
}

static bool starts_string(str text)
{
    return text.len && (text.ptr[0] == '"' || text.ptr[0] == '\'');
}

/* 4.3.5. Empty for a bad string. */
static str take_string(str *rest)
{
    str quote = str_head(*rest, 1);
    *rest = str_skip(*rest, 1);
    str content = take_until(rest, ends_string, quote.ptr[0]);
    return rest->len == 0 || str_take(rest, quote) ? content : S("");
}

static void take_spaces(str *rest)
{
    *rest = str_between(skip_spaces(rest->ptr, end_of(*rest)), end_of(*rest));
}

/* 4.3.6 and 4.3.14, from after the parenthesis. Empty for a bad URL. */
static str take_url(str *rest)
{
    take_spaces(rest);
    bool is_quoted = starts_string(*rest);
    str url = is_quoted ? take_string(rest) : take_until(rest, ends_url, ')');
    take_spaces(rest);
    if (!is_quoted && take_until(rest, ends_bad_url, ')').len)
        url = S("");
    str_take(rest, S(")"));
    return url;
}

/* 4.3.4 */
static str take_name(struct css_scanner *scanner)
{
    str name = take_until(&scanner->rest, ends_name, '(');
    if (!str_take(&scanner->rest, S("(")))
        return S("");
    if (str_eq_nocase(name, S("url")))
        return take_url(&scanner->rest);
    if (scanner->image_set_depth || str_ends_nocase(name, S("image-set")))
        scanner->image_set_depth++;
    return S("");
}

static void take_at_keyword(struct css_scanner *scanner)
{
    str name = take_until(&scanner->rest, ends_name, '(');
    if (str_eq_nocase(name, S("import")))
        scanner->rule = CSS_IMPORT;
    else if (str_is_one_of(name, "namespace document -moz-document supports"))
        scanner->rule = CSS_CONDITION;
    else if (str_eq_nocase(name, S("font-face")))
        scanner->rule = CSS_FONT_FACE;
}

/* 4.3.1. Returns the token's text if it is a reference. */
static str take_token(struct css_scanner *scanner)
{
    str *rest = &scanner->rest;
    char c = rest->ptr[0];
    if (!ends_name(c, '(') || c == '\\' || c == '(')
        return take_name(scanner);
    if (starts_string(*rest)) {
        str content = take_string(rest);
        return scanner->rule == CSS_IMPORT || scanner->image_set_depth == 1 ? content : S("");
    }
    *rest = str_skip(*rest, 1);
    if (c == '/' && str_take(rest, S("*"))) {
        *rest = str_skip(str_skip(*rest, str_find(*rest, S("*/"))), 2);
    } else if (c == '@') {
        take_at_keyword(scanner);
    } else if (c == ')' && scanner->image_set_depth) {
        scanner->image_set_depth--;
    } else if (c == ';' || c == '{' || c == '}') {
        scanner->image_set_depth = 0;
        if (c == '}' || scanner->rule != CSS_FONT_FACE)
            scanner->rule = CSS_ANYWHERE;
    }
    return S("");
}

bool css_next_reference(struct css_scanner *scanner, struct reference *reference)
{
    while (scanner->rest.len) {
        reference->text = take_token(scanner);
        if (reference->text.len == 0 || scanner->rule == CSS_CONDITION)
            continue;
        reference->role = scanner->rule == CSS_ANYWHERE ? ROLE_IMAGE : ROLE_ASSET;
        reference->flags = scanner->rule == CSS_IMPORT ? LINK_STYLE_SHEET : 0;
        if (scanner->rule == CSS_IMPORT)
            scanner->rule = CSS_CONDITION;
        return true;
    }
    return false;
}
