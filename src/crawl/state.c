#include "crawl/state.h"

#include "base/codec.h"
#include "cluster/cluster.h"
#include "crawl/copy_links.h"
#include "crawl/copy_owner.h"
#include "crawl/learned.h"

struct requeued {
    bool for_skipped, for_all;
    VEC(url_id) ids;
};

bool state_read_metadata(struct crawl_state *state, const char *name, str *value, struct error *error)
{
    struct buf bytes = {0};
    bool is_own = strcmp(name, META_CHECKPOINT) == 0 || strcmp(name, META_LINK_RULES) == 0;
    bool ok = (is_own ? frontier_read_own_metadata : frontier_read_metadata)(state->frontier, str_of(name),
                                                                             &bytes, error);
    *value = arena_str(&state->arena, buf_str(&bytes));
    buf_release(&bytes);
    return ok;
}

static bool forget_lost(void *context, const struct entry *entry, struct error *error)
{
    struct crawl_state *state = context;
    struct entry mended = *entry;
    const struct entry *batch[] = {&mended};
    mended.version.formats &= ~output_lost_formats(state->output, entry);
    return mended.version.formats == entry->version.formats || entry->version.file_owner ||
           frontier_amend(state->frontier, batch, 1, error);
}

/* Has what the output has lost fetched again. */
static bool mend_losses(struct crawl_state *state, const struct settings *settings, struct error *error)
{
    return !output_lost_formats(state->output, NULL) ||
           (frontier_scan(state->frontier, false, forget_lost, state, error) &&
            frontier_commit(state->frontier, error) &&
            frontier_require_formats(state->frontier, settings_version_formats(settings), 0, error));
}

static bool open_output(struct crawl_state *state, const struct settings *settings, struct error *error)
{
    struct mirror_shape shape;
    bool differs = false;
    struct output_options options = {
        .settings = &settings->output,
        .network = &settings->network,
        .spool = state->folder.spool,
        .templates = learned_template_keeper(state->frontier),
        .run = state->run.number,
    };
    if (!mirror_shape_adopt(state->frontier, settings, &state->arena, &shape, &differs, error) ||
        !state_read_metadata(state, META_CHECKPOINT, &options.checkpoint, error))
        return false;
    /* A new run rechecks every URL anyway. */
    if ((differs || state->run.is_resumed) &&
        !frontier_require_formats(state->frontier, settings_version_formats(settings),
                                  differs ? FORMAT_MIRROR : 0, error))
        return false;
    options.naming = shape.naming;
    state->output = output_open(&options, error);
    return state->output && mend_losses(state, settings, error);
}

static bool collect_unfinished(void *context, const struct entry *entry, struct error *error)
{
    (void)error;
    struct requeued *requeued = context;
    if (entry->pending == PENDING_NONE &&
        (entry->state == STATE_FAILED || (entry->state == STATE_SKIPPED && requeued->for_skipped) ||
         (entry->state != STATE_MENTIONED && requeued->for_all)))
        VEC_PUSH(&requeued->ids, entry->id);
    return true;
}

static bool save_scope(struct crawl_state *state, const struct settings *settings, const struct scope *rules,
                       bool *has_changed, struct error *error)
{
    struct buf scope = {0};
    str before;
    scope_describe(rules, &scope);
    buf_printf(&scope, "quota %llu\n", (unsigned long long)settings->network.quota);
    struct hash128 hash = hash128(buf_str(&scope), 0);
    scope.len = 0;
    hex_encode(&scope, BYTES_OF(hash));
    bool ok = state_read_metadata(state, META_SCOPE, &before, error) &&
              frontier_write_metadata(state->frontier, S(META_SCOPE), buf_str(&scope), error);
    *has_changed = !str_eq(before, buf_str(&scope));
    buf_release(&scope);
    return ok;
}

static bool requeue(struct crawl_state *state, struct requeued requeued, struct error *error)
{
    bool ok = frontier_scan(state->frontier, false, collect_unfinished, &requeued, error) &&
              frontier_requeue(state->frontier, requeued.ids.items, requeued.ids.count, error);
    VEC_RELEASE(&requeued.ids);
    return ok;
}

bool state_restart_run(struct crawl_state *state, struct error *error)
{
    return requeue(state, (struct requeued){.for_all = true}, error) &&
           frontier_write_metadata(state->frontier, S(META_QUOTA), S(""), error) &&
           frontier_commit(state->frontier, error);
}

/* Whatever stopped the crawl may have failed some URLs first, and other options may admit skipped ones. */
static bool requeue_unfinished(struct crawl_state *state, bool has_scope_changed, struct error *error)
{
    return !state_resumes_alone(state) || !(has_scope_changed || state->tally.states[STATE_FAILED]) ||
           requeue(state, (struct requeued){.for_skipped = has_scope_changed}, error);
}

bool state_open(struct crawl_state *state, const struct settings *settings, const struct scope *scope,
                struct error *error)
{
    if (!folder_init(&state->folder, settings, error))
        return false;
    state->frontier = settings->state.database
                          ? cluster_join(settings, scope, state->folder.state, error)
                          : frontier_open(&settings->state, state->folder.state, FRONTIER_WRITE, error);
    bool has_scope_changed = false;
    return state->frontier && copy_owner_check(state, settings, &state->accounts, error) &&
           frontier_begin_run(state->frontier, &state->run, error) && open_output(state, settings, error) &&
           copies_mark_stale_links(state, error) &&
           save_scope(state, settings, scope, &has_scope_changed, error) &&
           frontier_tally(state->frontier, &state->tally, error) &&
           requeue_unfinished(state, has_scope_changed, error);
}

void state_close(struct crawl_state *state)
{
    if (state->output)
        output_close(state->output);
    if (state->frontier)
        frontier_close(state->frontier);
    folder_release(&state->folder);
    arena_release(&state->arena);
}
