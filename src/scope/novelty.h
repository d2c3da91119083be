/* How much a page adds to what the crawl has read. */
#pragma once

#include "model/document.h"
#include "scope/seen.h"

enum novelty {
    NOVELTY_NOTHING, /* every block of its text and every target of its links is known */
    NOVELTY_NUMBERS, /* a known text but for its numbers */
    NOVELTY_ORDER,   /* known words in a new order */
    NOVELTY_WORDS,
    NOVELTY_COUNT,
};

/* Both add to `read` what they find. The page must have its print. */
enum novelty novelty_of_page(struct seen *read, const struct url *url, const struct document *page);
enum novelty novelty_of_file(struct seen *read, const struct url *url, uint64_t body_hash);
