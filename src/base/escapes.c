#include "base/escapes.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

static const struct {
    char character;
    const char *escape;
} special_escapes[] = {
    {'&', "&amp;"},    {'<', "&lt;"},    {'>', "&gt;"},  {'"', "&quot;"},
    {'"', "\\&quot;"}, {'\'', "&apos;"}, {'/', "\\\\/"}, /* JSON's, inside Markdown or more JSON */
    {' ', "+"},        {' ', "%2B"},     {'+', "-"},     {'/', "_"}, /* the last two in base64 for URLs */
};

PRINTF_LIKE(2, 3) static void add(struct escapes *escapes, const char *format, ...)
{
    assert(escapes->count < MAX_ESCAPES);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(escapes->items[escapes->count++], MAX_ESCAPE_LENGTH, format, arguments);
    va_end(arguments);
}

static void add_percent_escape(struct escapes *escapes, str character, const char *percent)
{
    char *out = escapes->items[escapes->count++];
    for (size_t i = 0, at = 0; i < character.len; i++)
        at +=
            (size_t)snprintf(out + at, MAX_ESCAPE_LENGTH - at, "%s%02X", percent, (uint8_t)character.ptr[i]);
}

static void add_script_escapes(struct escapes *escapes, unsigned code_point)
{
    if (code_point > 0xFFFF)
        add(escapes, "\\u%04X\\u%04X", 0xD7C0 + (code_point >> 10), 0xDC00 + (code_point & 0x3FF));
    else
        add(escapes, "\\u%04X", code_point);
    if (code_point <= 0xFF)
        add(escapes, "\\x%02X", code_point);
    if (code_point < 0x80)
        add(escapes, "\\%c", (char)code_point);
    else if (code_point <= 0xFF)
        add(escapes, "%c", (char)code_point); /* Latin-1 */
}

str escapes_next(str *rest, struct escapes *escapes)
{
    const char *start = rest->ptr;
    unsigned code_point = utf8_next(rest);
    str character = str_between(start, rest->ptr);
    escapes->count = 0;
    if (!code_point || ascii_is_alnum(*start))
        return character;
    add_percent_escape(escapes, character, "%25");
    add_percent_escape(escapes, character, "%");
    add(escapes, "&#%u;", code_point);
    add(escapes, "&#0%u;", code_point);
    add(escapes, "&#x%X;", code_point);
    add_script_escapes(escapes, code_point);
    for (size_t i = 0; i < COUNT_OF(special_escapes); i++)
        if (special_escapes[i].character == *start)
            add(escapes, "%s", special_escapes[i].escape);
    return character;
}

/* Takes one character from `*value`, and one of its encodings from `*text`. */
static bool take_character(str *text, str *value)
{
    char first = value->ptr[0];
    if (ascii_is_alnum(first) || (text->len && text->ptr[0] == first && !ascii_is_among(first, "%&\\"))) {
        *value = str_skip(*value, 1);
        return str_take(text, (str){&first, 1});
    }
    struct escapes escapes;
    str character = escapes_next(value, &escapes);
    for (size_t i = 0; i < escapes.count; i++) {
        str escape = str_of(escapes.items[i]);
        if (str_starts_nocase(*text, escape)) {
            *text = str_skip(*text, escape.len);
            return true;
        }
    }
    return str_take(text, character);
}

size_t escapes_match(str text, str value)
{
    str rest = text;
    for (str unmatched = value; unmatched.len;)
        if (!take_character(&rest, &unmatched))
            return str_starts(text, value) ? value.len : 0; /* the value itself may look like an escape */
    return text.len - rest.len;
}
