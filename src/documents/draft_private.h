/*
 * What the readers of all formats write to. It is kept as HTML, so that `extract` alone knows Markdown.
 * Tables, rows and cells are only noted until text needs them, so empty ones cost nothing.
 */
#pragma once

#include "documents/decode_private.h"
#include "documents/documents.h"

enum {
    MAX_TABLE_DEPTH = 8,
    MAX_PARAGRAPH_DEPTH = 16,
};

#define DAMAGED "it is damaged"
#define ENCRYPTED "it is encrypted"

/* Zeroed, it is that of plain text. */
struct style {
    unsigned heading, list; /* levels, from 1 */
    bool is_note;           /* it goes to the end */
};

struct draft_table {
    bool is_open, has_header, has_row;
    size_t cells, written_cells; /* of the row */
};

struct draft_paragraph {
    size_t start; /* in `text` */
    struct style style;
};

struct draft {
    struct arena *arena;
    const struct url *url;
    struct conversion conversion; /* done, until something goes wrong */
    size_t room;                  /* for text, and for what the readers keep besides */
    bool is_full;

    struct buf title, author, first_line;
    struct buf html, notes, markdown, plain;
    unsigned list_depth;
    struct draft_table tables[MAX_TABLE_DEPTH];
    size_t table_depth;

    struct buf text; /* of the open paragraphs: a note or a text box lies within another */
    struct draft_paragraph paragraphs[MAX_PARAGRAPH_DEPTH + 1];
    size_t paragraph_depth;
};

/* The first problem counts. */
void draft_fail(struct draft *draft, enum conversion_result result, const char *problem);
void draft_refuse(struct draft *draft, const char *problem);
/* Whether reading on is of any use. */
bool draft_is_open(const struct draft *draft);
/* Takes `size` from the room. False if there is not enough. */
bool draft_reserve(struct draft *draft, size_t size);

/* Text is UTF-8, in which a newline breaks the line. Outside of any paragraph, it waits for an end too. */
void draft_start_paragraph(struct draft *draft);
struct style *draft_style(struct draft *draft);
void draft_text(struct draft *draft, str text);
void draft_end_paragraph(struct draft *draft);
void draft_paragraph(struct draft *draft, struct style style, str text);
/* Paragraphs that empty lines or form feeds part. */
void draft_plain_text(struct draft *draft, str text);
/* A whole HTML page. */
void draft_page(struct draft *draft, str content_type, str page);

void draft_start_table(struct draft *draft);
void draft_start_row(struct draft *draft);
void draft_next_cells(struct draft *draft, size_t count);
void draft_end_table(struct draft *draft);

void draft_finish(struct draft *draft, struct document *document);
void draft_release(struct draft *draft);
