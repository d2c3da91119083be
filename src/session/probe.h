/* Finds out whether a session is logged in, by requesting its probe URLs, if need be anonymously too. */
#pragma once

#include "auth/indicators.h"
#include "request/internal_request.h"
#include "session/confirmer.h"
#include "session/login_fingerprint.h"

struct probe {
    struct internal_request internal; /* set its network, its jar and its page's `login` */
    struct login_fingerprint *fingerprint;
    bool fails_fast; /* at the first bad response, because a needless login costs less than more requests */
    void (*done)(struct probe *probe, enum probe_result result);

    struct probe_url probe_urls[MAX_PROBE_URLS];
    size_t count, index;
    struct minhash as_authenticated, as_anonymous;
    struct hash128 body_hash;
    bool kept_its_words;
    bool has_doubts;
};

/* `done` may be called before this returns. */
void probe_start(struct probe *probe);

static inline bool page_shows_authenticated(const struct page *page)
{
    return indicators_show_authenticated(page->indicators);
}
