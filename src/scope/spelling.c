#include "scope/spelling.h"

#include "url/url.h"

enum {
    SHORTEST_RANDOM = 12
};

void spelling_add_canonical(struct buf *out, str text)
{
    while (text.len) {
        int byte = str_escaped_byte(text);
        bool escaped = byte >= 0;
        char c = (char)(escaped ? byte : text.ptr[0]);
        text = str_skip(text, escaped ? 3 : 1);
        /* Browsers encode an apostrophe in a query and not in a path, so it counts as unreserved. */
        if (ascii_is_alnum(c) || ascii_is_among(c, escaped ? "-._~'" : "/-._~':?#[]@!$&()*+,;="))
            buf_add_char(out, c);
        else
            url_percent_encode(out, (str){&c, 1}, "");
    }
}

bool spelling_next_field(str *rest, str *name, str *value)
{
    while (rest->len) {
        size_t end = 0;
        while (end < rest->len && rest->ptr[end] != '&' && rest->ptr[end] != ';' && rest->ptr[end] != '?')
            end++;
        *value = str_head(*rest, end);
        *rest = str_skip(*rest, end + 1);
        *name = str_next(value, '=');
        if (end)
            return true;
    }
    return false;
}

static bool is_letter(char c)
{
    return ascii_is_alpha(c) || (uint8_t)c >= 0x80;
}

static bool is_upper(char c)
{
    return c != ascii_lower(c);
}

str spelling_next_word(str *rest)
{
    while (rest->len && !is_letter(rest->ptr[0]))
        *rest = str_skip(*rest, 1);
    size_t end = MIN(rest->len, 1);
    while (end < rest->len && is_letter(rest->ptr[end]) &&
           (!is_upper(rest->ptr[end]) || is_upper(rest->ptr[end - 1])))
        end++;
    str word = str_head(*rest, end);
    *rest = str_skip(*rest, end);
    return word;
}

/* Names change between letters and digits once or twice; random text does so all the time. */
bool spelling_is_random(str text)
{
    if (text.len < SHORTEST_RANDOM || str_find_char(text, '%') != STR_NONE)
        return false;
    size_t changes = 0;
    for (size_t i = 1; i < text.len; i++) {
        char before = text.ptr[i - 1], c = text.ptr[i];
        if (ascii_is_alnum(before) && ascii_is_alnum(c))
            changes += ascii_is_digit(before) != ascii_is_digit(c) || (!is_upper(before) && is_upper(c));
    }
    return changes >= 4 && 6 * changes >= text.len;
}

bool spelling_is_number(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_digit(text.ptr[i]))
            return false;
    return text.len > 0;
}

bool spelling_is_year(str text)
{
    uint64_t year = 0;
    return text.len == 4 && str_to_u64(text, &year) && year >= 1900 && year < 2200;
}
