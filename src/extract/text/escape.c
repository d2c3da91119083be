#include "extract/text/escape.h"

#include "extract/scan.h"

enum {
    MAX_REFERENCE = 33,
    MAX_ITEM_NUMBER = 9,
};

bool is_punctuation(char c)
{
    return c > ' ' && c < 0x7F && !ascii_is_alnum(c);
}

static bool looks_like_reference(str text)
{
    size_t length = str_starts(text, S("&#")) ? 2 : 1;
    while (length < MIN(text.len, MAX_REFERENCE) && ascii_is_alnum(text.ptr[length]))
        length++;
    return length > 1 && str_starts(str_skip(text, length), S(";"));
}

bool needs_escape(char before, str text, bool is_in_link)
{
    /* What follows the text is not known yet, so assume the worst. */
    char after = (char)(text.len > 1 ? text.ptr[1] : '!');
    switch (text.ptr[0]) {
    case '`':
        return true;
    case '\\':
        return !ascii_is_alnum(after);
    case '_':
        if (ascii_is_alnum(before) && ascii_is_alnum(after))
            return false;
        /* fall through */
    case '*':
    case '~':
        return before != ' ' || !ascii_is_space(after);
    case '[':
    case ']':
        return is_in_link;
    case '(':
        return before == ']';
    case '<':
        return ascii_is_alpha(after) || after == '/' || after == '!' || after == '?';
    case '&':
        return looks_like_reference(text);
    default:
        return false;
    }
}

static str after_any_of(str text, const char *characters)
{
    return str_between(skip_any_of(text.ptr, end_of(text), characters), end_of(text));
}

static bool ends_word(str rest)
{
    return !rest.len || rest.ptr[0] == ' ';
}

size_t line_escape_offset(str line)
{
    if (line.len == 0 || ascii_is_alpha(line.ptr[0]))
        return STR_NONE;
    char first = line.ptr[0];
    if (ascii_is_digit(first)) {
        str rest = after_any_of(line, "0123456789");
        size_t digits = line.len - rest.len;
        bool is_item = digits <= MAX_ITEM_NUMBER && (str_take(&rest, S(".")) || str_take(&rest, S(")")));
        return is_item && ends_word(rest) ? digits : STR_NONE;
    }
    if (first == '[')
        return str_starts(str_skip(line, str_find_char(line, ']')), S("]:")) ? 0 : STR_NONE;
    bool starts_block = first == '>' || ((first == '-' || first == '+') && ends_word(str_skip(line, 1))) ||
                        (first == '#' && ends_word(after_any_of(line, "#")));
    return starts_block || !after_any_of(line, "-=|: ").len ? 0 : STR_NONE;
}

static block_marks mark_unsafe_in_url(block bytes)
{
    return block_in_range(bytes, '(', ')') | (bytes == '\\') | (bytes == '`') | (bytes == '&');
}

/* Markdown takes parentheses that pair up. Returns the length of a pair with nothing unsafe inside, or 0. */
static size_t pair_length(str url)
{
    if (!str_take(&url, S("(")))
        return 0;
    size_t inside = scan_until(url, end_of(url), mark_unsafe_in_url);
    return str_starts(str_skip(url, inside), S(")")) ? inside + 2 : 0;
}

void add_destination(struct buf *out, str url)
{
    while (url.len) {
        size_t length = scan_until(url, end_of(url), mark_unsafe_in_url);
        if (length == 0)
            length = pair_length(url);
        if (length == 0 && (url.ptr[0] != '&' || looks_like_reference(url)))
            buf_add_char(out, '\\');
        buf_add(out, str_head(url, MAX(length, 1)));
        url = str_skip(url, MAX(length, 1));
    }
}

size_t longest_backtick_run(str text)
{
    size_t longest = 0;
    while ((text = str_skip(text, str_find_char(text, '`'))).len) {
        size_t run = text.len - after_any_of(text, "`").len;
        longest = MAX(longest, run);
        text = str_skip(text, run);
    }
    return longest;
}

void insert_repeated(struct buf *out, size_t offset, char c, size_t count)
{
    buf_reserve(out, count);
    memmove(out->data + offset + count, out->data + offset, out->len - offset);
    memset(out->data + offset, c, count);
    out->len += count;
}
