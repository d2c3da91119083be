#include "output/text_store.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "output/sorter.h"
#include "output/stream.h"

enum {
    SORTING_MEMORY = 8 << 20,
    JOURNAL_READ_AHEAD = 4096, /* it is read out of order */
};

#define BYTES_OF(value) ((str){(const char *)&(value), sizeof(value)})

/* These two are stored as they are. A base is a head and records; a journal is records. */
struct base_head {
    uint64_t next_series; /* of the journal that follows it */
    uint64_t run;
};

struct text_record {
    uint64_t id, url_hash, content_hash, change_hash;
    uint64_t published, published_before; /* in a base: `change_hash` after and before its run; 0 for none */
    uint64_t length;                      /* of the text that follows */
};

/* Big-endian, so that it sorts as bytes. */
struct position {
    uint64_t id, offset;
};

struct merge {
    struct infile base, journal;
    struct text_record in_base; /* the next; an id of 0 after the last */
    struct sorter *positions;   /* of the journal's records */
    struct position in_journal; /* the next, in the host's order; an id of 0 after the last */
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
    struct outfile journal;
    struct merge merge;
};

/* --- The journal. --- */

static const char *journal_path(struct text_store *store, uint64_t series)
{
    return arena_printf(&store->arena, "%s/%s.%" PRIu64, store->dirs->state_dir, store->name, series);
}

static bool open_journal(struct text_store *store, struct error *error)
{
    uint64_t series = store->head.next_series;
    unlink(journal_path(store, series - 1));
    if (store->checkpoint->series != series)
        *store->checkpoint = (struct sink_checkpoint){.series = series};
    return outfile_open(&store->journal, journal_path(store, series), store->checkpoint->length, error);
}

/* Where there is none yet, the reader is left empty. */
static bool open_base(struct text_store *store, struct infile *base, struct error *error)
{
    if (access(store->base_path, F_OK) != 0 && errno == ENOENT)
        return true;
    return infile_open(base, store->base_path, error) &&
           infile_copy(base, &store->head, sizeof store->head, error);
}

/* Going on without its base would drop every unchanged page. With no checkpoint, the crawl starts afresh. */
static bool check_base(const struct text_store *store, struct error *error)
{
    const struct base_head *head = &store->head;
    return !store->checkpoint->series ||
           (head->next_series >= store->checkpoint->series && head->run <= store->dirs->options.run) ||
           fail_with(error, FAULT_LOCAL,
                     "%s is damaged or missing; restore it from a backup, or remove the folder %s to fetch "
                     "everything again",
                     store->base_path, store->dirs->state_dir);
}

struct text_store *text_store_open(const struct output_dirs *dirs, const char *name, enum format format,
                                   struct sink_checkpoint *checkpoint, struct error *error)
{
    struct text_store *store = mem_alloc(sizeof *store);
    *store = (struct text_store){dirs, name, format, checkpoint, .head.next_series = 1};
    store->base_path = arena_printf(&store->arena, "%s/%s.base", dirs->state_dir, name);
    struct infile base = {0};
    bool ok = open_base(store, &base, error) && check_base(store, error) && open_journal(store, error);
    infile_close(&base);
    if (ok)
        return store;
    text_store_close(store);
    return NULL;
}

static void release_merge(struct merge *merge)
{
    infile_close(&merge->base);
    infile_close(&merge->journal);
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
    outfile_release(&store->journal);
    arena_release(&store->arena);
    free(store);
}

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

void text_write_free(struct sink_write *write)
{
    struct text_write *whole = CONTAINER_OF(write, struct text_write, write);
    buf_release(&whole->text);
    free(whole);
}

static bool write_record(struct outfile *file, struct text_record record, str text, struct error *error)
{
    record.length = text.len;
    buf_add(&file->pending, BYTES_OF(record));
    return outfile_add(file, text, error);
}

bool text_store_append(void *sink, struct sink_write *write, struct error *error)
{
    struct text_store *store = *(struct text_store **)sink;
    const struct text_write *whole = CONTAINER_OF(write, struct text_write, write);
    assert(whole->id); /* 0 ends a merge */
    struct text_record record = {whole->id, whole->url_hash, whole->content_hash,
                                 .change_hash = whole->change_hash | 1};
    return write_record(&store->journal, record, buf_str(&whole->text), error);
}

bool text_store_flush(void *sink, struct error *error)
{
    struct text_store *store = *(struct text_store **)sink;
    store->checkpoint->length = outfile_length(&store->journal);
    return outfile_flush(&store->journal, error);
}

/* --- Merging. --- */

