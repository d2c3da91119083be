/*
 * The latest text that a format has made for each URL, from which its published file is written anew.
 *
 * Captures are appended to a journal, whose length is in the mark. At the finish, the journal and the base,
 * which is sorted by id, are merged along the catalog into the next base, and the next journal starts empty.
 * The base also knows what was published before its run, so finishing that run again gives the same changes.
 */
#pragma once

#include "output/sink.h"

struct edition;

/* `name` is that of its files in the state's folder. */
struct edition *edition_open(const struct venue *venue, const char *name, enum format format,
                             struct sink_mark *mark, struct error *error);
void edition_close(struct edition *edition);

/* One URL's text. An empty one withdraws the earlier. */
struct edition_part {
    struct part part;
    struct buf text;
    uint64_t meaning; /* a hash: two texts with the same are no change */
    url_id id;
    uint64_t url_hash, content_hash;
};

struct edition_part *edition_part_new(const struct entry *entry);
/* Call it once the text is whole. */
struct part *edition_part_seal(struct edition_part *part);
void edition_part_free(struct part *part);

/* These serve as the functions of any sink whose first member points to its edition. */
bool edition_append(void *sink, struct part *part, struct error *error);
bool edition_flush(void *sink, struct error *error);

struct edition_line {
    str text; /* empty if there is nothing to publish; it lasts until the next call */
    enum change change;
};

bool edition_begin_merge(struct edition *edition, struct error *error);
/* For every entry of the catalog, by id. */
bool edition_merge(struct edition *edition, const struct entry *entry, struct edition_line *line,
                   struct error *error);
/* Call it after what was made of the lines is published. */
bool edition_end_merge(struct edition *edition, struct error *error);
