#include "extract/html/references.h"

#include "base/utf8.h"
#include "extract/html/tables.h"

enum {
    PAST_UNICODE = 0x110000,
    MAX_BARE_NAME = 6, /* of those that work without their ';' */
};

/* 13.2.5.75 to 13.2.5.80 */
static size_t read_numeric(struct buf *out, str source)
{
    bool is_hex = source.len > 2 && ascii_lower(source.ptr[2]) == 'x';
    size_t first_digit = is_hex ? 3 : 2, length = first_digit;
    uint32_t base = is_hex ? 16 : 10, number = 0;
    for (; length < source.len && (uint32_t)ascii_hex_value(source.ptr[length]) < base; length++)
        number = MIN(number * base + ascii_hex_value(source.ptr[length]), PAST_UNICODE);
    if (length == first_digit)
        return 0;
    if (number >= 0x80 && number < 0xA0)
        number = html_c1_meanings[number - 0x80];
    utf8_add(out, number ? number : UTF8_REPLACEMENT);
    return str_starts(str_skip(source, length), S(";")) ? length + 1 : length;
}

static int compare_entity(const void *key, const void *element)
{
    const str *name = key;
    const char *known = ((const struct entity *)element)->name;
    for (size_t i = 0; i < name->len; i++)
        if (name->ptr[i] != known[i])
            return name->ptr[i] - known[i];
    return -known[name->len];
}

static bool add_entity(struct buf *out, str name)
{
    const struct entity *entity =
        bsearch(&name, html_entities, html_entity_count, sizeof *entity, compare_entity);
    if (entity)
        buf_add(out, str_of(entity->text));
    return entity != NULL;
}

/* 13.2.5.73, from after the '&'. */
static size_t read_named(struct buf *out, str source, enum text_context context)
{
    size_t letters = 0;
    while (letters < MIN(source.len, ENTITY_NAME_LIMIT - 1) && ascii_is_alnum(source.ptr[letters]))
        letters++;
    str after = str_skip(source, letters);
    if (str_starts(after, S(";")) && add_entity(out, str_head(source, letters + 1)))
        return letters + 2;
    if (context == IN_ATTRIBUTE)
        return !str_starts(after, S("=")) && add_entity(out, str_head(source, letters)) ? letters + 1 : 0;
    for (size_t length = MIN(letters, MAX_BARE_NAME); length > 1; length--)
        if (add_entity(out, str_head(source, length)))
            return length + 1;
    return 0;
}

/* 13.2.5.72 */
size_t html_read_reference(struct buf *out, str source, enum text_context context)
{
    if (context == IN_RAW_TEXT || source.len < 2 || source.ptr[0] != '&')
        return 0;
    return source.ptr[1] == '#' ? read_numeric(out, source) : read_named(out, str_skip(source, 1), context);
}

static size_t decode_special(struct buf *out, str source, enum text_context context)
{
    if (source.ptr[0] == '\r') { /* 13.2.3.5 */
        buf_add_char(out, '\n');
        return str_starts(source, S("\r\n")) ? 2 : 1;
    }
    size_t length = html_read_reference(out, source, context);
    if (length == 0)
        utf8_add(out, source.ptr[0] == '&' ? '&' : UTF8_REPLACEMENT);
    return MAX(length, 1);
}

static block_marks mark_special(block bytes)
{
    return (bytes == '&') | (bytes == '\r') | (bytes == 0);
}

void html_decode(struct buf *out, str source, enum text_context context)
{
    while (source.len) {
        str plain = str_head(source, scan_until(source, end_of(source), mark_special));
        buf_add(out, plain);
        source = str_skip(source, plain.len);
        if (source.len)
            source = str_skip(source, decode_special(out, source, context));
    }
}
