#include "crawl/cluster/pace.h"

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
    struct lane *lane;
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
    return share->lane->next_at > MAX(now, share->known_pause);
}

bool pace_allows(struct pace *pace, struct lane *lane)
{
    uint64_t now = uv_now(pace->scheduler->loop);
    if (!lane->share) {
        lane->share = ARENA_NEW(&pace->arena, struct share);
        lane->share->lane = lane;
    }
    struct share *share = lane->share;
    /* The pauses of a delay matter only to whoever has the next turn. */
    if (!share->is_in_line || (!lane->delay && has_untold_pause(share, now)))
        hurry(pace, share);
    if (!share->is_listed)
        list_append(&pace->shares, &share->node);
    share->is_listed = true;
    share->wanted_at = now;
    return lane->in_flight < share->slots && now < share->valid_until;
}

size_t pace_appetite(const struct pace *pace, const struct lane *lane, unsigned workers)
{
    size_t lanes = MAX(pace->shares.count, 1);
    size_t slots = lane->delay ? 1 : MAX(MIN(lane->window / workers, pace->scheduler->capacity / lanes), 1);
    return 2 * (slots + (lane->share ? lane->share->recent_requests : 0));
}

static void sample(struct share *share, uint64_t now)
{
    if (now - share->sampled_at < SAMPLE_PERIOD)
        return;
    uint64_t requests = share->lane->requests - share->requests_before_sample;
    share->recent_requests = requests * SAMPLE_PERIOD / (now - share->sampled_at);
    share->requests_before_sample = share->lane->requests;
    share->sampled_at = now;
}

/* A turn has at least one request, however long the delay, unless the lane is free to send and does not. */
static bool has_had_its_turn(const struct share *share, uint64_t now)
{
    bool has_sent = share->lane->requests > share->requests_before_turn;
    uint64_t since = has_sent ? share->turn_began_at : MAX(share->turn_began_at, share->lane->next_at);
    return share->slots && share->is_contested && now >= since + TURN;
}

static struct bid make_bid(struct share *share, bool is_leaving, uint64_t now)
{
    const struct lane *lane = share->lane;
    bool seeks_solitude = !is_leaving && now < lane->solitude_until;
    bool wants = !is_leaving && (seeks_solitude || lane->pages.first || lane->errands.first ||
                                 now - share->wanted_at < LINGER);
    struct bid bid = {
        .name = lane->origin,
        .limit = wants ? lane->window : 0,
        .is_exclusive = lane->delay > 0 || seeks_solitude,
        .yields = wants && !seeks_solitude && has_had_its_turn(share, now),
        .pause = has_untold_pause(share, now) ? lane->next_at - now : 0,
    };
    share->is_in_line = wants;
    if (!wants || bid.yields)
        share->slots = 0;
    bid.holding = MAX(share->slots, lane->in_flight);
    share->known_pause = lane->next_at;
    sample(share, now);
    return bid;
}

void pace_bid(struct pace *pace, enum bidders bidders, struct meeting *meeting, struct arena *arena)
{
    pace->bid_at = uv_now(pace->scheduler->loop);
    pace->bidding.count = 0;
    VEC_EACH (share, &pace->urgent) {
        (*share)->is_urgent = false;
        if (bidders == BIDDERS_URGENT)
            VEC_PUSH(&pace->bidding, *share);
    }
    pace->urgent.count = 0;
    if (bidders != BIDDERS_URGENT)
        LIST_EACH (node, &pace->shares)
            VEC_PUSH(&pace->bidding, CONTAINER_OF(node, struct share, node));
    VEC_EACH (share, &pace->bidding)
        VEC_PUSH_IN(arena, &meeting->bids, make_bid(*share, bidders == BIDDERS_LEAVING, pace->bid_at));
}

static void take_grant(struct pace *pace, struct share *share, const struct bid *bid)
{
    struct lane *lane = share->lane;
    uint64_t now = uv_now(pace->scheduler->loop);
    uint64_t rests_until = now + bid->pause_left + 1; /* the loop's clock rounds down */
    if (bid->pause_left && rests_until > lane->next_at)
        share->known_pause = lane->next_at = rests_until;
    if (!share->slots) {
        share->turn_began_at = now;
        share->requests_before_turn = lane->requests;
    }
    share->slots = bid->granted;
    lane->is_alone = bid->is_exclusive && bid->granted && now < lane->solitude_until;
    share->is_contested = bid->is_contested;
    share->valid_until = pace->bid_at + GRANT_LIFETIME;

    if (!bid->limit && !bid->holding && !share->is_urgent) {
        list_remove(&pace->shares, &share->node);
        share->is_listed = false;
        share->recent_requests = 0;
    }
    if (lane->pages.first || lane->errands.first)
        scheduler_wake(lane);
}

void pace_take_grants(struct pace *pace, const struct meeting *meeting)
{
    for (size_t i = 0; i < pace->bidding.count; i++)
        take_grant(pace, pace->bidding.items[i], &meeting->bids.items[i]);
    pace->bidding.count = 0;
}
