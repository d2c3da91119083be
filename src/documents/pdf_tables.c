/* A table is a run of rows whose lines fall into columns, with white space all the way down between them. */
#include "documents/pdf_private.h"
#include "extract/scan.h"

enum {
    MAX_COLUMNS = 48,
    MAX_CELL_LINES = 4,    /* a longer paragraph is running text, whatever stands beside it */
    MIN_PROSE_LENGTH = 24, /* bytes in a line */
    MAX_ROW_GAP = 2,       /* in heights of a line, like the next */
    MAX_MARKER_GAP = 3,
    MAX_ROWS_TO_RETRY = 4,
};

/* Lines side by side, from the left. */
struct row {
    struct pdf_line **lines;
    size_t count;
};

struct column {
    float left, right;
};

struct grid {
    struct column columns[MAX_COLUMNS]; /* from the left */
    size_t count;
};

struct page {
    struct pdf_layout *layout;
    VEC(struct pdf_line *) lines;
    VEC(struct row) rows; /* from the top */
    pdf_cells *cells;
};

/* --- Rows. --- */

static int compare_places(float first, float second, const struct pdf_line *a, const struct pdf_line *b)
{
    if (first != second)
        return first < second ? -1 : 1;
    return a < b ? -1 : a > b ? 1 : 0;
}

static int compare_heights(const void *a, const void *b)
{
    const struct pdf_line *first = *(struct pdf_line *const *)a, *second = *(struct pdf_line *const *)b;
    return compare_places(first->top + first->bottom, second->top + second->bottom, first, second);
}

static int compare_lefts(const void *a, const void *b)
{
    const struct pdf_line *first = *(struct pdf_line *const *)a, *second = *(struct pdf_line *const *)b;
    return compare_places(first->left, second->left, first, second);
}

static void find_rows(struct page *page)
{
    struct pdf_line **lines = page->lines.items;
    page->rows.count = 0;
    if (page->lines.count)
        qsort(lines, page->lines.count, sizeof(struct pdf_line *), compare_heights);
    for (size_t start = 0, end = 0; start < page->lines.count; start = end) {
        while (++end < page->lines.count && pdf_is_level_with(lines[end], lines[start]))
            continue;
        qsort(lines + start, end - start, sizeof(struct pdf_line *), compare_lefts);
        VEC_PUSH(&page->rows, (struct row){lines + start, end - start});
    }
}

/* --- What is in no table. --- */

static bool is_section_number(str text)
{
    return skip_any_of(text.ptr, end_of(text), "0123456789.") == end_of(text);
}

/* pdftotext may read all of a list's bullets first, and then its items. */
static void join_markers(const struct page *page, const struct row *row, float heading_size)
{
    for (size_t i = 0; i + 1 < row->count; i++) {
        struct pdf_line *line = row->lines[i], *next = row->lines[i + 1];
        str text = pdf_text_of(page->layout, line);
        bool is_number = (row->count == 2 && pdf_is_item_number(text)) ||
                         (line->size >= heading_size && is_section_number(text));
        if ((is_number || pdf_is_bullet(text)) && !line->marker &&
            !pdf_is_bullet(pdf_text_of(page->layout, next)) &&
            next->left - line->right < MAX_MARKER_GAP * next->size) {
            line->is_marker = true;
            next->marker = (uint32_t)(line - page->layout->lines.items) + 1;
        }
    }
}

static bool continues_sentence(const struct page *page, const struct pdf_line *line)
{
    return line->is_wrapped && line[-1].words > 1 &&
           pdf_starts_in_lower_case(pdf_text_of(page->layout, line));
}

/* How many lines from `first` on are one paragraph for certain. */
static size_t paragraph_length(const struct pdf_line *first, const struct pdf_line *end)
{
    const struct pdf_line *line = first + 1;
    while (line < end && line->is_wrapped && line[-1].words > 1 && line[-1].length >= MIN_PROSE_LENGTH)
        line++;
    return (size_t)(line - first);
}

