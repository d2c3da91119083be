/*
 * Writes running text as Markdown and as plain text. Spaces, breaks and marks are only noted until a word
 * needs them, so nothing empty is ever written.
 */
#pragma once

#include "base/buf.h"

/* From the outermost in, however the page nests them. */
enum checkpoint {
    MARK_LINK,
    MARK_STRONG,
    MARK_EMPHASIS,
    MARK_STRIKE,
    MARK_CODE,
    MARK_COUNT,
};

enum gap {
    GAP_NONE,
    GAP_SPACE,
    GAP_LINE,
    GAP_PARAGRAPH,
};

/* Zeroed, it is ready. */
struct writer {
    struct buf markdown, plain;
    bool is_one_line; /* in a heading or a term, which has a style of its own and no breaks */
    bool is_verbatim; /* in a block of code */

    enum gap gap;
    bool has_line; /* a line is begun, at `line_start` */
    size_t line_start;
    unsigned wanted, open; /* sets of marks */
    uint32_t depths[MARK_COUNT];
    size_t starts[MARK_COUNT]; /* of the text inside each open mark */
    struct buf destination;    /* of the link */
};

/* `text` is UTF-8. Memory may be read on up to `readable_end`. */
void writer_text(struct writer *writer, str text, const char *readable_end);
void writer_gap(struct writer *writer, enum gap gap);
/* Ends the paragraph, and with it `is_one_line` and `is_verbatim`. */
void writer_end_mode(struct writer *writer);
void writer_rule(struct writer *writer);
void writer_image(struct writer *writer, str description, str url);

/* These pair up. A link is started by writer_start_link() instead. */
void writer_start_mark(struct writer *writer, enum checkpoint mark);
void writer_end_mark(struct writer *writer, enum checkpoint mark);
void writer_start_link(struct writer *writer, str url, str fragment);

void writer_release(struct writer *writer);
