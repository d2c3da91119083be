/*
 * When a tab may move inside an application, and need not load it again: between pages of like folders that
 * are served the same shell, once a page of such a folder has come out the same both ways. Pure.
 */
#pragma once

#include "base/map.h"
#include "url/url.h"

/* What all tabs have learned. Zeroed, it is empty and ready. */
struct move_trials {
    struct map by_place;
};

/* One tab's. Zeroed, it is ready. */
struct mover {
    uint64_t place;      /* of the application that still runs in the tab; 0 if it must be loaded */
    uint64_t last_words; /* the hash of the last page's text */
    unsigned moves;
    bool has_moved;      /* to the present page */
    struct trial *trial; /* that the present page is for; or NULL */
};

uint64_t move_place_of(const struct url *url, str shell);

/* Whether to move to a page of that place, which is 0 for a page that is always loaded. */
bool mover_begin(struct mover *mover, struct move_trials *trials, uint64_t place);
/* Takes the hash of the page's text. False if the page must now be loaded, and this be called again. */
bool mover_accept(struct mover *mover, uint64_t words, bool has_settled);
/* The page is over, whether it was accepted or not. */
void mover_end(struct mover *mover);
