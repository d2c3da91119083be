/* GitHub's tables have one header row, one line for each row, and no spans. */
#include "extract/scan.h"
#include "extract/text/escape.h"
#include "extract/text/shapes.h"

enum {
    MAX_DATA_CELL = 2000, /* bytes of Markdown, in a table without headers */
    GRID_WIDTH = 64 /* columns beyond these are neither spanned nor filled, so that output stays linear */
};

struct grid {
    size_t row, column;
    size_t free_from[GRID_WIDTH]; /* the row in which each column is no longer taken by a cell above */
};

struct table {
    struct buf *out;
    str draft; /* a copy */
    size_t draft_offset;
    size_t width;
};

/* Returns the cell's column. */
static size_t place_cell(struct grid *grid, const struct cell *cell)
{
    if (cell->starts_row) {
        grid->row++;
        grid->column = 0;
    }
    while (grid->column < GRID_WIDTH && grid->free_from[grid->column] > grid->row)
        grid->column++;
    size_t first = grid->column;
    do {
        if (grid->column < GRID_WIDTH)
            grid->free_from[grid->column] = grid->row + cell->rows;
    } while (++grid->column < MIN(first + cell->columns, GRID_WIDTH));
    return first;
}

bool table_is_headed(const struct cell *cells, size_t count)
{
    size_t next_row = 0;
    do {
        if (!cells[next_row].is_header && cells[next_row].end > cells[next_row].start)
            return false;
    } while (++next_row < count && !cells[next_row].starts_row);
    return next_row < count && cells[next_row - 1].is_header;
}

/* 0 for a table that only lays out a page: it has no headers, and one column or a cell full of paragraphs. */
static size_t width_of(str markdown, const struct cell *cells, size_t count)
{
    struct grid grid = {0};
    size_t width = 0;
    for (size_t i = 0; i < count; i++) {
        size_t column = place_cell(&grid, &cells[i]);
        if (cells[i].end > cells[i].start)
            width = MAX(width, column + 1);
    }
    if (table_is_headed(cells, count))
        return width;
    for (size_t i = 0; i < count; i++) {
        str content = trimmed(str_skip(str_head(markdown, cells[i].end), cells[i].start));
        if ((grid.row == 1 || content.len > MAX_DATA_CELL) && str_find_char(content, '\n') != STR_NONE)
            return 0;
    }
    return width > 1 ? width : 0;
}

static str drafted(const struct table *table, size_t start, size_t end)
{
    size_t offset = table->draft_offset;
    return trimmed(str_skip(str_head(table->draft, MAX(end, offset) - offset), MAX(start, offset) - offset));
}

static void add_with_bars_escaped(struct buf *out, str line)
{
    for (size_t bar; (bar = str_find_char(line, '|')) != STR_NONE; line = str_skip(line, bar + 1)) {
        buf_add(out, str_head(line, bar));
        buf_add(out, bar && line.ptr[bar - 1] == '\\' ? S("|") : S("\\|"));
    }
    buf_add(out, line);
}

static void add_cell_line(struct buf *out, str line)
{
    /* No block can start in a cell. */
    if (line.len > 1 && line.ptr[0] == '\\' && strchr("-+#>=:|", line.ptr[1]))
        line = str_skip(line, 1);
    add_with_bars_escaped(out, line);
}

static void add_code_line(struct buf *out, str line)
{
    size_t backticks = longest_backtick_run(line);
    str padding = backticks ? S(" ") : S("");
    insert_repeated(out, out->len, '`', backticks + 1);
    buf_add(out, padding);
    add_with_bars_escaped(out, line);
    buf_add(out, padding);
    insert_repeated(out, out->len, '`', backticks + 1);
}

/* What a line of a block keeps in a cell: a heading its words, and an inner table the rows with content. */
static str as_inline(str line)
{
    if (str_starts(line, S("#")))
        str_next(&line, ' ');
    if (!str_starts(line, S("|")) || !str_ends(line, S(" |")))
        return line;
    for (size_t i = 0; i < line.len; i++)
        if (!ascii_is_among(line.ptr[i], "| -"))
            return trimmed(str_skip(str_head(line, line.len - 1), 1));
    return S("");
}

static bool is_fence(str line)
{
    size_t length = 0;
    while (length < line.len && line.ptr[length] == '`')
        length++;
    return length >= strlen("```") && str_find_char(str_skip(line, length), '`') == STR_NONE;
}

static void add_cell(struct buf *out, str content)
{
    buf_add_char(out, ' ');
    size_t start = out->len;
    for (bool is_code = false; content.len;) {
        str line = trimmed(str_next(&content, '\n'));
        bool toggles_code = is_fence(line);
        is_code = is_code != toggles_code;
        line = is_code ? line : as_inline(line);
        if (toggles_code || !line.len)
            continue;
        buf_add(out, out->len > start ? S("<br>") : S(""));
        is_code ? add_code_line(out, line) : add_cell_line(out, line);
    }
    buf_add(out, S(" |"));
}

static void add_repeated(struct buf *out, str text, size_t from, size_t to)
{
    for (; from < to; from++)
        buf_add(out, text);
}

/* Returns the first cell of the next row. */
static const struct cell *add_row(const struct table *table, struct grid *grid, const struct cell *cell,
                                  const struct cell *end)
{
    size_t written = 0, width = grid->row == 0 ? table->width : MIN(table->width, GRID_WIDTH);
    buf_add_char(table->out, '|');
    do {
        size_t column = place_cell(grid, cell);
        if (column < table->width) {
            add_repeated(table->out, S(" |"), written, column);
            add_cell(table->out, drafted(table, cell->start, cell->end));
            written = column + 1;
        }
    } while (++cell < end && !cell->starts_row);
    add_repeated(table->out, S(" |"), written, width);
    return cell;
}

/* The caption, and stray text that a browser too would show above the table. */
static void add_text_between_cells(const struct table *table, const struct cell *cells, size_t count)
{
    for (size_t i = 0; i <= count; i++) {
        str text = drafted(table, i ? cells[i - 1].end : 0, i < count ? cells[i].start : SIZE_MAX);
        buf_add(table->out, text);
        buf_add(table->out, text.len ? S("\n\n") : S(""));
    }
}

static bool has_header_row(const struct cell *cells, size_t count)
{
    size_t last = 0;
    while (last + 1 < count && !cells[last + 1].starts_row)
        last++;
    return cells[last].is_header;
}

bool shape_table(struct draft draft, const struct cell *cells, size_t count)
{
    struct table table = {.out = draft.markdown, .width = width_of(buf_str(draft.markdown), cells, count)};
    if (table.width == 0)
        return false;
    table.draft = draft_take(draft);
    table.draft_offset = draft.markdown->len;
    add_text_between_cells(&table, cells, count);
    struct grid grid = {0};
    const struct cell *cell = cells, *end = cells + count;
    if (has_header_row(cells, count)) {
        cell = add_row(&table, &grid, cell, end);
    } else {
        buf_add_char(table.out, '|');
        add_repeated(table.out, S(" |"), 0, table.width);
    }
    buf_add(table.out, S("\n|"));
    add_repeated(table.out, S(" --- |"), 0, table.width);
    while (cell < end) {
        buf_add_char(table.out, '\n');
        cell = add_row(&table, &grid, cell, end);
    }
    return true;
}
