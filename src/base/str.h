/* A view of bytes that someone else owns. It need not end in NUL. Letter case means ASCII's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *ptr;
    size_t len;
} str;

#define S(literal) ((str){"" literal, sizeof(literal) - 1})
/* For static initializers, where a compound literal is not allowed. */
#define S_INIT(literal) \
    { \
        "" literal, sizeof(literal) - 1 \
    }
/* The arguments for a "%.*s". */
#define STR_ARG(text) (int)(text).len, (text).len ? (text).ptr : ""
/* The memory of a variable, as a key or a record. */
#define BYTES_OF(value) ((str){(const char *)&(value), sizeof(value)})
#define STR_NONE SIZE_MAX

static inline bool ascii_is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_upper(int c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_lower(int c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool ascii_is_alpha(int c)
{
    return ascii_is_lower(c | 0x20);
}

static inline bool ascii_is_alnum(int c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c);
}

static inline bool ascii_is_space(int c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f';
}

/* NUL is among no characters. */
static inline bool ascii_is_among(char c, const char *characters)
{
    bool is_found = false;
    /* The characters are nearly always a literal, for which this becomes a test of bits. */
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(characters); i++)
        is_found |= characters[i] == c;
    return is_found;
}

static inline char ascii_lower(char c)
{
    return (char)(ascii_is_upper(c) ? c | 0x20 : c);
}

/* -1 if `c` is no hexadecimal digit. */
static inline int ascii_hex_value(int c)
{
    if (ascii_is_digit(c))
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

/* NULL gives the empty string. */
static inline str str_of(const char *text)
{
    return (str){text ? text : "", text ? strlen(text) : 0};
}

static inline str str_between(const char *start, const char *end)
{
    return (str){start, (size_t)(end - start)};
}

/* Both clamp, so STR_NONE means the end. */
static inline str str_head(str text, size_t count)
{
    return (str){text.ptr, count < text.len ? count : text.len};
}

static inline str str_skip(str text, size_t count)
{
    count = count < text.len ? count : text.len;
    return count ? (str){text.ptr + count, text.len - count} : text;
}

static inline bool str_eq(str a, str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool str_starts(str text, str prefix)
{
    return str_eq(str_head(text, prefix.len), prefix);
}

static inline bool str_ends(str text, str suffix)
{
    return text.len >= suffix.len && str_eq(str_skip(text, text.len - suffix.len), suffix);
}

/* The searches give an offset, or STR_NONE. */
static inline size_t str_find_char(str text, char c)
{
    const char *found = text.len ? memchr(text.ptr, c, text.len) : NULL;
    return found ? (size_t)(found - text.ptr) : STR_NONE;
}

static inline bool str_eq_nocase(str a, str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (ascii_lower(a.ptr[i]) != ascii_lower(b.ptr[i]))
            return false;
    return true;
}

static inline bool str_starts_nocase(str text, str prefix)
{
    return str_eq_nocase(str_head(text, prefix.len), prefix);
}

static inline bool str_ends_nocase(str text, str suffix)
{
    return text.len >= suffix.len && str_eq_nocase(str_skip(text, text.len - suffix.len), suffix);
}

/* The byte of the percent escape that `text` starts with, or -1. */
static inline int str_escaped_byte(str text)
{
    if (text.len < 3 || text.ptr[0] != '%')
        return -1;
    int high = ascii_hex_value(text.ptr[1]);
    int low = ascii_hex_value(text.ptr[2]);
    return high < 0 || low < 0 ? -1 : high << 4 | low;
}

size_t str_find_last(str text, char c);
size_t str_find(str text, str part);
size_t str_find_nocase(str text, str part);
int str_compare(str a, str b);
str str_trim(str text);
str str_without_bom(str text);

/* Whether `word` is among the space-separated `words`, in any case. */
bool str_is_one_of(str word, const char *words);
/* As a header's name must be: RFC 9110 section 5.6.2. */
bool str_is_token(str text);
/* Names change between letters, capitals and digits once or twice; random text does so all the time. */
size_t str_count_changes(str text);

/* These take from the front of `*rest`. */
static inline bool str_take(str *rest, str prefix)
{
    if (!str_starts(*rest, prefix))
        return false;
    *rest = str_skip(*rest, prefix.len);
    return true;
}

/* Up to `separator` (which is dropped) or the end. */
static inline str str_next(str *rest, char separator)
{
    str part = str_head(*rest, str_find_char(*rest, separator));
    *rest = str_skip(*rest, part.len + 1);
    return part;
}

/* Skips white space, then takes up to the next. */
str str_next_word(str *rest);
/* Lines end in LF, CRLF or CR. False after the last. */
bool str_next_line(str *rest, str *line);

/* Decimal digits and nothing else; false on overflow too. */
bool str_to_u64(str text, uint64_t *value);
