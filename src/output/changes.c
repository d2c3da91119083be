#include "output/changes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "output/text.h"

#define LINE_START S("{\"seq\":")

enum {
    MAX_TAIL = 256 << 10 /* several times the longest line */
};

/* --- Lines. --- */

static str why_gone(const struct entry *entry)
{
    if (entry->state == STATE_STORED)
        return S("no longer a page or a document");
    if (entry->state == STATE_REDIRECT)
        return S("redirected");
    return entry->reason.text.len ? entry->reason.text
                                  : str_of(entry->state == STATE_GONE ? "missing" : state_name(entry->state));
}

void change_add_members(struct buf *out, const struct entry *entry, enum change change)
{
    static const char *const names[] = {
        [CHANGE_NEW] = "new", [CHANGE_CHANGED] = "changed", [CHANGE_GONE] = "gone"};
    buf_add(out, S("\"url\":"));
    json_add_string(out, entry->url.href);
    json_add_member(out, "change", str_of(names[change]));
    if (change == CHANGE_GONE)
        json_add_member(out, "reason", why_gone(entry));
    buf_add(out, S("}\n"));
}

/* 0 unless it is a line of the journal. */
static uint64_t seq_of(str line)
{
    uint64_t seq = 0;
    return str_take(&line, LINE_START) && str_to_u64(str_next(&line, ','), &seq) ? seq : 0;
}

/* --- Files. --- */

static const char *journal_path(struct journal *journal)
{
    return arena_printf(&journal->arena, "%s/journal.jsonl", journal->dirs->dir);
}

/* It holds the last `seq` as a line does, so that the numbers still rise after the journal was moved away. */
static const char *counter_path(struct journal *journal)
{
    return arena_printf(&journal->arena, "%s/journal-seq", journal->dirs->state_dir);
}

static const char *batch_path(struct journal *journal, uint64_t series)
{
    return arena_printf(&journal->arena, "%s/%s.changes.%" PRIu64, journal->dirs->state_dir, journal->store,
                        series);
}

static bool is_absent(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* Raises `seq` to that of the file's last whole line, and gives the offset at which that line ends. */
static bool read_tail(struct journal *journal, const char *path, uint64_t *end, struct error *error)
{
    struct infile file = {0};
    str tail = {0};
    *end = 0;
    if (is_absent(path))
        return true;
    if (!infile_open(&file, path, error))
        return false;
    uint64_t start = file.end - MIN(file.end, MAX_TAIL);
    infile_seek(&file, start);
    bool ok = infile_take(&file, file.end - start, &tail, error);
    size_t newline = str_find_last(tail, '\n');
    tail.len = newline == STR_NONE ? 0 : newline + 1;
    *end = start + tail.len;
    for (str line; str_next_line(&tail, &line);)
        journal->seq = MAX(journal->seq, seq_of(line));
    infile_close(&file);
    return ok;
}

/* --- Staging. --- */

bool journal_add(struct journal *journal, const struct entry *entry, enum change change, struct error *error)
{
    struct outfile *batch = &journal->batch;
    if (!batch->path && !output_dirs_open_draft(journal->dirs, "journal.jsonl", batch, error))
        return false;
    size_t start = batch->pending.len;
    buf_add(&batch->pending, LINE_START);
    buf_printf(&batch->pending, "%" PRIu64 ",\"run\":%" PRIu32 ",", ++journal->seq,
               journal->dirs->options.run);
    change_add_members(&batch->pending, entry, change);
    journal->checksum = hash64(str_skip(buf_str(&batch->pending), start), journal->checksum);
    return outfile_drain(batch, error);
}

/* A batch is its lines, and then their checksum in digits. */
bool journal_stage(struct journal *journal, uint64_t series, struct error *error)
{
    if (!journal->batch.path)
        return true;
    buf_add_u64(&journal->batch.pending, journal->checksum);
    journal->checksum = 0;
    return outfile_publish(&journal->batch, batch_path(journal, series), error);
}

/* --- Appending. --- */

/* Checks the batch, and copies to `out`, unless that is NULL, the lines that the journal lacks. */
static bool read_batch(struct journal *journal, const char *path, struct outfile *out, struct error *error)
{
    FILE *batch = fopen(path, "re");
    if (!batch)
        return fail_errno(error, "cannot open %s", path);
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    uint64_t checksum = 0, stated = 0;
    bool ok = true;
    while (ok && (length = getline(&line, &capacity, batch)) > 0 && line[length - 1] == '\n') {
        str text = {line, (size_t)length};
        checksum = hash64(text, checksum);
        if (out && seq_of(text) > journal->seq) {
            journal->seq = seq_of(text);
            ok = outfile_add(out, text, error);
        }
    }
    if (ok && !(length > 0 && str_to_u64((str){line, (size_t)length}, &stated) && stated == checksum))
        ok = fail_with(error, FAULT_LOCAL,
                       "%s is damaged; remove it, and index pages.jsonl afresh, since journal.jsonl will "
                       "lack that run's changes",
                       path);
    free(line);
    fclose(batch);
    return ok;
}

static bool append_batch(struct journal *journal, const char *path, struct outfile *out, struct error *error)
{
    return read_batch(journal, path, NULL, error) && read_batch(journal, path, out, error) &&
           outfile_flush(out, error) &&
           (fsync(out->fd) == 0 || fail_errno(error, "cannot write %s", out->path)) &&
           file_replace(
               counter_path(journal),
               str_of(arena_printf(&journal->arena, "%s%" PRIu64 "\n", LINE_START.ptr, journal->seq)), 0666,
               error) &&
           (unlink(path) == 0 || fail_errno(error, "cannot remove %s", path));
}

bool journal_settle(struct journal *journal, uint64_t series, struct error *error)
{
    const char *batch = batch_path(journal, series);
    struct outfile out = {0};
    uint64_t end = 0;
    unlink(batch_path(journal, series + 1));
    journal->seq = 0;
    bool ok = read_tail(journal, counter_path(journal), &end, error) &&
              read_tail(journal, journal_path(journal), &end, error);
    if (!ok || is_absent(batch))
        return ok;
    ok = outfile_open(&out, journal_path(journal), end, error) && append_batch(journal, batch, &out, error);
    outfile_release(&out);
    return ok;
}

void journal_release(struct journal *journal)
{
    outfile_release(&journal->batch);
    arena_release(&journal->arena);
}
