/* The pieces of hallpass's own pages. Each function appends to `out`. */
#pragma once

#include "base/buf.h"

/* Up to the inside of <main>. The page runs no script and loads nothing. */
void html_begin(struct buf *out, const char *kind, str site);
void html_end(struct buf *out);

/* For an element's content or a quoted attribute. Secrets are masked and invalid bytes replaced. */
void html_add_text(struct buf *out, str text);
/* "0.4 s", "12 min 5 s", "3 h 20 min" */
void html_add_duration(struct buf *out, double seconds);
