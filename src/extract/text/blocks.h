/* Headings, lists, quotes, code and tables: which elements get which shape. */
#pragma once

#include "extract/html/nesting.h"
#include "extract/text/shapes.h"
#include "extract/text/writer.h"

/* What an element holds decides whether it is structure or only layout. These count up through the page. */
struct content_counts {
    uint32_t landmarks; /* elements that mark the main content, whose offsets in the Markdown must not move */
    uint32_t headings;
    uint32_t slabs; /* tables and blocks of code, which no cell can hold */
};

/* The state of one open element. */
struct shaped {
    uint8_t shape;               /* private; 0 for none */
    bool is_tight;               /* a list whose next item needs no blank line, if it comes at `last_end` */
    uint32_t number;             /* a list's next number; a table's first cell; a heading's level */
    uint32_t columns;            /* of a grid */
    size_t start;                /* in the Markdown */
    size_t last_end;             /* of a list's last item */
    struct content_counts tally; /* when it started */
};

/* Zeroed but for the pointers, it is ready. */
struct blocks {
    struct writer *writer;
    const struct nesting *nesting;
    struct content_counts tally;
    size_t indent_depth;
    bool starts_row;
    VEC(struct cell) cells; /* of the open tables */
    str language;           /* of the open block of code */
    struct buf scratch;
};

/* Both come after the element's gap, while it is not on the stack. `parent` and `list` may be NULL. */
void blocks_start(struct blocks *blocks, struct shaped *element, struct shaped *parent,
                  const struct token *tag);
/* Returns whether the Markdown inside the element has moved. */
bool blocks_end(struct blocks *blocks, const struct shaped *element, struct shaped *list);
/* Takes the language of a block of code from a class such as "language-c". */
void blocks_note_language(struct blocks *blocks, const struct token *tag);
void blocks_release(struct blocks *blocks);
