/*
 * The latest text that a format has made for each URL, from which its published file is written anew.
 *
 * Captures are appended to a journal, whose length is in the mark. At the finish, the journal and the base,
 * which is sorted by id, are merged along the catalog into the next base, and the next journal starts empty.
 * The base also knows what was published before its run, so finishing that run again gives the same changes.
 */
#pragma once

#include "output/sink.h"

struct ledger;

/* `name` is that of its files in the state's folder. */
struct ledger *ledger_open(const struct venue *venue, const char *name, enum format format,
                           struct sink_mark *mark, struct error *error);
void ledger_close(struct ledger *ledger);

/* One URL's text. An empty one withdraws the earlier. */
struct ledger_part {
    struct part part;
    struct buf text;
    uint64_t meaning; /* a hash: two texts with the same are no change */
    url_id id;
    uint64_t url_hash, content_hash;
};

struct ledger_part *ledger_part_new(const struct entry *entry);
/* Call it once the text is whole. */
struct part *ledger_part_seal(struct ledger_part *part);
void ledger_part_free(struct part *part);

/* These serve as the functions of any sink whose first member points to its ledger. */
bool ledger_append(void *sink, struct part *part, struct error *error);
bool ledger_flush(void *sink, struct error *error);

struct ledger_line {
    str text; /* empty if there is nothing to publish; it lasts until the next call */
    enum change change;
};

bool ledger_begin_merge(struct ledger *ledger, struct error *error);
/* For every entry of the catalog, by id. */
bool ledger_merge(struct ledger *ledger, const struct entry *entry, struct ledger_line *line,
                  struct error *error);
/* Call it after what was made of the lines is published. */
bool ledger_end_merge(struct ledger *ledger, struct error *error);
