/* The back end of one process: the roster decides, and the tables remember. */
#include "base/codec.h"
#include "frontier/ledger.h"
#include "frontier/sqlite/roster.h"
#include "frontier/sqlite/tables.h"

enum {
    OFFERS_AT_ONCE = 32, /* whose cache misses overlap */
    PAGE_ROWS = 256,
    LARGEST_PRESIZE = 1 << 24, /* the stored count may be damaged */
};

struct sqlite_store {
    struct frontier frontier;
    struct tables *tables;
    struct roster roster; /* a reader's has only the tally */
    bool writes;
    struct buf claim, outcome, value; /* scratch */
};

static struct sqlite_store *store_of(struct frontier *frontier)
{
    return CONTAINER_OF(frontier, struct sqlite_store, frontier);
}

/* --- Rows. --- */

static bool unpack(struct sqlite_store *store, const struct packed_record *row, struct record *record,
                   struct error *error)
{
    return record_unpack(row, store->roster.tally.run.number, record) ||
           tables_fail_damaged(store->tables, error);
}

static struct packed_record pack(struct sqlite_store *store, const struct record *record, bool with_claim)
{
    const struct entry *entry = &record->entry;
    struct packed_record row = {.id = entry->id, .href = entry->url.href, .links = entry->links};
    store->claim.len = store->outcome.len = 0;
    record_pack_outcome(&store->outcome, record, store->roster.tally.run.number);
    row.outcome = buf_str(&store->outcome);
    if (with_claim) {
        record_pack_claim(&store->claim, &entry->claim);
        row.claim = buf_str(&store->claim);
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

/* Without links. The roster must know the id. */
static bool load(struct sqlite_store *store, url_id id, struct arena *arena, struct record *record,
                 struct error *error)
{
    struct loading loading = {.store = store, .arena = arena};
    bool ok = tables_read_urls(store->tables, id, id, false, load_row, &loading, error);
    *record = loading.record;
    return ok && (record->entry.id || tables_fail_damaged(store->tables, error));
}

static bool save(struct sqlite_store *store, const struct record *record, bool with_claim,
                 struct error *error)
{
    struct packed_record row = pack(store, record, with_claim);
    roster_update(&store->roster, record);
    return tables_update_url(store->tables, &row, error);
}

/* --- Runs. --- */

static bool read_tally(struct sqlite_store *store, struct tally *tally, struct error *error)
{
    store->value.len = 0;
    return tables_read_value(store->tables, SHELF_CRAWL, S("tally"), &store->value, error) &&
           (tally_unpack(buf_str(&store->value), tally) || tables_fail_damaged(store->tables, error));
}

/* A reader follows the writer from one run into the next. */
static bool catch_up(struct sqlite_store *store, struct error *error)
{
    return store->writes || read_tally(store, &store->roster.tally, error);
}

static bool store_tally(struct frontier *frontier, struct tally *tally, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    bool ok = catch_up(store, error);
    *tally = store->roster.tally;
    return ok;
}

static bool store_commit(struct frontier *frontier, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    store->value.len = 0;
    tally_pack(&store->value, &store->roster.tally);
    return tables_write_value(store->tables, SHELF_CRAWL, S("tally"), buf_str(&store->value), error) &&
           tables_commit(store->tables, error);
}

static bool store_begin_run(struct frontier *frontier, struct run *run, struct error *error)
{
    (void)error;
    struct roster *roster = &store_of(frontier)->roster;
    if (rules_begin_run(&roster->tally, time(NULL)))
        roster_requeue_all(roster);
    *run = roster->tally.run;
    return true;
}

static bool store_end_run(struct frontier *frontier, struct error *error)
{
    (void)error;
    store_of(frontier)->roster.tally.run.is_finished = true;
    return true;
}

/* --- Adding. --- */

static bool add_new(struct sqlite_store *store, struct offer *offer, struct url_key key, struct error *error)
{
    if (store->roster.lines.count == ROSTER_LIMIT)
        return fail_with(error, FAULT_LOCAL,
                         "one machine's state holds 4 billion URLs; use --state for more");
    struct record record = rules_accept(offer, store->roster.lines.count + 1);
    struct packed_record row = pack(store, &record, true);
    roster_append(&store->roster, key, &record);
    return tables_insert_url(store->tables, &row, error);
}

static bool improve(struct sqlite_store *store, struct offer *offer, url_id id, struct error *error)
{
    struct arena arena = {0};
    struct record record;
    bool ok = load(store, id, &arena, &record, error);
    if (ok) {
        rules_improve(offer, &record);
        ok = save(store, &record, true, error);
    }
    arena_release(&arena);
    return ok;
}

static bool add_one(struct sqlite_store *store, struct offer *offer, struct url_key key, struct error *error)
{
    url_id id = roster_find(&store->roster, key);
    if (!id)
        return add_new(store, offer, key, error);
    struct known_url known = roster_known(&store->roster, id);
    return rules_dismiss(offer, &known) || improve(store, offer, id, error);
}

static bool store_add(struct frontier *frontier, struct offer *const *offers, size_t count,
                      struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    struct url_key keys[OFFERS_AT_ONCE];
    for (size_t start = 0; start < count; start += OFFERS_AT_ONCE) {
        size_t size = MIN(count - start, OFFERS_AT_ONCE);
        for (size_t i = 0; i < size; i++)
            keys[i] = roster_key(&store->roster, offers[start + i]->url.href);
        for (size_t i = 0; i < size; i++)
            roster_prefetch(&store->roster, keys[i]);
        for (size_t i = 0; i < size; i++)
            if (!add_one(store, offers[start + i], keys[i], error))
                return false;
    }
    return true;
}

/* --- Working. --- */

static bool store_list_origins(struct frontier *frontier, origin_visitor *visit, void *context,
                               struct error *error)
{
    (void)error;
    roster_list_origins(&store_of(frontier)->roster, visit, context);
    return true;
}

struct leasing {
    struct sqlite_store *store;
    lease_visitor *take;
    void *context;
    size_t demand_index;
};

static bool hand_over(void *context, const struct packed_record *row, struct error *error)
{
    struct leasing *leasing = context;
    struct record record;
    if (!unpack(leasing->store, row, &record, error))
        return false;
    leasing->take(leasing->context, leasing->demand_index, &record.entry);
    return true;
}

static bool store_lease(struct frontier *frontier, struct demand *demands, size_t count, lease_visitor *take,
                        void *context, struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    for (size_t i = 0; i < count; i++) {
        struct leasing leasing = {store, take, context, i};
        url_id id = 0;
        while (demands[i].leased < demands[i].most &&
               (id = roster_lease(&store->roster, demands[i].origin))) {
            bool with_links = roster_known(&store->roster, id).duty == DUTY_RELINK;
            if (!tables_read_urls(store->tables, id, id, with_links, hand_over, &leasing, error))
                return false;
            demands[i].leased++;
        }
    }
    return true;
}

static bool read_line(struct sqlite_store *store, struct ledger_line *line, struct error *error)
{
    store->value.len = 0;
    if (!tables_read_value(store->tables, SHELF_LEDGER, line->name, &store->value, error))
        return false;
    str bytes = buf_str(&store->value);
    return !bytes.len || varint_take(&bytes, &line->number) || tables_fail_damaged(store->tables, error);
}

static bool write_line(struct sqlite_store *store, const struct ledger_line *line, struct error *error)
{
    store->value.len = 0;
    varint_add(&store->value, line->number);
    return tables_write_value(store->tables, SHELF_LEDGER, line->name, buf_str(&store->value), error);
}

static bool store_charge(struct frontier *frontier, struct charge *const *charges, size_t count,
                         struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    struct ledger ledger;
    ledger_init(&ledger, charges, count);
    bool ok = true;
    VEC_EACH (line, &ledger.lines)
        ok = ok && read_line(store, *line, error);
    ledger_settle(&ledger);
    VEC_EACH (line, &ledger.lines)
        ok = ok && (!(*line)->is_changed || write_line(store, *line, error));
    ledger_release(&ledger);
    return ok;
}

static bool complete_one(struct sqlite_store *store, const struct entry *done, struct error *error)
{
    struct arena arena = {0};
    struct record record = roster_outline(&store->roster, done->id);
    bool ok = done->duty != DUTY_RELINK || load(store, done->id, &arena, &record, error);
    if (ok) {
        rules_complete(&record, done);
        roster_complete(&store->roster, &record);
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
        if (roster_is_leased(&store->roster, entries[i]->id) && !complete_one(store, entries[i], error))
            return false;
    return true;
}

static bool store_amend(struct frontier *frontier, const struct entry *const *entries, size_t count,
                        struct error *error)
{
    struct sqlite_store *store = store_of(frontier);
    for (size_t i = 0; i < count; i++) {
        if (!entries[i]->id || entries[i]->id > store->roster.lines.count)
            continue;
        struct record record = roster_outline(&store->roster, entries[i]->id);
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
    for (url_id id = 1; ok && id <= store->roster.lines.count; id++) {
        struct known_url known = roster_known(&store->roster, id);
        if (!rules_lacks_formats(&known, formats, stale))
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
    bool ok = catch_up(store, error);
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
    return catch_up(store, error) && tables_read_urls(store->tables, after + 1, after + PAGE_ROWS, with_links,
                                                      load_row, &loading, error);
}

static bool store_read_note(struct frontier *frontier, bool is_own, str name, struct buf *value,
                            struct error *error)
{
    return tables_read_value(store_of(frontier)->tables, is_own ? SHELF_OWN_NOTES : SHELF_NOTES, name, value,
                             error);
}

static bool store_write_note(struct frontier *frontier, bool is_own, str name, str value, struct error *error)
{
    return tables_write_value(store_of(frontier)->tables, is_own ? SHELF_OWN_NOTES : SHELF_NOTES, name, value,
                              error);
}

/* --- Opening. --- */

static bool enrol(void *context, const struct packed_record *row, struct error *error)
{
    struct sqlite_store *store = context;
    struct url_key key = roster_key(&store->roster, row->href);
    struct record record;
    if (row->id != store->roster.lines.count + 1)
        return tables_fail_damaged(store->tables, error);
    if (!unpack(store, row, &record, error))
        return false;
    roster_append(&store->roster, key, &record);
    return true;
}

static bool fill_roster(struct sqlite_store *store, struct error *error)
{
    struct tally stored;
    if (!read_tally(store, &stored, error))
        return false;
    roster_init(&store->roster, MIN(tally_total(&stored), LARGEST_PRESIZE));
    store->roster.tally.run = stored.run;
    return tables_read_urls(store->tables, 1, ROSTER_LIMIT, false, enrol, store, error) &&
           (store->roster.lines.count == tally_total(&stored) || tables_fail_damaged(store->tables, error));
}

static void store_close(struct frontier *frontier)
{
    struct sqlite_store *store = store_of(frontier);
    tables_close(store->tables);
    roster_release(&store->roster);
    buf_release(&store->claim);
    buf_release(&store->outcome);
    buf_release(&store->value);
    free(store);
}

static const struct backend sqlite_backend = {
    .close = store_close,
    .commit = store_commit,
    .begin_run = store_begin_run,
    .end_run = store_end_run,
    .add = store_add,
    .list_origins = store_list_origins,
    .lease = store_lease,
    .charge = store_charge,
    .complete = store_complete,
    .amend = store_amend,
    .require_formats = store_require_formats,
    .get = store_get,
    .read_page = store_read_page,
    .tally = store_tally,
    .read_note = store_read_note,
    .write_note = store_write_note,
};

struct frontier *sqlite_frontier_open(const char *folder, enum frontier_access access, struct error *error)
{
    struct tables *tables = tables_open(folder, access, error);
    if (!tables)
        return NULL;
    struct sqlite_store *store = mem_alloc(sizeof *store);
    *store = (struct sqlite_store){
        .frontier.backend = &sqlite_backend, .tables = tables, .writes = access == FRONTIER_WRITE};
    if (!store->writes || fill_roster(store, error))
        return &store->frontier;
    store_close(&store->frontier);
    return NULL;
}
