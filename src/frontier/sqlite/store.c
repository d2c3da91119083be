/* The back end of one process: the URL index answers from memory, and the tables persist. */
#include "base/codec.h"
#include "frontier/limit_counters.h"
#include "frontier/sqlite/tables.h"
#include "frontier/sqlite/url_index.h"

enum {
    ADDITIONS_AT_ONCE = 32, /* whose cache misses overlap */
    PAGE_ROWS = 256,
    MAX_PRESIZE = 1 << 24, /* the stored count may be damaged */
};

struct sqlite_store {
    struct frontier frontier;
    struct tables *tables;
    struct url_index index; /* a reader's has only the tally */
    bool writes;
    struct buf discovery, outcome, value; /* scratch */
};

static struct sqlite_store *store_of(struct frontier *frontier)
{
    return CONTAINER_OF(frontier, struct sqlite_store, frontier);
}

/* --- Rows. --- */

static bool unpack(struct sqlite_store *store, const struct packed_record *row, struct record *record,
                   struct error *error)
{
    return record_unpack(row, store->index.tally.run.number, record) ||
           tables_fail_damaged(store->tables, error);
}

static struct packed_record pack(struct sqlite_store *store, const struct record *record, bool with_discovery)
{
    const struct entry *entry = &record->entry;
    struct packed_record row = {.id = entry->id, .href = entry->url.href, .links = entry->links};
    store->discovery.len = store->outcome.len = 0;
    record_pack_outcome(&store->outcome, record, store->index.tally.run.number);
    row.outcome = buf_str(&store->outcome);
    if (with_discovery) {
        record_pack_discovery(&store->discovery, &entry->discovery);
        row.discovery = buf_str(&store->discovery);
    }
    return row;
}

struct loading {
    struct sqlite_store *store;
    struct arena *arena;
    struct record record; /* the last */
    entry_list *all;      /* or NULL */
};

static bool load_row(void *context, const struct packed_record *row, struct error *error)
{
    struct loading *loading = context;
    struct packed_record copy = packed_record_copy(loading->arena, row);
    if (!unpack(loading->store, &copy, &loading->record, error))
        return false;
    if (loading->all)
        VEC_PUSH_IN(loading->arena, loading->all, loading->record.entry);
    return true;
}

/* Without links. The id must be in the index. */
static bool load(struct sqlite_store *store, url_id id, struct arena *arena, struct record *record,
                 struct error *error)
{
    struct loading loading = {.store = store, .arena = arena};
    bool ok = tables_read_urls(store->tables, id, id, false, load_row, &loading, error);
    *record = loading.record;
    return ok && (record->entry.id || tables_fail_damaged(store->tables, error));
}

static bool save(struct sqlite_store *store, const struct record *record, bool with_discovery,
                 struct error *error)
{
    struct packed_record row = pack(store, record, with_discovery);
    url_index_update(&store->index, record);
    return tables_update_url(store->tables, &row, error);
}

/* --- Runs. --- */

static bool read_tally(struct sqlite_store *store, struct tally *tally, struct error *error)
{
    store->value.len = 0;
    return tables_read_value(store->tables, KV_TABLE_CRAWL, S("tally"), &store->value, error) &&
           (tally_unpack(buf_str(&store->value), tally) || tables_fail_damaged(store->tables, error));
}

/* A reader rereads the tally, since the writer may have begun another run. */
static bool refresh_tally(struct sqlite_store *store, struct error *error)
{
    return store->writes || read_tally(store, &store->index.tally, error);
}

static bool store_tally(struct frontier *frontier, struct tally *tally, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    bool ok = refresh_tally(store, error);
    *tally = store->index.tally;
    return ok;
}

static bool store_commit_unsynced(struct frontier *frontier, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    store->value.len = 0;
    tally_pack(&store->value, &store->index.tally);
    return tables_write_value(store->tables, KV_TABLE_CRAWL, S("tally"), buf_str(&store->value), error) &&
           tables_commit(store->tables, error);
}

static bool store_commit(struct frontier *frontier, struct error *error)
{
    return store_commit_unsynced(frontier, error) && tables_sync(store_of(frontier)->tables, error);
}

static bool store_begin_run(struct frontier *frontier, struct run *run, struct error *error)
{
    (void)error;
    struct url_index *index = &store_of(frontier)->index;
    if (rules_begin_run(&index->tally, time(NULL)))
        url_index_requeue_all(index);
    *run = index->tally.run;
    return true;
}

static bool store_end_run(struct frontier *frontier, struct error *error)
{
    (void)error;
    store_of(frontier)->index.tally.run.is_finished = true;
    return true;
}

/* --- Adding. --- */

static bool add_new(struct sqlite_store *store, struct add_request *addition, struct url_key key,
                    struct error *error)
{
    if (store->index.urls.count == URL_INDEX_LIMIT)
        return fail_with(error, FAULT_LOCAL,
                         "one machine's state holds 4 billion URLs; use --state for more");
    struct record record = rules_accept(addition, store->index.urls.count + 1);
    struct packed_record row = pack(store, &record, true);
    url_index_append(&store->index, key, &record);
    return tables_insert_url(store->tables, &row, error);
}

