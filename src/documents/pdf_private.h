/* A PDF has only words and their places. Its paragraphs, headings and tables are inferred from those. */
#pragma once

#include "base/vec.h"
#include "documents/draft_private.h"

/* Words that stand close together, so each cell of a row is a line of its own. Lengths are in points. */
struct pdf_line {
    float left, top, right, bottom;
    float size;             /* the height of its longest word; 0 if it does not run across the page */
    float first_word;       /* the width of that word */
    uint32_t page, block;   /* pdftotext's blocks are paragraphs, or parts of a table's column */
    uint32_t start, length; /* in the layout's `text` */
    uint32_t words;
    uint32_t marker; /* 1 more than the index of the bullet or number before it, if that is a line apart */
    uint32_t table;  /* 1 more than the index of its table's first cell */
    bool is_marker, is_written;
    bool is_wrapped; /* the line before it, in its block, had no room for its first word */
};

/* Set `room`, and zero the rest. */
struct pdf_layout {
    size_t room;
    bool is_cut;
    struct buf head; /* HTML, with the title */
    struct buf text;
    VEC(struct pdf_line) lines; /* in reading order */

    /* While reading. */
    struct buf pending;
    bool has_begun;
    uint32_t page, block;
    VEC(struct pdf_line) words; /* of the open line */
    struct buf word_text;
};

/* Takes the output of `pdftotext -bbox-layout`. False once the room is used up. */
bool pdf_layout_feed(struct pdf_layout *layout, str piece);
void pdf_layout_release(struct pdf_layout *layout);

static inline str pdf_text_of(const struct pdf_layout *layout, const struct pdf_line *line)
{
    return (str){layout->text.data + line->start, line->length};
}

/* For a line that is not above `first`. */
static inline bool pdf_is_level_with(const struct pdf_line *line, const struct pdf_line *first)
{
    return (line->top + line->bottom) / 2 < first->bottom - (first->bottom - first->top) / 8;
}

/* Turns the UTF-8 from `start` on from the order in which it is shown to that in which it is read. */
void pdf_reorder(struct buf *text, size_t start);
bool pdf_starts_in_lower_case(str text);
/* Whether the word is a bullet, or a number such as "2." or "(a)". */
bool pdf_is_bullet(str word);
bool pdf_is_item_number(str word);

/* One line of a table. */
struct pdf_cell {
    uint32_t line, row, column;
};

typedef VEC(struct pdf_cell) pdf_cells;

/*
 * For the `count` lines of one page from `first` on: sets their `marker` and `table`, and appends the tables'
 * cells, by row and column. Lines of `heading_size` and more are in no table.
 */
void pdf_find_tables(struct pdf_layout *layout, size_t first, size_t count, float heading_size,
                     pdf_cells *cells);

void pdf_write(struct draft *draft, struct pdf_layout *layout);
