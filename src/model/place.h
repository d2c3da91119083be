/* Where a setting was written, so that every verdict and error can point to it. */
#pragma once

#include "base/buf.h"

struct place {
    const char *file; /* NULL for the command line and for defaults */
    unsigned line;
};

/* Appends " (file:line)", or nothing for the command line. */
static inline void place_describe(struct buf *out, struct place place)
{
    if (place.file)
        buf_printf(out, " (%s:%u)", place.file, place.line);
}
