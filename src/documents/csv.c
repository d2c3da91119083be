/* RFC 4180, with the delimiters that spreadsheets really write. */
#include "documents/readers_private.h"

enum {
    MAX_SNIFFED_ROWS = 20,
    SNIFF_SIZE = 16 << 10,
};

static void take_quoted(str *rest, struct buf *field)
{
    for (;;) {
        buf_add(field, str_next(rest, '"'));
        if (!str_take(rest, S("\"")))
            return;
        buf_add_char(field, '"');
    }
}

/* Takes a field and what ends it. True if the row goes on. */
static bool take_field(str *rest, char delimiter, struct buf *field)
{
    field->len = 0;
    if (str_take(rest, S("\"")))
        take_quoted(rest, field);
    size_t length = 0;
    while (length < rest->len && rest->ptr[length] != delimiter && !ascii_is_among(rest->ptr[length], "\r\n"))
        length++;
    buf_add(field, str_head(*rest, length));
    bool goes_on = length < rest->len && rest->ptr[length] == delimiter;
    *rest = str_skip(*rest, length);
    *rest = str_skip(*rest, str_starts(*rest, S("\r\n")) ? 2 : 1);
    return goes_on;
}

/* How many fields each of the first rows has; 0 unless there are several and they agree. */
static size_t count_columns(str text, char delimiter)
{
    struct buf field = {0};
    size_t columns = 0, rows = 0;
    bool is_cut = text.len >= SNIFF_SIZE, is_even = true;
    for (text = str_trim(str_head(text, SNIFF_SIZE)); text.len && rows < MAX_SNIFFED_ROWS; rows++) {
        size_t count = 1;
        while (take_field(&text, delimiter, &field))
            count++;
        is_even &= !columns || count == columns || (is_cut && !text.len);
        columns = columns ? columns : count;
    }
    buf_release(&field);
    return is_even && rows > 1 ? columns : 0;
}

char csv_delimiter(str text)
{
    char best = '\0';
    size_t most = 1;
    for (const char *delimiter = "\t;,|"; *delimiter; delimiter++) {
        size_t columns = count_columns(text, *delimiter);
        if (columns > most) {
            best = *delimiter;
            most = columns;
        }
    }
    return best;
}

static char commonest_delimiter(str text)
{
    size_t counts[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < MIN(text.len, SNIFF_SIZE); i++)
        counts[(uint8_t)text.ptr[i]]++;
    char other = counts['\t'] > counts[';'] ? '\t' : ';';
    return (char)(counts[(uint8_t)other] > counts[','] ? other : ',');
}

/* An export that is meant for Excel may name it in a first line, such as "sep=;". */
static char take_delimiter(str *text)
{
    str rest = *text, line;
    if (str_next_line(&rest, &line) && str_take(&line, S("sep=")) && line.len == 1) {
        *text = rest;
        return line.ptr[0];
    }
    char delimiter = csv_delimiter(*text);
    if (!delimiter)
        delimiter = commonest_delimiter(*text);
    return delimiter;
}

void add_csv_table(struct draft *draft, str text, char delimiter)
{
    struct buf field = {0};
    draft_start_table(draft);
    while (text.len && draft_is_open(draft)) {
        draft_start_row(draft);
        for (bool goes_on = true; goes_on;) {
            goes_on = take_field(&text, delimiter, &field);
            draft_next_cells(draft, 1);
            draft_paragraph(draft, (struct style){0}, buf_str(&field));
        }
    }
    draft_end_table(draft);
    buf_release(&field);
}

void read_csv(struct draft *draft, str content_type, str bytes)
{
    struct buf text = {0};
    const struct charset *charset = charset_take_bom(&bytes);
    str kept = str_head(bytes, draft->room);
    add_decoded(&text, charset ? charset : charset_of_content_type(content_type), kept);
    str rows = buf_str(&text);
    char delimiter = take_delimiter(&rows);
    add_csv_table(draft, rows, delimiter);
    draft->is_full |= kept.len < bytes.len;
    buf_release(&text);
}
