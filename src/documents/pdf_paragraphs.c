/* Writes a layout's lines as paragraphs, headings, items and tables. */
#include <unictype.h>

#include "base/utf8.h"
#include "documents/pdf_private.h"
#include "extract/scan.h"

enum {
    SIZE_CLASSES = 512,
    CLASSES_PER_POINT = 4,
    MIN_BODY_LINES = 8,
    MAX_HEADING_LENGTH = 200,
    MAX_NUMBERED_HEADING_WORDS = 10,
};

/* Fonts of one size differ in their heights by less. */
static const float heading_ratio = 1.15F, same_size_ratio = 1.06F;

struct composer {
    struct draft *draft;
    struct pdf_layout *layout;
    float heading_size;
    uint8_t levels[SIZE_CLASSES]; /* of the headings of each size */
    unsigned deepest_level;
    bool has_main_heading;
    pdf_cells cells;
    struct buf text;
};

static str text_of(const struct composer *composer, const struct pdf_line *line)
{
    return pdf_text_of(composer->layout, line);
}

/* --- Sizes. --- */

static size_t size_class(float size)
{
    return (size_t)MIN(MAX(CLASSES_PER_POINT * size, 0), SIZE_CLASSES - 1);
}

/* That of the long lines, or a larger one that a third of all lines have: the long ones may be small print.
 */
static float body_size(const struct pdf_layout *layout)
{
    uint64_t weights[SIZE_CLASSES] = {0};
    size_t counts[SIZE_CLASSES] = {0}, body = SIZE_CLASSES - 1;
    VEC_EACH (line, &layout->lines) {
        weights[size_class(line->size)] += (uint64_t)line->length * MIN(line->length, MAX_HEADING_LENGTH);
        counts[size_class(line->size)]++;
    }
    for (size_t i = 1; i < SIZE_CLASSES; i++)
        body = weights[i] > weights[body] ? i : body;
    for (size_t i = body; i < SIZE_CLASSES; i++)
        body = counts[i] >= MAX(MIN_BODY_LINES, layout->lines.count / 3) ? i : body;
    return (float)body / CLASSES_PER_POINT;
}

static bool has_word(str text)
{
    for (size_t letters = 0; text.len;) {
        letters = uc_is_alpha(utf8_next(&text)) ? letters + 1 : 0;
        if (letters == 2)
            return true;
    }
    return false;
}

static void rank_sizes(struct composer *composer)
{
    composer->heading_size = heading_ratio * body_size(composer->layout);
    VEC_EACH (line, &composer->layout->lines)
        if (line->size >= composer->heading_size && has_word(text_of(composer, line)))
            composer->levels[size_class(line->size)] = 1;
    size_t level_size = SIZE_MAX;
    for (size_t i = SIZE_CLASSES; i-- > 0;) {
        if (!composer->levels[i])
            continue;
        if ((float)i * same_size_ratio < (float)level_size) {
            level_size = i;
            composer->deepest_level++;
        }
        composer->levels[i] = (uint8_t)composer->deepest_level;
    }
}

/* --- Joining lines. --- */

/* Chinese and Japanese have no spaces. */
static bool is_unspaced(str text)
{
    uint32_t c = text.len ? utf8_next(&text) : 0;
    return uc_is_property_ideographic(c) || (c >= 0x3000 && c <= 0x30FF);
}

/* Where the line before it had room left, as in an address or in code, the break was meant. */
static bool follows_break(const struct composer *composer, const struct pdf_line *line)
{
    return !line->table && line > composer->layout->lines.items && line->block == line[-1].block &&
           !line->is_wrapped && !pdf_is_level_with(line, line - 1);
}

static void add_line(struct composer *composer, const struct pdf_line *line)
{
    struct buf *out = &composer->text;
    str text = text_of(composer, line), before = buf_str(out);
    bool is_hyphenated =
        before.len > 1 && str_ends(before, S("-")) && !ascii_is_among(end_of(before)[-2], " -");
    if (is_hyphenated && !ascii_is_digit(end_of(before)[-2]) && pdf_starts_in_lower_case(text))
        out->len--;
    else if (before.len && follows_break(composer, line))
        buf_add_char(out, '\n');
    else if (before.len && !is_hyphenated && !(is_unspaced(text) && (uint8_t)end_of(before)[-1] >= 0x80))
        buf_add_char(out, ' ');
    if (line->marker) {
        buf_add(out, text_of(composer, &composer->layout->lines.items[line->marker - 1]));
        buf_add_char(out, ' ');
    }
    buf_add(out, text);
}

static bool ends_clause(str text)
{
    return text.len && ascii_is_among(end_of(text)[-1], ".,;:");
}

static bool starts_item(const struct composer *composer, const struct pdf_line *line)
{
    str text = text_of(composer, line), first = str_next_word(&text);
    str paragraph = buf_str(&composer->text);
    bool is_number = pdf_is_item_number(first) &&
                     (follows_break(composer, line) || pdf_is_item_number(str_next_word(&paragraph)));
    return line->marker || (text.len && (is_number || pdf_is_bullet(first)));
}

