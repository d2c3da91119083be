/* The narrowest regular expressions that match a group of URLs, for options that a user can paste. */
#pragma once

#include "base/vec.h"
#include "url/url.h"

enum {
    MAX_URL_SHAPES = 4
};

/* URLs with the same delimiters and parameter names. A part in which they differ is a blank. */
struct url_shape {
    str sample;
    uint8_t *blanks; /* for each part between delimiters, an enum blank */
};

/* Zeroed, it is empty and ready. It lives in an arena. */
struct url_regex {
    VEC(struct url_shape) shapes;
};

/* A URL that would need more than MAX_URL_SHAPES is left unmatched, since a wider pattern may do harm. */
void url_regex_add(struct arena *arena, struct url_regex *regex, const struct url *url);
/* Takes the text up to the next delimiter of an address. */
str url_next_part(str *rest);
/* Appends the shape as a pattern that is anchored at both ends. */
void url_shape_write(struct buf *out, const struct url_shape *shape);
/* Appends a pattern that matches `text` literally. */
void regex_add_literal(struct buf *out, str text);
