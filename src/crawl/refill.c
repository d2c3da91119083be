#include "crawl/refill.h"

#include "model/watermarks.h"

enum {
    SHARED_PREFETCH = MAX_PREFETCHED / 4, /* divided among the active origins */
    PREFETCH_PER_CONNECTION = 16,
    MIN_PREFETCH = 2,
};

static size_t prefetch_size(const struct refill *refill, const struct origin *origin)
{
    size_t wanted = PREFETCH_PER_CONNECTION * (size_t)(origin->queue->delay ? 1 : origin->queue->window);
    if (refill->cluster)
        wanted = cluster_prefetch_size(refill->cluster, origin->queue);
    return MAX(MIN(wanted, SHARED_PREFETCH / MAX(refill->active_origins, 1)), MIN_PREFETCH);
}

/*
 * Views wait while content is still being found, so that their routes are known before the first is
 * requested. In a logged-in crawl, so do the links that may yet turn out to be controls.
 */
static enum priority last_allowed(const struct origin *origin)
{
    const unsigned *unfinished = origin->tasks.unfinished;
    if (unfinished[PRIORITY_CONTENT] && origin->session)
        return PRIORITY_CONTENT;
    return unfinished[PRIORITY_CONTENT] || unfinished[PRIORITY_UNSURE] ? PRIORITY_ASSET : PRIORITY_VIEW;
}

/* The URLs at hand that a new one of this priority would have to wait for. */
static size_t prefetched_until(const struct origin *origin, enum priority last)
{
    size_t count = 0;
    for (enum priority priority = 0; priority <= last; priority++)
        count += origin->tasks.prefetched[priority];
    return count;
}

static bool has_room_for(const struct refill *refill, const struct origin *origin, enum priority priority)
{
    return priority <= last_allowed(origin) &&
           prefetched_until(origin, priority) <= prefetch_size(refill, origin) / 2;
}

void refill_check(struct refill *refill, struct origin *origin)
{
    size_t prefetched = tasks_prefetched(&origin->tasks);
    bool is_active = origin->may_have_work || origin->is_low || prefetched > 0;
    if (is_active && !origin->is_active)
        refill->active_origins++;
    else if (!is_active && origin->is_active)
        refill->active_origins--;
    origin->is_active = is_active;
    if (origin->may_have_work && !origin->is_low && has_room_for(refill, origin, origin->next_priority) &&
        origin->tasks.in[TASK_RETRY_WAIT] < MAX_RETRYING_PER_ORIGIN) {
        origin->is_low = true;
        list_append(&refill->low, &origin->among_low);
        scheduler_request_poll(origin->queue->scheduler);
    }
}

void refill_expect_work(struct refill *refill, struct origin *origin, enum priority priority)
{
    origin->next_priority = origin->may_have_work ? MIN(origin->next_priority, priority) : priority;
    origin->may_have_work = true;
    refill_check(refill, origin);
}

void refill_repeat(struct refill *refill, url_id id)
{
    VEC_PUSH(&refill->repeats, id);
}

void refill_repeat_once(struct refill *refill, url_id id)
{
    struct map_slot *slot = map_put(&refill->repeated_once, BYTES_OF(id));
    if (!slot->value)
        refill_repeat(refill, id);
    slot->value = refill;
}

void refill_request_leases(struct refill *refill)
{
    for (size_t room = budget_lease_room(refill->budget); refill->low.first && room;) {
        struct origin *origin = CONTAINER_OF(list_shift(&refill->low), struct origin, among_low);
        enum priority last = PRIORITY_VIEW;
        while (last > PRIORITY_CONTENT && !has_room_for(refill, origin, last))
            last--;
        size_t prefetched = prefetched_until(origin, last);
        size_t wanted = MAX(prefetch_size(refill, origin), prefetched + 1) - prefetched;
        origin->is_low = origin->may_have_work = false;
        BATCH_ADD(&refill->batcher->next, lease_requests,
                  (struct lease_request){.origin = origin->name, .max_count = wanted, .max_priority = last});
        room -= MIN(wanted, room);
    }
}

void refill_request_origins(struct refill *refill)
{
    VEC_EACH (id, &refill->repeats)
        BATCH_ADD(&refill->batcher->next, requeued, *id);
    refill->repeats.count = 0;
    refill->batcher->next.lists_origins = true;
}

void refill_batch_served(struct refill *refill, const struct batch *batch)
{
    VEC_EACH (request, &batch->lease_requests) {
        struct origin *origin = origins_get(refill->origins, request->origin);
        enum priority served = request->leased ? request->priority : request->max_priority;
        enum priority next = request->leased == request->max_count ? served : served + 1;
        if (next < PRIORITY_COUNT)
            refill_expect_work(refill, origin, next);
        else
            refill_check(refill, origin);
    }
    VEC_EACH (name, &batch->origins)
        refill_expect_work(refill, origins_get(refill->origins, *name), PRIORITY_CONTENT);
}

void refill_release(struct refill *refill)
{
    VEC_RELEASE(&refill->repeats);
    map_release(&refill->repeated_once);
}
