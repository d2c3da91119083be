/* After the last URL: count, prune, mend, and write what is made of the whole crawl. */
#include "base/log.h"
#include "crawl/crawl_private.h"
#include "crawl/link_fixup.h"

enum {
    SMALL_MIRROR = 20, /* files; it may lose any share of them */
    MAX_START_HOPS = 32,
    MAX_STARTS_SHOWN = 1000,
};

struct census {
    struct crawl *crawl;
    struct summary *summary;
    struct fates fates;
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
    if (census->crawl->formats & FORMAT_MIRROR)
        fates_note(&census->fates, entry, census->crawl->scope);
    census->summary->changes[entry->change]++;
    census->summary->has_stored |= entry->state == STATE_STORED && entry->discovery.role != ROLE_SITEMAP;
    if (entry->state == STATE_FAILED)
        grouping_count(&census->failed, entry->reason, entry->url.href);
    if (entry->state == STATE_SKIPPED)
        grouping_count(&census->skipped, entry->reason, entry->url.href);
    if (entry->state == STATE_SKIPPED && scope_is_directory_reason(census->crawl->scope, entry->reason))
        grouping_count(&census->directories, top_directory(&entry->url), entry->url.href);
    if (entry->version.formats & FORMAT_MIRROR) {
        census->files++;
        census->gone += entry->state == STATE_GONE;
        if (entry->state == STATE_GONE && file_owners_tend(&census->file_owners, entry))
            VEC_PUSH(&census->gone_files, entry->id);
    }
    struct output *output = census->crawl->output;
    bool is_leftover = census->removes_leftovers && file_owners_have_replaced(&census->file_owners, entry) &&
                       output_has_file(output, entry);
    return !is_leftover || output_remove_file(output, entry, error);
}

static bool take_census(struct census *census, struct error *error)
{
    struct summary *summary = census->summary;
    bool ok = frontier_scan(census->crawl->frontier, false, count_entry, census, error);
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
    struct crawl *crawl = census->crawl;
    struct arena arena = {0};
    struct entry entry;
    const struct entry *batch[] = {&entry};
    bool ok = get_entry(crawl->frontier, id, &arena, &entry, error) &&
              output_remove_file(crawl->output, &entry, error);
    entry.version.formats &= ~(unsigned)FORMAT_MIRROR;
    entry.links = (str){0};
    ok = ok && frontier_amend(crawl->frontier, batch, 1, error);
    if (ok)
        fates_note(&census->fates, &entry, crawl->scope);
    arena_release(&arena);
    return ok;
}

static bool prune(struct census *census, struct error *error)
{
    const struct output_settings *settings = &census->crawl->settings->output;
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
    struct crawl *crawl = census->crawl;
    if (!(crawl->formats & FORMAT_MIRROR))
        return true;
    return prune(census, error) &&
           (crawl->settings->output.no_rewrite ||
            fix_mirror_links(crawl->frontier, crawl->output, &census->fates, &census->file_owners, error));
}

static bool find_start_page(struct crawl *crawl, url_id id, struct entry *entry, struct error *error)
{
    bool ok = get_entry(crawl->frontier, id, &crawl->arena, entry, error);
    for (unsigned hops = 0; ok && entry->state == STATE_REDIRECT && entry->redirect && hops < MAX_START_HOPS;
         hops++)
        ok = get_entry(crawl->frontier, entry->redirect, &crawl->arena, entry, error);
    return ok;
}

static bool publish(struct crawl *crawl, bool is_complete, struct summary *summary, struct error *error)
{
    size_t count = MIN(crawl->settings->scope.roots.count, MAX_STARTS_SHOWN);
    struct entry *starts = arena_zeroed(&crawl->arena, count, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        if (!find_start_page(crawl, crawl->roots.ids[i], &starts[i], error))
            return false;
    summary->is_start_told = starts->state == STATE_FAILED ||
                             (starts->state == STATE_SKIPPED && starts->discovery.role == ROLE_START);
    if (starts->reason.len)
        summary->start_problem =
            str_of(arena_printf(&summary->arena, "%s: %.*s", starts->url.href.ptr, STR_ARG(starts->reason)));
    struct catalog catalog = {.self = crawl->frontier, .scan = scan_entries, .get = get_entry};
    memcpy(catalog.counts, summary->tally.states, sizeof catalog.counts);
    struct run_info run_info = {
        .starts = starts,
        .start_count = count,
        .samples = crawl->samples.items,
        .sample_count = crawl->samples.count,
        .started_at = crawl->run.started_at,
        .is_complete = is_complete,
    };
    return output_finish(crawl->output, &catalog, &run_info, error);
}

static bool conclude(struct crawl *crawl, bool is_complete, struct summary *summary, struct error *error)
{
    struct census census = {.crawl = crawl, .summary = summary};
    census.removes_leftovers = is_complete && (crawl->formats & FORMAT_MIRROR);
    bool ok = file_owners_survey(&census.file_owners, crawl->frontier, &crawl->settings->output, error) &&
              take_census(&census, error) && (!is_complete || tidy_mirror(&census, error));
    file_owners_release(&census.file_owners);
    fates_release(&census.fates);
    VEC_RELEASE(&census.gone_files);
    return ok && publish(crawl, is_complete, summary, error) &&
           (!is_complete ||
            (frontier_end_run(crawl->frontier, error) && frontier_commit(crawl->frontier, error)));
}

bool crawl_finish(struct crawl *crawl, bool is_complete, struct summary *summary, struct error *error)
{
    const char *cookie_file = crawl->settings->auth.save_cookies;
    enum fault fault = crawl->network.failure.fault;
    *summary = (struct summary){
        .tally = crawl->tally,
        .bytes = client_bytes_received(crawl->network.client),
        .logins = sessions_login_count(crawl->sessions),
        .starts_locked_out = crawl->starts_locked_out,
        .empty_pages = crawl->empty_pages,
    };
    summary->pages_with_keys.count = crawl->pages_with_keys.count;
    for (size_t i = 0; i < MIN(crawl->pages_with_keys.count, MAX_EXAMPLES); i++)
        summary->pages_with_keys.urls[i] = arena_str(&summary->arena, crawl->pages_with_keys.urls[i]);
    /* Cookies that opened nothing must not replace a file of good ones. */
    bool has_saved =
        !cookie_file || fault == FAULT_LOGIN || sessions_save_cookies(crawl->sessions, cookie_file, error);
    /* An interrupted crawl has no time for a report, and one with a local fault has no means. */
    if (fault >= FAULT_LOCAL)
        return has_saved;
    return (!crawl->cluster || cluster_withdraw(crawl->cluster, error)) &&
           conclude(crawl, is_complete, summary, error) && has_saved;
}
