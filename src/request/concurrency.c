#include "request/concurrency.h"

#include <math.h>

#include "base/mem.h"

enum {
    MIN_LIMIT = 2, /* one is answered while the other travels */
    MIN_ROUND_SAMPLES = 16,
    MIN_ROUND_TIME = 500,
    MIN_QUEUE_TIME = 50, /* no visitor notices less */
    MIN_REST = 4,        /* rounds between trials */
    MAX_REST = 64,
};

static const double MIN_QUEUE_RATIO = 1.5; /* of a latency to the least */
static const double MIN_GAIN = 1.25;       /* in throughput, for twice the requests */

void concurrency_init(struct concurrency *concurrency, unsigned max)
{
    *concurrency =
        (struct concurrency){.limit = max, .max = max, .min_latency = INFINITY, .next_rest = MIN_REST};
}

static bool may_be_queueing(const struct concurrency *concurrency, double latency)
{
    return latency > concurrency->min_latency + MIN_QUEUE_TIME &&
           latency > concurrency->min_latency * MIN_QUEUE_RATIO;
}

/* By Little's law, throughput is the limit divided by the latency. */
static unsigned better_limit(const struct concurrency *concurrency, struct measurement low,
                             struct measurement high)
{
    bool gains = high.limit * low.latency > MIN_GAIN * low.limit * high.latency;
    return gains || !may_be_queueing(concurrency, high.latency) ? high.limit : low.limit;
}

static void begin_trial(struct concurrency *concurrency, struct measurement now)
{
    bool may_raise = now.limit < concurrency->max;
    bool may_lower = now.limit > MIN_LIMIT && may_be_queueing(concurrency, now.latency);
    if (!may_raise && !may_lower)
        return;
    concurrency->before_trial = now;
    concurrency->tries_more = may_raise && (concurrency->tries_more || !may_lower);
    concurrency->limit =
        concurrency->tries_more ? MIN(now.limit * 2, concurrency->max) : MAX(now.limit / 2, MIN_LIMIT);
}

static void end_trial(struct concurrency *concurrency, struct measurement now)
{
    struct measurement before = concurrency->before_trial;
    concurrency->before_trial.limit = 0;
    concurrency->limit = concurrency->tries_more ? better_limit(concurrency, before, now)
                                                 : better_limit(concurrency, now, before);
    if (concurrency->limit == now.limit) {
        concurrency->next_rest = MIN_REST;
        return;
    }
    concurrency->tries_more = !concurrency->tries_more;
    concurrency->rounds_to_rest = concurrency->next_rest;
    concurrency->next_rest = MIN(concurrency->next_rest * 2, MAX_REST);
}

static void end_round(struct concurrency *concurrency, uint64_t now)
{
    struct measurement measured = {concurrency->limit, concurrency->latency_sum / concurrency->samples};
    concurrency->round_began_at = now;
    concurrency->samples = 0;
    concurrency->latency_sum = 0;
    if (concurrency->before_trial.limit)
        end_trial(concurrency, measured);
    else if (concurrency->rounds_to_rest)
        concurrency->rounds_to_rest--;
    else
        begin_trial(concurrency, measured);
}

void concurrency_add_sample(struct concurrency *concurrency, const struct latency_sample *sample)
{
    concurrency->min_latency = MIN(concurrency->min_latency, sample->latency);
    if (!concurrency->round_began_at)
        concurrency->round_began_at = sample->sent_at;
    if (!sample->is_saturated || sample->sent_at < concurrency->round_began_at)
        return;
    concurrency->latency_sum += sample->latency;
    if (++concurrency->samples >= MIN_ROUND_SAMPLES &&
        sample->arrived_at >= concurrency->round_began_at + MIN_ROUND_TIME)
        end_round(concurrency, sample->arrived_at);
}
