/*
 * What a URL will turn out to be, by the latest answers of its route. A page is rewritten before its links
 * are fetched, and each right guess spares link_fixup.c a file.
 */
#pragma once

#include "crawl/seen_cache.h"
#include "model/document.h"

enum {
    GUESSED_ROUTES = 4096
};

/* Zeroed, it is ready. Routes that share a slot take it from each other. */
struct guesses {
    struct route_outcome {
        uint32_t route;
        uint8_t suffix;
        uint8_t repeats; /* how many answers in a row were like this one */
        bool has_file;
    } slots[GUESSED_ROUTES];
};

void guesses_note_answer(struct guesses *guesses, const struct entry *entry);
/* Sets what links to an awaited URL open until it has been fetched. */
void guesses_apply(const struct guesses *guesses, const struct link *link, uint32_t blanks,
                   struct cached_url *awaited);
