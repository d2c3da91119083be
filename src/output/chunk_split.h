/* Where to cut a section that is longer than a chunk. */
#pragma once

#include "base/vec.h"

struct section {
    struct buf text;
    VEC(size_t) block_ends; /* rising offsets between paragraphs, tables and blocks of code */
    size_t heading_end;     /* 0 if it has no heading */
};

/* Set the first two, and zero the rest. */
struct chunk_split {
    const struct section *section;
    size_t size; /* in characters */
    size_t offset, block;
};

/* Gives the next chunk, which is not blank. False after the last. */
bool chunk_split_next(struct chunk_split *split, str *chunk);
