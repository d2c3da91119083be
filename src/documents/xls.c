/* Excel's binary format [MS-XLS]. xls2csv gives the cells, but does not name the sheets. */
#include "documents/compound_private.h"
#include "documents/readers_private.h"
#include "documents/tool_private.h"

enum {
    RECORD_END = 0x0A,
    RECORD_PASSWORD = 0x2F,
    RECORD_SHEET = 0x85,
    HEADER_SIZE = 4,
    BIFF8 = 0x600,
    MAX_SHEETS = 1024,
};

struct sheets {
    size_t records[MAX_SHEETS]; /* the offsets of those that have cells */
    size_t count;
    bool is_encrypted;
};

static size_t next_record(const struct stream *stream, size_t at)
{
    return at + HEADER_SIZE + stream_number(stream, at + 2, 2);
}

static bool is_inside(const struct stream *stream, size_t at)
{
    return at < stream->size && stream_number(stream, at, 2) != RECORD_END;
}

/* Looks no further than `*budget` records. */
static bool has_cells(const struct stream *stream, size_t at, size_t *budget)
{
    static const uint16_t cells[] = {0x06, 0xBD, 0xBE, 0xFD, 0x201, 0x203, 0x204, 0x27E};
    for (; *budget && is_inside(stream, at); at = next_record(stream, at), --*budget)
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            if (stream_number(stream, at, 2) == cells[i])
                return true;
    return false;
}

static void find_sheets(const struct stream *stream, struct sheets *sheets)
{
    size_t budget = stream->size / HEADER_SIZE;
    for (size_t at = 0; is_inside(stream, at) && sheets->count < MAX_SHEETS; at = next_record(stream, at)) {
        uint32_t type = stream_number(stream, at, 2);
        sheets->is_encrypted |= type == RECORD_PASSWORD;
        if (type == RECORD_SHEET && has_cells(stream, stream_number(stream, at + HEADER_SIZE, 4), &budget))
            sheets->records[sheets->count++] = at + HEADER_SIZE;
    }
}

static void add_name(struct draft *draft, const struct stream *stream, size_t record)
{
    struct buf name = {0};
    size_t length = stream_number(stream, record + 6, 1);
    bool has_flags = stream_number(stream, HEADER_SIZE, 2) == BIFF8;
    bool is_wide = has_flags && stream_number(stream, record + 7, 1) & 1;
    stream_add_text(stream, record + (has_flags ? 8 : 7), is_wide ? 2 * length : length,
                    is_wide ? CODE_PAGE_UTF16 : CODE_PAGE_WESTERN, &name);
    draft_paragraph(draft, (struct style){.heading = 2}, buf_str(&name));
    buf_release(&name);
}

/* A form feed ends each sheet that has cells. */
static void add_sheets(struct draft *draft, const struct stream *stream, const struct sheets *sheets,
                       str output)
{
    size_t count = 0;
    for (str rest = output; rest.len; count++)
        str_next(&rest, '\f');
    for (size_t i = 0; i < count; i++) {
        if (count == sheets->count)
            add_name(draft, stream, sheets->records[i]);
        add_csv_table(draft, str_next(&output, '\f'), ',');
    }
}

void read_xls(struct compound *compound, const struct stream *stream)
{
    struct draft *draft = compound->draft;
    struct sheets sheets = {0};
    struct buf output = {0};
    find_sheets(stream, &sheets);
    if (!sheets.is_encrypted && tool_run(draft, TOOL_XLS2CSV, compound->body, &output)) {
        bool is_cut = output.len > draft->room;
        add_sheets(draft, stream, &sheets, buf_str(&output));
        draft->is_full |= is_cut;
    } else {
        draft_refuse(draft, sheets.is_encrypted ? ENCRYPTED : DAMAGED);
    }
    buf_release(&output);
}
