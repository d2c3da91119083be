#include "cluster/cluster.h"

#include "cluster/attempt_limiter.h"
#include "cluster/file_owners.h"
#include "cluster/pace.h"
#include "cluster/shared_login.h"
#include "crawl/crawl_private.h"

/* In milliseconds. Each lane lengthens the intervals, so the database's share of the work stays small. */
enum {
    SYNC_INTERVAL = 20,
    SURVEY_INTERVAL = 50,
    QUEUES_PER_MILLISECOND = 4,
    MAX_INTERVAL = 1000,
};

enum {
    /* A lone worker tells of traps only at first, when others are likely to be starting too. */
    MAX_TOLD_ALONE = 256 << 10
};

struct cluster {
    struct crawl *crawl;
    struct pace pace;
    struct cipher cipher;
    struct shared_login shared_login;
    struct attempt_limiter *attempt_limiter;
    unsigned workers;
    uint64_t met_at, surveyed_at;
    uint64_t quota_told; /* how much of the crawl's `quota_used` is in the job's sum */
    size_t moves_told;
    struct buf *trap_journal; /* or NULL */
    size_t trap_bytes_told;
};

struct frontier *cluster_join(struct crawl *crawl, struct error *error)
{
    static const char *const layouts[] = {
        [LAYOUT_HOST] = "host", [LAYOUT_SIMPLE] = "simple", [LAYOUT_FULL] = "full", [LAYOUT_FLAT] = "flat"};
    const struct settings *settings = crawl->settings;
    struct buf terms = {0};
    scope_describe(crawl->scope, &terms);
    if (settings->output.formats & FORMAT_MIRROR)
        buf_printf(&terms, "a mirror with --layout %s%s\n", layouts[settings->output.layout],
                   settings->output.no_rewrite ? " and --no-rewrite" : "");
    if (settings->browser.render)
        buf_add(&terms, S("--render\n"));
    if (settings->network.quota)
        buf_printf(&terms, "--quota %llu\n", (unsigned long long)settings->network.quota);
    struct frontier *frontier = frontier_join(&settings->state, crawl->folder.state, buf_str(&terms), error);
    buf_release(&terms);
    if (!frontier || file_owners_sign_mirror(frontier, &settings->output, error))
        return frontier;
    frontier_close(frontier);
    return NULL;
}

static bool may_send(struct origin_queue *queue)
{
    const struct crawl *crawl = queue->scheduler->context;
    return pace_allows(&crawl->cluster->pace, queue);
}

