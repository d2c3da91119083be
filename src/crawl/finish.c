#include "crawl/finish.h"

#include "base/log.h"
#include "crawl/link_fixup.h"

enum {
    SMALL_MIRROR = 20, /* files; it may lose any share of them */
    MAX_START_HOPS = 32,
    MAX_STARTS_SHOWN = 1000,
};

/* The pass over a finished mirror that prunes it and fixes its links. */
struct mirror_pass {
    struct finish *finish;
    struct link_targets link_targets;
    struct file_owners file_owners;
    uint64_t files, gone; /* of all workers */
    VEC(url_id) gone_files;
};

static bool count_entry(void *context, const struct entry *entry, struct error *error)
{
    struct mirror_pass *pass = context;
    link_targets_add(&pass->link_targets, entry, pass->finish->roots->scope);
    if (entry->version.formats & FORMAT_MIRROR) {
        pass->files++;
        if (entry->state == STATE_GONE)
            pass->gone++;
        if (entry->state == STATE_GONE && file_owners_is_ours(&pass->file_owners, entry))
            VEC_PUSH(&pass->gone_files, entry->id);
    }
    struct output *output = pass->finish->state->output;
    bool is_leftover = file_owners_have_replaced(&pass->file_owners, entry) && output_has_file(output, entry);
    return !is_leftover || output_remove_file(output, entry, error);
}

struct catalog_scan {
    const struct finish *finish;
    entry_visitor *visit;
    void *context;
    struct buf aliases;
};

static bool visit_with_aliases(void *context, const struct entry *entry, struct error *error)
{
    struct catalog_scan *scan = context;
    struct entry whole = *entry;
    scan->aliases.len = 0;
    if (!aliases_list(&scan->finish->aliases, scan->finish->state->frontier, entry->id, &scan->aliases,
                      error))
        return false;
    whole.aliases = buf_str(&scan->aliases);
    return scan->visit(scan->context, &whole, error);
}

static bool scan_entries(void *self, bool with_links, entry_visitor *visit, void *context,
                         struct error *error)
{
    struct catalog_scan scan = {.finish = self, .visit = visit, .context = context};
    bool ok = frontier_scan(scan.finish->state->frontier, with_links, visit_with_aliases, &scan, error);
    buf_release(&scan.aliases);
    return ok;
}

static bool prune_file(struct mirror_pass *pass, url_id id, struct error *error)
{
    struct finish *finish = pass->finish;
    struct arena arena = {0};
    struct entry entry;
    const struct entry *batch[] = {&entry};
    bool ok = frontier_get(finish->state->frontier, &id, 1, &arena, &entry, error) &&
              output_remove_file(finish->state->output, &entry, error);
    entry.version.formats &= ~(unsigned)FORMAT_MIRROR;
    entry.links = (str){0};
    ok = ok && frontier_amend(finish->state->frontier, batch, 1, error);
    if (ok)
        link_targets_add(&pass->link_targets, &entry, finish->roots->scope);
    arena_release(&arena);
    return ok;
}

static bool prune(struct mirror_pass *pass, struct error *error)
{
    const struct output_settings *settings = &pass->finish->settings->output;
    size_t count = pass->gone_files.count;
    if (!settings->prune && !settings->force_prune)
        return true;
    if (!settings->force_prune && pass->files > SMALL_MIRROR && 2 * pass->gone > pass->files) {
        log_warning(
            "%zu of the mirror's %llu files are gone from the site, which is too many to trust, so none was "
            "removed; --force-prune removes them",
            (size_t)pass->gone, (unsigned long long)pass->files);
        return true;
    }
    VEC_EACH (id, &pass->gone_files)
        if (!prune_file(pass, *id, error))
            return false;
    pass->finish->summary->pruned = count;
    return true;
}

