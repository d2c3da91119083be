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

size_t placeholder_find(str text)
{
    for (size_t at = 0, step; (step = str_find(str_skip(text, at), S(PLACEHOLDER_MARK))) != STR_NONE;) {
        size_t start = at + step;
        at = start + strlen(PLACEHOLDER_MARK);
        while (at < text.len && ascii_hex_value(text.ptr[at]) >= 0)
            if (++at == start + PLACEHOLDER_LENGTH)
                return start;
    }
    return STR_NONE;
}
