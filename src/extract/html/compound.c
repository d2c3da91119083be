#include "extract/html/compound.h"

#include "extract/script/lexer.h"

/* An escape may stand for several bytes. One for a line's end or a tab gives a space. */
static char take_string_byte(struct compound *value, str *raw)
{
    if (!value->pending.len) {
        char first = raw->ptr[0];
        *raw = str_skip(*raw, 1);
        if (first != '\\')
            return first;
        value->character.len = 0;
        script_take_escape(&value->character, raw);
        value->pending = value->character.len ? buf_str(&value->character) : S(" ");
    }
    char byte = value->pending.ptr[0];
    value->pending = str_skip(value->pending, 1);
    return byte;
}

/* Takes one character of `*raw` as one byte. Beyond ASCII any byte will do, as the text is decoded later. */
static char take_character(struct compound *value, str *raw)
{
    if (value->is_string)
        return take_string_byte(value, raw);
    int escaped = value->is_url ? str_escaped_byte(*raw) : -1;
    if (escaped >= 0) {
        *raw = str_skip(*raw, strlen("%XX"));
        return (char)escaped;
    }
    value->character.len = 0;
    size_t length = html_read_reference(&value->character, *raw, IN_ATTRIBUTE);
    const char *character = length ? value->character.data : raw->ptr;
    *raw = str_skip(*raw, MAX(length, 1));
    return *character;
}

struct compound compound_of_raw_text(str raw)
{
    return (struct compound){.raw = raw, .text = raw};
}

static struct compound decoded(struct compound value)
{
    str raw = value.text = value.raw;
    if (value.is_url || str_find_char(raw, value.is_string ? '\\' : '&') != STR_NONE) {
        while (raw.len || value.pending.len)
            buf_add_char(&value.decoded, take_character(&value, &raw));
        value.text = buf_str(&value.decoded);
    }
    return value;
}

struct compound compound_of(str raw)
{
    return decoded((struct compound){.raw = raw});
}

struct compound compound_of_script_string(str raw)
{
    return decoded((struct compound){.raw = raw, .is_string = true});
}

struct compound compound_of_script_url(str raw)
{
    return decoded((struct compound){.raw = raw, .is_url = str_find_char(raw, '%') != STR_NONE});
}

static const char *raw_position(struct compound *value, const char *position)
{
    if (!value->text_position || position < value->text_position) {
        value->raw_rest = value->raw;
        value->pending.len = 0;
        value->text_position = value->text.ptr;
    }
    for (; value->text_position < position; value->text_position++)
        take_character(value, &value->raw_rest);
    return value->raw_rest.ptr;
}

str compound_raw_part(struct compound *value, str part)
{
    if (value->decoded.len == 0)
        return part;
    const char *start = raw_position(value, part.ptr);
    return str_between(start, raw_position(value, end_of(part)));
}

bool compound_add(struct references *references, struct compound *value, struct reference reference)
{
    reference.text = compound_raw_part(value, reference.text);
    /* After a character reference that lacks its ';', a replacement would become part of that. */
    str before = str_between(value->raw.ptr, reference.text.ptr);
    bool follows_escape =
        value->is_url && before.len >= 3 && str_escaped_byte(str_skip(before, before.len - 3)) >= 0;
    return (follows_escape || value->is_string || !ascii_is_alnum(reference.text.ptr[-1])) &&
           references_add(references, reference);
}

void compound_release(struct compound *value)
{
    buf_release(&value->decoded);
    buf_release(&value->character);
}
