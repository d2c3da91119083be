/* Merges a text store's base and log, along the catalog, into the next base. */
#include <assert.h>
#include <endian.h>

#include "output/sorter.h"
#include "output/text_store_private.h"

enum {
    SORTING_MEMORY = 8 << 20,
    SHORT_READ_AHEAD = 4096, /* for a file that is read in part, or out of order */
};

/* Big-endian, so that it sorts as bytes. */
struct position {
    uint64_t id, offset;
};

struct text_merge {
    struct text_reader base, log;
    struct text_reader base_at_random;
    struct text_record in_base; /* the next; an id of 0 after the last */
    str in_base_text;
    struct sorter *positions; /* of the log's records */
    struct position in_log;   /* the next, in the host's order; an id of 0 after the last */
    struct buf base_text;
    struct outfile next_base;
};

void text_merge_free(struct text_merge *merge)
{
    if (!merge)
        return;
    infile_close(&merge->base.file);
    infile_close(&merge->base_at_random.file);
    infile_close(&merge->log.file);
    sorter_free(merge->positions);
    buf_release(&merge->base_text);
    outfile_release(&merge->next_base);
    free(merge);
}

/* Opening the store has checked every record, so unless some were damaged, their starts will do. */
static void skim(const struct text_store *store, struct text_reader *reader)
{
    reader->file.read_ahead = SHORT_READ_AHEAD;
    reader->peek = store->is_damaged ? 0 : TEXT_START_SIZE;
}

static bool advance_base(struct text_merge *merge, struct error *error)
{
    return text_record_read(&merge->base, &merge->in_base, &merge->in_base_text, error);
}

static bool advance_log(struct text_merge *merge, struct error *error)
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

static bool sort_log(struct text_store *store, struct error *error)
{
    struct text_merge *merge = store->merge;
    struct text_record record;
    str text;
    skim(store, &merge->log);
    while (text_record_read(&merge->log, &record, &text, error)) {
        if (!record.id) {
            merge->log.peek = 0;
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
    struct outfile *base = &store->merge->next_base;
    struct base_head head = {store->head.next_series + 1, store->dirs->options.run | HAS_CHECKSUMS};
    uint64_t checksum = hash64(BYTES_OF(head), 0);
    if (!outfile_open(base, path, 0, error))
        return false;
    outfile_write_in_background(base);
    return outfile_add(base, BYTES_OF(head), error) && outfile_add(base, BYTES_OF(checksum), error);
}

bool text_store_begin_merge(struct text_store *store, struct error *error)
{
    const char *scratch = arena_printf(&store->arena, "%s/%s", store->dirs->scratch_dir, store->name);
    text_merge_free(store->merge);
    struct text_merge *merge = store->merge = mem_zeroed(1, sizeof *merge);
    merge->positions = sorter_new(arena_printf(&store->arena, "%s.sort", scratch), SORTING_MEMORY);
    return text_store_read_base(store, &merge->base, error) && advance_base(merge, error) &&
           text_store_read_log(store, &merge->log, error) && sort_log(store, error) &&
           advance_log(merge, error) &&
           begin_base(store, arena_printf(&store->arena, "%s.base", scratch), error);
}

/* Both of these leave `*record` and `*text` as they are if their file has nothing on `id`. */
static bool take_from_base(struct text_merge *merge, url_id id, struct text_record *record, struct buf *text,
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

static bool take_from_log(struct text_merge *merge, url_id id, struct text_record *record, str *text,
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

static bool is_ours(const struct text_store *store, const struct entry *entry,
                    const struct text_record *record)
{
    /* A crawl that starts afresh in this folder gives the ids to other URLs. */
    if (!record->id || record->url_hash != hash64(entry->url.href, 0))
        return false;
    /* In a shared job, another worker has stored a later version or taken the page over, and publishes it. */
    return !(entry->version.formats & store->format) ||
           (entry->version.hash.low == record->content_hash &&
            !(entry->version.file_owner && entry_is_current(entry)));
}

/* `told` is what the journal knows to be published: a run that is finished twice has told it of its changes.
 */
static bool tell_change(struct text_store *store, struct entry *entry, const struct text_record *record,
                        uint64_t told, struct error *error)
{
    if (record->published && record->published_before && entry->change != CHANGE_NEW)
        entry->change = change_between(record->published_before, record->published);
    enum change untold = change_between(told, record->published);
    return untold == CHANGE_NONE || journal_add(&store->journal, entry, untold, error);
}

bool text_store_merge(struct text_store *store, struct entry *entry, struct text_store_line *line,
                      struct error *error)
{
    struct text_merge *merge = store->merge;
    assert(merge); /* text_store_begin_merge() came first */
    struct text_record earlier = {0};
    merge->base_text.len = 0;
    if (!take_from_base(merge, entry->id, &earlier, &merge->base_text, error))
        return false;
    struct text_record record = earlier;
    str text = buf_str(&merge->base_text);
    if (!take_from_log(merge, entry->id, &record, &text, error))
        return false;
    if (!is_ours(store, entry, &record))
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
    uint64_t told = earlier.url_hash == record.url_hash ? earlier.published : record.published_before;
    if (store->feeds_journal && !tell_change(store, entry, &record, told, error))
        return false;
    /* A page that is gone may return unchanged, and is then not captured again. */
    if (!entry->version.formats)
        text.len = 0;
    return (!text.len && !record.published_before) ||
           text_record_write(&merge->next_base, record, text, error);
}

/* A position is twice an offset, and odd in the log. */
static bool scan_file(const struct text_store *store, struct text_reader *reader, unsigned parity,
                      text_visitor *visit, void *context, struct error *error)
{
    struct text_record record;
    skim(store, reader);
    for (str text; text_record_read(reader, &record, &text, error);) {
        if (!record.id)
            return true;
        struct text_start start = {record.url_hash, 2 * reader->record_offset + parity, record.length,
                                   str_head(text, TEXT_START_SIZE)};
        if (!visit(context, &start, error))
            return false;
    }
    return false;
}

bool text_store_scan(struct text_store *store, text_visitor *visit, void *context, struct error *error)
{
    struct text_reader base = {0}, log = {0};
    bool ok = text_store_read_base(store, &base, error) &&
              scan_file(store, &base, 0, visit, context, error) && text_store_read_log(store, &log, error) &&
              scan_file(store, &log, 1, visit, context, error);
    infile_close(&base.file);
    infile_close(&log.file);
    return ok;
}

bool text_store_read(struct text_store *store, uint64_t position, str *text, struct error *error)
{
    struct text_reader *reader = position % 2 ? &store->merge->log : &store->merge->base_at_random;
    struct text_record record;
    if (!reader->file.path && !text_store_read_base(store, reader, error))
        return false;
    reader->file.read_ahead = SHORT_READ_AHEAD;
    infile_seek(&reader->file, position / 2);
    return text_record_read(reader, &record, text, error);
}

bool text_store_end_merge(struct text_store *store, struct error *error)
{
    struct outfile *base = &store->merge->next_base;
    bool ok = journal_stage(&store->journal, store->head.next_series + 1, error) &&
              text_record_write(base, (struct text_record){.id = LAST_ID}, S(""), error) &&
              outfile_publish(base, store->base_path, error);
    text_merge_free(store->merge);
    store->merge = NULL;
    if (!ok)
        return false;
    store->head = (struct base_head){store->head.next_series + 1, store->dirs->options.run};
    outfile_release(&store->log);
    return text_store_open_log(store, error) &&
           journal_settle(&store->journal, store->head.next_series, error);
}
