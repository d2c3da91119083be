#include "base/utf8.h"
#include "documents/draft_private.h"
#include "extract/extract.h"

enum {
    MAX_HEADING = 6,
    MAX_LIST_DEPTH = 9,
    MAX_TITLE_LENGTH = 1024,
    MAX_FIRST_LINE_LENGTH = 160,
};

void draft_fail(struct draft *draft, enum conversion_result result, const char *problem)
{
    if (draft->conversion.result == CONVERSION_DONE)
        draft->conversion = (struct conversion){
            .result = result, .problem = str_of(arena_printf(draft->arena, "it has no text: %s", problem))};
}

void draft_refuse(struct draft *draft, const char *problem)
{
    draft_fail(draft, CONVERSION_UNREADABLE, problem);
}

bool draft_is_open(const struct draft *draft)
{
    return draft->conversion.result == CONVERSION_DONE && !draft->is_full;
}

bool draft_reserve(struct draft *draft, size_t size)
{
    if (size > draft->room)
        draft->is_full = true;
    else
        draft->room -= size;
    return !draft->is_full;
}

/* --- Markup. --- */

static void add_markup(struct draft *draft, str markup)
{
    if (draft_reserve(draft, markup.len))
        buf_add(&draft->html, markup);
}

static void set_list_depth(struct draft *draft, unsigned depth)
{
    for (; draft->list_depth > depth; draft->list_depth--)
        add_markup(draft, S("</ul>"));
    for (; draft->list_depth < depth; draft->list_depth++)
        add_markup(draft, S("<ul>"));
}

static struct draft_table *innermost_table(struct draft *draft)
{
    bool is_kept = draft->table_depth && draft->table_depth <= MAX_TABLE_DEPTH;
    set_list_depth(draft, 0);
    return is_kept ? &draft->tables[draft->table_depth - 1] : NULL;
}

void draft_start_table(struct draft *draft)
{
    draft->table_depth++;
    struct draft_table *table = innermost_table(draft);
    if (table)
        *table = (struct draft_table){0};
}

void draft_start_row(struct draft *draft)
{
    struct draft_table *table = innermost_table(draft);
    if (table)
        *table = (struct draft_table){.is_open = table->is_open, .has_header = table->is_open};
}

void draft_next_cells(struct draft *draft, size_t count)
{
    struct draft_table *table = innermost_table(draft);
    if (table)
        table->cells += count;
}

void draft_end_table(struct draft *draft)
{
    const struct draft_table *table = innermost_table(draft);
    if (table && table->is_open)
        add_markup(draft, S("</table>"));
    if (draft->table_depth)
        draft->table_depth--;
}

static void open_cell(struct draft *draft, struct draft_table *table)
{
    add_markup(draft, table->is_open ? S("") : S("<table>"));
    add_markup(draft, table->has_row ? S("") : S("<tr>"));
    for (; table->written_cells < MAX(table->cells, 1) && !draft->is_full; table->written_cells++)
        add_markup(draft, table->has_header ? S("<td>") : S("<th>"));
    table->is_open = table->has_row = true;
}

/* --- Paragraphs. --- */

static void add_escaped(struct buf *out, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '<' || c == '&' || c == '\n')
            buf_add(out, c == '<' ? S("&lt;") : c == '&' ? S("&amp;") : S("<br>"));
        else
            buf_add_char(out, (char)((uint8_t)c < ' ' ? ' ' : c));
    }
}

static void write_paragraph(struct draft *draft, struct style style, str text)
{
    static const char *const tags[] = {"p", "h1", "h2", "h3", "h4", "h5", "h6"};
    struct buf *out = style.is_note ? &draft->notes : &draft->html;
    unsigned heading = draft->table_depth || style.is_note ? 0 : MIN(style.heading, MAX_HEADING);
    unsigned list = style.heading || style.is_note ? 0 : MIN(style.list, MAX_LIST_DEPTH);
    if (!style.is_note) {
        for (size_t i = 0; i < MIN(draft->table_depth, MAX_TABLE_DEPTH); i++)
            open_cell(draft, &draft->tables[i]);
        set_list_depth(draft, MIN(list, draft->list_depth + 1));
        if (!draft->first_line.len)
            buf_add(&draft->first_line, str_head(text, MIN(str_find_char(text, '\n'), MAX_TITLE_LENGTH)));
    }
    size_t start = out->len;
    buf_printf(out, "<%s>", list ? "li" : tags[heading]);
    add_escaped(out, text);
    if (!list)
        buf_printf(out, "</%s>", tags[heading]);
    draft_reserve(draft, out->len - start - text.len);
}

static struct draft_paragraph *innermost_paragraph(struct draft *draft)
{
    return &draft->paragraphs[MIN(draft->paragraph_depth, MAX_PARAGRAPH_DEPTH)];
}

