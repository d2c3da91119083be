#include "cluster/pace.h"

/* In milliseconds. */
enum {
    TURN = 400,
    LINGER = 100, /* a lane that runs dry for a moment keeps its slots */
    SAMPLE_PERIOD = 100,
    /* A worker that was paused or cut off stops using its slots well before they go to another. */
    GRANT_LIFETIME = SILENCE_LIMIT_SECONDS * 1000 / 2,
};

/* One lane's part in its origin's slots. Times are the loop's. */
struct share {
    struct origin_queue *queue;
    struct list_node node;
    bool is_listed, is_urgent, is_in_line, is_contested;

    unsigned slots;
    uint64_t valid_until;
    uint64_t wanted_at;
    uint64_t turn_began_at, requests_before_turn;
    uint64_t known_pause; /* until when the job knows that the origin rests */

    uint64_t sampled_at, requests_before_sample;
    uint64_t recent_requests; /* in a sample period */
};

void pace_release(struct pace *pace)
{
    VEC_RELEASE(&pace->urgent);
    VEC_RELEASE(&pace->bidding);
    arena_release(&pace->arena);
}

static void hurry(struct pace *pace, struct share *share)
{
    if (!share->is_urgent)
        VEC_PUSH(&pace->urgent, share);
    share->is_urgent = true;
}

static bool has_untold_pause(const struct share *share, uint64_t now)
{
    return share->queue->next_at > MAX(now, share->known_pause);
}

bool pace_allows(struct pace *pace, struct origin_queue *queue)
{
    uint64_t now = uv_now(pace->scheduler->loop);
    if (!queue->share) {
        queue->share = ARENA_NEW(&pace->arena, struct share);
        queue->share->queue = queue;
    }
    struct share *share = queue->share;
    /* The pauses of a delay matter only to whoever has the next turn. */
    if (!share->is_in_line || (!queue->delay && has_untold_pause(share, now)))
        hurry(pace, share);
    if (!share->is_listed)
        list_append(&pace->shares, &share->node);
    share->is_listed = true;
    share->wanted_at = now;
    return queue->in_flight < share->slots && now < share->valid_until;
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

/* A turn has at least one request, however long the delay, unless the lane is free to send and does not. */
static bool has_had_its_turn(const struct share *share, uint64_t now)
{
    bool has_sent = share->queue->requests > share->requests_before_turn;
    uint64_t since = has_sent ? share->turn_began_at : MAX(share->turn_began_at, share->queue->next_at);
    return share->slots && share->is_contested && now >= since + TURN;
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
        .yields = wants && !seeks_exclusive_access && has_had_its_turn(share, now),
        .pause = has_untold_pause(share, now) ? queue->next_at - now : 0,
    };
    share->is_in_line = wants;
    if (!wants || slot_request.yields)
        share->slots = 0;
    slot_request.holding = MAX(share->slots, queue->in_flight);
    share->known_pause = queue->next_at;
    sample(share, now);
    return slot_request;
}

void pace_slot_request(struct pace *pace, enum requesters requesters, struct sync *sync, struct arena *arena)
{
    pace->slot_request_at = uv_now(pace->scheduler->loop);
    pace->bidding.count = 0;
    VEC_EACH (share, &pace->urgent) {
        (*share)->is_urgent = false;
        if (requesters == REQUESTERS_URGENT)
            VEC_PUSH(&pace->bidding, *share);
    }
    pace->urgent.count = 0;
    if (requesters != REQUESTERS_URGENT)
        LIST_EACH (node, &pace->shares)
            VEC_PUSH(&pace->bidding, CONTAINER_OF(node, struct share, node));
    VEC_EACH (share, &pace->bidding)
        VEC_PUSH_IN(arena, &sync->slot_requests,
                    make_slot_request(*share, requesters == REQUESTERS_LEAVING, pace->slot_request_at));
}

static void take_grant(struct pace *pace, struct share *share, const struct slot_request *slot_request)
{
    struct origin_queue *queue = share->queue;
    uint64_t now = uv_now(pace->scheduler->loop);
    uint64_t rests_until = now + slot_request->pause_left + 1; /* the loop's clock rounds down */
    if (slot_request->pause_left && rests_until > queue->next_at)
        share->known_pause = queue->next_at = rests_until;
    if (!share->slots) {
        share->turn_began_at = now;
        share->requests_before_turn = queue->requests;
    }
    share->slots = slot_request->granted;
    queue->is_alone =
        slot_request->is_exclusive && slot_request->granted && now < queue->exclusive_access_until;
    share->is_contested = slot_request->is_contested;
    share->valid_until = pace->slot_request_at + GRANT_LIFETIME;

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
    for (size_t i = 0; i < pace->bidding.count; i++)
        take_grant(pace, pace->bidding.items[i], &sync->slot_requests.items[i]);
    pace->bidding.count = 0;
}
