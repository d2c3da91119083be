#include "extract/script/lexer.h"

#include "base/utf8.h"
#include "extract/scan.h"

static bool is_in_word(char c)
{
    return ascii_is_alnum(c) || c == '_' || c == '$' || (uint8_t)c >= 0x80;
}

/* The length of the comment that `text` starts with, or 0. Old pages hide their scripts behind "<!--". */
static size_t comment_length(str text, bool starts_line)
{
    if (str_starts(text, S("/*"))) {
        size_t closer = str_find(str_skip(text, 2), S("*/"));
        return closer == STR_NONE ? text.len : closer + strlen("/**/");
    }
    if (!str_starts(text, S("//")) && !str_starts(text, S("<!--")) &&
        !(starts_line && str_starts(text, S("-->"))))
        return 0;
    size_t length = 0;
    while (length < text.len && text.ptr[length] != '\n' && text.ptr[length] != '\r')
        length++;
    return length;
}

/* True if a line ended on the way. */
static bool skip_blanks(str *rest)
{
    bool starts_line = false;
    while (rest->len) {
        char c = rest->ptr[0];
        size_t length = (uint8_t)c <= ' ' ? 1 : is_in_word(c) ? 0 : comment_length(*rest, starts_line);
        if (!length)
            break;
        starts_line = starts_line || c == '\n' || c == '\r';
        *rest = str_skip(*rest, length);
    }
    return starts_line;
}

static struct script_token take(str *rest, size_t length, enum script_token_kind kind)
{
    struct script_token token = {.text = str_head(*rest, length), .kind = kind};
    *rest = str_skip(*rest, length);
    return token;
}

static struct script_token take_string(str *rest)
{
    char quote = rest->ptr[0];
    size_t open_braces = 0, at = 1;
    bool is_plain = true;
    for (; at < rest->len && (open_braces || rest->ptr[at] != quote); at++) {
        char c = rest->ptr[at];
        if (c == '\\') {
            at += str_starts(str_skip(*rest, at + 1), S("\r\n")) ? 2 : 1;
        } else if (quote != '`') {
            if (c == '\n')
                return take(rest, at, SCRIPT_OPAQUE);
        } else if (c == '{' && (open_braces || rest->ptr[at - 1] == '$')) {
            open_braces++;
            is_plain = false;
        } else if (c == '}' && open_braces) {
            open_braces--;
        }
    }
    if (!is_plain || at >= rest->len)
        return take(rest, at + 1, SCRIPT_OPAQUE);
    struct script_token token = take(rest, at + 1, SCRIPT_STRING);
    token.text = (str){token.text.ptr + 1, at - 1};
    return token;
}

static struct script_token take_regex(str *rest)
{
    bool is_in_class = false;
    size_t at = 1;
    for (; at < rest->len && rest->ptr[at] != '\n' && (is_in_class || rest->ptr[at] != '/'); at++) {
        if (rest->ptr[at] == '\\')
            at++;
        else
            is_in_class = rest->ptr[at] == '[' || (is_in_class && rest->ptr[at] != ']');
    }
    return take(rest, at + 1, SCRIPT_OPAQUE);
}

/* Only the grammar tells a division from a regular expression. A wrong guess spoils one line at most. */
static bool expects_operand(const struct script_token *last)
{
    if (last->kind == SCRIPT_WORD)
        return str_is_one_of(last->text, "return typeof case in of void delete else do throw yield await");
    return last->kind == SCRIPT_END ||
           (last->kind == SCRIPT_SIGN && !ascii_is_among(last->text.ptr[0], ")]"));
}

/* Operators are joined only so far that no other is taken for "=", "=>" or "?". */
static size_t sign_length(str text)
{
    if (text.len < 2)
        return text.len;
    char first = text.ptr[0], second = text.ptr[1];
    if (second == '=' && ascii_is_among(first, "=!<>+-*/%&|^"))
        return text.len > 2 && text.ptr[2] == '=' ? 3 : 2;
    bool is_pair = (first == '=' && second == '>') || (first == '?' && second == '.') ||
                   (first == second && ascii_is_among(first, "&|?"));
    return is_pair ? 2 : 1;
}

static struct script_token take_token(str *rest, const struct script_token *last)
{
    size_t length = 0;
    while (length < rest->len && is_in_word(rest->ptr[length]))
        length++;
    if (length || !rest->len)
        return take(rest, length, length ? SCRIPT_WORD : SCRIPT_END);
    char first = rest->ptr[0];
    if (first == '"' || first == '\'' || first == '`')
        return take_string(rest);
    if (first == '/' && expects_operand(last))
        return take_regex(rest);
    return take(rest, sign_length(*rest), SCRIPT_SIGN);
}

struct script_token script_lexer_next(struct script_lexer *lexer)
{
    bool starts_line = skip_blanks(&lexer->rest);
    lexer->last = take_token(&lexer->rest, &lexer->last);
    lexer->last.starts_line = starts_line;
    return lexer->last;
}

static uint32_t take_hex(str *rest, size_t max_digits)
{
    uint32_t value = 0;
    for (; max_digits && rest->len && ascii_hex_value(rest->ptr[0]) >= 0; max_digits--) {
        value = value << 4 | (uint32_t)ascii_hex_value(rest->ptr[0]);
        *rest = str_skip(*rest, 1);
    }
    return value;
}

/* From after the "\u". */
static uint32_t take_code_point(str *rest)
{
    if (str_take(rest, S("{"))) {
        uint32_t value = take_hex(rest, 6);
        str_take(rest, S("}"));
        return value;
    }
    uint32_t unit = take_hex(rest, 4);
    bool is_high_surrogate = (unit & 0xFC00) == 0xD800;
    if (is_high_surrogate && str_take(rest, S("\\u")))
        return 0x10000 + ((unit & 0x3FF) << 10 | (take_hex(rest, 4) & 0x3FF));
    return unit;
}

void script_take_escape(struct buf *out, str *text)
{
    if (str_take(text, S("x"))) {
        utf8_add(out, take_hex(text, 2));
    } else if (str_take(text, S("u"))) {
        utf8_add(out, take_code_point(text));
    } else if (text->len) {
        /* A URL drops line ends and tabs. */
        if (!ascii_is_among(text->ptr[0], "nrt\n\r"))
            buf_add_char(out, text->ptr[0]);
        *text = str_skip(*text, 1);
    }
}

void script_unescape(struct buf *out, str text)
{
    while (text.len) {
        buf_add(out, str_next(&text, '\\'));
        script_take_escape(out, &text);
    }
}