static bool tidy_mirror(struct mirror_pass *pass, struct error *error)
{
    struct finish *finish = pass->finish;
    const struct output_settings *settings = &finish->settings->output;
    bool has_work = !settings->no_rewrite || settings->prune || settings->force_prune ||
                    frontier_is_shared(finish->state->frontier);
    if (!finish->info.is_complete || !(settings->formats & FORMAT_MIRROR) || !has_work)
        return true;
    return frontier_scan(finish->state->frontier, false, count_entry, pass, error) && prune(pass, error) &&
           (settings->no_rewrite || fix_mirror_links(finish->state->frontier, finish->state->output,
                                                     &pass->link_targets, &pass->file_owners, error));
}

static bool find_start_page(struct finish *finish, url_id id, struct entry *entry, struct error *error)
{
    bool ok = frontier_get(finish->state->frontier, &id, 1, &finish->state->arena, entry, error);
    for (unsigned hops = 0; ok && entry->state == STATE_REDIRECT && entry->redirect && hops < MAX_START_HOPS;
         hops++)
        ok = frontier_get(finish->state->frontier, &(url_id){entry->redirect}, 1, &finish->state->arena,
                          entry, error);
    return ok;
}

/* Any page of a site may yet show a login, so only the end tells that there was none. */
static bool note_missing_login(struct finish *finish, struct entry *start, struct error *error)
{
    const struct session *session = sessions_find(finish->sessions, &start->url);
    bool lacks_login = session_status(session).lacks_login, was_noted = start->reason.code == REASON_NO_LOGIN;
    if (!finish->info.is_complete || !session || start->state != STATE_STORED)
        return true;
    if (lacks_login)
        finish->summary->without_login = arena_str(&finish->summary->stats.arena, url_origin(&start->url));
    if (lacks_login == was_noted)
        return true;
    start->reason = lacks_login
                        ? REASON_OF(REASON_NO_LOGIN, "no login was found, so it was fetched anonymously")
                        : NO_REASON;
    return frontier_amend(finish->state->frontier, (const struct entry *[]){start}, 1, error);
}

static bool publish(struct finish *finish, struct error *error)
{
    struct summary *summary = finish->summary;
    size_t count = MIN(finish->settings->scope.roots.count, MAX_STARTS_SHOWN);
    struct entry *starts = arena_zeroed(&finish->state->arena, count, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        if (!find_start_page(finish, finish->roots->ids[i], &starts[i], error) ||
            !note_missing_login(finish, &starts[i], error))
            return false;
    summary->is_start_told = starts->state == STATE_FAILED ||
                             (starts->state == STATE_SKIPPED && starts->discovery.role == ROLE_START);
    if (starts->reason.text.len && starts->reason.code != REASON_NO_LOGIN)
        summary->start_problem = str_of(arena_printf(&summary->stats.arena, "%s: %.*s", starts->url.href.ptr,
                                                     STR_ARG(starts->reason.text)));
    struct catalog catalog = {.self = finish, .scan = scan_entries};
    finish->info.stats = &summary->stats;
    finish->info.starts = starts;
    finish->info.start_count = count;
    return output_finish(finish->state->output, &catalog, &finish->info, error);
}

bool finish_run(struct finish *finish, struct error *error)
{
    bool is_complete = finish->info.is_complete;
    struct mirror_pass pass = {.finish = finish};
    bool ok =
        file_owners_load(&pass.file_owners, finish->state->frontier, &finish->settings->output, error) &&
        (!is_complete || aliases_merge(&finish->aliases, finish->state, &pass.file_owners, error)) &&
        tidy_mirror(&pass, error);
    finish->summary->tally = finish->state->tally;
    file_owners_release(&pass.file_owners);
    link_targets_release(&pass.link_targets);
    VEC_RELEASE(&pass.gone_files);
    ok = ok && publish(finish, error);
    aliases_release(&finish->aliases);
    return ok && (!is_complete || (frontier_end_run(finish->state->frontier, error) &&
                                   frontier_commit(finish->state->frontier, error)));
}