static void keep_possible_cells(struct page *page, struct pdf_line *lines, size_t count, float heading_size)
{
    page->lines.count = 0;
    for (size_t start = 0, length; start < count; start += length) {
        length = paragraph_length(lines + start, lines + count);
        for (size_t i = start; length <= MAX_CELL_LINES && i < start + length; i++)
            if (!lines[i].is_marker && lines[i].size > 0 && lines[i].size < heading_size)
                VEC_PUSH(&page->lines, &lines[i]);
    }
}

/* --- Columns. --- */

/* The first that does not end before the line starts. */
static size_t column_of(const struct grid *grid, const struct pdf_line *line)
{
    size_t index = 0;
    while (index < grid->count && grid->columns[index].right < line->left)
        index++;
    return index;
}

/* False if it lies across two columns, or shares one with the line to its left. */
static bool add_to_grid(struct grid *grid, const struct pdf_line *line, size_t *next_free)
{
    size_t index = column_of(grid, line);
    struct column *column = &grid->columns[index];
    if (index < *next_free || (index + 1 < grid->count && column[1].left <= line->right))
        return false;
    *next_free = index + 1;
    if (index < grid->count && column->left <= line->right) {
        *column = (struct column){MIN(column->left, line->left), MAX(column->right, line->right)};
        return true;
    }
    if (grid->count == MAX_COLUMNS)
        return false;
    memmove(column + 1, column, (grid->count++ - index) * sizeof *column);
    *column = (struct column){line->left, line->right};
    return true;
}

static bool add_row(struct grid *grid, const struct row *row)
{
    struct grid wider = *grid;
    for (size_t i = 0, next_free = 0; i < row->count; i++)
        if (!add_to_grid(&wider, row->lines[i], &next_free))
            return false;
    *grid = wider;
    return true;
}

static bool is_close_below(const struct row *row)
{
    const struct pdf_line *line = row->lines[0];
    return line->top - row[-1].lines[0]->bottom < MAX_ROW_GAP * line->size;
}

/* --- Tables. --- */

static bool is_all_wrapped(const struct row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (!row->lines[i]->is_wrapped || row->lines[i][-1].words == 1)
            return false;
    return true;
}

/* A cell of one line is centred beside one of two. */
static bool is_staggered(const struct row *row)
{
    const struct pdf_line *line = row->lines[0];
    return row[-1].lines[0]->bottom - line->top > line->size * 2 / 5;
}

/* Whether it has only further lines of the cells above it. `first` is where those begin. */
static bool continues_cells(const struct page *page, const struct row *row, const struct row *first)
{
    if (is_staggered(row) || (row->count < first->count && is_all_wrapped(row)))
        return true;
    /* Where each cell of a column starts in lower case, that tells nothing. */
    for (size_t i = 0; i < row->count; i++)
        if (continues_sentence(page, row->lines[i]) &&
            (row->count < first->count || first->count == 1 || is_all_wrapped(row)))
            return true;
    return false;
}

/* Takes the rows that fit one grid, but for single lines at the end. */
static size_t fit_grid(const struct page *page, const struct row *rows, size_t count, struct grid *grid)
{
    struct grid so_far = {0};
    size_t taken = 0, i = 0;
    for (const struct row *last_full = rows;
         i < count && (!i || is_close_below(&rows[i])) && add_row(&so_far, &rows[i]); i++) {
        last_full = rows[i].count > 1 ? &rows[i] : last_full;
        if (rows[i].count > 1 || (taken == i && continues_cells(page, &rows[i], last_full))) {
            taken = i + 1;
            *grid = so_far;
        }
    }
    return taken;
}

/* Text that is set in columns lines up in rows too. */
static bool is_text_in_columns(const struct page *page, const struct grid *grid, const struct row *rows,
                               size_t count)
{
    size_t lines[MAX_COLUMNS] = {0}, running[MAX_COLUMNS] = {0}, prose_columns = 0;
    for (const struct row *row = rows; row < rows + count; row++) {
        for (size_t i = 0; i < row->count; i++) {
            const struct pdf_line *line = row->lines[i];
            size_t index = column_of(grid, line);
            const struct column *column = &grid->columns[index];
            lines[index]++;
            bool is_full = line->right - line->left > (column->right - column->left) * 3 / 4;
            if ((is_full && line->length >= MIN_PROSE_LENGTH) || continues_sentence(page, line))
                running[index]++;
        }
    }
    for (size_t i = 0; i < grid->count; i++)
        if (2 * running[i] > lines[i])
            prose_columns++;
    return prose_columns > 1 && 2 * prose_columns > grid->count;
}

