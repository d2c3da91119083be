/*
 * The files in warc/. Each run writes a series of its own, named for the time it began. A file in the state
 * names the series until the run is finished, and no other series is ever cut back or appended to.
 */
#include <errno.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/log.h"
#include "output/digest.h"
#include "output/sink.h"
#include "output/wacz_previous.h"
#include "output/warc_record.h"

enum {
    FILE_SIZE = 1000 * 1000 * 1000,
    SERIES_RANDOM_BITS = 24, /* below its time, so that the files of several machines can be put together */
};

struct warc {
    const struct output_dirs *dirs;
    struct sink_checkpoint *checkpoint; /* as last flushed; files count from 1 */
    struct arena arena;
    const char *series_path;
    uint64_t series; /* 0 while none is open */
    bool has_earlier_records;
    bool is_lost; /* all that was written is gone from warc/, and there is no package */
    uint64_t file_number;
    struct outfile file;
    EVP_MD *sha256;
    pthread_mutex_t lock;
    VEC(struct recorder *) idle; /* under `lock` */
};

struct records {
    struct sink_write write;
    struct body members;
};

/* --- Recorders: as many as threads work at once. --- */

static struct recorder *borrow_recorder(struct warc *warc)
{
    pthread_mutex_lock(&warc->lock);
    struct recorder *recorder = warc->idle.count ? warc->idle.items[--warc->idle.count] : NULL;
    pthread_mutex_unlock(&warc->lock);
    return recorder ? recorder : recorder_new(warc->sha256, warc->dirs->scratch_dir);
}

static bool return_recorder(struct warc *warc, struct recorder *recorder, bool has_worked)
{
    if (!has_worked) {
        recorder_free(recorder);
        return false;
    }
    pthread_mutex_lock(&warc->lock);
    VEC_PUSH(&warc->idle, recorder);
    pthread_mutex_unlock(&warc->lock);
    return true;
}

/* --- Files. --- */

static const char *file_path(struct warc *warc, uint64_t number)
{
    char stamp[32];
    struct tm parts = {0};
    gmtime_r(&(time_t){(time_t)(warc->series >> SERIES_RANDOM_BITS)}, &parts);
    strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", &parts);
    return arena_printf(&warc->arena, "%s/warc/hallpass-%s-%06" PRIx64 "-%05" PRIu64 ".warc.gz",
                        warc->dirs->dir, stamp, warc->series & ((1U << SERIES_RANDOM_BITS) - 1), number);
}

static bool begin_series(struct warc *warc, struct error *error)
{
    uint32_t random = 0;
    random_bytes(&random, sizeof random);
    warc->series = (uint64_t)time(NULL) << SERIES_RANDOM_BITS | random >> (32 - SERIES_RANDOM_BITS);
    warc->file_number = 0;
    struct outfile note = {0};
    if (!output_dirs_open_draft(warc->dirs, "warc-series", &note, error))
        return false;
    buf_add_u64(&note.pending, warc->series);
    return outfile_publish(&note, warc->series_path, error);
}

static bool write_piece(void *file, str piece, struct error *error)
{
    return outfile_add(file, piece, error);
}

static bool write_info(struct warc *warc, struct error *error)
{
    struct buf fields = {0};
    struct body member = {0};
    buf_add(&fields, S("software: hallpass/" HALLPASS_VERSION "\r\nformat: WARC File Format 1.1\r\n"
                       "description: Headers that bear credentials or cookies are left out.\r\n"
                       "http-header-user-agent: "));
    log_make_harmless(&fields, str_of(warc->dirs->options.network->user_agent));
    buf_add(&fields, S("\r\n"));
    struct recorder *recorder = borrow_recorder(warc);
    bool ok =
        recorder_add_info(recorder, strrchr(warc->file.path, '/') + 1, buf_str(&fields), &member, error);
    ok = return_recorder(warc, recorder, ok) && body_read(&member, write_piece, &warc->file, error);
    body_release(&member);
    buf_release(&fields);
    return ok;
}

static bool begin_file(struct warc *warc, struct error *error)
{
    if (!outfile_flush(&warc->file, error) || (!warc->series && !begin_series(warc, error)))
        return false;
    outfile_release(&warc->file);
    const char *path = file_path(warc, ++warc->file_number);
    return file_make_parents(path, error) && outfile_open(&warc->file, path, 0, error) &&
           write_info(warc, error);
}

/* Truncates the open series to the checkpoint. */
static bool go_to_checkpoint(struct warc *warc, struct error *error)
{
    outfile_release(&warc->file);
    if (!warc->series)
        return true;
    warc->file_number = warc->checkpoint->series == warc->series ? warc->checkpoint->file : 0;
    uint64_t last = warc->file_number;
    while (access(file_path(warc, last + 1), F_OK) == 0)
        last++;
    for (; last > warc->file_number; last--)
        unlink(file_path(warc, last));
    const char *path = file_path(warc, warc->file_number);
    /* If the user has moved the file away, the next one is begun. */
    return access(path, F_OK) != 0 || outfile_open(&warc->file, path, warc->checkpoint->length, error);
}

