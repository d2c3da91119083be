/*
 * What is known of how a site looks to someone who is logged in. It is kept in the state, so that a later run
 * can tell that it starts logged out. It holds no secret.
 */
#pragma once

#include <jansson.h>

#include "crawl/network/page.h"

enum {
    MOST_WITNESSES = 12,
    SAMPLED_WORDS = 24,
};

enum privacy {
    PRIVACY_UNKNOWN,
    PRIVACY_PRIVATE,
    PRIVACY_PUBLIC, /* strangers get the same, so it proves nothing */
};

/* A page's text, in short. */
struct likeness {
    uint64_t whole;
    uint32_t words[SAMPLED_WORDS]; /* the lowest hashes */
    size_t word_count;
};

/* A page that was seen while logged in, and can be asked for again. */
struct witness {
    struct url url;
    struct likeness likeness;
    enum privacy privacy;
    bool showed_sign;
    bool is_fleeting; /* its URL may hold a secret, and is not saved */
};

struct evidence {
    bool was_logged_in;
    bool has_sign; /* pages show a logout link, or --logged-in-text */
    struct url login_page;
    struct witness witnesses[MOST_WITNESSES]; /* those that prove most come first */
    size_t witness_count;
    struct arena urls;
    bool has_changed; /* since it was last saved */
};

/* The page was read with EXTRACT_PRINT. */
struct likeness likeness_of(const struct page *page);
/* Whether the page still has nearly all the earlier words, as a revised page has and a stand-in has not. */
bool likeness_survives_in(const struct likeness *earlier, const struct page *page);

/* Adds the witness, or renews what is known of its URL. */
void evidence_add_witness(struct evidence *evidence, const struct witness *witness);
void evidence_set_login_page(struct evidence *evidence, const struct url *url);

json_t *evidence_save(const struct evidence *evidence);
void evidence_load(struct evidence *evidence, const json_t *saved);
void evidence_release(struct evidence *evidence);