static bool goes_on(const struct composer *composer, const struct pdf_line *before,
                    const struct pdf_line *line)
{
    if (line->table || starts_item(composer, line) ||
        composer->levels[size_class(before->size)] != composer->levels[size_class(line->size)])
        return false;
    return line->block == before->block ||
           (pdf_starts_in_lower_case(text_of(composer, line)) &&
            before->words > MAX_NUMBERED_HEADING_WORDS / 2 && !ends_clause(text_of(composer, before)));
}

/* --- Paragraphs. --- */

/* 2 for "3.1 Scope", and 0 for anything else than such a line. Bold type, which marks it, is not reported. */
static unsigned section_depth(str text)
{
    str number = str_next_word(&text);
    unsigned depth = 0;
    for (uint64_t part; number.len; depth++)
        if (!str_to_u64(str_next(&number, '.'), &part) || part > 99)
            return 0;
    text = str_trim(text);
    return depth > 1 && text.len && !ascii_is_digit(end_of(text)[-1]) && uc_is_upper(utf8_next(&text)) ? depth
                                                                                                       : 0;
}

static unsigned heading_level(const struct composer *composer, const struct pdf_line *first, bool is_one_line)
{
    str text = buf_str(&composer->text);
    bool has_leader = str_find(text, S(". . . .")) != STR_NONE || str_find(text, S("....")) != STR_NONE;
    if (text.len > MAX_HEADING_LENGTH || !has_word(text) || has_leader ||
        (ends_clause(text) && !str_ends(text, S(":"))))
        return 0;
    unsigned level = composer->levels[size_class(first->size)];
    if (level || !is_one_line || first->words > MAX_NUMBERED_HEADING_WORDS)
        return level;
    unsigned depth = section_depth(text);
    return depth ? MAX(depth, composer->deepest_level + 1) : 0;
}

/* Programs fill in a title such as "untitled", "(anonymous)" or the name of a file. */
static bool lacks_title(const struct draft *draft)
{
    str rest = buf_str(&draft->title), first = str_next_word(&rest);
    return !first.len || (!rest.len && (pdf_starts_in_lower_case(first) || str_starts(first, S("("))));
}

/* Returns the line after it. */
static const struct pdf_line *write_paragraph(struct composer *composer, const struct pdf_line *first,
                                              const struct pdf_line *end)
{
    const struct pdf_line *last = first, *next = first + 1;
    composer->text.len = 0;
    add_line(composer, first);
    for (; next < end && (next->is_marker || goes_on(composer, last, next)); next++)
        if (!next->is_marker)
            add_line(composer, last = next);
    str text = buf_str(&composer->text), rest = text;
    bool is_item = pdf_is_bullet(str_next_word(&rest));
    struct style style = {.heading = is_item ? 0 : heading_level(composer, first, last == first),
                          .list = is_item ? 1 : 0};
    if (style.heading == 1 && !first->page && !composer->has_main_heading) {
        composer->has_main_heading = true;
        if (lacks_title(composer->draft)) {
            composer->draft->title.len = 0;
            buf_add(&composer->draft->title, text);
        }
    }
    draft_paragraph(composer->draft, style, is_item ? rest : text);
    return next;
}

/* --- Tables. --- */

/* Marks its lines as written. */
static void write_table(struct composer *composer, uint32_t table)
{
    struct pdf_line *lines = composer->layout->lines.items;
    const struct pdf_cell *cell = &composer->cells.items[table - 1], *end = VEC_LAST(&composer->cells) + 1,
                          *before = NULL;
    draft_start_table(composer->draft);
    while (cell < end && lines[cell->line].table == table) {
        bool starts_row = !before || before->row != cell->row;
        if (starts_row)
            draft_start_row(composer->draft);
        draft_next_cells(composer->draft, starts_row ? cell->column + 1 : cell->column - before->column);
        composer->text.len = 0;
        for (before = cell; cell < end && lines[cell->line].table == table && cell->row == before->row &&
                            cell->column == before->column;
             cell++) {
            add_line(composer, &lines[cell->line]);
            lines[cell->line].is_written = true;
        }
        draft_paragraph(composer->draft, (struct style){0}, buf_str(&composer->text));
    }
    draft_end_table(composer->draft);
}

/* --- The document. --- */

static void find_tables(struct composer *composer)
{
    struct pdf_layout *layout = composer->layout;
    for (size_t start = 0, end = 0; start < layout->lines.count; start = end) {
        while (end < layout->lines.count && layout->lines.items[end].page == layout->lines.items[start].page)
            end++;
        pdf_find_tables(layout, start, end - start, composer->heading_size, &composer->cells);
    }
}

static void write_lines(struct draft *draft, struct pdf_layout *layout)
{
    struct composer composer = {.draft = draft, .layout = layout};
    rank_sizes(&composer);
    find_tables(&composer);
    const struct pdf_line *line = layout->lines.items, *end = line + layout->lines.count;
    while (line < end && draft_is_open(draft)) {
        if (line->is_marker || line->is_written)
            line++;
        else if (line->table)
            write_table(&composer, line->table);
        else
            line = write_paragraph(&composer, line, end);
    }
    VEC_RELEASE(&composer.cells);
    buf_release(&composer.text);
}

void pdf_write(struct draft *draft, struct pdf_layout *layout)
{
    draft_page(draft, S("text/html; charset=utf-8"), buf_str(&layout->head));
    if (layout->lines.count)
        write_lines(draft, layout);
    draft->is_full |= layout->is_cut;
}