static bool improve(struct sqlite_store *store, struct add_request *addition, url_id id, struct error *error)
{
    struct arena arena = {0};
    struct record record;
    bool ok = load(store, id, &arena, &record, error);
    if (ok) {
        rules_improve(addition, &record);
        ok = save(store, &record, true, error);
    }
    arena_release(&arena);
    return ok;
}

static bool add_one(struct sqlite_store *store, struct add_request *addition, struct url_key key,
                    struct error *error)
{
    url_id id = url_index_find(&store->index, key);
    if (!id)
        return add_new(store, addition, key, error);
    struct seen_url seen = url_index_seen(&store->index, id);
    return rules_answer_if_seen(addition, &seen) || improve(store, addition, id, error);
}

static bool store_add(struct frontier *frontier, struct add_request *const *additions, size_t count,
                      struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    struct url_key keys[ADDITIONS_AT_ONCE];
    for (size_t start = 0; start < count; start += ADDITIONS_AT_ONCE) {
        size_t size = MIN(count - start, ADDITIONS_AT_ONCE);
        for (size_t i = 0; i < size; i++)
            keys[i] = url_index_key(&store->index, additions[start + i]->url.href);
        for (size_t i = 0; i < size; i++)
            url_index_prefetch(&store->index, keys[i]);
        for (size_t i = 0; i < size; i++)
            if (!add_one(store, additions[start + i], keys[i], error))
                return false;
    }
    return true;
}

/* --- Working. --- */

static bool store_list_origins(struct frontier *frontier, origin_visitor *visit, void *context,
                               struct error *error)
{
    (void)error;
    url_index_list_origins(&store_of(frontier)->index, visit, context);
    return true;
}

struct leasing {
    struct sqlite_store *store;
    lease_visitor *take;
    void *context;
    size_t request_index;
};

static bool lease_row(void *context, const struct packed_record *row, struct error *error)
{
    struct leasing *leasing = context;
    struct record record;
    if (!unpack(leasing->store, row, &record, error))
        return false;
    leasing->take(leasing->context, leasing->request_index, &record.entry);
    return true;
}

static bool store_lease(struct frontier *frontier, struct lease_request *requests, size_t count,
                        lease_visitor *take, void *context, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    for (size_t i = 0; i < count; i++) {
        if (!lease_request_is_open(&requests[i]))
            continue;
        struct leasing leasing = {store, take, context, i};
        url_id id = 0;
        while (requests[i].leased < requests[i].max_count &&
               (id = url_index_lease(&store->index, requests[i].origin, requests[i].priority))) {
            bool with_links = url_index_seen(&store->index, id).pending == PENDING_RELINK;
            if (!tables_read_urls(store->tables, id, id, with_links, lease_row, &leasing, error))
                return false;
            requests[i].leased++;
        }
    }
    return true;
}

static bool read_counter(struct sqlite_store *store, struct counter *counter, struct error *error)
{
    store->value.len = 0;
    if (!tables_read_value(store->tables, KV_TABLE_LIMIT_COUNTERS, counter->name, &store->value, error))
        return false;
    str bytes = buf_str(&store->value);
    return !bytes.len || varint_take(&bytes, &counter->number) || tables_fail_damaged(store->tables, error);
}

static bool write_counter(struct sqlite_store *store, const struct counter *counter, struct error *error)
{
    store->value.len = 0;
    varint_add(&store->value, counter->number);
    return tables_write_value(store->tables, KV_TABLE_LIMIT_COUNTERS, counter->name, buf_str(&store->value),
                              error);
}

static bool store_check_limits(struct frontier *frontier, struct limit_check *const *checks, size_t count,
                               struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    struct limit_counters counters;
    limit_counters_init(&counters, checks, count);
    bool ok = true;
    VEC_EACH (counter, &counters.list)
        ok = ok && read_counter(store, *counter, error);
    limit_counters_apply(&counters);
    VEC_EACH (counter, &counters.list)
        ok = ok && (!(*counter)->is_changed || write_counter(store, *counter, error));
    limit_counters_release(&counters);
    return ok;
}

static bool complete_one(struct sqlite_store *store, const struct entry *done, struct error *error)
{
    struct arena arena = {0};
    struct record record = url_index_outline(&store->index, done->id);
    bool ok = done->pending != PENDING_RELINK || load(store, done->id, &arena, &record, error);
    if (ok) {
        rules_complete(&record, done);
        url_index_complete(&store->index, &record);
        struct packed_record row = pack(store, &record, false);
        ok = tables_update_url(store->tables, &row, error);
    }
    arena_release(&arena);
    return ok;
}

static bool store_complete(struct frontier *frontier, const struct entry *const *entries, size_t count,
                           struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    for (size_t i = 0; i < count; i++)
        if (url_index_is_leased(&store->index, entries[i]->id) && !complete_one(store, entries[i], error))
            return false;
    return true;
}

