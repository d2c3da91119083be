/* Opens DIR, and brings its state in line with today's settings. */
#include "base/codec.h"
#include "crawl/crawl_private.h"

struct second_chances {
    bool for_skipped;
    VEC(url_id) ids;
};

static bool read_metadata(struct crawl *crawl, const char *name, str *value, struct error *error)
{
    struct buf note = {0};
    bool is_own = strcmp(name, META_CHECKPOINT) == 0;
    bool ok = (is_own ? frontier_read_own_metadata : frontier_read_metadata)(crawl->frontier, str_of(name),
                                                                             &note, error);
    *value = arena_str(&crawl->arena, buf_str(&note));
    buf_release(&note);
    return ok;
}

static bool open_output(struct crawl *crawl, struct error *error)
{
    struct mirror_shape shape;
    bool differs = false;
    struct output_options options = {
        .settings = &crawl->settings->output,
        .network = &crawl->settings->network,
        .spool = crawl->folder.spool,
        .run = crawl->run.number,
    };
    if (!mirror_shape_adopt(crawl->frontier, crawl->settings, &crawl->arena, &shape, &differs, error) ||
        !read_metadata(crawl, META_CHECKPOINT, &options.mark, error))
        return false;
    /* A new run rechecks every URL anyway. */
    if ((differs || crawl->run.is_resumed) &&
        !frontier_require_formats(crawl->frontier, crawl->formats, differs ? FORMAT_MIRROR : 0, error))
        return false;
    options.naming = shape.naming;
    crawl->output = output_open(&options, error);
    return crawl->output != NULL;
}

static bool collect_second_chance(void *context, const struct entry *entry, struct error *error)
{
    (void)error;
    struct second_chances *chances = context;
    if (entry->pending == PENDING_NONE &&
        (entry->state == STATE_FAILED || (entry->state == STATE_SKIPPED && chances->for_skipped)))
        VEC_PUSH(&chances->ids, entry->id);
    return true;
}

static bool note_scope(struct crawl *crawl, bool *has_changed, struct error *error)
{
    struct buf scope = {0};
    str before;
    scope_describe(crawl->scope, &scope);
    buf_printf(&scope, "quota %llu\n", (unsigned long long)crawl->settings->network.quota);
    struct hash128 hash = hash128(buf_str(&scope), 0);
    scope.len = 0;
    hex_encode(&scope, (str){(const char *)&hash, sizeof hash});
    bool ok = read_metadata(crawl, META_SCOPE, &before, error) &&
              frontier_write_metadata(crawl->frontier, S(META_SCOPE), buf_str(&scope), error);
    *has_changed = !str_eq(before, buf_str(&scope));
    buf_release(&scope);
    return ok;
}

/* Whatever stopped the crawl may have failed some URLs first, and other options may admit skipped ones. */
static bool give_second_chances(struct crawl *crawl, struct error *error)
{
    struct second_chances chances = {0};
    if (!note_scope(crawl, &chances.for_skipped, error) ||
        !frontier_tally(crawl->frontier, &crawl->tally, error))
        return false;
    if (!crawl->run.is_resumed || crawl->run.is_joined || crawl->run.is_finished ||
        !(chances.for_skipped || crawl->tally.states[STATE_FAILED]))
        return true;
    bool ok = frontier_scan(crawl->frontier, false, collect_second_chance, &chances, error) &&
              frontier_requeue(crawl->frontier, chances.ids.items, chances.ids.count, error);
    VEC_RELEASE(&chances.ids);
    return ok;
}

static bool recall_lessons(struct crawl *crawl, struct error *error)
{
    struct session_hooks hooks = {.context = crawl, .opened = origin_opened, .settled = task_settled};
    str logins, cuts, quota;
    if (!read_metadata(crawl, META_LOGINS, &logins, error) ||
        !read_metadata(crawl, META_TRAPS, &cuts, error) || !read_metadata(crawl, META_QUOTA, &quota, error))
        return false;
    crawl->sessions = sessions_new(&crawl->network, &hooks, logins);
    if (crawl->traps) {
        traps_load_cuts(crawl->traps, cuts);
        crawl->committer.trap_cuts_saved = traps_cut_count(crawl->traps);
    }
    if (crawl->run.is_resumed)
        str_to_u64(quota, &crawl->quota_used);
    return crawl->run.is_resumed || frontier_write_metadata(crawl->frontier, S(META_QUOTA), S(""), error);
}

bool crawl_open_state(struct crawl *crawl, struct error *error)
{
    const struct state_settings *state = &crawl->settings->state;
    crawl->frontier = state->database ? cluster_join(crawl, error)
                                      : frontier_open(state, crawl->folder.state, FRONTIER_WRITE, error);
    return crawl->frontier && frontier_begin_run(crawl->frontier, &crawl->run, error) &&
           open_output(crawl, error) && give_second_chances(crawl, error) && roots_plant(crawl, error) &&
           recall_lessons(crawl, error) && redirects_recall(crawl, error) &&
           frontier_commit(crawl->frontier, error);
}
