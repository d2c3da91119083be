/* Makes a document's text_fingerprint. */
#pragma once

#include "extract/source.h"

/* The numbers that a block has so far, to tell a date by. */
struct block_parts {
    unsigned years, short_numbers, other_numbers;
    unsigned last_number;
};

/* Zeroed but for `source`, it is ready. */
struct fingerprinter {
    struct source *source;
    uint64_t block; /* of the words so far; 0 before the first */
    struct block_parts parts;
    uint64_t worded, figures; /* the two halves of `undated`: blocks with words, and those without */
    unsigned last_figure, days;
};

/* `text` is UTF-8, and its end is the end of a word. */
void fingerprint_add_text(struct fingerprinter *fingerprinter, str text);
void fingerprint_end_block(struct fingerprinter *fingerprinter);
/* `raw` is a stretch of the body. */
void fingerprint_add_verbatim(struct source *source, str raw);