static bool store_amend(struct frontier *frontier, const struct entry *const *entries, size_t count,
                        struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    for (size_t i = 0; i < count; i++) {
        if (!entries[i]->id || entries[i]->id > store->index.urls.count)
            continue;
        struct record record = url_index_outline(&store->index, entries[i]->id);
        rules_amend(&record, entries[i]);
        if (!save(store, &record, false, error))
            return false;
    }
    return true;
}

static bool store_require_formats(struct frontier *frontier, unsigned formats, unsigned stale,
                                  struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    bool ok = true;
    for (url_id id = 1; ok && id <= store->index.urls.count; id++) {
        struct seen_url seen = url_index_seen(&store->index, id);
        if (!rules_lacks_formats(&seen, formats, stale))
            continue;
        struct arena arena = {0};
        struct record record;
        ok = load(store, id, &arena, &record, error);
        rules_require_formats(&record, formats, stale);
        ok = ok && save(store, &record, false, error);
        arena_release(&arena);
    }
    return ok;
}

/* --- Reading. --- */

static bool store_get(struct frontier *frontier, const url_id *ids, size_t count, struct arena *arena,
                      struct entry *entries, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    bool ok = refresh_tally(store, error);
    for (size_t i = 0; ok && i < count; i++) {
        struct loading loading = {.store = store, .arena = arena};
        ok = tables_read_urls(store->tables, ids[i], ids[i], false, load_row, &loading, error);
        entries[i] = loading.record.entry;
    }
    return ok;
}

static bool store_read_page(struct frontier *frontier, url_id after, bool with_links, struct arena *arena,
                            entry_list *page, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    struct loading loading = {.store = store, .arena = arena, .all = page};
    return refresh_tally(store, error) && tables_read_urls(store->tables, after + 1, after + PAGE_ROWS,
                                                           with_links, load_row, &loading, error);
}

static bool store_read_metadata(struct frontier *frontier, bool is_own, str name, struct buf *value,
                                struct error *error)
{
    return tables_read_value(store_of(frontier)->tables, is_own ? KV_TABLE_OWN_METADATA : KV_TABLE_METADATA,
                             name, value, error);
}

static bool store_write_metadata(struct frontier *frontier, bool is_own, str name, str value,
                                 struct error *error)
{
    return tables_write_value(store_of(frontier)->tables, is_own ? KV_TABLE_OWN_METADATA : KV_TABLE_METADATA,
                              name, value, error);
}

/* --- Opening. --- */

static bool index_row(void *context, const struct packed_record *row, struct error *error)
{
    struct sqlite_store *store = context;
    struct url_key key = url_index_key(&store->index, row->href);
    struct record record;
    if (row->id != store->index.urls.count + 1)
        return tables_fail_damaged(store->tables, error);
    if (!unpack(store, row, &record, error))
        return false;
    url_index_append(&store->index, key, &record);
    return true;
}

static bool fill_url_index(struct sqlite_store *store, struct error *error)
{
    struct tally stored;
    if (!read_tally(store, &stored, error))
        return false;
    url_index_init(&store->index, MIN(tally_total(&stored), MAX_PRESIZE));
    store->index.tally.run = stored.run;
    return tables_read_urls(store->tables, 1, URL_INDEX_LIMIT, false, index_row, store, error) &&
           (store->index.urls.count == tally_total(&stored) || tables_fail_damaged(store->tables, error));
}

static void store_close(struct frontier *frontier)
{
    struct sqlite_store *store = store_of(frontier);
    tables_close(store->tables);
    url_index_release(&store->index);
    buf_release(&store->discovery);
    buf_release(&store->outcome);
    buf_release(&store->value);
    free(store);
}

static const struct backend sqlite_backend = {
    .close = store_close,
    .commit = store_commit,
    .commit_unsynced = store_commit_unsynced,
    .begin_run = store_begin_run,
    .end_run = store_end_run,
    .add = store_add,
    .list_origins = store_list_origins,
    .lease = store_lease,
    .check_limits = store_check_limits,
    .complete = store_complete,
    .amend = store_amend,
    .require_formats = store_require_formats,
    .get = store_get,
    .read_page = store_read_page,
    .tally = store_tally,
    .read_metadata = store_read_metadata,
    .write_metadata = store_write_metadata,
};

struct frontier *sqlite_frontier_open(const char *folder, enum frontier_access access, struct error *error)
{
    struct tables *tables = tables_open(folder, access, error);
    if (!tables)
        return NULL;
    struct sqlite_store *store = mem_alloc(sizeof *store);
    *store = (struct sqlite_store){
        .frontier.backend = &sqlite_backend, .tables = tables, .writes = access == FRONTIER_WRITE};
    if (!store->writes || fill_url_index(store, error))
        return &store->frontier;
    store_close(&store->frontier);
    return NULL;
}
