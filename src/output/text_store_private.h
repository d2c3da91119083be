/* What the two halves of a text store share: text_store.c opens and appends, and text_merge.c merges. */
#pragma once

#include "output/changes.h"
#include "output/text_record.h"
#include "output/text_store.h"

/* In a base's `run`: the head is followed by its checksum, and the records have theirs. Format 1 lacks it. */
#define HAS_CHECKSUMS (UINT64_C(1) << 63)
/* Of the record that ends a base with checksums, so that a cut one is noticed. */
#define LAST_ID UINT64_MAX

/* A base is this, as it is, and records; a log is records. */
struct base_head {
    uint64_t next_series; /* of the log that follows it */
    uint64_t run;
};

struct text_store {
    const struct output_dirs *dirs;
    const char *name;
    enum format format;
    struct sink_checkpoint *checkpoint;
    struct arena arena;
    const char *base_path;
    struct base_head head;
    struct outfile log;
    struct text_merge *merge; /* or NULL */
    bool feeds_journal;
    struct journal journal;
    bool is_damaged;
    struct map survivors; /* if it is damaged: the id and content hash of each sound record */
};

/* Where there is no base yet, the reader is left empty. */
bool text_store_read_base(struct text_store *store, struct text_reader *base, struct error *error);
bool text_store_read_log(const struct text_store *store, struct text_reader *log, struct error *error);
/* For appending to the one that follows the base. */
bool text_store_open_log(struct text_store *store, struct error *error);
void text_merge_free(struct text_merge *merge);
