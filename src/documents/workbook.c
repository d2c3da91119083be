/* xlsx: a heading and a table for each sheet. */
#include "documents/archive_private.h"

enum {
    MAX_COLUMNS = 16384,
    LETTERS = 26,
    SECONDS_PER_DAY = 86400,
    DAYS_1900_TO_1970 = 25569,
    DAYS_1904_TO_1970 = 24107,
    MAX_DAYS = 2958466, /* the year 10000 */
};

enum number_format {
    NUMBER_PLAIN,
    NUMBER_PERCENT,
    NUMBER_DATE,
};

struct sheet {
    str name, path;
};

struct workbook {
    struct xml_reader xml;
    struct archive *archive;
    const struct relations *related;
    VEC(struct sheet) sheets;
    VEC(str) strings;
    VEC(uint8_t) formats; /* enum number_format, for each cell style */
    uint8_t format_of_id[1 << 10];
    bool starts_in_1904, is_in_cell_styles;

    /* The cell or shared string that is being read. */
    struct buf value;
    bool is_in_value, is_shared, is_number, is_boolean;
    unsigned column, style;
};

static void start_in_workbook(void *self, const struct xml_element *element)
{
    struct workbook *book = self;
    const struct relation *part = map_get(&book->related->by_id, element_attribute(element, ":id"));
    if (IS(element->name, "workbookPr"))
        book->starts_in_1904 |= str_is_one_of(element_attribute(element, "date1904"), "1 true");
    else if (IS(element->name, "sheet") && part)
        VEC_PUSH(&book->sheets,
                 (struct sheet){archive_keep(book->archive, element_attribute(element, "name")), part->path});
}

/* --- Numbers. --- */

static enum number_format format_of_code(str code)
{
    while (code.len) {
        char c = ascii_lower(code.ptr[0]);
        code = str_skip(code, ascii_is_among(c, "\\_*") ? 2 : 1);
        if (c == '"' || c == '[')
            str_next(&code, c == '[' ? ']' : '"');
        else if (ascii_is_among(c, "%ydhs"))
            return c == '%' ? NUMBER_PERCENT : NUMBER_DATE;
    }
    return NUMBER_PLAIN;
}

static void start_in_styles(void *self, const struct xml_element *element)
{
    struct workbook *book = self;
    unsigned id = element_number(element, "numFmtId", 0);
    uint8_t *format = &book->format_of_id[id < sizeof book->format_of_id ? id : 0];
    if (IS(element->name, "numFmt") && format != book->format_of_id)
        *format = (uint8_t)format_of_code(element_attribute(element, "formatCode"));
    else if (IS(element->name, "cellXfs"))
        book->is_in_cell_styles = true;
    else if (IS(element->name, "xf") && book->is_in_cell_styles && draft_reserve(book->xml.draft, 1))
        VEC_PUSH(&book->formats, *format);
}

