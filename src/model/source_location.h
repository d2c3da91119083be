/* Where a setting was written, so that every verdict and error can point to it. */
#pragma once

#include "base/buf.h"

struct source_location {
    const char *file; /* NULL for the command line and for defaults */
    unsigned line;
};

/* Appends " (file:line)", or nothing for the command line. */
static inline void source_location_describe(struct buf *out, struct source_location location)
{
    if (location.file)
        buf_printf(out, " (%s:%u)", location.file, location.line);
}
