/*
 * An element's content is first written as paragraphs. When the element ends, and it is known what it held,
 * these give its shape to the Markdown from `start` on. They leave it alone if it is empty.
 */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

struct draft {
    struct buf *markdown;
    size_t start;
    struct buf *scratch;
};

struct cell {
    size_t start, end;      /* in the Markdown */
    uint16_t columns, rows; /* that it spans */
    bool starts_row, is_header;
};

/* The draft's content, without the breaks before it. */
str draft_content(struct draft draft);
/* Moves the content to the scratch buffer, to be written again. The breaks stay. */
str draft_take(struct draft draft);

void shape_heading(struct draft draft, unsigned level);
void shape_term(struct draft draft);
void shape_quote(struct draft draft);
/* `is_tight` joins it to the line before, without a blank one. */
void shape_item(struct draft draft, str marker, bool is_tight);
void shape_code(struct draft draft, str language);
/* Whether the first row is made of headers, and more rows follow. */
bool table_is_headed(const struct cell *cells, size_t count);
/* A table that only lays out a page stays as paragraphs, and then this returns false. */
bool shape_table(struct draft draft, const struct cell *cells, size_t count);
