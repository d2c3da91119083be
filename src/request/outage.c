#include "request/outage.h"

#include "base/log.h"
#include "request/retry.h"

enum {
    MAX_FAILURES_IN_A_ROW = 4,
    MAX_OUTAGES_PER_CALL = 8, /* its own request may be what brings the server down */
    /* In seconds. */
    MAX_PROBE_INTERVAL = 4,
    MIN_WAIT_PER_RETRY = 30,
    MAX_WAIT = 3600,
};

static const double MIN_PROBE_INTERVAL = 0.5;

struct outage {
    struct network *network;
    struct origin_queue *queue;
    struct arena arena;
    struct url good_url;
    uint64_t first_worked_at, began_at; /* by the loop's clock */
    uint64_t failures;                  /* so far */
    uint64_t cleared_failures;          /* those after which a request was sent that worked */

    struct list held; /* pages */
    struct page probe;
    struct job job;
    double interval; /* since the last probe; 0 until one has failed */
    str verdict;
};

void outage_note_good_page(struct network *network, struct origin_queue *queue, const struct url *url)
{
    if (queue->outage || !network->settings->network.retries)
        return;
    struct outage *outage = queue->outage = mem_zeroed(1, sizeof *outage);
    outage->network = network;
    outage->queue = queue;
    outage->good_url = url_copy(&outage->arena, url);
    outage->first_worked_at = uv_now(&network->loop);
    VEC_PUSH(&network->outages, outage);
}

uint64_t outage_failures(const struct origin_queue *queue)
{
    return queue->outage ? queue->outage->failures : 0;
}

str outage_verdict(const struct origin_queue *queue)
{
    return queue->outage ? queue->outage->verdict : (str){0};
}

/* Some sites answer 500 to a session that has ended, and that is for the session to handle. */
static bool is_unavailable(const struct page *page)
{
    const struct response *response = &page->call.response;
    return response_is_worth_retrying(response) && !(page->login && response->status == 500);
}

static void deliver_held(struct outage *outage, bool was_down)
{
    struct list held = list_take(&outage->held);
    outage->cleared_failures = outage->failures;
    outage->interval = 0;
    scheduler_end_probing(outage->queue);
    for (struct list_node *node; (node = list_shift(&held));) {
        struct page *page = CONTAINER_OF(node, struct page, among_held);
        page->call.is_retry_free = was_down && page->call.outages++ < MAX_OUTAGES_PER_CALL;
        page_deliver(page);
    }
}

/* The longer a crawl has run, the more is lost by giving it up. */
static double max_wait(const struct outage *outage)
{
    double worked = (double)(outage->began_at - outage->first_worked_at) / 1000;
    return MIN(MAX(worked, MIN_WAIT_PER_RETRY * outage->network->settings->network.retries), MAX_WAIT);
}

static void give_up(struct outage *outage, const char *cause, double waited)
{
    outage->verdict = str_of(arena_printf(
        &outage->arena, "the site was down for %.0f s (%s); the same command tries again", waited, cause));
    log_warning("%s is given up: %s", outage->queue->origin.ptr, outage->verdict.ptr);
    scheduler_drop_pace(outage->queue);
    deliver_held(outage, false);
}

static void probe_again(struct outage *outage, const char *cause)
{
    double interval = MIN(MAX(outage->interval * 2, MIN_PROBE_INTERVAL), MAX_PROBE_INTERVAL);
    if (interval >= MAX_PROBE_INTERVAL && outage->interval < MAX_PROBE_INTERVAL)
        log_info("%s is down (%s); waiting up to %.0f s for it.", outage->queue->origin.ptr, cause,
                 max_wait(outage));
    outage->interval = interval;
    scheduler_pause(outage->queue, interval);
    scheduler_probe(outage->queue, &outage->job);
}

static void probe_answered(struct call *call)
{
    struct outage *outage = CONTAINER_OF(page_arrived(call), struct outage, probe);
    double waited = (double)(uv_now(&outage->network->loop) - outage->began_at) / 1000;
    bool is_down = is_unavailable(&outage->probe);
    struct buf cause = {0};
    page_describe_failure(&outage->probe, &cause);
    bool has_stopped = network_stops_at(outage->network, call);
    page_release(&outage->probe);
    if (has_stopped || !is_down) {
        /* Under a rate limit, the probe has used up what the wait had earned. */
        scheduler_pause(outage->queue, outage->interval);
        deliver_held(outage, outage->interval > 0);
    } else if (waited < max_wait(outage)) {
        probe_again(outage, buf_cstr(&cause));
    } else {
        give_up(outage, buf_cstr(&cause), waited);
    }
    buf_release(&cause);
}

/* It goes as the same user as the request that failed, since a rate limit may be that user's. */
static void send_probe(struct job *job)
{
    struct outage *outage = CONTAINER_OF(job, struct outage, job);
    const struct page *first = CONTAINER_OF(outage->held.first, struct page, among_held);
    const struct call *failed = &first->call;
    outage->probe.login = first->login;
    outage->probe.queue = outage->queue;
    outage->probe.call = (struct call){.request.url = outage->good_url,
                                       .jar = failed->jar,
                                       .anonymous = failed->anonymous,
                                       .origin_crawled = failed->origin_crawled,
                                       .public_only = failed->public_only,
                                       .pages_only = true,
                                       .is_never_stored = true,
                                       .done = probe_answered};
    page_send(&outage->probe, outage->network);
}

static bool suggests_outage(const struct outage *outage, const struct response *response)
{
    /* A rate limiter that names no pause lets some requests through, so its refusals are never in a row. */
    if (response_says_busy(response) && response_retry_after(response) <= 0)
        return true;
    unsigned tries = outage->network->settings->network.retries + 1;
    return outage->failures - outage->cleared_failures >= MIN(tries, MAX_FAILURES_IN_A_ROW);
}

bool outage_holds(struct page *page)
{
    struct outage *outage = page->queue->outage;
    const struct call *call = &page->call;
    if (!outage || page == &outage->probe || outage->verdict.len || network_is_stopping(outage->network))
        return false;
    if (!is_unavailable(page) || call->is_retry_free) {
        /* An answer that was under way when others failed says nothing about the origin since then. */
        outage->cleared_failures = MAX(outage->cleared_failures, page->earlier_failures);
        return false;
    }
    outage->failures++;
    if (call->request.method || (!outage->held.count && !suggests_outage(outage, &call->response)))
        return false;
    list_append(&outage->held, &page->among_held);
    if (outage->held.count == 1) {
        outage->began_at = uv_now(&outage->network->loop);
        outage->job.done = send_probe;
        scheduler_probe(outage->queue, &outage->job);
    }
    return true;
}

void outages_abandon(struct network *network)
{
    VEC_EACH (outage, &network->outages)
        if ((*outage)->held.count)
            deliver_held(*outage, false);
}

void outages_release(struct network *network)
{
    VEC_EACH (outage, &network->outages) {
        arena_release(&(*outage)->arena);
        free(*outage);
    }
    VEC_RELEASE(&network->outages);
}
