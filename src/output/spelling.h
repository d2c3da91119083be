/* Turns one part of a URL into one part of a file's name that every file system takes. */
#pragma once

#include "base/buf.h"

enum spelling_flag {
    SPELLING_AMBIGUOUS = 1 << 0, /* another part may get the same name, at least where case is ignored */
    SPELLING_UNSAFE_IN_LINK = 1 << 1,
};

/* These append at most `limit` + 1 bytes of the percent-encoded `part`, and return spelling_flags. */
unsigned spell_name(struct buf *out, str part, size_t limit);
/* The same for the middle of a name, where less is forbidden. */
unsigned spell_inside_name(struct buf *out, str part, size_t limit);
