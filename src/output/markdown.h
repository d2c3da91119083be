/* Reads back the Markdown of a page's text, for what feeds an index. */
#pragma once

#include "base/buf.h"

/* Set `rest`, and zero the others. */
struct markdown_reader {
    str rest;
    str line;     /* the current one, without its line end */
    bool is_code; /* whether it belongs to a fenced block, or is one of its fences */
    str fence;    /* that of the block which is open after it */
};

/* False after the last. */
bool markdown_next_line(struct markdown_reader *reader);
/* 0 unless the current line is a heading. */
unsigned markdown_heading_level(const struct markdown_reader *reader);
/* Appends the current line and a newline, with links and images reduced to their text. */
void markdown_add_line(struct buf *out, const struct markdown_reader *reader);
/* Appends Markdown without links as one line of plain text. */
void markdown_add_plain(struct buf *out, str text);
