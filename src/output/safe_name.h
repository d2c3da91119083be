/* Turns one part of a URL into one part of a file's name that every file system takes. */
#pragma once

#include "base/buf.h"

enum safe_name_flag {
    NAME_AMBIGUOUS = 1 << 0, /* another part may get the same name, at least where case is ignored */
    NAME_UNSAFE_IN_LINK = 1 << 1,
};

/* These append at most `limit` + 1 bytes of the percent-encoded `part`, and return safe_name_flags. */
unsigned safe_name_add(struct buf *out, str part, size_t limit);
/* The same for the middle of a name, where less is forbidden. */
unsigned safe_name_add_middle(struct buf *out, str part, size_t limit);
