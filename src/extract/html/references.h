/* Character references, and the rest of what turns HTML source into text. */
#pragma once

#include "base/buf.h"

enum text_context {
    IN_TEXT,
    IN_ATTRIBUTE, /* where "?a=1&copy=2" holds no reference */
    IN_RAW_TEXT,  /* where there are no references */
};

/* If `source` starts with a reference, appends its UTF-8 to `out` and returns its length. Otherwise 0. */
size_t html_read_reference(struct buf *out, str source, enum text_context context);

/* Appends `source`, which is UTF-8, with references decoded, line ends as LF, and NUL as U+FFFD. */
void html_decode(struct buf *out, str source, enum text_context context);
