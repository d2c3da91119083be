#include "base/header_value.h"

/* The offset of the quote that closes the one at `start`, or else the text's length. */
static size_t closing_quote(str text, size_t start)
{
    size_t end = start + 1;
    while (end < text.len && text.ptr[end] != '"')
        end += text.ptr[end] == '\\' ? 2 : 1;
    return MIN(end, text.len);
}

bool header_take_quoted(str *rest, enum backslashes backslashes, struct buf *text)
{
    size_t end = closing_quote(*rest, 0);
    for (size_t at = 1; at < end; at++) {
        if (rest->ptr[at] == '\\' && at + 1 < end &&
            (backslashes == BACKSLASHES_ESCAPE || ascii_is_among(rest->ptr[at + 1], "\"\\")))
            at++;
        buf_add_char(text, rest->ptr[at]);
    }
    bool is_closed = end < rest->len;
    *rest = str_skip(*rest, end + 1);
    return is_closed;
}

str header_take_part(str *rest, char separator)
{
    size_t length = 0;
    /* A quote within a bare value, as in name=3.5".txt, opens nothing. */
    for (char last = 0; length < rest->len && rest->ptr[length] != separator; length++) {
        char c = rest->ptr[length];
        if (c == '"' && last == '=')
            length = closing_quote(*rest, length);
        if (!ascii_is_space(c))
            last = c;
    }
    str part = str_head(*rest, length);
    *rest = str_skip(*rest, length + 1);
    return part;
}

bool header_find_parameter(str parameters, str name, enum backslashes backslashes, struct buf *value)
{
    while (parameters.len) {
        str text = header_take_part(&parameters, ';');
        if (!str_eq_nocase(str_trim(str_next(&text, '=')), name))
            continue;
        size_t start = value->len;
        text = str_trim(text);
        if (str_starts(text, S("\"")))
            header_take_quoted(&text, backslashes, value);
        else
            buf_add(value, text);
        return value->len > start;
    }
    return false;
}

str header_extended_text(str value)
{
    return str_skip(value, str_find_last(value, '\'') + 1);
}
