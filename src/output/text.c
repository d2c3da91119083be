#include "output/text.h"

#include "base/mem.h"
#include "base/utf8.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Whether one of the eight bytes is a control character, a quote, a backslash or beyond ASCII. */
static bool has_special(uint64_t bytes)
{
    uint64_t borrows = (bytes - EACH_BYTE(' ')) | ((bytes ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
                       ((bytes ^ EACH_BYTE('\\')) - EACH_BYTE(1));
    return (borrows | bytes) & EACH_BYTE(0x80);
}

static size_t literal_length(str text)
{
    size_t length = 0;
    for (uint64_t bytes; length + sizeof bytes <= text.len; length += sizeof bytes) {
        memcpy(&bytes, text.ptr + length, sizeof bytes);
        if (has_special(bytes))
            break;
    }
    while (length < text.len && (signed char)text.ptr[length] >= ' ' && text.ptr[length] != '"' &&
           text.ptr[length] != '\\')
        length++;
    return length;
}

static void add_escape(struct buf *out, char byte)
{
    buf_add_char(out, '\\');
    if (byte == '"' || byte == '\\')
        buf_add_char(out, byte);
    else if (byte == '\n' || byte == '\t')
        buf_add_char(out, byte == '\n' ? 'n' : 't');
    else
        buf_printf(out, "u%04x", (unsigned)byte);
}

/* Returns how many bytes it took. */
static size_t add_special(struct buf *out, str text)
{
    size_t length = 0;
    while (length < text.len && (unsigned char)text.ptr[length] >= 0x80)
        length++;
    if (length)
        utf8_add_repaired(out, str_head(text, length));
    else
        add_escape(out, text.ptr[0]);
    return MAX(length, 1);
}

void json_add_string(struct buf *out, str text)
{
    buf_add_char(out, '"');
    while (text.len) {
        str literal = str_head(text, literal_length(text));
        buf_add(out, literal);
        text = str_skip(text, literal.len);
        if (text.len)
            text = str_skip(text, add_special(out, text));
    }
    buf_add_char(out, '"');
}

void json_add_member(struct buf *out, const char *name, str text)
{
    buf_add(out, S(",\""));
    buf_add(out, str_of(name));
    buf_add(out, S("\":"));
    json_add_string(out, text);
}

void time_add_rfc3339(struct buf *out, int64_t seconds)
{
    const size_t room = 40;
    struct tm parts = {0};
    gmtime_r(&(time_t){seconds}, &parts);
    out->len += strftime(buf_reserve(out, room), room, "%Y-%m-%dT%H:%M:%SZ", &parts);
}
