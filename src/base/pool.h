/*
 * Threads that work for an event loop. Jobs start in the order submitted, so a pool of one thread is a serial
 * queue. Jobs are handed over and back in batches, once a turn of the loop, because waking a thread costs
 * more than most jobs do. Call everything here from the loop's thread.
 */
#pragma once

#include <uv.h>

#include "base/error.h"
#include "base/list.h"

struct pool;

/* Embed it in what it works on, and get back with CONTAINER_OF. */
struct job {
    struct list_node node;
    void (*work)(struct job *job); /* on a thread of the pool */
    void (*done)(struct job *job); /* afterwards, on the loop */
};

bool pool_init_loop(uv_loop_t *loop, struct error *error);

/* Threads start when they are first needed. A pool keeps its loop running only while it has jobs. */
struct pool *pool_new(uv_loop_t *loop, unsigned threads);
void pool_submit(struct pool *pool, struct job *job, void (*work)(struct job *), void (*done)(struct job *));
/* Jobs whose `done` has not been called yet. */
size_t pool_load(const struct pool *pool);
/* The pool must be idle. Its memory is freed in the loop's next turn. */
void pool_free(struct pool *pool);
