#include "extract/text/blocks.h"

#include "extract/scan.h"

enum {
    INDENT_LIMIT = 10, /* deeper lists and quotes are written flat, so that output stays linear */
    CELL_LIMIT = 1 << 20,
    NUMBER_LIMIT = 100000000, /* Markdown takes nine digits */
    SPAN_LIMIT = 1000,
    LANGUAGE_LIMIT = 20,
};

enum block_shape {
    SHAPE_NONE,
    SHAPE_DIVISION,
    SHAPE_HEADING,
    SHAPE_TERM,
    SHAPE_BULLETS,
    SHAPE_NUMBERS,
    SHAPE_ITEM,
    SHAPE_QUOTE,
    SHAPE_CODE,
    SHAPE_TABLE,
    SHAPE_LAYOUT_TABLE,
    SHAPE_GRID, /* a table made of a flat run of <div> elements, which a style sheet arranges */
    SHAPE_CELL,
};

static const uint8_t shapes[TAG_COUNT] = {
    [TAG_H1] = SHAPE_HEADING,       [TAG_H2] = SHAPE_HEADING,     [TAG_H3] = SHAPE_HEADING,
    [TAG_H4] = SHAPE_HEADING,       [TAG_H5] = SHAPE_HEADING,     [TAG_H6] = SHAPE_HEADING,
    [TAG_DT] = SHAPE_TERM,          [TAG_UL] = SHAPE_BULLETS,     [TAG_MENU] = SHAPE_BULLETS,
    [TAG_DIR] = SHAPE_BULLETS,      [TAG_OL] = SHAPE_NUMBERS,     [TAG_LI] = SHAPE_ITEM,
    [TAG_BLOCKQUOTE] = SHAPE_QUOTE, [TAG_PRE] = SHAPE_CODE,       [TAG_LISTING] = SHAPE_CODE,
    [TAG_XMP] = SHAPE_CODE,         [TAG_PLAINTEXT] = SHAPE_CODE, [TAG_TABLE] = SHAPE_TABLE,
    [TAG_TD] = SHAPE_CELL,          [TAG_TH] = SHAPE_CELL,        [TAG_DIV] = SHAPE_DIVISION,
};

/* 1 if the attribute is absent or out of range. */
static uint32_t number_in(const struct token *tag, enum attribute attribute, uint32_t least, uint32_t most)
{
    uint64_t number = 0;
    return str_to_u64(trimmed(token_value(tag, attribute)), &number) && number >= least && number <= most
               ? (uint32_t)number
               : 1;
}

void blocks_note_language(struct blocks *blocks, const struct token *tag)
{
    for (str rest = token_value(tag, ATTRIBUTE_CLASS); rest.len;) {
        str word = str_next_word(&rest);
        if (!str_take(&word, S("language-")) && !str_take(&word, S("lang-")))
            continue;
        size_t length = 0;
        while (length < word.len &&
               (ascii_is_alnum(word.ptr[length]) || str_is_one_of((str){word.ptr + length, 1}, "+ - #")))
            length++;
        blocks->language = str_head(word, MIN(length, LANGUAGE_LIMIT));
    }
}

static enum block_shape add_cell(struct blocks *blocks, struct shaped *element, struct cell cell)
{
    if (blocks->cells.count == CELL_LIMIT)
        return SHAPE_NONE;
    element->number = (uint32_t)blocks->cells.count;
    cell.start = element->start;
    VEC_PUSH(&blocks->cells, cell);
    return SHAPE_CELL;
}

/* A grid shows itself by its header cells, which come first and tell how wide it is. */
static enum block_shape start_division(struct blocks *blocks, struct shaped *element, struct shaped *parent,
                                       const struct token *tag)
{
    bool is_header = str_starts(token_value(tag, ATTRIBUTE_CLASS), S("table-header")) ||
                     token_has_word(tag, ATTRIBUTE_ROLE, "columnheader");
    if (is_header && parent->shape == SHAPE_DIVISION && parent->start == element->start) {
        parent->shape = SHAPE_GRID;
        parent->number = (uint32_t)blocks->cells.count;
    }
    if (parent->shape != SHAPE_GRID)
        return SHAPE_DIVISION;
    size_t index = blocks->cells.count - parent->number;
    if (is_header && index == parent->columns)
        parent->columns++;
    return add_cell(
        blocks, element,
        (struct cell){
            .columns = 1, .rows = 1, .starts_row = index % parent->columns == 0, .is_header = is_header});
}

static enum block_shape start_cell(struct blocks *blocks, struct shaped *element, const struct token *tag)
{
    const uint16_t *innermost = blocks->nesting->innermost;
    if (innermost[TAG_TABLE] <= innermost[TAG_TEMPLATE])
        return SHAPE_NONE;
    struct cell cell = {
        .columns = (uint16_t)number_in(tag, ATTRIBUTE_COLSPAN, 1, SPAN_LIMIT),
        .rows = (uint16_t)number_in(tag, ATTRIBUTE_ROWSPAN, 1, SPAN_LIMIT),
        .starts_row = blocks->starts_row,
        .is_header = tag->tag == TAG_TH || innermost[TAG_THEAD] > innermost[TAG_TABLE],
    };
    blocks->starts_row = false;
    return add_cell(blocks, element, cell);
}

