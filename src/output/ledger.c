#include "output/ledger.h"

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

struct record {
    uint64_t id, url_hash, content_hash, meaning;
    uint64_t published, published_before; /* in a base: the meanings, after and before its run; 0 for none */
    uint64_t length;                      /* of the text that follows */
};

/* Big-endian, so that it sorts as bytes. */
struct position {
    uint64_t id, offset;
};

struct merge {
    struct infile base, journal;
    struct record in_base;      /* the next; an id of 0 after the last */
    struct sorter *positions;   /* of the journal's records */
    struct position in_journal; /* the next, in the host's order; an id of 0 after the last */
    struct buf base_text;
    struct outfile next_base;
};

struct ledger {
    const struct venue *venue;
    const char *name;
    enum format format;
    struct sink_mark *mark;
    struct arena arena;
    const char *base_path;
    struct base_head head;
    struct outfile journal;
    struct merge merge;
};

/* --- The journal. --- */

static const char *journal_path(struct ledger *ledger, uint64_t series)
{
    return arena_printf(&ledger->arena, "%s/%s.%" PRIu64, ledger->venue->state_dir, ledger->name, series);
}

static bool open_journal(struct ledger *ledger, struct error *error)
{
    uint64_t series = ledger->head.next_series;
    unlink(journal_path(ledger, series - 1));
    if (ledger->mark->series != series)
        *ledger->mark = (struct sink_mark){.series = series};
    return outfile_open(&ledger->journal, journal_path(ledger, series), ledger->mark->length, error);
}

/* Where there is none yet, the reader is left empty. */
static bool open_base(struct ledger *ledger, struct infile *base, struct error *error)
{
    if (access(ledger->base_path, F_OK) != 0 && errno == ENOENT)
        return true;
    return infile_open(base, ledger->base_path, error) &&
           infile_copy(base, &ledger->head, sizeof ledger->head, error);
}

/* Going on without its base would drop every unchanged page. With no mark, the crawl starts afresh. */
static bool check_base(const struct ledger *ledger, struct error *error)
{
    const struct base_head *head = &ledger->head;
    return !ledger->mark->series ||
           (head->next_series >= ledger->mark->series && head->run <= ledger->venue->options.run) ||
           fail_with(error, FAULT_LOCAL,
                     "%s is damaged or missing; restore it from a backup, or remove the folder %s to fetch "
                     "everything again",
                     ledger->base_path, ledger->venue->state_dir);
}

struct ledger *ledger_open(const struct venue *venue, const char *name, enum format format,
                           struct sink_mark *mark, struct error *error)
{
    struct ledger *ledger = mem_alloc(sizeof *ledger);
    *ledger = (struct ledger){venue, name, format, mark, .head.next_series = 1};
    ledger->base_path = arena_printf(&ledger->arena, "%s/%s.base", venue->state_dir, name);
    struct infile base = {0};
    bool ok = open_base(ledger, &base, error) && check_base(ledger, error) && open_journal(ledger, error);
    infile_close(&base);
    if (ok)
        return ledger;
    ledger_close(ledger);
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

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    release_merge(&ledger->merge);
    outfile_release(&ledger->journal);
    arena_release(&ledger->arena);
    free(ledger);
}

struct ledger_part *ledger_part_new(const struct entry *entry)
{
    struct ledger_part *part = mem_zeroed(1, sizeof *part);
    part->id = entry->id;
    part->url_hash = hash64(entry->url.href, 0);
    part->meaning = part->content_hash = entry->copy.hash.low;
    return part;
}

struct part *ledger_part_seal(struct ledger_part *part)
{
    part->part.size = sizeof *part + part->text.capacity;
    return &part->part;
}

void ledger_part_free(struct part *part)
{
    struct ledger_part *whole = CONTAINER_OF(part, struct ledger_part, part);
    buf_release(&whole->text);
    free(whole);
}

static bool write_record(struct outfile *file, struct record record, str text, struct error *error)
{
    record.length = text.len;
    buf_add(&file->pending, BYTES_OF(record));
    return outfile_add(file, text, error);
}

