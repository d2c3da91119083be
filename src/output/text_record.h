/* The records in a text store's files, with their checksums. Reading passes over what is damaged. */
#pragma once

#include "output/stream.h"

/* Stored as it is, before its text. */
struct text_record {
    uint64_t id, url_hash, content_hash, change_hash;
    uint64_t published, published_before; /* in a base: `change_hash` after and before its run; 0 for none */
    uint64_t length;                      /* of the text */
};

bool text_record_write(struct outfile *file, struct text_record record, str text, struct error *error);

struct text_reader {
    struct infile file;
    uint64_t unchecked_end; /* records before this offset are of state format 1, which has no checksums */
    uint64_t record_offset; /* of the last that was read */
    size_t peek;            /* unless 0: only so much of each text is read, and none is checked */
    bool is_damaged;        /* some bytes were passed over */
};

/* Reads the next sound record, or a zeroed one at the end. `*text` lasts until the next call. */
bool text_record_read(struct text_reader *reader, struct text_record *record, str *text, struct error *error);
