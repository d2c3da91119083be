#include "output/text_store.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "output/changes.h"
#include "output/sorter.h"
#include "output/text_record.h"

enum {
    SORTING_MEMORY = 8 << 20,
    LOG_READ_AHEAD = 4096, /* once it is read out of order */
};

/* In a base's `run`: the head is followed by its checksum, and the records have theirs. Format 1 lacks it. */
#define HAS_CHECKSUMS (UINT64_C(1) << 63)
/* Of the record that ends a base with checksums, so that a cut one is noticed. */
#define LAST_ID UINT64_MAX

/* A base is this, as it is, and records; a log is records. */
struct base_head {
    uint64_t next_series; /* of the log that follows it */
    uint64_t run;
};

/* Big-endian, so that it sorts as bytes. */
struct position {
    uint64_t id, offset;
};

struct merge {
    struct text_reader base, log;
    struct text_reader base_at_random;
    struct text_record in_base; /* the next; an id of 0 after the last */
    str in_base_text;
    struct sorter *positions; /* of the log's records */
    struct position in_log;   /* the next, in the host's order; an id of 0 after the last */
    struct buf base_text;
    struct outfile next_base;
};

struct text_store {
    const struct output_dirs *dirs;
    const char *name;
    enum format format;
    struct sink_checkpoint *checkpoint;
    struct arena arena;
    const char *base_path;
    struct base_head head;
    struct outfile log;
    struct merge merge;
    bool feeds_journal;
    struct journal journal;
    bool is_damaged;
    struct map survivors; /* if it is damaged: the id and content hash of each sound record */
};

/* --- The log. --- */

static const char *log_path(struct text_store *store, uint64_t series)
{
    return arena_printf(&store->arena, "%s/%s.%" PRIu64, store->dirs->state_dir, store->name, series);
}

static bool open_log(struct text_store *store, struct error *error)
{
    uint64_t series = store->head.next_series;
    unlink(log_path(store, series - 1));
    if (store->checkpoint->series != series)
        *store->checkpoint = (struct sink_checkpoint){.series = series};
    /* `file` is 1 more than the length of what format 1 wrote. */
    if (!store->checkpoint->file)
        store->checkpoint->file = store->checkpoint->length + 1;
    return outfile_open(&store->log, log_path(store, series), store->checkpoint->length, error);
}

static bool read_log(const struct text_store *store, struct text_reader *log, struct error *error)
{
    log->unchecked_end = store->checkpoint->file - 1;
    return infile_open(&log->file, store->log.path, error);
}

/* --- Opening. --- */

static bool fail_base(const struct text_store *store, struct error *error)
{
    return fail_with(error, FAULT_LOCAL,
                     "%s is damaged or missing; restore it from a backup, or remove the folder %s to fetch "
                     "everything again",
                     store->base_path, store->dirs->state_dir);
}