bool ledger_append(void *sink, struct part *part, struct error *error)
{
    struct ledger *ledger = *(struct ledger **)sink;
    const struct ledger_part *whole = CONTAINER_OF(part, struct ledger_part, part);
    struct record record = {whole->id, whole->url_hash, whole->content_hash, .meaning = whole->meaning | 1};
    return write_record(&ledger->journal, record, buf_str(&whole->text), error);
}

bool ledger_flush(void *sink, struct error *error)
{
    struct ledger *ledger = *(struct ledger **)sink;
    ledger->mark->length = outfile_length(&ledger->journal);
    return outfile_flush(&ledger->journal, error);
}

/* --- Merging. --- */

static bool advance_base(struct merge *merge, struct error *error)
{
    merge->in_base = (struct record){0};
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
        struct record record;
        if (!infile_copy(journal, &record, sizeof record, error))
            return false;
        position.id = htobe64(record.id);
        infile_seek(journal, journal->offset + MIN(record.length, journal->end));
        if (!sorter_add(merge->positions, BYTES_OF(position), error))
            return false;
    }
    return true;
}

bool ledger_begin_merge(struct ledger *ledger, struct error *error)
{
    struct merge *merge = &ledger->merge;
    const char *scratch = arena_printf(&ledger->arena, "%s/%s", ledger->venue->scratch_dir, ledger->name);
    struct base_head head = {ledger->head.next_series + 1, ledger->venue->options.run};
    release_merge(merge);
    merge->positions = sorter_new(arena_printf(&ledger->arena, "%s.sort", scratch), SORTING_MEMORY);
    return open_base(ledger, &merge->base, error) && advance_base(merge, error) &&
           infile_open(&merge->journal, ledger->journal.path, error) && sort_journal(merge, error) &&
           advance_journal(merge, error) &&
           outfile_open(&merge->next_base, arena_printf(&ledger->arena, "%s.base", scratch), 0, error) &&
           outfile_add(&merge->next_base, BYTES_OF(head), error);
}

/* Both of these leave `*record` and `*text` as they are if their file has nothing on `id`. */
static bool take_from_base(struct merge *merge, url_id id, struct record *record, struct buf *text,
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

static bool take_from_journal(struct merge *merge, url_id id, struct record *record, str *text,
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

bool ledger_merge(struct ledger *ledger, const struct entry *entry, struct ledger_line *line,
                  struct error *error)
{
    struct merge *merge = &ledger->merge;
    struct record earlier = {0};
    *line = (struct ledger_line){0};
    merge->base_text.len = 0;
    if (!take_from_base(merge, entry->id, &earlier, &merge->base_text, error))
        return false;
    struct record record = earlier;
    str text = buf_str(&merge->base_text);
    if (!take_from_journal(merge, entry->id, &record, &text, error))
        return false;
    /* A crawl that starts afresh in this folder gives the ids to other URLs. */
    if (!record.id || record.url_hash != hash64(entry->url.href, 0))
        return true;
    /* In a shared job, another worker has stored a later version or taken the page over, and publishes it. */
    if (entry->copy.formats & ledger->format &&
        (entry->copy.hash.low != record.content_hash || (entry->copy.holder && entry_is_current(entry))))
        return true;

    if (earlier.url_hash == record.url_hash)
        record.published_before =
            ledger->head.run == ledger->venue->options.run ? earlier.published_before : earlier.published;
    record.published = text.len && entry_is_current(entry) ? record.meaning : 0;
    line->text = record.published ? text : S("");
    line->change = change_between(record.published_before, record.published);
    /* A page that is gone may return unchanged, and is then not captured again. */
    if (!entry->copy.formats)
        text.len = 0;
    return (!text.len && !record.published_before) || write_record(&merge->next_base, record, text, error);
}

bool ledger_end_merge(struct ledger *ledger, struct error *error)
{
    bool ok = outfile_publish(&ledger->merge.next_base, ledger->base_path, error);
    release_merge(&ledger->merge);
    if (!ok)
        return false;
    ledger->head = (struct base_head){ledger->head.next_series + 1, ledger->venue->options.run};
    outfile_release(&ledger->journal);
    return open_journal(ledger, error);
}
