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

void url_percent_encode(struct buf *out, str bytes, const char *keep)
{
    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.ptr[i];
        if (ascii_is_alnum(c) || ascii_is_among(c, "-._~") || ascii_is_among(c, keep))
            buf_add_char(out, c);
        else
            add_escape(out, c);
    }
}

void url_form_encode(struct buf *out, str bytes)
{
    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.ptr[i];
        if (ascii_is_alnum(c) || ascii_is_among(c, "*-._"))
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
        int byte = str_escaped_byte((str){text.ptr + i, text.len - i});
        decoded[count++] = (char)(byte < 0 ? text.ptr[i] : byte);
        i += byte < 0 ? 0 : 2;
    }
    out->len += count;
}

void url_form_decode(struct buf *out, str text)
{
    for (size_t plus; (plus = str_find_char(text, '+')) != STR_NONE; text = str_skip(text, plus + 1)) {
        url_percent_decode(out, str_head(text, plus));
        buf_add_char(out, ' ');
    }
    url_percent_decode(out, text);
}

#define NORMAL_SYMBOLS "/-._~':?#[]@!$&()*+,;="

void url_percent_normalize(struct buf *out, str text)
{
    while (text.len) {
        int byte = str_escaped_byte(text);
        bool escaped = byte >= 0;
        char c = (char)(escaped ? byte : text.ptr[0]);
        text = str_skip(text, escaped ? 3 : 1);
        /* Browsers encode an apostrophe in a query and not in a path, so it counts as unreserved. */
        if (ascii_is_alnum(c) || ascii_is_among(c, escaped ? "-._~'" : NORMAL_SYMBOLS))
            buf_add_char(out, c);
        else
            url_percent_encode(out, (str){&c, 1}, "");
    }
}

str url_percent_normalized(struct buf *scratch, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!ascii_is_alnum(text.ptr[i]) && !ascii_is_among(text.ptr[i], NORMAL_SYMBOLS)) {
            url_percent_normalize(scratch, text);
            return buf_str(scratch);
        }
    }
    return text;
}
