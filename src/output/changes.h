/*
 * The lines of changes.jsonl, and journal.jsonl, which keeps those of all runs.
 *
 * A text store's merge yields a batch of lines. The batch is staged in the state under the series of the base
 * that the merge makes, and appended only once that base is in place. So whenever a kill comes, each change
 * enters the journal exactly once, and no whole line is ever taken back.
 */
#pragma once

#include "output/output_dirs.h"

/* Appends `"url":…,"change":…}` and a newline, to follow an opening brace or other members. */
void change_add_members(struct buf *out, const struct entry *entry, enum change change);

/* Set `dirs` and `store`, and zero the rest. */
struct journal {
    const struct output_dirs *dirs;
    const char *store; /* the name of the text store that feeds it */

    uint64_t seq; /* the last that was given out */
    struct outfile batch;
    uint64_t checksum; /* of the batch so far */
    struct arena arena;
};

/* Appends the batch that was staged for the base of this series, if there is one, and drops a later one. */
bool journal_settle(struct journal *journal, uint64_t series, struct error *error);
bool journal_add(struct journal *journal, const struct entry *entry, enum change change, struct error *error);
/* Call it before the base of this series is published, and journal_settle() after. */
bool journal_stage(struct journal *journal, uint64_t series, struct error *error);
void journal_release(struct journal *journal);