struct style *draft_style(struct draft *draft)
{
    return &innermost_paragraph(draft)->style;
}

void draft_start_paragraph(struct draft *draft)
{
    bool is_note = draft_style(draft)->is_note;
    if (++draft->paragraph_depth <= MAX_PARAGRAPH_DEPTH)
        *innermost_paragraph(draft) = (struct draft_paragraph){draft->text.len, {.is_note = is_note}};
}

void draft_text(struct draft *draft, str text)
{
    if (draft->is_full)
        return;
    buf_add(&draft->text, str_head(text, draft->room));
    draft_reserve(draft, text.len);
}

void draft_end_paragraph(struct draft *draft)
{
    const struct draft_paragraph *paragraph = innermost_paragraph(draft);
    str text = str_trim(str_skip(buf_str(&draft->text), paragraph->start));
    if (text.len)
        write_paragraph(draft, paragraph->style, text);
    draft->text.len = paragraph->start;
    if (draft->paragraph_depth)
        draft->paragraph_depth--;
}

void draft_paragraph(struct draft *draft, struct style style, str text)
{
    draft_start_paragraph(draft);
    *draft_style(draft) = style;
    draft_text(draft, text);
    draft_end_paragraph(draft);
}

void draft_plain_text(struct draft *draft, str text)
{
    for (str line; draft_is_open(draft) && str_next_line(&text, &line);) {
        if (!str_trim(line).len || line.ptr[0] == '\f')
            draft_end_paragraph(draft);
        draft_text(draft, line);
        draft_text(draft, S(" "));
    }
    draft_end_paragraph(draft);
}

/* --- Markdown. --- */

static void add_block(struct buf *out, str block)
{
    block = str_trim(block);
    if (out->len && block.len)
        buf_add(out, S("\n\n"));
    buf_add(out, block);
}

static void convert_page(struct draft *draft, str content_type, str page)
{
    struct arena arena = {0};
    struct document document;
    struct extract_input input = {draft->url, content_type, page, .wants = EXTRACT_TEXT | EXTRACT_NO_URLS};
    extract(&arena, &input, &document);
    /* The tree has all of it: a document has no template to leave out. */
    add_block(&draft->markdown, document.text.tree.markdown);
    add_block(&draft->plain, document.text.plain);
    if (!draft->title.len)
        buf_add(&draft->title, document.text.title);
    draft->is_full |= document.has_too_much_text;
    arena_release(&arena);
}

static void convert_html(struct draft *draft)
{
    if (draft->html.len)
        convert_page(draft, S("text/html; charset=utf-8"), buf_str(&draft->html));
    draft->html.len = 0;
    draft->list_depth = 0;
}

void draft_page(struct draft *draft, str content_type, str page)
{
    convert_html(draft);
    convert_page(draft, content_type, str_head(page, draft->room));
    draft_reserve(draft, page.len);
}

static str one_line(struct arena *arena, struct buf *bytes)
{
    struct buf line = {0};
    str text = str_head(buf_str(bytes), MAX_TITLE_LENGTH);
    for (size_t i = 0; i < text.len; i++)
        if ((uint8_t)bytes->data[i] < ' ')
            bytes->data[i] = ' ';
    for (str word; (word = str_next_word(&text)).len;) {
        buf_add(&line, line.len ? S(" ") : S(""));
        utf8_add_repaired(&line, word);
    }
    return arena_take_buf(arena, &line);
}

void draft_finish(struct draft *draft, struct document *document)
{
    while (draft->text.len)
        draft_end_paragraph(draft);
    convert_html(draft);
    buf_add(&draft->html, buf_str(&draft->notes));
    convert_html(draft);
    if (!str_trim(buf_str(&draft->title)).len && draft->first_line.len <= MAX_FIRST_LINE_LENGTH)
        buf_add(&draft->title, buf_str(&draft->first_line));
    *document = (struct document){
        .kind = DOCUMENT_CONVERTED, .charset = charset_utf8->name, .has_too_much_text = draft->is_full};
    document->text.title = one_line(draft->arena, &draft->title);
    document->text.author = one_line(draft->arena, &draft->author);
    document->text.markdown = arena_take_buf(draft->arena, &draft->markdown);
    document->text.plain = arena_take_buf(draft->arena, &draft->plain);
}

void draft_release(struct draft *draft)
{
    struct buf *bufs[] = {&draft->title, &draft->author,   &draft->first_line, &draft->html,
                          &draft->notes, &draft->markdown, &draft->plain,      &draft->text};
    for (size_t i = 0; i < COUNT_OF(bufs); i++)
        buf_release(bufs[i]);
}
