#include "cluster/pace.h"

/* In milliseconds. */
enum {
    TIME_SLICE = 400,
    LINGER = 100, /* a queue that is empty for a moment keeps its slots */
    SAMPLE_PERIOD = 100,
    /* A worker that was paused or cut off stops using its slots well before they go to another. */
    GRANT_LIFETIME = SILENCE_LIMIT_SECONDS * 1000 / 2,
};

/* One queue's part in its origin's slots. Times are the loop's. */
struct share {
    struct origin_queue *queue;
    struct list_node node;
    bool is_listed, is_urgent, is_queued, is_contested;

    unsigned slots;
    uint64_t valid_until;
    uint64_t wanted_at;
    uint64_t slice_began_at, requests_before_slice;
    uint64_t known_pause; /* the end of the origin's pause, as far as the job knows it */

    uint64_t sampled_at, requests_before_sample;
    uint64_t recent_requests; /* in a sample period */
};

void pace_release(struct pace *pace)
{
    VEC_RELEASE(&pace->urgent);
    VEC_RELEASE(&pace->requesting);
    arena_release(&pace->arena);
}

static void mark_urgent(struct pace *pace, struct share *share)
{
    if (!share->is_urgent)
        VEC_PUSH(&pace->urgent, share);
    share->is_urgent = true;
}

static bool has_unpublished_pause(const struct share *share, uint64_t now)
{
    return share->queue->next_at > MAX(now, share->known_pause);
}

static bool may_send(void *context, struct origin_queue *queue)
{
    struct pace *pace = context;
    uint64_t now = uv_now(pace->scheduler->loop);
    if (!queue->share) {
        queue->share = ARENA_NEW(&pace->arena, struct share);
        queue->share->queue = queue;
    }
    struct share *share = queue->share;
    /* The pauses of a delay matter only to the worker that has the next time slice. */
    if (!share->is_queued || (!queue->delay && has_unpublished_pause(share, now)))
        mark_urgent(pace, share);
    if (!share->is_listed)
        list_append(&pace->shares, &share->node);
    share->is_listed = true;
    share->wanted_at = now;
    return queue->in_flight < share->slots && now < share->valid_until;
}

void pace_init(struct pace *pace, struct scheduler *scheduler)
{
    *pace = (struct pace){.scheduler = scheduler};
    scheduler_set_send_gate(scheduler, (struct send_gate){may_send, pace});
}

size_t pace_prefetch_size(const struct pace *pace, const struct origin_queue *queue, unsigned workers)
{
    size_t queues = MAX(pace->shares.count, 1);
    size_t slots =
        queue->delay ? 1 : MAX(MIN(queue->window / workers, pace->scheduler->capacity / queues), 1);
    return 2 * (slots + (queue->share ? queue->share->recent_requests : 0));
}

static void sample(struct share *share, uint64_t now)
{
    if (now - share->sampled_at < SAMPLE_PERIOD)
        return;
    uint64_t requests = share->queue->requests - share->requests_before_sample;
    share->recent_requests = requests * SAMPLE_PERIOD / (now - share->sampled_at);
    share->requests_before_sample = share->queue->requests;
    share->sampled_at = now;
}

/* A time slice has at least one request, however long the delay, unless the queue could send and does not. */
static bool has_used_its_slice(const struct share *share, uint64_t now)
{
    bool has_sent = share->queue->requests > share->requests_before_slice;
    uint64_t since = has_sent ? share->slice_began_at : MAX(share->slice_began_at, share->queue->next_at);
    return share->slots && share->is_contested && now >= since + TIME_SLICE;
}

static struct slot_request make_slot_request(struct share *share, bool is_leaving, uint64_t now)
{
    const struct origin_queue *queue = share->queue;
    bool seeks_exclusive_access = !is_leaving && now < queue->exclusive_access_until;
    bool wants = !is_leaving && (seeks_exclusive_access || queue->pages.first ||
                                 queue->internal_requests.first || now - share->wanted_at < LINGER);
    struct slot_request slot_request = {
        .name = queue->origin,
        .limit = wants ? queue->window : 0,
        .is_exclusive = queue->delay > 0 || seeks_exclusive_access,
        .yields = wants && !seeks_exclusive_access && has_used_its_slice(share, now),
        .pause = has_unpublished_pause(share, now) ? queue->next_at - now : 0,
    };
    share->is_queued = wants;
    if (!wants || slot_request.yields)
        share->slots = 0;
    slot_request.holding = MAX(share->slots, queue->in_flight);
    share->known_pause = queue->next_at;
    sample(share, now);
    return slot_request;
}

void pace_request_slots(struct pace *pace, enum requesters requesters, struct sync *sync, struct arena *arena)
{
    pace->requested_at = uv_now(pace->scheduler->loop);
    pace->first_request = sync->slot_requests.count;
    pace->requesting.count = 0;
    VEC_EACH (share, &pace->urgent) {
        (*share)->is_urgent = false;
        if (requesters == REQUESTERS_URGENT)
            VEC_PUSH(&pace->requesting, *share);
    }
    pace->urgent.count = 0;
    if (requesters != REQUESTERS_URGENT)
        LIST_EACH (node, &pace->shares)
            VEC_PUSH(&pace->requesting, CONTAINER_OF(node, struct share, node));
    VEC_EACH (share, &pace->requesting)
        VEC_PUSH_IN(arena, &sync->slot_requests,
                    make_slot_request(*share, requesters == REQUESTERS_LEAVING, pace->requested_at));
}

static void take_grant(struct pace *pace, struct share *share, const struct slot_request *slot_request)
{
    struct origin_queue *queue = share->queue;
    uint64_t now = uv_now(pace->scheduler->loop);
    uint64_t paused_until = now + slot_request->pause_left + 1; /* the loop's clock rounds down */
    if (slot_request->pause_left && paused_until > queue->next_at)
        share->known_pause = queue->next_at = paused_until;
    if (!share->slots) {
        share->slice_began_at = now;
        share->requests_before_slice = queue->requests;
    }
    share->slots = slot_request->granted;
    queue->has_exclusive_access =
        slot_request->is_exclusive && slot_request->granted && now < queue->exclusive_access_until;
    share->is_contested = slot_request->is_contested;
    share->valid_until = pace->requested_at + GRANT_LIFETIME;

    if (!slot_request->limit && !slot_request->holding && !share->is_urgent) {
        list_remove(&pace->shares, &share->node);
        share->is_listed = false;
        share->recent_requests = 0;
    }
    if (queue->pages.first || queue->internal_requests.first)
        scheduler_wake(queue);
}

void pace_take_grants(struct pace *pace, const struct sync *sync)
{
    for (size_t i = 0; i < pace->requesting.count; i++)
        take_grant(pace, pace->requesting.items[i], &sync->slot_requests.items[pace->first_request + i]);
    pace->requesting.count = 0;
}