/* The parts of a formula or a diagram are scattered, or of many sizes. */
static bool is_irregular(const struct grid *grid, const struct row *rows, size_t count)
{
    size_t cells = 0, places = 0, odd = 0;
    for (const struct row *row = rows; row < rows + count; row++) {
        cells += row->count;
        places += row->count > 1 ? grid->count : 1;
        for (size_t i = 1; i < row->count; i++) {
            const struct pdf_line *line = row->lines[i], *before = row->lines[i - 1];
            float shift = line->bottom - before->bottom;
            if (MAX(shift, -shift) > line->size / 6 ||
                MIN(line->size, before->size) < MAX(line->size, before->size) * 3 / 4)
                odd++;
        }
    }
    return 3 * cells < places || 4 * odd > cells - count;
}

static int compare_cells(const void *a, const void *b)
{
    const struct pdf_cell *first = a, *second = b;
    if (first->row != second->row)
        return first->row < second->row ? -1 : 1;
    if (first->column != second->column)
        return first->column < second->column ? -1 : 1;
    return first->line < second->line ? -1 : first->line > second->line ? 1 : 0;
}

/* Returns how many of the table's rows have several cells. */
static size_t add_cells(const struct page *page, const struct grid *grid, const struct row *rows,
                        size_t count)
{
    size_t full_rows = 0;
    const struct row *first = rows, *counted = NULL;
    for (const struct row *row = rows; row < rows + count; row++) {
        if (row > rows && !continues_cells(page, row, first))
            first = row;
        if (row->count > 1 && counted != first) {
            counted = first;
            full_rows++;
        }
        for (size_t i = 0; i < row->count; i++)
            VEC_PUSH(page->cells,
                     (struct pdf_cell){(uint32_t)(row->lines[i] - page->layout->lines.items),
                                       (uint32_t)(first - rows), (uint32_t)column_of(grid, row->lines[i])});
    }
    return full_rows;
}

static bool add_table(const struct page *page, const struct grid *grid, const struct row *rows, size_t count)
{
    pdf_cells *cells = page->cells;
    size_t first = cells->count;
    if (count < 2 || is_irregular(grid, rows, count) || is_text_in_columns(page, grid, rows, count) ||
        add_cells(page, grid, rows, count) < (grid->count > 2 ? 2 : 3)) {
        cells->count = first;
        return false;
    }
    qsort(cells->items + first, cells->count - first, sizeof *cells->items, compare_cells);
    for (size_t i = first; i < cells->count; i++)
        page->layout->lines.items[cells->items[i].line].table = (uint32_t)first + 1;
    return true;
}

/* Returns how many rows are done with. A short run may have failed for its first row alone. */
static size_t try_table(const struct page *page, const struct row *rows, size_t count)
{
    if (rows->count < 2)
        return 1;
    struct grid grid = {0};
    size_t taken = fit_grid(page, rows, count, &grid);
    return add_table(page, &grid, rows, taken) || taken > MAX_ROWS_TO_RETRY ? taken : 1;
}

void pdf_find_tables(struct pdf_layout *layout, size_t first, size_t count, float heading_size,
                     pdf_cells *cells)
{
    struct page page = {layout, .cells = cells};
    struct pdf_line *lines = layout->lines.items + first;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&page.lines, &lines[i]);
    find_rows(&page);
    VEC_EACH (row, &page.rows)
        join_markers(&page, row, heading_size);
    keep_possible_cells(&page, lines, count, heading_size);
    find_rows(&page);
    for (size_t i = 0; i < page.rows.count;)
        i += try_table(&page, page.rows.items + i, page.rows.count - i);
    VEC_RELEASE(&page.lines);
    VEC_RELEASE(&page.rows);
}
