/*
 * What is known of how a site looks to someone who is logged in. It is kept in the state, so that a later run
 * can tell that it starts logged out. It holds no secret.
 */
#pragma once

#include <jansson.h>

#include "request/page.h"

enum {
    MAX_PROBE_URLS = 12,
    SAMPLED_WORDS = 24,
};

enum privacy {
    PRIVACY_UNKNOWN,
    PRIVACY_PRIVATE,
    PRIVACY_PUBLIC, /* anonymous visitors get the same, so it proves nothing */
};

/* A fingerprint of a page's text. */
struct minhash {
    uint64_t whole;
    uint32_t words[SAMPLED_WORDS]; /* the lowest hashes */
    size_t word_count;
};

/* A page that was seen while logged in, and can be asked for again. */
struct probe_url {
    struct url url;
    struct minhash minhash;
    enum privacy privacy;
    bool showed_indicator;
    bool is_transient; /* its URL may hold a secret, and is not saved */
};

struct login_fingerprint {
    bool was_logged_in;
    bool has_indicator; /* pages show a logout link, or --logged-in-text */
    struct url login_page;
    struct probe_url probe_urls[MAX_PROBE_URLS]; /* those that prove most come first */
    size_t probe_url_count;
    struct arena urls;
    bool has_changed; /* since it was last saved */
};

/* The page was read with EXTRACT_FINGERPRINT. */
struct minhash minhash_of(const struct page *page);
/* Whether the page still has nearly all the earlier words, as a revised page has and an error notice has not.
 */
bool minhash_survives_in(const struct minhash *earlier, const struct page *page);

/* Adds the probe URL, or updates what is known of its URL. */
void fingerprint_add_probe_url(struct login_fingerprint *fingerprint, const struct probe_url *probe_url);
void fingerprint_set_login_page(struct login_fingerprint *fingerprint, const struct url *url);

json_t *fingerprint_save(const struct login_fingerprint *fingerprint);
void fingerprint_load(struct login_fingerprint *fingerprint, const json_t *saved);
void fingerprint_release(struct login_fingerprint *fingerprint);
