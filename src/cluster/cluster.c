#include "cluster/cluster.h"

#include "cluster/attempt_limiter.h"
#include "cluster/file_owners.h"
#include "cluster/pace.h"
#include "cluster/shared_login.h"

/* In milliseconds. Each origin lengthens the intervals, so the database's share of the work stays small. */
enum {
    SYNC_INTERVAL = 20,
    LIST_INTERVAL = 50,
    QUEUES_PER_MILLISECOND = 4,
    MAX_INTERVAL = 1000,
};

struct cluster {
    struct cluster_options crawl;
    struct pace pace;
    struct cipher cipher;
    struct shared_login shared_login;
    struct attempt_limiter *attempt_limiter;
    unsigned workers;
    uint64_t synced_at, listed_at;
    uint64_t quota_published; /* how much of the crawl's `quota_used` is in the job's sum */
};

struct frontier *cluster_join(const struct settings *settings, const struct scope *scope, const char *folder,
                              struct error *error)
{
    static const char *const layouts[] = {
        [LAYOUT_HOST] = "host", [LAYOUT_SIMPLE] = "simple", [LAYOUT_FULL] = "full", [LAYOUT_FLAT] = "flat"};
    struct buf terms = {0};
    scope_describe(scope, &terms);
    if (settings->output.formats & FORMAT_MIRROR)
        buf_printf(&terms, "a mirror with --layout %s%s\n", layouts[settings->output.layout],
                   settings->output.no_rewrite ? " and --no-rewrite" : "");
    if (settings->browser.render)
        buf_add(&terms, S("--render\n"));
    if (settings->network.quota)
        buf_printf(&terms, "--quota %llu\n", (unsigned long long)settings->network.quota);
    struct frontier *frontier = frontier_join(&settings->state, folder, buf_str(&terms), error);
    buf_release(&terms);
    if (!frontier || file_owners_mark_mirror(frontier, &settings->output, error))
        return frontier;
    frontier_close(frontier);
    return NULL;
}

struct cluster *cluster_new(const struct cluster_options *options)
{
    struct network *network = options->network;
    struct cluster *cluster = mem_alloc(sizeof *cluster);
    *cluster = (struct cluster){
        .crawl = *options,
        .cipher = {.auth = &network->settings->auth, .salt = frontier_salt(options->batcher->frontier)},
        .attempt_limiter = attempt_limiter_new(network, options->batcher, &cluster->cipher),
        .workers = 1,
        .quota_published = *options->quota_used,
    };
    pace_init(&cluster->pace, &network->scheduler);
    sessions_set_login_method(options->sessions, shared_login_init(&cluster->shared_login, network,
                                                                   options->batcher, &cluster->cipher));
    return cluster;
}

void cluster_free(struct cluster *cluster)
{
    if (!cluster)
        return;
    pace_release(&cluster->pace);
    shared_login_release(&cluster->shared_login);
    attempt_limiter_free(cluster->attempt_limiter);
    cipher_release(&cluster->cipher);
    free(cluster);
}

size_t cluster_prefetch_size(const struct cluster *cluster, const struct origin_queue *queue)
{
    return pace_prefetch_size(&cluster->pace, queue, cluster->workers);
}

static void request_sync(struct cluster *cluster, enum requesters requesters)
{
    const struct cluster_options *crawl = &cluster->crawl;
    struct batch *batch = &crawl->batcher->next;
    batch->syncs = true;
    pace_request_slots(&cluster->pace, requesters, &batch->sync, &batch->arena);
    shared_login_request_slot(&cluster->shared_login, requesters == REQUESTERS_LEAVING, &batch->sync,
                              &batch->arena);
    attempt_limiter_request_slot(cluster->attempt_limiter, requesters == REQUESTERS_LEAVING, &batch->sync,
                                 &batch->arena);
    if (crawl->network->settings->network.quota)
        batch->sync.bytes = *crawl->quota_used - cluster->quota_published;
    cluster->quota_published = *crawl->quota_used;
}

/* If the interval has passed since `*last`, starts the next one. */
static bool is_due(const struct cluster *cluster, uint64_t *last, uint64_t interval)
{
    uint64_t now = uv_now(&cluster->crawl.network->loop);
    interval = MIN(interval + cluster->pace.shares.count / QUEUES_PER_MILLISECOND, MAX_INTERVAL);
    if (now - *last < interval)
        return false;
    *last = now;
    return true;
}

void cluster_poll(struct cluster *cluster, bool has_tasks)
{
    const struct cluster_options *crawl = &cluster->crawl;
    struct batch *batch = &crawl->batcher->next;
    if (crawl->batcher->is_busy || network_is_stopping(crawl->network))
        return;
    /* The others add URLs too, and a crawl looks for them by itself only when it has nothing left. */
    if (has_tasks && is_due(cluster, &cluster->listed_at, LIST_INTERVAL))
        batch->lists_origins = true;
    if (is_due(cluster, &cluster->synced_at, SYNC_INTERVAL))
        request_sync(cluster, REQUESTERS_ALL);
    else if (batch->lease_requests.count || cluster->pace.urgent.count ||
             shared_login_is_urgent(&cluster->shared_login) || attempt_limiter_poll(cluster->attempt_limiter))
        request_sync(cluster, REQUESTERS_URGENT);
    if (batch->syncs || batch->additions.count)
        crawl->publish(crawl->context, cluster->workers);
}

void cluster_batch_served(struct cluster *cluster, const struct batch *batch)
{
    const struct cluster_options *crawl = &cluster->crawl;
    const struct sync *sync = &batch->sync;
    if (!batch->syncs || crawl->batcher->has_failed)
        return;
    cluster->workers = sync->workers;
    uint64_t rate = crawl->network->settings->network.limit_rate;
    if (rate)
        client_set_rate(crawl->network->client, MAX(rate / sync->workers, 1));
    *crawl->quota_used = sync->run_bytes + (*crawl->quota_used - cluster->quota_published);
    cluster->quota_published = sync->run_bytes;
    VEC_EACH (message, &sync->received) {
        if (crawl->receive(crawl->context, message))
            continue;
        shared_login_receive(&cluster->shared_login, message);
        attempt_limiter_receive(cluster->attempt_limiter, message);
    }
    pace_take_grants(&cluster->pace, sync);
    if (network_is_stopping(crawl->network))
        return;
    shared_login_take_grant(&cluster->shared_login, sync);
    attempt_limiter_take_grant(cluster->attempt_limiter, sync);
}

bool cluster_leave(struct cluster *cluster, struct error *error)
{
    const struct cluster_options *crawl = &cluster->crawl;
    struct batch *batch = &crawl->batcher->next;
    shared_login_publish_refusal(&cluster->shared_login);
    request_sync(cluster, REQUESTERS_LEAVING);
    return frontier_publish(crawl->batcher->frontier, batch->messages.items, batch->messages.count, error) &&
           frontier_sync(crawl->batcher->frontier, &batch->sync, &batch->arena, error);
}
