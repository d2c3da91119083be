#include "base/str.h"

#include "base/block.h"
#include "base/mem.h"

size_t str_find_last(str text, char c)
{
    const char *found = text.len ? memrchr(text.ptr, c, text.len) : NULL;
    return found ? (size_t)(found - text.ptr) : STR_NONE;
}

/* Where the first and the last byte of `part` would both fit, among the block of places from `at`. */
static unsigned likely_places(const char *at, str part)
{
    block firsts, lasts;
    memcpy(&firsts, at, sizeof firsts);
    memcpy(&lasts, at + part.len - 1, sizeof lasts);
    return block_bits((firsts == (uint8_t)part.ptr[0]) & (lasts == (uint8_t)part.ptr[part.len - 1]));
}

size_t str_find(str text, str part)
{
    if (part.len == 0)
        return 0;
    size_t at = 0;
    /* glibc's memmem() uses no vectors, and cannot skip far for a short part. */
    for (; part.len <= BLOCK_SIZE && at + part.len + BLOCK_SIZE <= text.len; at += BLOCK_SIZE)
        for (unsigned places = likely_places(text.ptr + at, part); places; places &= places - 1)
            if (memcmp(text.ptr + at + __builtin_ctz(places), part.ptr, part.len) == 0)
                return at + __builtin_ctz(places);
    const char *found = text.len ? memmem(text.ptr + at, text.len - at, part.ptr, part.len) : NULL;
    return found ? (size_t)(found - text.ptr) : STR_NONE;
}

size_t str_find_nocase(str text, str part)
{
    for (size_t at = 0; at + part.len <= text.len; at++)
        if (str_starts_nocase(str_skip(text, at), part))
            return at;
    return STR_NONE;
}

int str_compare(str a, str b)
{
    int order = a.len && b.len ? memcmp(a.ptr, b.ptr, MIN(a.len, b.len)) : 0;
    return order ? order : COMPARE(a.len, b.len);
}

static str skip_spaces(str text)
{
    size_t count = 0;
    while (count < text.len && ascii_is_space(text.ptr[count]))
        count++;
    return str_skip(text, count);
}

str str_trim(str text)
{
    text = skip_spaces(text);
    while (text.len && ascii_is_space(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

str str_without_bom(str text)
{
    str_take(&text, S("\xEF\xBB\xBF"));
    return text;
}

bool str_is_one_of(str word, const char *words)
{
    for (str rest = str_of(words); rest.len;)
        if (str_eq_nocase(word, str_next(&rest, ' ')))
            return true;
    return false;
}

bool str_is_token(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_alnum(text.ptr[i]) && !ascii_is_among(text.ptr[i], "!#$%&'*+-.^_`|~"))
            return false;
    return text.len > 0;
}

size_t str_count_changes(str text)
{
    enum {
        LOWER = 1,
        UPPER = 2,
        DIGIT = 4
    };
    static const uint8_t changes_from[] = {[LOWER] = UPPER | DIGIT, [UPPER] = DIGIT, [DIGIT] = LOWER | UPPER};
    size_t changes = 0;
    unsigned before = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        unsigned kind = ascii_is_lower(c) * LOWER + ascii_is_upper(c) * UPPER + ascii_is_digit(c) * DIGIT;
        changes += (changes_from[before] & kind) != 0;
        before = kind;
    }
    return changes;
}

str str_next_word(str *rest)
{
    str text = skip_spaces(*rest);
    size_t length = 0;
    while (length < text.len && !ascii_is_space(text.ptr[length]))
        length++;
    *rest = str_skip(text, length);
    return str_head(text, length);
}

bool str_next_line(str *rest, str *line)
{
    if (rest->len == 0)
        return false;
    size_t length = 0;
    while (length < rest->len && rest->ptr[length] != '\n' && rest->ptr[length] != '\r')
        length++;
    *line = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    str_take(rest, S("\r"));
    str_take(rest, S("\n"));
    return true;
}

bool str_to_u64(str text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!ascii_is_digit(text.ptr[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, text.ptr[i] - '0', &sum))
            return false;
    }
    *value = sum;
    return text.len > 0;
}
