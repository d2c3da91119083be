/*
 * Tells links that log out, change data or take a lock from pages that are only named like them. A link is
 * judged on its page, by its address, its label and its siblings. What that finds is kept as the role of its
 * URL and whether the link vouches for it, so that the URL can be judged alone later. Pure.
 */
#pragma once

#include "model/document.h"

/* A page's links. Set all but `traits`, which is worked out in `arena` when first needed. */
struct page_links {
    struct arena *arena;
    const struct url *url;
    const struct link *links;
    size_t count;
    const uint8_t *traits;
};

enum link_purpose {
    PURPOSE_PLAIN,   /* nothing speaks against it */
    PURPOSE_VOUCHED, /* its address is suspect, but the link shows that it only reads */
    PURPOSE_ACTION,
};

enum link_purpose actions_judge_link(struct page_links *page, size_t index);
/* Whether an asset that `source` names, and no reader's browser is known to request, may be a command. */
bool actions_doubt_asset(const struct url *url, const struct url *source);

/* Why a logged-in crawl must not request the URL; empty if it may. The text is static. */
str actions_judge_url(const struct url *url, enum role role, bool is_vouched);
