/* How much a page adds to what the crawl has read. */
#pragma once

#include "model/document.h"
#include "scope/traps/seen.h"

enum novelty {
    NOVELTY_NOTHING, /* every block of its text and every target of its links is known */
    NOVELTY_NUMBERS, /* a known text but for its numbers, or the place of a few words */
    NOVELTY_LITTLE,  /* a new word or phrase */
    NOVELTY_MUCH,
};

/* Both add to `read` what they find. The page must have its print. */
enum novelty novelty_of_page(struct seen *read, const struct url *url, const struct document *page);
enum novelty novelty_of_file(struct seen *read, const struct url *url, uint64_t body_hash);
