/* Tells whether a session is logged in, by asking for its witnesses again, if need be as a stranger too. */
#pragma once

#include "auth/indicators.h"
#include "request/internal_request.h"
#include "session/login_fingerprint.h"

enum finding {
    FOUND_LOGGED_IN,
    FOUND_LOGGED_OUT,
    FOUND_NOTHING,     /* there is no witness, or all are public */
    FOUND_UNREACHABLE, /* the errand's page says why */
};

struct probe {
    struct internal_request internal; /* set its network, its jar and its page's `login` */
    struct login_fingerprint *fingerprint;
    bool is_hasty; /* one bad answer settles it, because a needless login costs less than more questions */
    void (*done)(struct probe *probe, enum finding finding);

    struct probe_url probe_urls[MAX_PROBE_URLS];
    size_t count, index;
    struct minhash as_member, as_anonymous;
    struct hash128 members_body;
    bool kept_its_words;
    bool has_doubts;
};

/* `done` may be called before this returns. */
void probe_start(struct probe *probe);

static inline bool page_shows_authenticated(const struct page *page)
{
    return indicators_show_authenticated(page->indicators);
}
