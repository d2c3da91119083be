/* Makes a document's text_fingerprint. */
#pragma once

#include "extract/source.h"

/* Zeroed but for `source`, it is ready. */
struct fingerprinter {
    struct source *source;
    uint64_t block; /* of the words so far; 0 before the first */
};

/* `text` is UTF-8, and its end is the end of a word. */
void fingerprint_add_text(struct fingerprinter *fingerprinter, str text);
void fingerprint_end_block(struct fingerprinter *fingerprinter);
/* `raw` is a stretch of the body. */
void fingerprint_add_verbatim(struct source *source, str raw);
