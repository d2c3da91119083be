/*
 * What a crawl learns along the way: how logins show, routes, moved roots and the quota used. It is saved
 * with the pages that it was learned from, loaded by later runs, and passed among the workers of a shared
 * job.
 */
#pragma once

#include "crawl/budget.h"
#include "crawl/roots.h"
#include "crawl/state.h"
#include "crawl/variants.h"
#include "frontier/batcher.h"
#include "routes/routes.h"

struct learned {
    struct network *network;
    struct batcher *batcher;
    struct sessions *sessions;
    struct routes *routes;
    struct roots *roots;
    struct budget *budget;
    struct variants *variants;

    size_t route_verdicts_saved, moves_saved, verdicts_saved, applications_saved;
    /* In a shared job. */
    struct buf *route_journal;
    size_t route_bytes_published, moves_published;
};

bool learned_load(struct learned *learned, struct crawl_state *state, struct error *error);
/* Adds what is new to the next batch. */
void learned_save(struct learned *learned);

/* Templates are learned at the finish, when no batch is served any more, so they go straight to the frontier.
 */
struct template_keeper learned_template_keeper(struct frontier *frontier);

/* The cluster's hooks, with a `struct learned` as their context. */
void learned_publish(void *context, unsigned workers);
bool learned_receive(void *context, const struct message *message);