/* Returns the shape that the element gets here. */
static enum block_shape start_shape(struct blocks *blocks, struct shaped *element, const struct token *tag)
{
    enum block_shape shape = shapes[tag->tag];
    switch (shape) {
    case SHAPE_HEADING:
    case SHAPE_TERM:
        element->number = tag->tag - TAG_H1 + 1;
        blocks->writer->is_one_line = true;
        return shape;
    case SHAPE_BULLETS:
    case SHAPE_NUMBERS:
        element->number = shape == SHAPE_NUMBERS ? number_in(tag, ATTRIBUTE_START, 0, NUMBER_LIMIT) : 1;
        element->last_end = element->start;
        element->is_tight = element->number == 1 && blocks->nesting->open.count &&
                            VEC_LAST(&blocks->nesting->open)->tag == TAG_LI;
        return shape;
    case SHAPE_ITEM:
    case SHAPE_QUOTE:
        blocks->indent_depth++;
        return shape;
    case SHAPE_CODE:
        blocks->language = S("");
        blocks_note_language(blocks, tag);
        blocks->writer->is_verbatim = true;
        return shape;
    case SHAPE_TABLE:
        element->number = (uint32_t)blocks->cells.count;
        blocks->starts_row = true;
        return token_has_word(tag, ATTRIBUTE_ROLE, "presentation none") ? SHAPE_LAYOUT_TABLE : shape;
    case SHAPE_CELL:
        return start_cell(blocks, element, tag);
    default:
        blocks->starts_row |= tag->tag == TAG_TR || tag->tag == TAG_TBODY || tag->tag == TAG_TFOOT;
        return shape;
    }
}

void blocks_start(struct blocks *blocks, struct shaped *element, struct shaped *parent,
                  const struct token *tag)
{
    if (blocks->writer->is_one_line || blocks->writer->is_verbatim)
        return;
    element->start = blocks->writer->markdown.len;
    element->tally = blocks->tally;
    if (tag->tag == TAG_DIV && parent)
        element->shape = (uint8_t)start_division(blocks, element, parent, tag);
    else
        element->shape = (uint8_t)start_shape(blocks, element, tag);
}

static void end_item(struct draft draft, struct shaped *list)
{
    str content = draft_content(draft);
    if (content.len == 0)
        return;
    bool has_paragraphs = str_find(content, S("\n\n")) != STR_NONE;
    char marker[16] = "- ";
    if (list->shape == SHAPE_NUMBERS)
        snprintf(marker, sizeof marker, "%u. ", list->number++);
    shape_item(draft, str_of(marker), list->is_tight && list->last_end == draft.start);
    list->is_tight = !has_paragraphs;
    list->last_end = draft.markdown->len;
}

static bool end_indented(struct blocks *blocks, const struct shaped *element, struct draft draft,
                         struct shaped *list)
{
    if (--blocks->indent_depth >= INDENT_LIMIT || blocks->tally.landmarks != element->tally.landmarks)
        return false;
    if (element->shape == SHAPE_QUOTE)
        shape_quote(draft);
    else if (blocks->tally.headings == element->tally.headings)
        end_item(draft, list ? list : &(struct shaped){.is_tight = false});
    else
        return false; /* it is a section, set as an item */
    return true;
}

/* Under a row of headers, a table is data whatever its cells hold. */
static bool may_be_data(const struct blocks *blocks, const struct shaped *table, const struct cell *cells,
                        size_t count)
{
    if (table->shape == SHAPE_LAYOUT_TABLE || !count || blocks->tally.landmarks != table->tally.landmarks)
        return false;
    return memcmp(&blocks->tally, &table->tally, sizeof blocks->tally) == 0 ||
           (blocks->tally.slabs - table->tally.slabs <= count && table_is_headed(cells, count));
}

static bool end_table(struct blocks *blocks, const struct shaped *element, struct draft draft)
{
    size_t count = blocks->cells.count - element->number;
    const struct cell *cells = count ? blocks->cells.items + element->number : NULL;
    bool is_shaped = may_be_data(blocks, element, cells, count) && shape_table(draft, cells, count);
    blocks->cells.count = element->number;
    blocks->starts_row &= element->shape == SHAPE_GRID;
    blocks->tally.slabs++;
    return is_shaped;
}

bool blocks_end(struct blocks *blocks, const struct shaped *element, struct shaped *list)
{
    struct writer *writer = blocks->writer;
    struct draft draft = {&writer->markdown, element->start, &blocks->scratch};
    switch (element->shape) {
    case SHAPE_HEADING:
        writer_end_mode(writer);
        shape_heading(draft, element->number);
        blocks->tally.headings++;
        return true;
    case SHAPE_TERM:
        writer_end_mode(writer);
        shape_term(draft);
        return true;
    case SHAPE_ITEM:
    case SHAPE_QUOTE:
        return end_indented(blocks, element, draft, list);
    case SHAPE_CODE:
        writer_end_mode(writer);
        shape_code(draft, blocks->language);
        blocks->tally.slabs++;
        return true;
    case SHAPE_TABLE:
    case SHAPE_LAYOUT_TABLE:
    case SHAPE_GRID:
        return end_table(blocks, element, draft);
    case SHAPE_CELL:
        blocks->cells.items[element->number].end = writer->markdown.len;
        return false;
    default:
        return false;
    }
}

void blocks_release(struct blocks *blocks)
{
    VEC_RELEASE(&blocks->cells);
    buf_release(&blocks->scratch);
}
