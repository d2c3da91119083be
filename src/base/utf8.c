#include "base/utf8.h"

#include <unistr.h>

uint32_t utf8_next(str *rest)
{
    ucs4_t code_point = 0;
    *rest = str_skip(*rest, u8_mbtouc(&code_point, (const uint8_t *)rest->ptr, rest->len));
    return code_point;
}

void utf8_add(struct buf *out, uint32_t code_point)
{
    uint8_t *end = (uint8_t *)buf_reserve(out, 4);
    int length = u8_uctomb(end, code_point, 4);
    out->len += length > 0 ? length : u8_uctomb(end, UTF8_REPLACEMENT, 4);
}

static size_t valid_length(str text)
{
    const uint8_t *invalid = text.len ? u8_check((const uint8_t *)text.ptr, text.len) : NULL;
    return invalid ? (size_t)((const char *)invalid - text.ptr) : text.len;
}

bool utf8_is_valid(str text)
{
    return valid_length(text) == text.len;
}

void utf8_add_repaired(struct buf *out, str text)
{
    while (text.len) {
        str valid = str_head(text, valid_length(text));
        buf_add(out, valid);
        text = str_skip(text, valid.len);
        if (text.len)
            utf8_add(out, utf8_next(&text));
    }
}
