#include "crawl/store.h"

void store_init(struct store *store)
{
    store->thread = pool_new(&store->network->loop, 1);
}

void store_release(struct store *store)
{
    pool_free(store->thread);
    arena_release(&store->next.arena);
}

void store_wait(struct store *store, struct job *waiter, void (*done)(struct job *))
{
    waiter->done = done;
    list_append(&store->next.waiters, &waiter->node);
    scheduler_request_turn(&store->network->scheduler);
}

void store_note(struct store *store, const char *name, str value)
{
    ROUND_ADD(&store->next, notes, (struct note){str_of(name), arena_str(&store->next.arena, value), false});
}

void store_own_note(struct store *store, const char *name, str value)
{
    store_note(store, name, value);
    VEC_LAST(&store->next.notes)->is_own = true;
}

void store_tell(struct store *store, struct news news)
{
    news.topic = arena_str(&store->next.arena, news.topic);
    news.body = arena_str(&store->next.arena, news.body);
    ROUND_ADD(&store->next, news, news);
}

static void take_origin(void *context, str origin)
{
    struct round *round = context;
    ROUND_ADD(round, origins, arena_str(&round->arena, origin));
}

static void take_lease(void *context, size_t demand_index, const struct entry *entry)
{
    struct store *store = context;
    store->hooks.lease(store->hooks.context, &store->current, demand_index, entry);
}

static bool answer_questions(struct frontier *frontier, struct round *round, struct error *error)
{
    if (round->offers.count && !frontier_add(frontier, round->offers.items, round->offers.count, error))
        return false;
    if (round->charges.count && !frontier_charge(frontier, round->charges.items, round->charges.count, error))
        return false;
    VEC_EACH (lookup, &round->lookups)
        if (!frontier_get(frontier, lookup->ids, lookup->count, lookup->arena, lookup->entries, error))
            return false;
    return true;
}

static bool record_results(struct frontier *frontier, struct round *round, struct error *error)
{
    if (round->completions.count &&
        !frontier_complete(frontier, round->completions.items, round->completions.count, error))
        return false;
    VEC_EACH (note, &round->notes)
        if (!(note->is_own ? frontier_write_own_note : frontier_write_note)(frontier, note->name, note->value,
                                                                            error))
            return false;
    if (round->requeued.count &&
        !frontier_requeue(frontier, round->requeued.items, round->requeued.count, error))
        return false;
    return !round->commits || frontier_commit(frontier, error);
}

static bool find_work(struct store *store, struct round *round, struct error *error)
{
    struct frontier *frontier = store->frontier;
    if ((round->commits || round->surveys) && !frontier_tally(frontier, &round->tally, error))
        return false;
    if (round->surveys && !frontier_list_origins(frontier, take_origin, round, error))
        return false;
    return !round->demands.count ||
           frontier_lease(frontier, round->demands.items, round->demands.count, take_lease, store, error);
}

static void serve_round(struct job *job)
{
    struct store *store = CONTAINER_OF(job, struct store, job);
    struct round *round = &store->current;
    if (frontier_tell(store->frontier, round->news.items, round->news.count, &store->error) &&
        answer_questions(store->frontier, round, &store->error) &&
        record_results(store->frontier, round, &store->error) && find_work(store, round, &store->error) &&
        round->meets)
        frontier_meet(store->frontier, &round->meeting, &round->arena, &store->error);
}

static void end_round(struct job *job)
{
    struct store *store = CONTAINER_OF(job, struct store, job);
    struct round *round = &store->current;
    store->is_busy = false;
    store->has_failed = store->error.fault != FAULT_NONE;
    if (store->has_failed)
        network_stop(store->network, &store->error);
    store->hooks.served(store->hooks.context, round);
    for (struct list_node *node; !store->has_failed && (node = list_shift(&round->waiters));) {
        struct job *waiter = CONTAINER_OF(node, struct job, node);
        waiter->done(waiter);
    }
    arena_release(&round->arena);
    scheduler_request_turn(&store->network->scheduler);
}

static bool has_requests(const struct store *store)
{
    const struct round *next = &store->next;
    return !store->has_failed &&
           (next->waiters.count || next->demands.count || next->surveys || next->commits || next->meets);
}

void store_serve(struct store *store)
{
    if (store->is_busy || !has_requests(store))
        return;
    store->is_busy = true;
    store->current = store->next;
    store->next = (struct round){0};
    pool_submit(store->thread, &store->job, serve_round, end_round);
}

bool store_is_idle(const struct store *store)
{
    return !store->is_busy && !has_requests(store);
}
