#include "frontier/backend.h"

static struct frontier *open_backend(const struct state_settings *settings, const char *folder,
                                     enum frontier_access access, str terms, struct error *error)
{
    if (!settings->database)
        return sqlite_frontier_open(folder, access, error);
#ifdef HALLPASS_POSTGRES
    return postgres_frontier_open(settings, folder, access, terms, error);
#else
    (void)terms;
    error_format(error, FAULT_USAGE,
                 "--state needs PostgreSQL's client library, and this hallpass was built without it; "
                 "install libpq-dev and build again");
    return NULL;
#endif
}

struct frontier *frontier_open(const struct state_settings *settings, const char *folder,
                               enum frontier_access access, struct error *error)
{
    return open_backend(settings, folder, access, S(""), error);
}

struct frontier *frontier_join(const struct state_settings *settings, const char *folder, str terms,
                               struct error *error)
{
    return open_backend(settings, folder, FRONTIER_WRITE, terms, error);
}

void frontier_close(struct frontier *frontier)
{
    if (frontier)
        frontier->backend->close(frontier);
}

bool frontier_is_shared(const struct frontier *frontier)
{
    return frontier->backend->sync != NULL;
}

void frontier_interrupt(struct frontier *frontier)
{
    if (frontier->backend->interrupt)
        frontier->backend->interrupt(frontier);
}

bool frontier_commit(struct frontier *frontier, struct error *error)
{
    return frontier->backend->commit(frontier, error);
}

bool frontier_commit_unsynced(struct frontier *frontier, struct error *error)
{
    const struct backend *backend = frontier->backend;
    return (backend->commit_unsynced ? backend->commit_unsynced : backend->commit)(frontier, error);
}

bool frontier_begin_run(struct frontier *frontier, struct run *run, struct error *error)
{
    return frontier->backend->begin_run(frontier, run, error);
}

bool frontier_end_run(struct frontier *frontier, struct error *error)
{
    return frontier->backend->end_run(frontier, error);
}

bool frontier_add(struct frontier *frontier, struct add_request *const *additions, size_t count,
                  struct error *error)
{
    return !count || frontier->backend->add(frontier, additions, count, error);
}

bool frontier_requeue(struct frontier *frontier, const url_id *ids, size_t count, struct error *error)
{
    bool ok = true;
    for (size_t start = 0, size; ok && start < count; start += size) {
        size = MIN(count - start, 1024);
        struct arena arena = {0};
        struct entry *entries = arena_zeroed(&arena, size, sizeof *entries);
        struct add_request **additions = arena_zeroed(&arena, size, sizeof *additions);
        ok = frontier_get(frontier, ids + start, size, &arena, entries, error);
        for (size_t i = 0; ok && i < size; i++) {
            additions[i] = ARENA_NEW(&arena, struct add_request);
            *additions[i] = (struct add_request){
                .url = entries[i].url, .discovery = entries[i].discovery, .is_repeat = true};
        }
        ok = ok && frontier_add(frontier, additions, size, error);
        arena_release(&arena);
    }
    return ok;
}

bool frontier_list_origins(struct frontier *frontier, origin_visitor *visit, void *context,
                           struct error *error)
{
    return frontier->backend->list_origins(frontier, visit, context, error);
}

bool frontier_lease(struct frontier *frontier, struct lease_request *requests, size_t count,
                    lease_visitor *take, void *context, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        requests[i].leased = 0;
    bool ok = true;
    for (enum priority priority = 0; ok && priority < PRIORITY_COUNT; priority++) {
        bool is_wanted = false;
        for (size_t i = 0; i < count; i++) {
            if (!requests[i].leased)
                requests[i].priority = priority;
            is_wanted |= lease_request_is_open(&requests[i]);
        }
        ok = !is_wanted || frontier->backend->lease(frontier, requests, count, take, context, error);
    }
    return ok;
}

bool frontier_check_limits(struct frontier *frontier, struct limit_check *const *checks, size_t count,
                           struct error *error)
{
    return !count || frontier->backend->check_limits(frontier, checks, count, error);
}

bool frontier_complete(struct frontier *frontier, const struct entry *const *entries, size_t count,
                       struct error *error)
{
    return !count || frontier->backend->complete(frontier, entries, count, error);
}

bool frontier_amend(struct frontier *frontier, const struct entry *const *entries, size_t count,
                    struct error *error)
{
    return !count || frontier->backend->amend(frontier, entries, count, error);
}

bool frontier_require_formats(struct frontier *frontier, unsigned formats, unsigned stale,
                              struct error *error)
{
    return frontier->backend->require_formats(frontier, formats, stale, error);
}

bool frontier_get(struct frontier *frontier, const url_id *ids, size_t count, struct arena *arena,
                  struct entry *entries, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct entry){0};
    return !count || frontier->backend->get(frontier, ids, count, arena, entries, error);
}

/* Page by page, so that a slow visitor holds nothing open in the database. */
bool frontier_scan(struct frontier *frontier, bool with_links, entry_visitor *visit, void *context,
                   struct error *error)
{
    url_id after = 0;
    bool ok = true;
    do {
        struct arena arena = {0};
        entry_list page = {0};
        ok = frontier->backend->read_page(frontier, after, with_links, &arena, &page, error);
        for (size_t i = 0; ok && i < page.count; i++)
            ok = visit(context, &page.items[i], error);
        after = page.count ? VEC_LAST(&page)->id : 0;
        arena_release(&arena);
    } while (ok && after);
    return ok;
}

bool frontier_tally(struct frontier *frontier, struct tally *tally, struct error *error)
{
    return frontier->backend->tally(frontier, tally, error);
}

bool frontier_read_metadata(struct frontier *frontier, str name, struct buf *value, struct error *error)
{
    return frontier->backend->read_metadata(frontier, false, name, value, error);
}

bool frontier_write_metadata(struct frontier *frontier, str name, str value, struct error *error)
{
    return frontier->backend->write_metadata(frontier, false, name, value, error);
}

bool frontier_replace_metadata(struct frontier *frontier, str name, str old, str value, struct error *error)
{
    return frontier_is_shared(frontier)
               ? frontier->backend->replace_metadata(frontier, name, old, value, error)
               : frontier_write_metadata(frontier, name, value, error);
}

bool frontier_read_own_metadata(struct frontier *frontier, str name, struct buf *value, struct error *error)
{
    return frontier->backend->read_metadata(frontier, true, name, value, error);
}

bool frontier_write_own_metadata(struct frontier *frontier, str name, str value, struct error *error)
{
    return frontier->backend->write_metadata(frontier, true, name, value, error);
}

str frontier_salt(const struct frontier *frontier)
{
    return frontier->salt;
}

bool frontier_publish(struct frontier *frontier, const struct message *messages, size_t count,
                      struct error *error)
{
    return !count || frontier->backend->publish(frontier, messages, count, error);
}

bool frontier_sync(struct frontier *frontier, struct sync *sync, struct arena *arena, struct error *error)
{
    return frontier->backend->sync(frontier, sync, arena, error);
}

bool frontier_list_workers(struct frontier *frontier, worker_visitor *visit, void *context,
                           struct error *error)
{
    return !frontier_is_shared(frontier) || frontier->backend->list_workers(frontier, visit, context, error);
}