/* Where there is none yet, the reader is left empty. */
static bool open_base(struct text_store *store, struct text_reader *base, struct error *error)
{
    struct base_head *head = &store->head;
    uint64_t checksum = 0;
    if (access(store->base_path, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!infile_open(&base->file, store->base_path, error) ||
        !infile_copy(&base->file, head, sizeof *head, error))
        return false;
    if (!(head->run & HAS_CHECKSUMS)) {
        base->unchecked_end = base->file.end;
        return head->next_series || fail_base(store, error);
    }
    bool ok = infile_copy(&base->file, &checksum, sizeof checksum, error) &&
              (checksum == hash64(BYTES_OF(*head), 0) || fail_base(store, error));
    head->run &= ~HAS_CHECKSUMS;
    return ok;
}

/* Going on without its base would drop every unchanged page. With no checkpoint, the crawl starts afresh. */
static bool check_base(const struct text_store *store, struct error *error)
{
    const struct base_head *head = &store->head;
    return !store->checkpoint->series ||
           (head->next_series >= store->checkpoint->series && head->run <= store->dirs->options.run) ||
           fail_base(store, error);
}

static bool read_through(struct text_store *store, struct text_reader *reader, uint64_t *last_id,
                         struct error *error)
{
    struct text_record record;
    str text;
    while (text_record_read(reader, &record, &text, error)) {
        if (!record.id)
            return true;
        *last_id = record.id;
        uint64_t key[] = {record.id, record.content_hash};
        if (store->is_damaged)
            map_put(&store->survivors, BYTES_OF(key))->value = store;
    }
    return false;
}

/* Notices damage, and once that is known, notes the records that are left. A cut base may lack any share. */
static bool check_records(struct text_store *store, struct error *error)
{
    struct text_reader base = {0}, log = {0};
    uint64_t last_in_base = 0, last_in_log = 0;
    bool ok = open_base(store, &base, error) && read_through(store, &base, &last_in_base, error) &&
              read_log(store, &log, error) && read_through(store, &log, &last_in_log, error);
    bool is_cut = base.file.path && !base.unchecked_end && last_in_base != LAST_ID;
    store->is_damaged = base.is_damaged || log.is_damaged;
    ok = ok && (!is_cut || fail_base(store, error));
    infile_close(&base.file);
    infile_close(&log.file);
    return ok;
}

static bool open_files(struct text_store *store, struct error *error)
{
    struct text_reader base = {0};
    bool ok = open_base(store, &base, error) && check_base(store, error) && open_log(store, error) &&
              journal_settle(&store->journal, store->head.next_series, error) && check_records(store, error);
    infile_close(&base.file);
    if (!ok || !store->is_damaged)
        return ok;
    log_warning("some of the text in %s/%s.* is damaged, so those pages are fetched again",
                store->dirs->state_dir, store->name);
    return check_records(store, error);
}

struct text_store *text_store_open(const struct output_dirs *dirs, const char *name, enum format format,
                                   struct sink_checkpoint *checkpoint, struct error *error)
{
    struct text_store *store = mem_alloc(sizeof *store);
    *store = (struct text_store){dirs, name, format, checkpoint, .head.next_series = 1};
    store->base_path = arena_printf(&store->arena, "%s/%s.base", dirs->state_dir, name);
    store->journal = (struct journal){.dirs = dirs, .store = name};
    store->feeds_journal =
        format == (dirs->options.settings->formats & FORMAT_JSONL ? FORMAT_JSONL : FORMAT_SOIF);
    if (open_files(store, error))
        return store;
    text_store_close(store);
    return NULL;
}

bool text_store_has_lost(const void *sink, const struct entry *entry)
{
    const struct text_store *store = *(struct text_store *const *)sink;
    if (!entry || !store->is_damaged)
        return store->is_damaged;
    uint64_t key[] = {entry->id, entry->version.hash.low};
    return !map_get(&store->survivors, BYTES_OF(key));
}

static void release_merge(struct merge *merge)
{
    infile_close(&merge->base.file);
    infile_close(&merge->base_at_random.file);
    infile_close(&merge->log.file);
    sorter_free(merge->positions);
    buf_release(&merge->base_text);
    outfile_release(&merge->next_base);
    *merge = (struct merge){0};
}

void text_store_close(struct text_store *store)
{
    if (!store)
        return;
    release_merge(&store->merge);
    outfile_release(&store->log);
    journal_release(&store->journal);
    map_release(&store->survivors);
    arena_release(&store->arena);
    free(store);
}

/* --- Writing. --- */

struct text_write *text_write_new(const struct entry *entry)
{
    struct text_write *write = mem_zeroed(1, sizeof *write);
    write->id = entry->id;
    write->url_hash = hash64(entry->url.href, 0);
    write->change_hash = write->content_hash = entry->version.hash.low;
    return write;
}

struct sink_write *text_write_finish(struct text_write *write)
{
    write->write.size = sizeof *write + write->text.capacity;
    return &write->write;
}

struct sink_write *text_write_withdrawal(const struct entry *entry)
{
    struct text_write *write = text_write_new(entry);
    write->was_published = true;
    return text_write_finish(write);
}

void text_write_free(struct sink_write *write)
{
    struct text_write *whole = CONTAINER_OF(write, struct text_write, write);
    buf_release(&whole->text);
    free(whole);
}

bool text_store_append(void *sink, struct sink_write *write, struct error *error)
{
    struct text_store *store = *(struct text_store **)sink;
    const struct text_write *whole = CONTAINER_OF(write, struct text_write, write);
    struct text_record record = {whole->id, whole->url_hash, whole->content_hash,
                                 .change_hash = whole->change_hash | 1,
                                 .published_before = whole->was_published ? 1 : 0};
    return text_record_write(&store->log, record, buf_str(&whole->text), error);
}

bool text_store_flush(void *sink, struct error *error)
{
    struct text_store *store = *(struct text_store **)sink;
    store->checkpoint->length = outfile_length(&store->log);
    return outfile_flush(&store->log, error);
}

/* --- Merging. --- */

static bool advance_base(struct merge *merge, struct error *error)
{
    return text_record_read(&merge->base, &merge->in_base, &merge->in_base_text, error);
}

static bool advance_log(struct merge *merge, struct error *error)
{
    struct position stored = {0};
    str item;
    if (!sorter_next(merge->positions, &item, error))
        return false;
    if (item.ptr)
        memcpy(&stored, item.ptr, sizeof stored);
    merge->in_log = (struct position){be64toh(stored.id), be64toh(stored.offset)};
    return true;
}

static bool sort_log(struct merge *merge, struct error *error)
{
    struct text_record record;
    str text;
    while (text_record_read(&merge->log, &record, &text, error)) {
        if (!record.id) {
            merge->log.file.read_ahead = LOG_READ_AHEAD;
            return true;
        }
        struct position position = {htobe64(record.id), htobe64(merge->log.record_offset)};
        if (!sorter_add(merge->positions, BYTES_OF(position), error))
            return false;
    }
    return false;
}

static bool begin_base(struct text_store *store, const char *path, struct error *error)
{
    struct outfile *base = &store->merge.next_base;
    struct base_head head = {store->head.next_series + 1, store->dirs->options.run | HAS_CHECKSUMS};
    uint64_t checksum = hash64(BYTES_OF(head), 0);
    return outfile_open(base, path, 0, error) && outfile_add(base, BYTES_OF(head), error) &&
           outfile_add(base, BYTES_OF(checksum), error);
}

bool text_store_begin_merge(struct text_store *store, struct error *error)
{
    struct merge *merge = &store->merge;
    const char *scratch = arena_printf(&store->arena, "%s/%s", store->dirs->scratch_dir, store->name);
    release_merge(merge);
    merge->positions = sorter_new(arena_printf(&store->arena, "%s.sort", scratch), SORTING_MEMORY);
    return open_base(store, &merge->base, error) && advance_base(merge, error) &&
           read_log(store, &merge->log, error) && sort_log(merge, error) && advance_log(merge, error) &&
           begin_base(store, arena_printf(&store->arena, "%s.base", scratch), error);
}

/* Both of these leave `*record` and `*text` as they are if their file has nothing on `id`. */
static bool take_from_base(struct merge *merge, url_id id, struct text_record *record, struct buf *text,
                           struct error *error)
{
    while (merge->in_base.id && merge->in_base.id <= id) {
        if (merge->in_base.id == id) {
            *record = merge->in_base;
            buf_add(text, merge->in_base_text);
        }
        if (!advance_base(merge, error))
            return false;
    }
    return true;
}

static bool take_from_log(struct merge *merge, url_id id, struct text_record *record, str *text,
                          struct error *error)
{
    struct position latest = {0};
    while (merge->in_log.id && merge->in_log.id <= id) {
        latest = merge->in_log;
        if (!advance_log(merge, error))
            return false;
    }
    if (latest.id != id)
        return true;
    infile_seek(&merge->log.file, latest.offset);
    return text_record_read(&merge->log, record, text, error);
}

static enum change change_between(uint64_t before, uint64_t now)
{
    if (before == now)
        return CHANGE_NONE;
    return !before ? CHANGE_NEW : !now ? CHANGE_GONE : CHANGE_CHANGED;
}

bool text_store_merge(struct text_store *store, struct entry *entry, struct text_store_line *line,
                      struct error *error)
{
    struct merge *merge = &store->merge;
    assert(merge->positions); /* text_store_begin_merge() came first */
    struct text_record earlier = {0};
    merge->base_text.len = 0;
    if (!take_from_base(merge, entry->id, &earlier, &merge->base_text, error))
        return false;
    struct text_record record = earlier;
    str text = buf_str(&merge->base_text);
    if (!take_from_log(merge, entry->id, &record, &text, error))
        return false;
    /* A crawl that starts afresh in this folder gives the ids to other URLs. */
    if (!record.id || record.url_hash != hash64(entry->url.href, 0))
        return true;
    /* In a shared job, another worker has stored a later version or taken the page over, and publishes it. */
    if (entry->version.formats & store->format && (entry->version.hash.low != record.content_hash ||
                                                   (entry->version.file_owner && entry_is_current(entry))))
        return true;

    if (earlier.url_hash == record.url_hash)
        record.published_before =
            store->head.run == store->dirs->options.run ? earlier.published_before : earlier.published;
    bool is_published =
        text.len && entry_is_current(entry) && !entry->version.is_noindex && !entry->version.is_view;
    if (is_published && line->publish && !line->publish(line->context, text, &record.change_hash, error))
        return false;
    record.published = is_published ? record.change_hash | 1 : 0;
    line->text = record.published ? text : S("");
    line->change = change_between(record.published_before, record.published);
    if (store->feeds_journal && record.published && record.published_before && entry->change != CHANGE_NEW)
        entry->change = line->change;
    /* A run that is finished twice has told the journal of its first changes already. */
    enum change untold = change_between(
        earlier.url_hash == record.url_hash ? earlier.published : record.published_before, record.published);
    if (store->feeds_journal && untold != CHANGE_NONE && !journal_add(&store->journal, entry, untold, error))
        return false;
    /* A page that is gone may return unchanged, and is then not captured again. */
    if (!entry->version.formats)
        text.len = 0;
    return (!text.len && !record.published_before) ||
           text_record_write(&merge->next_base, record, text, error);
}

/* A position is twice an offset, and odd in the log. */
static bool scan_file(struct text_reader *reader, unsigned parity, text_visitor *visit, void *context,
                      struct error *error)
{
    struct text_record record;
    for (str text; text_record_read(reader, &record, &text, error);) {
        if (!record.id)
            return true;
        if (!visit(context, record.url_hash, 2 * reader->record_offset + parity, text, error))
            return false;
    }
    return false;
}

bool text_store_scan(struct text_store *store, text_visitor *visit, void *context, struct error *error)
{
    struct text_reader base = {0}, log = {0};
    bool ok = open_base(store, &base, error) && scan_file(&base, 0, visit, context, error) &&
              read_log(store, &log, error) && scan_file(&log, 1, visit, context, error);
    infile_close(&base.file);
    infile_close(&log.file);
    return ok;
}

bool text_store_read(struct text_store *store, uint64_t position, str *text, struct error *error)
{
    struct text_reader *reader = position % 2 ? &store->merge.log : &store->merge.base_at_random;
    struct text_record record;
    if (!reader->file.path && !open_base(store, reader, error))
        return false;
    reader->file.read_ahead = LOG_READ_AHEAD;
    infile_seek(&reader->file, position / 2);
    return text_record_read(reader, &record, text, error);
}

bool text_store_end_merge(struct text_store *store, struct error *error)
{
    struct outfile *base = &store->merge.next_base;
    bool ok = journal_stage(&store->journal, store->head.next_series + 1, error) &&
              text_record_write(base, (struct text_record){.id = LAST_ID}, S(""), error) &&
              outfile_publish(base, store->base_path, error);
    release_merge(&store->merge);
    if (!ok)
        return false;
    store->head = (struct base_head){store->head.next_series + 1, store->dirs->options.run};
    outfile_release(&store->log);
    return open_log(store, error) && journal_settle(&store->journal, store->head.next_series, error);
}
