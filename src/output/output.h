/*
 * Everything that is written to DIR besides the state. Each format is one sink behind this interface.
 *
 * Files and the state cannot commit together, so a capture takes three steps: output_prepare() on any thread,
 * output_commit() for a batch, and only then its URL's completion, which stores the batch's checkpoint with
 * it. After a crash output_open() goes back to the stored checkpoint, and the URLs are fetched again.
 */
#pragma once

#include "model/entry.h"
#include "model/exchange.h"
#include "model/settings.h"
#include "output/statistics.h"

struct output;
struct pending_write; /* what is left to do for one capture */

/* --- File names. Pure, so `list` can tell them without opening the output. --- */

struct naming {
    enum layout layout;
    str first_origin; /* which LAYOUT_SIMPLE gives no folder */
};

/* Appends the path of the URL's file, from the mirror's folder. */
void output_file_name(const struct naming *naming, const struct url *url, uint8_t suffix, struct buf *out);

/* The path of the mirror's folder, which exists, ending in '/': from DIR, or absolute if outside it. */
const char *output_mirror_prefix(struct arena *arena, const struct output_settings *settings);

/* --- Writing. --- */

/* Where each origin's template is kept, for later runs and other workers. */
struct template_keeper {
    void *self;
    bool (*load)(void *self, str origin, struct buf *template, struct error *error);
    /* Does nothing if another worker has replaced `old` first. */
    bool (*replace)(void *self, str origin, str old, str template, struct error *error);
};

struct output_options {
    const struct output_settings *settings; /* its `dir` and the folder .hallpass in it exist */
    const struct network_settings *network;
    struct naming naming;
    const char *spool;
    struct template_keeper templates;
    uint32_t run;
    str checkpoint; /* the last that was stored; empty at first */
};

struct output *output_open(const struct output_options *options, struct error *error);
void output_close(struct output *output);
/* The formats whose files were found to have lost this entry's version; for NULL, any entry's. */
unsigned output_lost_formats(const struct output *output, const struct entry *entry);

/* What one link of a document is to become. */
struct link_target {
    const struct url *url; /* NULL leaves the link as it stands */
    bool is_local;         /* a relative path to that URL's file; otherwise the URL itself */
    uint8_t suffix;
    uint8_t notice; /* enum notice: unless it is local, that page takes the place of the URL */
};

/* A request that a rendered page made, and its answer. */
struct side_exchange {
    const struct request *request;
    const struct response *response;
};

/* A confirmed answer: a page or file, a redirect, an error that is final, or a 304. */
struct capture {
    const struct entry *entry;             /* as it will be completed; only a 2xx has content to store */
    const struct stored_version *previous; /* the version that it replaces */
    unsigned formats; /* the sinks that lack this content; WARC gets redirects and errors besides */
    const struct request *request;
    const struct response *response;
    struct body *content;            /* decoded, or the response's own body; a sink may move its file away */
    const struct document *document; /* if it was parsed, and then `content` is in memory */
    const struct link_target *targets; /* one for each of its links; NULL for no rewriting */
    const struct body *served; /* the decoded body, where `content` is that in another charset; or NULL */
    bool is_rendered;          /* `content` is the page after its scripts ran, which must not run again */
    const struct side_exchange *side_exchanges; /* for the WARC */
    size_t side_exchange_count;
    /* A redirect or an error that is as in the last run, or that leaves a good copy in place. */
    bool changes_nothing;
};

/* Any thread. `*pending` may be left NULL. Nothing of the capture is used after this returns. */
bool output_prepare(struct output *output, const struct capture *capture, struct pending_write **pending,
                    struct error *error);
/* Adds to `*pending` that a page which another worker has published is gone. That worker may never be back.
 */
void output_prepare_withdrawal(struct output *output, const struct entry *entry,
                               struct pending_write **pending);
/* The memory that it holds. */
size_t output_pending_write_size(const struct pending_write *pending);
/* Drops a write that will not be committed. */
void output_discard(struct pending_write *pending);

/*
 * One thread at a time, while others prepare. Makes all that was prepared for these captures durable, frees
 * the writes (NULL ones too) whether it works or not, and appends the new checkpoint to `checkpoint`.
 */
bool output_commit(struct output *output, struct pending_write *const *batch, size_t count,
                   struct buf *checkpoint, struct error *error);

/* --- The mirror's files, for updates, link fixing and pruning. Any thread. --- */

bool output_has_file(struct output *output, const struct entry *entry);
bool output_read_file(struct output *output, const struct entry *entry, struct buf *content,
                      struct error *error);
/* Like output_prepare(), for a file that was read back and extracted again: it changes only links. */
bool output_prepare_link_fix(struct output *output, const struct entry *entry, str content,
                             const struct document *document, const struct link_target *targets,
                             struct pending_write **pending, struct error *error);
bool output_remove_file(struct output *output, const struct entry *entry, struct error *error);

/* --- Finishing. --- */

struct progress_sample {
    double seconds;                /* since the start */
    uint64_t pages, bytes, logins; /* so far */
};

struct run_info {
    const struct entry *starts; /* each start URL, or where it redirects to */
    size_t start_count;
    const struct progress_sample *samples;
    size_t sample_count;
    int64_t started_at;
    bool is_complete;         /* otherwise only index.html and report.html are written */
    struct statistics *stats; /* empty; output_finish() fills it in */
};

/*
 * Writes what is made of the whole crawl: pages.jsonl, changes.jsonl, objects.soif, crawl.wacz, report.html
 * and index.html. Each is replaced whole. After a crash it is repeated for the same run, with the same
 * result.
 */
bool output_finish(struct output *output, const struct catalog *catalog, const struct run_info *info,
                   struct error *error);