/* ECMA-376 part 1, 18.8.30 */
static void set_built_in_formats(struct workbook *book)
{
    static const struct {
        uint8_t first, last, format;
    } ranges[] = {
        {9, 10, NUMBER_PERCENT}, {14, 22, NUMBER_DATE}, {27, 36, NUMBER_DATE}, {45, 47, NUMBER_DATE}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        memset(&book->format_of_id[ranges[i].first], ranges[i].format, ranges[i].last - ranges[i].first + 1U);
}

static void add_date(struct buf *out, double days, bool starts_in_1904)
{
    enum {
        DATE_SIZE = 32
    };
    time_t seconds = (time_t)(days * SECONDS_PER_DAY + 0.5);
    seconds -= (time_t)(starts_in_1904 ? DAYS_1904_TO_1970 : DAYS_1900_TO_1970) * SECONDS_PER_DAY;
    struct tm time;
    gmtime_r(&seconds, &time);
    char *end = buf_reserve(out, DATE_SIZE);
    out->len += days < 1                    ? strftime(end, DATE_SIZE, "%T", &time)
                : seconds % SECONDS_PER_DAY ? strftime(end, DATE_SIZE, "%F %T", &time)
                                            : strftime(end, DATE_SIZE, "%F", &time);
}

/* Excel shows 15 digits, and stores 17. */
static void format_number(struct workbook *book)
{
    char *end;
    double number = strtod(buf_cstr(&book->value), &end);
    if (*end || !book->value.len)
        return;
    enum number_format format = book->style < book->formats.count ? book->formats.items[book->style] : 0;
    book->value.len = 0;
    if (format == NUMBER_DATE && number >= 0 && number < MAX_DAYS)
        add_date(&book->value, number, book->starts_in_1904);
    else if (format == NUMBER_PERCENT)
        buf_printf(&book->value, "%.15g%%", number * 100);
    else
        buf_printf(&book->value, "%.15g", number);
}

/* --- Cells. --- */

static str cell_text(struct workbook *book)
{
    uint64_t index;
    if (book->is_shared)
        return str_to_u64(str_trim(buf_str(&book->value)), &index) && index < book->strings.count
                   ? book->strings.items[index]
                   : S("");
    if (book->is_boolean && book->value.len)
        return IS(buf_str(&book->value), "0") ? S("FALSE") : S("TRUE");
    if (book->is_number)
        format_number(book);
    return buf_str(&book->value);
}

static void start_cell(struct workbook *book, const struct xml_element *element)
{
    str type = element_attribute(element, "t"), name = element_attribute(element, "r");
    unsigned column = 0;
    for (size_t i = 0; i < name.len && ascii_is_alpha(name.ptr[i]) && column < MAX_COLUMNS; i++)
        column = column * LETTERS + (unsigned)(ascii_lower(name.ptr[i]) - 'a' + 1);
    column = MAX(MIN(column, MAX_COLUMNS), book->column + 1);
    draft_next_cells(book->xml.draft, column - book->column);
    book->column = column;
    book->style = element_number(element, "s", 0);
    book->is_shared = IS(type, "s");
    book->is_boolean = IS(type, "b");
    book->is_number = !type.len || IS(type, "n");
}

static void start_in_cells(void *self, const struct xml_element *element)
{
    struct workbook *book = self;
    book->is_in_value = IS(element->name, "v") || IS(element->name, "t");
    if (IS(element->name, "c")) {
        start_cell(book, element);
    } else if (IS(element->name, "row")) {
        draft_start_row(book->xml.draft);
        book->column = 0;
    }
}

static void end_in_cells(void *self, str name)
{
    struct workbook *book = self;
    book->is_in_value = false;
    if (IS(name, "c"))
        draft_paragraph(book->xml.draft, (struct style){0}, cell_text(book));
    else if (IS(name, "si"))
        VEC_PUSH(&book->strings, archive_keep(book->archive, buf_str(&book->value)));
    else
        return;
    book->value.len = 0;
}

static void text_in_cells(void *self, str text)
{
    struct workbook *book = self;
    if (book->is_in_value && book->value.len <= book->xml.draft->room)
        buf_add(&book->value, text);
}

static void read_sheet(struct workbook *book, const struct sheet *sheet)
{
    struct archive *archive = book->archive;
    draft_paragraph(archive->draft, (struct style){.heading = 2}, sheet->name);
    draft_start_table(archive->draft);
    archive_read_xml(archive, sheet->path, &book->xml);
    draft_end_table(archive->draft);
    struct relations related = read_relationships(archive, sheet->path);
    read_related_text(archive, &related, "drawing comments");
    map_release(&related.by_id);
}

void read_workbook(struct archive *archive, str path, const struct relations *related)
{
    struct workbook book = {.xml.start = start_in_workbook, .archive = archive, .related = related};
    archive_read_xml(archive, path, &book.xml);
    set_built_in_formats(&book);
    book.xml.start = start_in_styles;
    if (archive_has(archive, relations_find(related, "styles")))
        archive_read_xml(archive, relations_find(related, "styles"), &book.xml);
    book.xml = (struct xml_reader){
        .skipped = "rPh", .start = start_in_cells, .end = end_in_cells, .text = text_in_cells};
    if (archive_has(archive, relations_find(related, "sharedStrings")))
        archive_read_xml(archive, relations_find(related, "sharedStrings"), &book.xml);
    for (size_t i = 0; i < book.sheets.count && draft_is_open(archive->draft); i++)
        read_sheet(&book, &book.sheets.items[i]);
    VEC_RELEASE(&book.sheets);
    VEC_RELEASE(&book.strings);
    VEC_RELEASE(&book.formats);
    buf_release(&book.value);
}
