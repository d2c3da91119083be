/*
 * The host and URL limits, which the frontier counts. A URL is counted once all other rules accept it, which
 * takes its origin's robots.txt. So that no origin past the host limit is contacted even for that, a new one
 * first reserves a place, by a dry run.
 */
#pragma once

#include "crawl/refill.h"
#include "crawl/roots.h"

struct limits {
    struct roots *roots;
    struct refill *refill;
    struct batcher *batcher;

    struct host_places *places; /* one for each root, once needed */
};

void limits_release(struct limits *limits);

bool limits_need_host_place(const struct ticket *ticket);
/* Reserves the place, if one is needed, or else counts the URL. Then it calls the ticket's `resume`. */
void limits_check(struct limits *limits, struct ticket *ticket);
/* The ticket has been granted or refused. */
void limits_free_host_place(struct limits *limits, struct ticket *ticket);
