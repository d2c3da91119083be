/*
 * The latest text that a format has made for each URL, from which its published file is written anew.
 *
 * Captures are appended to a log, whose length is in the checkpoint. At the finish, the log and the
 * base, which is sorted by id, are merged along the catalog into the next base, and the next log starts
 * empty. The base also knows what was published before its run, so finishing that run again gives the same
 * changes. Each record has a checksum, and the pages of damaged ones are fetched again.
 */
#pragma once

#include "output/sink.h"

struct text_store;

/* `name` is that of its files in the state's folder. */
struct text_store *text_store_open(const struct output_dirs *dirs, const char *name, enum format format,
                                   struct sink_checkpoint *checkpoint, struct error *error);
void text_store_close(struct text_store *store);

/* One URL's text. An empty one withdraws the earlier. */
struct text_write {
    struct sink_write write;
    struct buf text;
    uint64_t change_hash; /* the text counts as changed if this differs */
    bool was_published;   /* by another worker */
    url_id id;
    uint64_t url_hash, content_hash;
};

struct text_write *text_write_new(const struct entry *entry);
/* Call it once the text is whole. */
struct sink_write *text_write_finish(struct text_write *write);
struct sink_write *text_write_withdrawal(const struct entry *entry);
void text_write_free(struct sink_write *write);

/* These serve as the functions of any sink whose first member points to its text store. */
bool text_store_append(void *sink, struct sink_write *write, struct error *error);
bool text_store_flush(void *sink, struct error *error);
bool text_store_has_lost(const void *sink, const struct entry *entry);

struct text_store_line {
    str text; /* empty if there is nothing to publish; it lasts until the next call */
    enum change change;
    /* Set by the caller, or NULL: makes what is published of a stored text, and may replace its hash. */
    bool (*publish)(void *context, str text, uint64_t *change_hash, struct error *error);
    void *context;
};

enum {
    TEXT_START_SIZE = 3000
};

struct text_start {
    uint64_t url_hash, position, length;
    str bytes; /* up to TEXT_START_SIZE */
};

typedef bool text_visitor(void *context, const struct text_start *start, struct error *error);
/* Every stored text, superseded ones too, from the oldest on. */
bool text_store_scan(struct text_store *store, text_visitor *visit, void *context, struct error *error);
/* During a merge. `*text` lasts until the next call. */
bool text_store_read(struct text_store *store, uint64_t position, str *text, struct error *error);

bool text_store_begin_merge(struct text_store *store, struct error *error);
/* For every entry of the catalog, by id. This alone says whether a text has changed, and sets `change` so. */
bool text_store_merge(struct text_store *store, struct entry *entry, struct text_store_line *line,
                      struct error *error);
/* Call it after the files made of the lines are published. */
bool text_store_end_merge(struct text_store *store, struct error *error);