static bool read_series(struct warc *warc, struct error *error)
{
    if (access(warc->series_path, F_OK) != 0 && errno == ENOENT)
        return true;
    struct buf text = {0};
    bool ok = file_read(warc->series_path, KIB, &text, error) &&
              (str_to_u64(buf_str(&text), &warc->series) ||
               fail_with(error, FAULT_LOCAL, "%s is damaged; remove it", warc->series_path));
    buf_release(&text);
    return ok;
}

static bool look_for_earlier_records(struct warc *warc, struct error *error)
{
    warc_file_list files = {0};
    bool ok = warc_files_list(warc->dirs, &warc->arena, &files, error);
    warc->has_earlier_records =
        files.count > warc->file_number ||
        access(arena_printf(&warc->arena, "%s/crawl.wacz", warc->dirs->dir), F_OK) == 0;
    warc->is_lost = warc->checkpoint->series && !files.count && !warc->has_earlier_records;
    return ok;
}

/* --- The sink. --- */

static void close_warc(void *self)
{
    struct warc *warc = self;
    struct error ignored;
    go_to_checkpoint(warc, &ignored); /* so that a full disk leaves no torn record */
    outfile_release(&warc->file);
    VEC_EACH (recorder, &warc->idle)
        recorder_free(*recorder);
    VEC_RELEASE(&warc->idle);
    pthread_mutex_destroy(&warc->lock);
    EVP_MD_free(warc->sha256);
    arena_release(&warc->arena);
    free(warc);
}

static void *open_warc(const struct output_dirs *dirs, struct sink_checkpoint *checkpoint,
                       struct error *error)
{
    struct warc *warc = mem_alloc(sizeof *warc);
    *warc = (struct warc){dirs, checkpoint, .lock = PTHREAD_MUTEX_INITIALIZER};
    warc->series_path = arena_printf(&warc->arena, "%s/warc-series", dirs->state_dir);
    warc->sha256 = digest_find("SHA256", error);
    if (warc->sha256 && read_series(warc, error) && go_to_checkpoint(warc, error) &&
        look_for_earlier_records(warc, error))
        return warc;
    close_warc(warc);
    return NULL;
}

/* WARC files may be taken away as they are finished, but a package has to be whole. */
static bool has_lost(const void *self, const struct entry *entry)
{
    (void)entry;
    const struct warc *warc = self;
    return warc->is_lost && warc->dirs->options.settings->formats & FORMAT_WACZ;
}

/* Redirects and errors. A page that has not changed is in the archive already. */
static bool also_takes(const struct capture *capture)
{
    int status = capture->response->status;
    return url_is_http(&capture->request->url) && status >= 300 && status != 304;
}

static bool prepare(void *self, const struct capture *capture, struct sink_write **write, struct error *error)
{
    struct warc *warc = self;
    if (capture->changes_nothing && warc->has_earlier_records)
        return true;
    struct records *records = mem_zeroed(1, sizeof *records);
    /* For a listing, the copy's type is that of the page made for it. */
    bool is_listing = capture->content != &capture->response->body;
    struct recorder *recorder = borrow_recorder(warc);
    bool ok = recorder_add_exchange(recorder, capture->request, capture->response,
                                    is_listing ? S("text/plain") : capture->entry->version.content_type,
                                    capture->document ? capture->document->text.title : S(""),
                                    &records->members, error);
    for (size_t i = 0; ok && i < capture->side_exchange_count; i++) {
        const struct side_exchange *side = &capture->side_exchanges[i];
        ok = recorder_add_exchange(recorder, side->request, side->response, S(""), S(""), &records->members,
                                   error);
    }
    body_seal(&records->members);
    records->write.size = sizeof *records + records->members.memory.capacity;
    *write = &records->write;
    return return_recorder(warc, recorder, ok);
}

static void discard(struct sink_write *write)
{
    struct records *records = CONTAINER_OF(write, struct records, write);
    body_release(&records->members);
    free(records);
}

static bool append(void *self, struct sink_write *write, struct error *error)
{
    struct warc *warc = self;
    if ((!warc->file.path || outfile_length(&warc->file) >= FILE_SIZE) && !begin_file(warc, error))
        return false;
    syncer_note(warc->dirs->syncer, warc->file.path, S("")); /* no sync comes before the flush */
    return body_read(&CONTAINER_OF(write, struct records, write)->members, write_piece, &warc->file, error);
}

static bool flush(void *self, struct error *error)
{
    struct warc *warc = self;
    if (!outfile_flush(&warc->file, error))
        return false;
    if (warc->file.path)
        *warc->checkpoint = (struct sink_checkpoint){warc->series, warc->file_number, warc->file.written};
    return true;
}

static bool finish(void *self, const struct run_info *info, struct error *error)
{
    (void)info;
    struct warc *warc = self;
    outfile_release(&warc->file);
    warc->series = 0;
    return unlink(warc->series_path) == 0 || errno == ENOENT ||
           fail_errno(error, "cannot remove %s", warc->series_path);
}

const struct sink_type warc_sink = {
    .format = FORMAT_WARC,
    .open = open_warc,
    .close = close_warc,
    .has_lost = has_lost,
    .also_takes = also_takes,
    .prepare = prepare,
    .discard = discard,
    .append = append,
    .flush = flush,
    .finish = finish,
};
