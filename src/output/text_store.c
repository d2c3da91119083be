#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "output/text_store_private.h"

/* --- The log. --- */

static const char *log_path(struct text_store *store, uint64_t series)
{
    return arena_printf(&store->arena, "%s/%s.%" PRIu64, store->dirs->state_dir, store->name, series);
}

bool text_store_open_log(struct text_store *store, struct error *error)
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

bool text_store_read_log(const struct text_store *store, struct text_reader *log, struct error *error)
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

bool text_store_read_base(struct text_store *store, struct text_reader *base, struct error *error)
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
    bool ok = text_store_read_base(store, &base, error) && read_through(store, &base, &last_in_base, error) &&
              text_store_read_log(store, &log, error) && read_through(store, &log, &last_in_log, error);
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
    bool ok = text_store_read_base(store, &base, error) && check_base(store, error) &&
              text_store_open_log(store, error) &&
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

void text_store_close(struct text_store *store)
{
    if (!store)
        return;
    text_merge_free(store->merge);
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
    syncer_note(store->dirs->syncer, store->log.path, S("")); /* no sync comes before the flush */
    return text_record_write(&store->log, record, buf_str(&whole->text), error);
}

bool text_store_flush(void *sink, struct error *error)
{
    struct text_store *store = *(struct text_store **)sink;
    store->checkpoint->length = outfile_length(&store->log);
    return outfile_flush(&store->log, error);
}
