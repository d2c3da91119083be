/*
 * The frontier, off the network thread. Requests gather while one batch is being served and go together in
 * the next, so batches grow with the load, and an idle crawl waits for nothing. A waiter's `done` is called
 * on the loop when its batch is over; what a request points to must last until then.
 */
#pragma once

#include "base/pool.h"
#include "frontier/shared.h"

struct lookup {
    const url_id *ids;
    size_t count;
    struct arena *arena;
    struct entry *entries;
};

struct metadata {
    str name, value;
    bool is_own; /* see frontier_write_own_metadata() */
};

/* Served in the order of its fields. */
struct batch {
    VEC(struct message) messages;
    VEC(struct add_request *) additions;
    VEC(struct limit_check *) limit_checks;
    VEC(struct lookup) lookups;
    VEC(const struct entry *) completions;
    VEC(struct metadata) metadata;
    VEC(url_id) requeued;
    bool commits;
    bool lists_origins;
    VEC(struct lease_request) lease_requests;
    bool syncs;
    struct sync sync;

    struct tally tally; /* after a commit or a list of origins */
    VEC(str) origins;   /* those with URLs to lease */
    struct list leased; /* for the `lease` hook to fill */

    struct list waiters;
    struct arena arena; /* holds the vectors */
};

struct batcher_hooks {
    void *context;
    /* On the frontier's thread, for each URL that is leased. */
    void (*lease)(void *context, struct batch *batch, const struct entry *entry);
    /* On the loop, before the batch's waiters. They are not called if the batch has failed. */
    void (*served)(void *context, struct batch *batch);
    /* On the loop: batcher_serve() should be called soon. */
    void (*wake)(void *context);
};

struct batcher {
    struct frontier *frontier;
    struct batcher_hooks hooks;
    struct batch next; /* where requests gather */

    struct pool *thread;
    struct job job;
    struct batch current;
    bool is_busy;
    bool has_failed; /* then nothing more is served */
    struct error error;
};

#define BATCH_ADD(batch, field, ...) VEC_PUSH_IN(&(batch)->arena, &(batch)->field, __VA_ARGS__)

void batcher_init(struct batcher *batcher, uv_loop_t *loop, struct frontier *frontier,
                  struct batcher_hooks hooks);
void batcher_release(struct batcher *batcher);

void batcher_wait(struct batcher *batcher, struct job *waiter, void (*done)(struct job *));
/* Copies the value. It lasts with the next commit. */
void batcher_write_metadata(struct batcher *batcher, const char *name, str value);
void batcher_write_own_metadata(struct batcher *batcher, const char *name, str value);
/* Copies the message, for the other workers of a shared job. It goes with the next batch. */
void batcher_publish(struct batcher *batcher, struct message message);
/* Starts the next batch, if there is one and the last is over. */
void batcher_serve(struct batcher *batcher);
bool batcher_is_idle(const struct batcher *batcher);