static bool advance_base(struct merge *merge, struct error *error)
{
    merge->in_base = (struct text_record){0};
    return infile_is_done(&merge->base) ||
           infile_copy(&merge->base, &merge->in_base, sizeof merge->in_base, error);
}

static bool advance_journal(struct merge *merge, struct error *error)
{
    struct position stored = {0};
    str item;
    if (!sorter_next(merge->positions, &item, error))
        return false;
    if (item.ptr)
        memcpy(&stored, item.ptr, sizeof stored);
    merge->in_journal = (struct position){be64toh(stored.id), be64toh(stored.offset)};
    return true;
}

static bool sort_journal(struct merge *merge, struct error *error)
{
    struct infile *journal = &merge->journal;
    journal->read_ahead = JOURNAL_READ_AHEAD;
    while (!infile_is_done(journal)) {
        struct position position = {.offset = htobe64(journal->offset)};
        struct text_record record;
        if (!infile_copy(journal, &record, sizeof record, error))
            return false;
        position.id = htobe64(record.id);
        infile_seek(journal, journal->offset + MIN(record.length, journal->end));
        if (!sorter_add(merge->positions, BYTES_OF(position), error))
            return false;
    }
    return true;
}

bool text_store_begin_merge(struct text_store *store, struct error *error)
{
    struct merge *merge = &store->merge;
    const char *scratch = arena_printf(&store->arena, "%s/%s", store->dirs->scratch_dir, store->name);
    struct base_head head = {store->head.next_series + 1, store->dirs->options.run};
    release_merge(merge);
    merge->positions = sorter_new(arena_printf(&store->arena, "%s.sort", scratch), SORTING_MEMORY);
    return open_base(store, &merge->base, error) && advance_base(merge, error) &&
           infile_open(&merge->journal, store->journal.path, error) && sort_journal(merge, error) &&
           advance_journal(merge, error) &&
           outfile_open(&merge->next_base, arena_printf(&store->arena, "%s.base", scratch), 0, error) &&
           outfile_add(&merge->next_base, BYTES_OF(head), error);
}

/* Both of these leave `*record` and `*text` as they are if their file has nothing on `id`. */
static bool take_from_base(struct merge *merge, url_id id, struct text_record *record, struct buf *text,
                           struct error *error)
{
    while (merge->in_base.id && merge->in_base.id <= id) {
        str bytes;
        if (!infile_take(&merge->base, merge->in_base.length, &bytes, error))
            return false;
        if (merge->in_base.id == id) {
            *record = merge->in_base;
            buf_add(text, bytes);
        }
        if (!advance_base(merge, error))
            return false;
    }
    return true;
}

static bool take_from_journal(struct merge *merge, url_id id, struct text_record *record, str *text,
                              struct error *error)
{
    struct position latest = {0};
    while (merge->in_journal.id && merge->in_journal.id <= id) {
        latest = merge->in_journal;
        if (!advance_journal(merge, error))
            return false;
    }
    if (latest.id != id)
        return true;
    infile_seek(&merge->journal, latest.offset);
    return infile_copy(&merge->journal, record, sizeof *record, error) &&
           infile_take(&merge->journal, record->length, text, error);
}

static enum change change_between(uint64_t before, uint64_t now)
{
    if (before == now)
        return CHANGE_NONE;
    return !before ? CHANGE_NEW : !now ? CHANGE_GONE : CHANGE_CHANGED;
}

bool text_store_merge(struct text_store *store, const struct entry *entry, struct text_store_line *line,
                      struct error *error)
{
    struct merge *merge = &store->merge;
    assert(merge->positions); /* text_store_begin_merge() came first */
    struct text_record earlier = {0};
    *line = (struct text_store_line){0};
    merge->base_text.len = 0;
    if (!take_from_base(merge, entry->id, &earlier, &merge->base_text, error))
        return false;
    struct text_record record = earlier;
    str text = buf_str(&merge->base_text);
    if (!take_from_journal(merge, entry->id, &record, &text, error))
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
    record.published = text.len && entry_is_current(entry) ? record.change_hash : 0;
    line->text = record.published ? text : S("");
    line->change = change_between(record.published_before, record.published);
    /* A page that is gone may return unchanged, and is then not captured again. */
    if (!entry->version.formats)
        text.len = 0;
    return (!text.len && !record.published_before) || write_record(&merge->next_base, record, text, error);
}

bool text_store_end_merge(struct text_store *store, struct error *error)
{
    bool ok = outfile_publish(&store->merge.next_base, store->base_path, error);
    release_merge(&store->merge);
    if (!ok)
        return false;
    store->head = (struct base_head){store->head.next_series + 1, store->dirs->options.run};
    outfile_release(&store->journal);
    return open_journal(store, error);
}
