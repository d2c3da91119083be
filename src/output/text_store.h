/*
 * The latest text that a format has made for each URL, from which its published file is written anew.
 *
 * Captures are appended to a journal, whose length is in the mark. At the finish, the journal and the base,
 * which is sorted by id, are merged along the catalog into the next base, and the next journal starts empty.
 * The base also knows what was published before its run, so finishing that run again gives the same changes.
 */
#pragma once

#include "output/sink.h"

struct text_store;

/* `name` is that of its files in the state's folder. */
struct text_store *text_store_open(const struct output_dirs *output_dirs, const char *name,
                                   enum format format, struct sink_mark *mark, struct error *error);
void text_store_close(struct text_store *text_store);

/* One URL's text. An empty one withdraws the earlier. */
struct text_store_part {
    struct part part;
    struct buf text;
    uint64_t meaning; /* a hash: two texts with the same are no change */
    url_id id;
    uint64_t url_hash, content_hash;
};

struct text_store_part *text_store_part_new(const struct entry *entry);
/* Call it once the text is whole. */
struct part *text_store_part_seal(struct text_store_part *part);
void text_store_part_free(struct part *part);

/* These serve as the functions of any sink whose first member points to its edition. */
bool text_store_append(void *sink, struct part *part, struct error *error);
bool text_store_flush(void *sink, struct error *error);

struct text_store_line {
    str text; /* empty if there is nothing to publish; it lasts until the next call */
    enum change change;
};

bool text_store_begin_merge(struct text_store *text_store, struct error *error);
/* For every entry of the catalog, by id. */
bool text_store_merge(struct text_store *text_store, const struct entry *entry, struct text_store_line *line,
                      struct error *error);
/* Call it after what was made of the lines is published. */
bool text_store_end_merge(struct text_store *text_store, struct error *error);
