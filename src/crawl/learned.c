#include "crawl/learned.h"

#include "request/rendered_sites.h"

enum {
    /* A lone worker publishes routes only at first, when others are likely to be starting too. */
    MAX_PUBLISHED_ALONE = 256 << 10
};

bool learned_load(struct learned *learned, struct crawl_state *state, struct error *error)
{
    str logins, routes, moves, quota, verdicts, applications;
    if (!state_read_metadata(state, META_APPLICATIONS, &applications, error) ||
        !state_read_metadata(state, META_VARIANTS, &verdicts, error) ||
        !state_read_metadata(state, META_LOGINS, &logins, error) ||
        !state_read_metadata(state, META_ROUTES, &routes, error) ||
        !state_read_metadata(state, META_MOVES, &moves, error) ||
        !state_read_metadata(state, META_QUOTA, &quota, error))
        return false;
    applications_merge(learned->network, applications);
    learned->applications_saved = learned->network->applications.len;
    variants_merge(learned->variants, verdicts);
    learned->verdicts_saved = learned->variants->verdicts.len;
    sessions_merge(learned->sessions, logins);
    roots_repeat_moves(learned->roots, moves);
    learned->moves_published = learned->roots->moves.len;
    routes_load_verdicts(learned->routes, routes);
    learned->route_verdicts_saved = routes_verdict_count(learned->routes);
    learned->route_journal =
        frontier_is_shared(state->frontier) ? routes_keep_journal(learned->routes) : NULL;
    if (!state->run.is_resumed)
        return frontier_write_metadata(state->frontier, S(META_QUOTA), S(""), error);
    str_to_u64(quota, &learned->budget->quota_used);
    return true;
}

static void save_verdicts(struct learned *learned)
{
    str verdicts = buf_str(&learned->variants->verdicts), news = str_skip(verdicts, learned->verdicts_saved);
    if (!news.len)
        return;
    learned->verdicts_saved = verdicts.len;
    batcher_write_metadata(learned->batcher, META_VARIANTS, verdicts);
    if (frontier_is_shared(learned->batcher->frontier))
        batcher_publish(learned->batcher, (struct message){.topic = S(META_VARIANTS), .body = news});
}

static void save_applications(struct learned *learned)
{
    str lines = buf_str(&learned->network->applications);
    if (lines.len == learned->applications_saved)
        return;
    learned->applications_saved = lines.len;
    batcher_write_metadata(learned->batcher, META_APPLICATIONS, lines);
    if (frontier_is_shared(learned->batcher->frontier))
        batcher_publish(learned->batcher, (struct message){.topic = S(META_APPLICATIONS), .body = lines});
}

void learned_save(struct learned *learned)
{
    struct batcher *batcher = learned->batcher;
    struct buf value = {0};
    save_verdicts(learned);
    save_applications(learned);
    if (sessions_save(learned->sessions, &value)) {
        batcher_write_metadata(batcher, META_LOGINS, buf_str(&value));
        if (frontier_is_shared(batcher->frontier))
            batcher_publish(batcher, (struct message){.topic = S(META_LOGINS), .body = buf_str(&value)});
    }
    if (routes_verdict_count(learned->routes) != learned->route_verdicts_saved) {
        learned->route_verdicts_saved = routes_verdict_count(learned->routes);
        value.len = 0;
        routes_save_verdicts(learned->routes, &value);
        batcher_write_metadata(batcher, META_ROUTES, buf_str(&value));
    }
    if (learned->roots->moves.len != learned->moves_saved) {
        learned->moves_saved = learned->roots->moves.len;
        batcher_write_metadata(batcher, META_MOVES, buf_str(&learned->roots->moves));
    }
    if (learned->budget->quota) {
        value.len = 0;
        buf_add_u64(&value, learned->budget->quota_used);
        batcher_write_metadata(batcher, META_QUOTA, buf_str(&value));
    }
    buf_release(&value);
}

/* What another worker needs in order to judge the URLs that this one finds. */
void learned_publish(void *context, unsigned workers)
{
    struct learned *learned = context;
    str moves = str_skip(buf_str(&learned->roots->moves), learned->moves_published);
    if (moves.len)
        batcher_publish(learned->batcher, (struct message){.topic = S(META_MOVES), .body = moves});
    learned->moves_published = learned->roots->moves.len;

    struct buf *journal = learned->route_journal;
    if (!journal || !journal->len)
        return;
    if (workers > 1 || learned->route_bytes_published < MAX_PUBLISHED_ALONE)
        batcher_publish(learned->batcher,
                        (struct message){.topic = S(META_ROUTES), .body = buf_str(journal)});
    learned->route_bytes_published += journal->len;
    journal->len = 0;
}

bool learned_receive(void *context, const struct message *message)
{
    struct learned *learned = context;
    if (str_eq(message->topic, S(META_MOVES))) {
        bool has_published_all = learned->moves_published == learned->roots->moves.len;
        roots_repeat_moves(learned->roots, message->body);
        if (has_published_all)
            learned->moves_published = learned->roots->moves.len;
    } else if (str_eq(message->topic, S(META_VARIANTS))) {
        variants_merge(learned->variants, message->body);
    } else if (str_eq(message->topic, S(META_APPLICATIONS))) {
        applications_merge(learned->network, message->body);
    } else if (str_eq(message->topic, S(META_LOGINS))) {
        sessions_merge(learned->sessions, message->body);
    } else if (str_eq(message->topic, S(META_ROUTES))) {
        routes_replay(learned->routes, message->body);
    } else {
        return false;
    }
    return true;
}

/* --- Templates. --- */

static bool load_template(void *frontier, str origin, struct buf *template, struct error *error)
{
    struct buf name = {0};
    buf_printf(&name, META_TEMPLATE " %.*s", STR_ARG(origin));
    bool ok = frontier_read_metadata(frontier, buf_str(&name), template, error);
    buf_release(&name);
    return ok;
}

static bool replace_template(void *frontier, str origin, str old, str template, struct error *error)
{
    struct buf name = {0};
    buf_printf(&name, META_TEMPLATE " %.*s", STR_ARG(origin));
    bool ok = frontier_replace_metadata(frontier, buf_str(&name), old, template, error);
    buf_release(&name);
    return ok;
}

struct template_keeper learned_template_keeper(struct frontier *frontier)
{
    return (struct template_keeper){frontier, load_template, replace_template};
}
