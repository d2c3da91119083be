#include "url/percent.h"

#include "url/url.h"

enum {
    IN_FRAGMENT = 1 << PERCENT_FRAGMENT,
    IN_QUERY = 1 << PERCENT_QUERY,
    IN_USERINFO = 1 << PERCENT_USERINFO,
    IN_PATH = 1 << PERCENT_PATH | IN_USERINFO,
    IN_ALL = IN_FRAGMENT | IN_QUERY | IN_PATH,
};

/* Each set also holds all that is not visible ASCII. */
static const uint8_t sets_holding[128] = {
    ['"'] = IN_ALL,      ['<'] = IN_ALL,       ['>'] = IN_ALL,      ['#'] = IN_QUERY | IN_PATH,
    ['?'] = IN_PATH,     ['^'] = IN_PATH,      ['{'] = IN_PATH,     ['`'] = IN_FRAGMENT | IN_PATH,
    ['}'] = IN_PATH,     ['/'] = IN_USERINFO,  [':'] = IN_USERINFO, ['\''] = IN_QUERY,
    [';'] = IN_USERINFO, ['='] = IN_USERINFO,  ['@'] = IN_USERINFO, ['['] = IN_USERINFO,
    [']'] = IN_USERINFO, ['\\'] = IN_USERINFO, ['|'] = IN_USERINFO,
};

static void add_escape(struct buf *out, unsigned char byte)
{
    static const char digits[] = "0123456789ABCDEF";
    char escape[] = {'%', digits[byte >> 4], digits[byte & 0xF]};
    buf_add(out, (str){escape, sizeof escape});
}

void percent_add(struct buf *out, str text, enum percent_set set)
{
    size_t copied = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = text.ptr[i];
        if (byte > ' ' && byte <= '~' && !(sets_holding[byte] & 1 << set))
            continue;
        buf_add(out, str_skip(str_head(text, i), copied));
        add_escape(out, byte);
        copied = i + 1;
    }
    buf_add(out, str_skip(text, copied));
}

static bool is_among(char c, const char *characters)
{
    return c && characters && strchr(characters, c);
}

void url_percent_encode(struct buf *out, str bytes, const char *keep)
{
    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.ptr[i];
        if (ascii_is_alnum(c) || is_among(c, "-._~") || is_among(c, keep))
            buf_add_char(out, c);
        else
            add_escape(out, c);
    }
}

void url_form_encode(struct buf *out, str bytes)
{
    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.ptr[i];
        if (ascii_is_alnum(c) || is_among(c, "*-._"))
            buf_add_char(out, c);
        else if (c == ' ')
            buf_add_char(out, '+');
        else
            add_escape(out, c);
    }
}

void url_percent_decode(struct buf *out, str text)
{
    char *decoded = buf_reserve(out, text.len);
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++) {
        int high = text.ptr[i] == '%' && i + 2 < text.len ? ascii_hex_value(text.ptr[i + 1]) : -1;
        int low = high < 0 ? -1 : ascii_hex_value(text.ptr[i + 2]);
        decoded[count++] = (char)(low < 0 ? text.ptr[i] : high << 4 | low);
        i += low < 0 ? 0 : 2;
    }
    out->len += count;
}
