#include "base/placeholder.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"

#define PLACEHOLDER_MARK "masked"

enum {
    DIGITS = PLACEHOLDER_LENGTH - (sizeof PLACEHOLDER_MARK - 1)
};

struct placeholder placeholder_of(str origin, str name)
{
    struct placeholder placeholder;
    snprintf(placeholder.text, sizeof placeholder.text, PLACEHOLDER_MARK "%0*" PRIx64, DIGITS,
             hash64(name, hash64(origin, 0)) >> (64 - 4 * DIGITS));
    return placeholder;
}

static bool starts_with_placeholder(str text)
{
    if (text.len < PLACEHOLDER_LENGTH || !str_take(&text, S(PLACEHOLDER_MARK)))
        return false;
    for (size_t i = 0; i < DIGITS; i++)
        if (ascii_hex_value(text.ptr[i]) < 0)
            return false;
    return true;
}

/* Every link is searched, and on such short texts memmem() spends most of its time in preparing. */
size_t placeholder_find(str text)
{
    for (size_t at = 0, step; (step = str_find_char(str_skip(text, at), *PLACEHOLDER_MARK)) != STR_NONE;
         at++) {
        at += step;
        if (starts_with_placeholder(str_skip(text, at)))
            return at;
    }
    return STR_NONE;
}
