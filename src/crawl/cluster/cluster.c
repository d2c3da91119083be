#include "crawl/cluster/cluster.h"

#include "crawl/cluster/holders.h"
#include "crawl/cluster/pace.h"
#include "crawl/cluster/relay.h"
#include "crawl/cluster/trials.h"
#include "crawl/crawl_private.h"

/* In milliseconds. Each lane lengthens the intervals, so the database's share of the work stays small. */
enum {
    MEETING_INTERVAL = 20,
    SURVEY_INTERVAL = 50,
    LANES_PER_MILLISECOND = 4,
    LONGEST_INTERVAL = 1000,
};

enum {
    /* A lone worker tells of traps only at first, when others are likely to be starting too. */
    MOST_TOLD_ALONE = 256 << 10
};

struct cluster {
    struct crawl *crawl;
    struct pace pace;
    struct seal seal;
    struct relay relay;
    struct trials *trials;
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
    if (!frontier || holders_sign_mirror(frontier, &settings->output, error))
        return frontier;
    frontier_close(frontier);
    return NULL;
}

static bool may_send(struct lane *lane)
{
    const struct crawl *crawl = lane->scheduler->context;
    return pace_allows(&crawl->cluster->pace, lane);
}

struct cluster *cluster_new(struct crawl *crawl)
{
    struct cluster *cluster = mem_alloc(sizeof *cluster);
    *cluster = (struct cluster){
        .crawl = crawl,
        .pace = {.scheduler = &crawl->network.scheduler},
        .seal = {.auth = &crawl->settings->auth, .salt = frontier_salt(crawl->frontier)},
        .relay = {.store = &crawl->store, .seal = &cluster->seal, .turn.name = "login"},
        .trials = trials_new(&crawl->store, &cluster->seal),
        .workers = 1,
        .quota_told = crawl->quota_used,
        .moves_told = crawl->roots.moves.len,
        .trap_journal = crawl->traps ? traps_keep_journal(crawl->traps) : NULL,
    };
    crawl->network.scheduler.may_send = may_send;
    sessions_share_logins(crawl->sessions, &cluster->relay);
    return cluster;
}

void cluster_free(struct cluster *cluster)
{
    if (!cluster)
        return;
    pace_release(&cluster->pace);
    relay_release(&cluster->relay);
    trials_free(cluster->trials);
    seal_release(&cluster->seal);
    free(cluster);
}

size_t cluster_appetite(const struct cluster *cluster, const struct lane *lane)
{
    return pace_appetite(&cluster->pace, lane, cluster->workers);
}

/* What another worker needs in order to judge the URLs that this one finds. */
static void tell_lessons(struct cluster *cluster)
{
    struct crawl *crawl = cluster->crawl;
    str moves = str_skip(buf_str(&crawl->roots.moves), cluster->moves_told);
    if (moves.len)
        store_tell(&crawl->store, (struct news){.topic = S(NOTE_MOVES), .body = moves});
    cluster->moves_told = crawl->roots.moves.len;

    struct buf *journal = cluster->trap_journal;
    if (!journal || !journal->len)
        return;
    if (cluster->workers > 1 || cluster->trap_bytes_told < MOST_TOLD_ALONE)
        store_tell(&crawl->store, (struct news){.topic = S(NOTE_TRAPS), .body = buf_str(journal)});
    cluster->trap_bytes_told += journal->len;
    journal->len = 0;
}

static void hear(struct cluster *cluster, const struct news *news)
{
    struct crawl *crawl = cluster->crawl;
    if (str_eq(news->topic, S(NOTE_MOVES))) {
        bool has_told_all = cluster->moves_told == crawl->roots.moves.len;
        roots_repeat_moves(crawl, news->body);
        if (has_told_all)
            cluster->moves_told = crawl->roots.moves.len;
    } else if (str_eq(news->topic, S(NOTE_LOGINS))) {
        sessions_merge(crawl->sessions, news->body);
    } else if (crawl->traps && str_eq(news->topic, S(NOTE_TRAPS))) {
        traps_replay(crawl->traps, news->body);
    } else {
        relay_hear(&cluster->relay, news);
        trials_hear(cluster->trials, news);
    }
}

static void call_meeting(struct cluster *cluster, enum bidders bidders)
{
    struct crawl *crawl = cluster->crawl;
    struct round *round = &crawl->store.next;
    round->meets = true;
    pace_bid(&cluster->pace, bidders, &round->meeting, &round->arena);
    relay_bid(&cluster->relay, bidders == BIDDERS_LEAVING, &round->meeting, &round->arena);
    trials_bid(cluster->trials, bidders == BIDDERS_LEAVING, &round->meeting, &round->arena);
    if (crawl->settings->network.quota)
        round->meeting.bytes = crawl->quota_used - cluster->quota_told;
    cluster->quota_told = crawl->quota_used;
}

/* Moves `*last` on if it is. */
static bool is_due(const struct cluster *cluster, uint64_t *last, uint64_t interval)
{
    uint64_t now = uv_now(&cluster->crawl->network.loop);
    interval = MIN(interval + cluster->pace.shares.count / LANES_PER_MILLISECOND, LONGEST_INTERVAL);
    if (now - *last < interval)
        return false;
    *last = now;
    return true;
}

void cluster_take_turn(struct cluster *cluster)
{
    struct crawl *crawl = cluster->crawl;
    struct round *round = &crawl->store.next;
    if (crawl->store.is_busy || network_is_stopping(&crawl->network))
        return;
    /* The others add URLs too, and a crawl looks for them by itself only when it has nothing left. */
    if (crawl->all_tasks.count && is_due(cluster, &cluster->surveyed_at, SURVEY_INTERVAL))
        round->surveys = true;
    if (is_due(cluster, &cluster->met_at, MEETING_INTERVAL))
        call_meeting(cluster, BIDDERS_ALL);
    else if (round->demands.count || cluster->pace.urgent.count || relay_is_urgent(&cluster->relay) ||
             trials_are_urgent(cluster->trials))
        call_meeting(cluster, BIDDERS_URGENT);
    if (round->meets || round->offers.count)
        tell_lessons(cluster);
}

void cluster_round_served(struct cluster *cluster, const struct round *round)
{
    struct crawl *crawl = cluster->crawl;
    const struct meeting *meeting = &round->meeting;
    if (!round->meets || crawl->store.has_failed)
        return;
    cluster->workers = meeting->workers;
    uint64_t rate = crawl->settings->network.limit_rate;
    if (rate)
        client_set_rate(crawl->network.client, MAX(rate / meeting->workers, 1));
    crawl->quota_used = meeting->run_bytes + (crawl->quota_used - cluster->quota_told);
    cluster->quota_told = meeting->run_bytes;
    VEC_EACH (news, &meeting->heard)
        hear(cluster, news);
    pace_take_grants(&cluster->pace, meeting);
    if (network_is_stopping(&crawl->network))
        return;
    relay_take_grant(&cluster->relay, meeting);
    trials_take_grant(cluster->trials, meeting);
}

bool cluster_withdraw(struct cluster *cluster, struct error *error)
{
    struct crawl *crawl = cluster->crawl;
    struct round *round = &crawl->store.next;
    relay_tell_refusal(&cluster->relay);
    call_meeting(cluster, BIDDERS_LEAVING);
    return frontier_tell(crawl->frontier, round->news.items, round->news.count, error) &&
           frontier_meet(crawl->frontier, &round->meeting, &round->arena, error);
}
