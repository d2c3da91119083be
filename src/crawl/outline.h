/* What is needed of a page's text to tell, in any language, that an answer has lost it. Pure. */
#pragma once

#include "model/entry.h"

/* `now` is when the page was fetched. Zeroed if it has no text. */
struct outline outline_of(const struct page_text *text, int64_t now);
/* Whether they have one title and heading, but for numbers, as in "Tasks (30)" and "Tasks (0)". */
bool outline_keeps_lead(struct outline copy, struct outline answer);
/* Whether a few words are all that is left of a text. */
bool outline_has_collapsed(struct outline copy, struct outline answer);
/* Whether its title repeats its first heading, or else its first line, as that of a written page does. */
bool outline_is_titled(const struct page_text *text);
/* The plain text after its first heading, or else after its first line. */
str outline_body(const struct page_text *text);