struct cluster *cluster_new(struct crawl *crawl)
{
    struct cluster *cluster = mem_alloc(sizeof *cluster);
    *cluster = (struct cluster){
        .crawl = crawl,
        .pace = {.scheduler = &crawl->network.scheduler},
        .cipher = {.auth = &crawl->settings->auth, .salt = frontier_salt(crawl->frontier)},
        .shared_login = {.batcher = &crawl->batcher, .cipher = &cluster->cipher, .turn.name = "login"},
        .attempt_limiter = attempt_limiter_new(&crawl->batcher, &cluster->cipher),
        .workers = 1,
        .quota_told = crawl->quota_used,
        .moves_told = crawl->roots.moves.len,
        .trap_journal = crawl->traps ? traps_keep_journal(crawl->traps) : NULL,
    };
    crawl->network.scheduler.may_send = may_send;
    sessions_share_logins(crawl->sessions, &cluster->shared_login);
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

/* What another worker needs in order to judge the URLs that this one finds. */
static void tell_lessons(struct cluster *cluster)
{
    struct crawl *crawl = cluster->crawl;
    str moves = str_skip(buf_str(&crawl->roots.moves), cluster->moves_told);
    if (moves.len)
        batcher_publish(&crawl->batcher, (struct message){.topic = S(META_MOVES), .body = moves});
    cluster->moves_told = crawl->roots.moves.len;

    struct buf *journal = cluster->trap_journal;
    if (!journal || !journal->len)
        return;
    if (cluster->workers > 1 || cluster->trap_bytes_told < MAX_TOLD_ALONE)
        batcher_publish(&crawl->batcher, (struct message){.topic = S(META_TRAPS), .body = buf_str(journal)});
    cluster->trap_bytes_told += journal->len;
    journal->len = 0;
}

static void receive(struct cluster *cluster, const struct message *news)
{
    struct crawl *crawl = cluster->crawl;
    if (str_eq(news->topic, S(META_MOVES))) {
        bool has_told_all = cluster->moves_told == crawl->roots.moves.len;
        roots_repeat_moves(crawl, news->body);
        if (has_told_all)
            cluster->moves_told = crawl->roots.moves.len;
    } else if (str_eq(news->topic, S(META_LOGINS))) {
        sessions_merge(crawl->sessions, news->body);
    } else if (crawl->traps && str_eq(news->topic, S(META_TRAPS))) {
        traps_replay(crawl->traps, news->body);
    } else {
        shared_login_receive(&cluster->shared_login, news);
        attempt_limiter_receive(cluster->attempt_limiter, news);
    }
}

static void call_sync(struct cluster *cluster, enum requesters requesters)
{
    struct crawl *crawl = cluster->crawl;
    struct batch *batch = &crawl->batcher.next;
    batch->syncs = true;
    pace_slot_request(&cluster->pace, requesters, &batch->sync, &batch->arena);
    shared_login_slot_request(&cluster->shared_login, requesters == REQUESTERS_LEAVING, &batch->sync,
                              &batch->arena);
    attempt_limiter_slot_request(cluster->attempt_limiter, requesters == REQUESTERS_LEAVING, &batch->sync,
                                 &batch->arena);
    if (crawl->settings->network.quota)
        batch->sync.bytes = crawl->quota_used - cluster->quota_told;
    cluster->quota_told = crawl->quota_used;
}

/* Moves `*last` on if it is. */
static bool is_due(const struct cluster *cluster, uint64_t *last, uint64_t interval)
{
    uint64_t now = uv_now(&cluster->crawl->network.loop);
    interval = MIN(interval + cluster->pace.shares.count / QUEUES_PER_MILLISECOND, MAX_INTERVAL);
    if (now - *last < interval)
        return false;
    *last = now;
    return true;
}

void cluster_take_turn(struct cluster *cluster)
{
    struct crawl *crawl = cluster->crawl;
    struct batch *batch = &crawl->batcher.next;
    if (crawl->batcher.is_busy || network_is_stopping(&crawl->network))
        return;
    /* The others add URLs too, and a crawl looks for them by itself only when it has nothing left. */
    if (crawl->all_tasks.count && is_due(cluster, &cluster->surveyed_at, SURVEY_INTERVAL))
        batch->surveys = true;
    if (is_due(cluster, &cluster->met_at, SYNC_INTERVAL))
        call_sync(cluster, REQUESTERS_ALL);
    else if (batch->lease_requests.count || cluster->pace.urgent.count ||
             shared_login_is_urgent(&cluster->shared_login) ||
             attempt_limiter_are_urgent(cluster->attempt_limiter))
        call_sync(cluster, REQUESTERS_URGENT);
    if (batch->syncs || batch->additions.count)
        tell_lessons(cluster);
}

void cluster_batch_served(struct cluster *cluster, const struct batch *batch)
{
    struct crawl *crawl = cluster->crawl;
    const struct sync *sync = &batch->sync;
    if (!batch->syncs || crawl->batcher.has_failed)
        return;
    cluster->workers = sync->workers;
    uint64_t rate = crawl->settings->network.limit_rate;
    if (rate)
        client_set_rate(crawl->network.client, MAX(rate / sync->workers, 1));
    crawl->quota_used = sync->run_bytes + (crawl->quota_used - cluster->quota_told);
    cluster->quota_told = sync->run_bytes;
    VEC_EACH (news, &sync->received)
        receive(cluster, news);
    pace_take_grants(&cluster->pace, sync);
    if (network_is_stopping(&crawl->network))
        return;
    shared_login_take_grant(&cluster->shared_login, sync);
    attempt_limiter_take_grant(cluster->attempt_limiter, sync);
}

bool cluster_withdraw(struct cluster *cluster, struct error *error)
{
    struct crawl *crawl = cluster->crawl;
    struct batch *batch = &crawl->batcher.next;
    shared_login_tell_refusal(&cluster->shared_login);
    call_sync(cluster, REQUESTERS_LEAVING);
    return frontier_publish(crawl->frontier, batch->news.items, batch->news.count, error) &&
           frontier_sync(crawl->frontier, &batch->sync, &batch->arena, error);
}
