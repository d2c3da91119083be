/* What a short page says, apart from its links, its numbers and the words of its address. Pure. */
#pragma once

#include "url/url.h"

enum {
    WORDING_UNFIT = 1,         /* the hash of a page that is no notice */
    WORDING_MISSING = 1 << 30, /* in a stored hash: the page was found to be missing */
};

struct wording {
    uint32_t hash; /* never 0, and below WORDING_MISSING */
    uint32_t links;
};

/* Whether the content of a page is short enough to be a notice. */
bool wording_may_be_notice(str content);
/* Of all of a page's Markdown, since a guess at its content may tip over with a longer trail of links. */
struct wording wording_of(str markdown, const struct url *url);
