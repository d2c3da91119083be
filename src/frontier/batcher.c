#include "frontier/batcher.h"

void batcher_init(struct batcher *batcher, uv_loop_t *loop, struct frontier *frontier,
                  struct batcher_hooks hooks)
{
    *batcher = (struct batcher){.frontier = frontier, .hooks = hooks, .thread = pool_new(loop, 1)};
}

void batcher_release(struct batcher *batcher)
{
    pool_free(batcher->thread);
    arena_release(&batcher->next.arena);
}

void batcher_wait(struct batcher *batcher, struct job *waiter, void (*done)(struct job *))
{
    waiter->done = done;
    list_append(&batcher->next.waiters, &waiter->node);
    batcher->hooks.wake(batcher->hooks.context);
}

void batcher_write_metadata(struct batcher *batcher, const char *name, str value)
{
    BATCH_ADD(&batcher->next, metadata,
              (struct metadata){str_of(name), arena_str(&batcher->next.arena, value), false});
}

void batcher_write_own_metadata(struct batcher *batcher, const char *name, str value)
{
    batcher_write_metadata(batcher, name, value);
    VEC_LAST(&batcher->next.metadata)->is_own = true;
}

void batcher_publish(struct batcher *batcher, struct message message)
{
    message.topic = arena_str(&batcher->next.arena, message.topic);
    message.body = arena_str(&batcher->next.arena, message.body);
    BATCH_ADD(&batcher->next, messages, message);
}

static void take_origin(void *context, str origin)
{
    struct batch *batch = context;
    BATCH_ADD(batch, origins, arena_str(&batch->arena, origin));
}

static void take_lease(void *context, size_t request_index, const struct entry *entry)
{
    (void)request_index;
    struct batcher *batcher = context;
    batcher->hooks.lease(batcher->hooks.context, &batcher->current, entry);
}

static bool answer_questions(struct frontier *frontier, struct batch *batch, struct error *error)
{
    if (batch->additions.count &&
        !frontier_add(frontier, batch->additions.items, batch->additions.count, error))
        return false;
    if (batch->limit_checks.count &&
        !frontier_check_limits(frontier, batch->limit_checks.items, batch->limit_checks.count, error))
        return false;
    VEC_EACH (lookup, &batch->lookups)
        if (!frontier_get(frontier, lookup->ids, lookup->count, lookup->arena, lookup->entries, error))
            return false;
    return true;
}

static bool record_results(struct frontier *frontier, struct batch *batch, struct error *error)
{
    if (batch->completions.count &&
        !frontier_complete(frontier, batch->completions.items, batch->completions.count, error))
        return false;
    VEC_EACH (note, &batch->metadata)
        if (!(note->is_own ? frontier_write_own_metadata : frontier_write_metadata)(frontier, note->name,
                                                                                    note->value, error))
            return false;
    if (batch->requeued.count &&
        !frontier_requeue(frontier, batch->requeued.items, batch->requeued.count, error))
        return false;
    return !batch->commits || frontier_commit_unsynced(frontier, error);
}

static bool find_work(struct batcher *batcher, struct batch *batch, struct error *error)
{
    struct frontier *frontier = batcher->frontier;
    if ((batch->commits || batch->lists_origins) && !frontier_tally(frontier, &batch->tally, error))
        return false;
    if (batch->lists_origins && !frontier_list_origins(frontier, take_origin, batch, error))
        return false;
    return !batch->lease_requests.count ||
           frontier_lease(frontier, batch->lease_requests.items, batch->lease_requests.count, take_lease,
                          batcher, error);
}

static void serve_batch(struct job *job)
{
    struct batcher *batcher = CONTAINER_OF(job, struct batcher, job);
    struct batch *batch = &batcher->current;
    if (frontier_publish(batcher->frontier, batch->messages.items, batch->messages.count, &batcher->error) &&
        answer_questions(batcher->frontier, batch, &batcher->error) &&
        record_results(batcher->frontier, batch, &batcher->error) &&
        find_work(batcher, batch, &batcher->error) && batch->syncs)
        frontier_sync(batcher->frontier, &batch->sync, &batch->arena, &batcher->error);
}

static void end_batch(struct job *job)
{
    struct batcher *batcher = CONTAINER_OF(job, struct batcher, job);
    struct batch *batch = &batcher->current;
    batcher->is_busy = false;
    batcher->has_failed = batcher->error.fault != FAULT_NONE;
    batcher->hooks.served(batcher->hooks.context, batch);
    for (struct list_node *node; !batcher->has_failed && (node = list_shift(&batch->waiters));) {
        struct job *waiter = CONTAINER_OF(node, struct job, node);
        waiter->done(waiter);
    }
    arena_release(&batch->arena);
    batcher->hooks.wake(batcher->hooks.context);
}

static bool has_requests(const struct batcher *batcher)
{
    const struct batch *next = &batcher->next;
    return !batcher->has_failed && (next->waiters.count || next->lease_requests.count ||
                                    next->lists_origins || next->commits || next->syncs);
}

void batcher_serve(struct batcher *batcher)
{
    if (batcher->is_busy || !has_requests(batcher))
        return;
    batcher->is_busy = true;
    batcher->current = batcher->next;
    batcher->next = (struct batch){0};
    pool_submit(batcher->thread, &batcher->job, serve_batch, end_batch);
}

bool batcher_is_idle(const struct batcher *batcher)
{
    return !batcher->is_busy && !has_requests(batcher);
}
