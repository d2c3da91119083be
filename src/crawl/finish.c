#include "crawl/finish.h"

#include "base/log.h"
#include "crawl/link_fixup.h"

enum {
    SMALL_MIRROR = 20, /* files; it may lose any share of them */
    MAX_START_HOPS = 32,
    MAX_STARTS_SHOWN = 1000,
};

struct census {
    struct finish *finish;
    struct summary *summary;
    struct link_targets link_targets;
    struct file_owners file_owners;
    bool removes_leftovers;
    struct grouping skipped, failed, directories;
    uint64_t files, gone; /* of all workers */
    VEC(url_id) gone_files;
};

/* "https://host/blog/" of "https://host/blog/2020/a.html" */
static str top_directory(const struct url *url)
{
    size_t slash = str_find_char(str_skip(url_path(url), 1), '/');
    return str_head(url->href, url->path_start + 1 + (slash == STR_NONE ? 0 : slash + 1));
}

static bool count_entry(void *context, const struct entry *entry, struct error *error)
{
    struct census *census = context;
    if (census->finish->settings->output.formats & FORMAT_MIRROR)
        link_targets_add(&census->link_targets, entry, census->finish->roots->scope);
    census->summary->changes[entry->change]++;
    census->summary->has_stored |= entry->state == STATE_STORED && entry->discovery.role != ROLE_SITEMAP;
    if (entry->state == STATE_FAILED)
        grouping_count(&census->failed, entry->reason, entry->url.href);
    if (entry->state == STATE_SKIPPED)
        grouping_count(&census->skipped, entry->reason, entry->url.href);
    if (entry->state == STATE_SKIPPED &&
        scope_is_directory_reason(census->finish->roots->scope, entry->reason))
        grouping_count(&census->directories, top_directory(&entry->url), entry->url.href);
    if (entry->version.formats & FORMAT_MIRROR) {
        census->files++;
        census->gone += entry->state == STATE_GONE;
        if (entry->state == STATE_GONE && file_owners_tend(&census->file_owners, entry))
            VEC_PUSH(&census->gone_files, entry->id);
    }
    struct output *output = census->finish->state->output;
    bool is_leftover = census->removes_leftovers && file_owners_have_replaced(&census->file_owners, entry) &&
                       output_has_file(output, entry);
    return !is_leftover || output_remove_file(output, entry, error);
}

static bool take_census(struct census *census, struct error *error)
{
    struct summary *summary = census->summary;
    bool ok = frontier_scan(census->finish->state->frontier, false, count_entry, census, error);
    grouping_finish(&census->skipped, &summary->arena, &summary->skipped);
    grouping_finish(&census->failed, &summary->arena, &summary->failed);
    grouping_finish(&census->directories, &summary->arena, &summary->directories_left_out);
    return ok;
}

static bool get_entry(void *frontier, url_id id, struct arena *arena, struct entry *entry,
                      struct error *error)
{
    return frontier_get(frontier, &id, 1, arena, entry, error);
}

static bool scan_entries(void *frontier, bool with_links, entry_visitor *visit, void *context,
                         struct error *error)
{
    return frontier_scan(frontier, with_links, visit, context, error);
}

static bool prune_file(struct census *census, url_id id, struct error *error)
{
    struct finish *finish = census->finish;
    struct arena arena = {0};
    struct entry entry;
    const struct entry *batch[] = {&entry};
    bool ok = get_entry(finish->state->frontier, id, &arena, &entry, error) &&
              output_remove_file(finish->state->output, &entry, error);
    entry.version.formats &= ~(unsigned)FORMAT_MIRROR;
    entry.links = (str){0};
    ok = ok && frontier_amend(finish->state->frontier, batch, 1, error);
    if (ok)
        link_targets_add(&census->link_targets, &entry, finish->roots->scope);
    arena_release(&arena);
    return ok;
}

static bool prune(struct census *census, struct error *error)
{
    const struct output_settings *settings = &census->finish->settings->output;
    size_t count = census->gone_files.count;
    if (!settings->prune && !settings->force_prune)
        return true;
    if (!settings->force_prune && census->files > SMALL_MIRROR && 2 * census->gone > census->files) {
        log_warning(
            "%zu of the mirror's %llu files are gone from the site, which is too many to trust, so none was "
            "removed; --force-prune removes them",
            (size_t)census->gone, (unsigned long long)census->files);
        return true;
    }
    VEC_EACH (id, &census->gone_files)
        if (!prune_file(census, *id, error))
            return false;
    census->summary->pruned = count;
    return true;
}

static bool tidy_mirror(struct census *census, struct error *error)
{
    struct finish *finish = census->finish;
    if (!(finish->settings->output.formats & FORMAT_MIRROR))
        return true;
    return prune(census, error) && (finish->settings->output.no_rewrite ||
                                    fix_mirror_links(finish->state->frontier, finish->state->output,
                                                     &census->link_targets, &census->file_owners, error));
}

static bool find_start_page(struct finish *finish, url_id id, struct entry *entry, struct error *error)
{
    bool ok = get_entry(finish->state->frontier, id, &finish->state->arena, entry, error);
    for (unsigned hops = 0; ok && entry->state == STATE_REDIRECT && entry->redirect && hops < MAX_START_HOPS;
         hops++)
        ok = get_entry(finish->state->frontier, entry->redirect, &finish->state->arena, entry, error);
    return ok;
}

static bool publish(struct finish *finish, struct error *error)
{
    struct summary *summary = finish->summary;
    size_t count = MIN(finish->settings->scope.roots.count, MAX_STARTS_SHOWN);
    struct entry *starts = arena_zeroed(&finish->state->arena, count, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        if (!find_start_page(finish, finish->roots->ids[i], &starts[i], error))
            return false;
    summary->is_start_told = starts->state == STATE_FAILED ||
                             (starts->state == STATE_SKIPPED && starts->discovery.role == ROLE_START);
    if (starts->reason.len)
        summary->start_problem =
            str_of(arena_printf(&summary->arena, "%s: %.*s", starts->url.href.ptr, STR_ARG(starts->reason)));
    struct catalog catalog = {.self = finish->state->frontier, .scan = scan_entries, .get = get_entry};
    memcpy(catalog.counts, summary->tally.states, sizeof catalog.counts);
    finish->info.starts = starts;
    finish->info.start_count = count;
    return output_finish(finish->state->output, &catalog, &finish->info, error);
}

bool finish_run(struct finish *finish, struct error *error)
{
    struct summary *summary = finish->summary;
    bool is_complete = finish->info.is_complete;
    struct census census = {.finish = finish, .summary = summary};
    census.removes_leftovers = is_complete && (finish->settings->output.formats & FORMAT_MIRROR);
    bool ok =
        file_owners_survey(&census.file_owners, finish->state->frontier, &finish->settings->output, error) &&
        take_census(&census, error) && (!is_complete || tidy_mirror(&census, error));
    file_owners_release(&census.file_owners);
    link_targets_release(&census.link_targets);
    VEC_RELEASE(&census.gone_files);
    return ok && publish(finish, error) &&
           (!is_complete || (frontier_end_run(finish->state->frontier, error) &&
                             frontier_commit(finish->state->frontier, error)));
}
