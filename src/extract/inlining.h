/*
 * Browsers load an SVG sprite or a mask only from the page's own origin, and a file on disk has none. So the
 * mirror's copy gets them inlined. That only inserts marked text, which can be taken out again. Pure.
 */
#pragma once

#include "model/document.h"

enum {
    MAX_INLINED_FILE_SIZE = 8 << 20
};

struct inlined_file {
    str content, type; /* empty if there is no copy */
};

/* The result must last until inlining_apply() returns. */
typedef struct inlined_file inlined_file_reader(void *context, size_t link_index);

/* Appends `content` with its LINK_NEEDS_ORIGIN files, and moves the links' offsets to fit. */
void inlining_apply(struct buf *out, str content, struct document *document, inlined_file_reader *read,
                    void *context);
/* Appends `content` as it was before. */
void inlining_undo(struct buf *out, str content);
