/* The references in CSS: url(), @import and image-set(), by the tokens of CSS Syntax, section 4. */
#pragma once

#include "base/buf.h"
#include "extract/links.h"

/* Zeroed but for `rest`, it is ready. */
struct css_scanner {
    str rest;
    enum {
        CSS_ANYWHERE,
        CSS_IMPORT,
        CSS_CONDITION, /* where a URL is only a name */
        CSS_FONT_FACE
    } rule;
    size_t image_set_depth; /* of parentheses, the image-set's own included */
};

/* Sets the reference's text, role and flags. False after the last. */
bool css_next_reference(struct css_scanner *scanner, struct reference *reference);

/* Appends UTF-8 `text` with its escapes decoded. */
void css_unescape(struct buf *out, str text);
