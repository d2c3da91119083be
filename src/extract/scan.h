/* Searches in markup that look at a block at once. */
#pragma once

#include <endian.h>

#include "base/block.h"
#include "base/str.h"

/* Fewer bytes than a block holds, then `padding`. */
block block_load_short(const char *at, const char *end, char padding);

ALWAYS_INLINE block block_load(const char *at, const char *end, char padding)
{
    if (__builtin_expect(end - at < BLOCK_SIZE, 0))
        return block_load_short(at, end, padding);
    block bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* With zeros after its first `length` bytes. */
ALWAYS_INLINE block block_head(block bytes, size_t length)
{
    static const uint64_t window[4] = {UINT64_MAX, UINT64_MAX, 0, 0};
    block mask;
    memcpy(&mask, (const char *)window + (length < BLOCK_SIZE ? BLOCK_SIZE - length : 0), sizeof mask);
    return bytes & mask;
}

ALWAYS_INLINE block_marks block_in_range(block bytes, uint8_t first, uint8_t last)
{
    return bytes - first <= (uint8_t)(last - first);
}

ALWAYS_INLINE block block_lower(block bytes)
{
    return bytes | ((block)block_in_range(bytes, 'A', 'Z') & 0x20);
}

ALWAYS_INLINE block_marks block_spaces(block bytes)
{
    return (bytes == ' ') | (block_in_range(bytes, '\t', '\r') & ~(bytes == '\v'));
}

/* The first `c`, or `end`. Most runs in markup are over before a call of memchr would pay off. */
ALWAYS_INLINE const char *scan_for(const char *at, const char *end, char c)
{
    for (int tries = 0; tries < 4; tries++, at += BLOCK_SIZE) {
        unsigned index = block_first(block_load(at, end, c) == (uint8_t)c);
        if (index < BLOCK_SIZE)
            return at + index;
    }
    const char *found = memchr(at, c, end - at);
    return found ? found : end;
}

/* How many bytes of `text` come before the first that `mark` marks. It may read on up to `readable_end`. */
ALWAYS_INLINE size_t scan_until(str text, const char *readable_end, block_marks (*mark)(block))
{
    for (size_t length = 0; length < text.len; length += BLOCK_SIZE) {
        unsigned index = block_first(mark(block_load(text.ptr + length, readable_end, ' ')));
        if (index < BLOCK_SIZE)
            return length + index < text.len ? length + index : text.len;
    }
    return text.len;
}

ALWAYS_INLINE const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && (uint8_t)*at <= ' ' && ascii_is_space(*at))
        at++;
    return at;
}

static inline const char *skip_any_of(const char *at, const char *end, const char *characters)
{
    while (at < end && ascii_is_among(*at, characters))
        at++;
    return at;
}

ALWAYS_INLINE const char *end_of(str text)
{
    return text.ptr + text.len;
}

/* As str_trim, without a call. */
ALWAYS_INLINE str trimmed(str text)
{
    text = str_between(skip_spaces(text.ptr, end_of(text)), end_of(text));
    while (text.len && (uint8_t)text.ptr[text.len - 1] <= ' ' && ascii_is_space(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

bool is_ascii(str text);
