/* The percent-encode sets of the URL Standard (section 1.3). Private to this module. */
#pragma once

#include "base/buf.h"

enum percent_set {
    PERCENT_FRAGMENT,
    PERCENT_QUERY,
    PERCENT_PATH,
    PERCENT_USERINFO,
};

/* Escapes that are there already stay as they are. */
void percent_add(struct buf *out, str text, enum percent_set set);
