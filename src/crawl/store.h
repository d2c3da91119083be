/*
 * The frontier, off the network thread. Requests gather while one round is being served and go together in
 * the next, so batches grow with the load, and an idle crawl waits for nothing. A waiter's `done` is called
 * on the loop when its round is over; what a request points to must last until then.
 */
#pragma once

#include "crawl/network/network.h"
#include "frontier/crew.h"

struct lookup {
    const url_id *ids;
    size_t count;
    struct arena *arena;
    struct entry *entries;
};

struct note {
    str name, value;
    bool is_own; /* see frontier_write_own_note() */
};

/* Served in the order of its fields. */
struct round {
    VEC(struct news) news;
    VEC(struct offer *) offers;
    VEC(struct charge *) charges;
    VEC(struct lookup) lookups;
    VEC(const struct entry *) completions;
    VEC(struct note) notes;
    VEC(url_id) requeued;
    bool commits;
    bool surveys; /* fills `origins` */
    VEC(struct demand) demands;
    bool meets;
    struct meeting meeting;

    struct tally tally; /* after a commit or a survey */
    VEC(str) origins;   /* those with URLs to lease */
    struct list leased; /* for the `lease` hook to fill */

    struct list waiters;
    struct arena arena; /* holds the vectors */
};

struct store_hooks {
    void *context;
    /* On the store's thread, for each URL of a round's demands. */
    void (*lease)(void *context, struct round *round, size_t demand_index, const struct entry *entry);
    /* On the loop, before the round's waiters. */
    void (*served)(void *context, struct round *round);
};

struct store {
    struct network *network;
    struct frontier *frontier;
    struct store_hooks hooks;
    struct round next; /* where requests gather */

    struct pool *thread;
    struct job job;
    struct round current;
    bool is_busy;
    bool has_failed; /* then the network is stopping, and nothing more is served */
    struct error error;
};

#define ROUND_ADD(round, field, ...) VEC_PUSH_IN(&(round)->arena, &(round)->field, __VA_ARGS__)

/* Set the fields up to `hooks` first. */
void store_init(struct store *store);
void store_release(struct store *store);

void store_wait(struct store *store, struct job *waiter, void (*done)(struct job *));
/* Copies the value. It lasts with the next commit. */
void store_note(struct store *store, const char *name, str value);
void store_own_note(struct store *store, const char *name, str value);
/* Copies the news, for the other workers of a shared job. It goes with the next round. */
void store_tell(struct store *store, struct news news);
/* Starts the next round, if there is one and the last is over. */
void store_serve(struct store *store);
bool store_is_idle(const struct store *store);
