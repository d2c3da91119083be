/* What is needed of a page's text to tell, in any language, that an answer has lost it. Pure. */
#pragma once

#include "model/entry.h"

enum {
    MIN_COLLAPSE = 200 /* bytes of text that a page must have lost */
};

/* `now` is when the page was fetched. Zeroed if it has no text. */
struct outline outline_of(const struct page_text *text, int64_t now);
/* Whether a few words are all that is left of a text. */
bool outline_has_collapsed(struct outline copy, struct outline answer);
/* The plain text after its first heading, or else after its first line. */
str outline_body(const struct page_text *text);
