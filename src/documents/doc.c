/*
 * Word's binary format [MS-DOC]. antiword gives the body with its headings and tables. The notes, headers and
 * text boxes are read here, as antiword drops most of them, and so is a body that it refuses, as a short one.
 */
#include "documents/compound_private.h"
#include "documents/tool_private.h"
#include "documents/xml_private.h"
#include "extract/extract.h"

enum {
    VERSION_AT = 0x02,
    FLAGS_AT = 0x0A,
    STORY_LENGTHS_AT = 0x4C, /* the body's, then those of the others */
    STORY_COUNT = 8,
    PIECES_AT = 0x1A2,
    WORD_97 = 0xC0,
    IS_ENCRYPTED = 1 << 8,
    USES_SECOND_TABLE = 1 << 9,
    IS_NARROW = 1 << 30,
    DESCRIPTOR_SIZE = 8,
    FIELD_START = 0x13,
    FIELD_RESULT = 0x14,
    FIELD_END = 0x15,
    CHUNK_SIZE = 32 << 10,
};

/* --- antiword's DocBook. --- */

struct docbook {
    struct xml_reader xml;
    unsigned sections, lists;
};

static bool is_section(str name)
{
    return IS(name, "chapter") || str_starts(name, S("sect"));
}

static void start_in_docbook(void *self, const struct xml_element *element)
{
    struct docbook *book = self;
    struct draft *draft = book->xml.draft;
    str name = element->name;
    if (is_section(name)) {
        book->sections++;
    } else if (IS(name, "listitem")) {
        book->lists++;
    } else if (IS(name, "tgroup")) {
        draft_start_table(draft);
    } else if (IS(name, "row")) {
        draft_start_row(draft);
    } else if (str_is_one_of(name, "para title entry")) {
        draft_next_cells(draft, IS(name, "entry") ? 1 : 0);
        draft_start_paragraph(draft);
        *draft_style(draft) = (struct style){IS(name, "title") ? book->sections : 0, .list = book->lists};
    }
}

static void end_in_docbook(void *self, str name)
{
    struct docbook *book = self;
    if (is_section(name))
        book->sections--;
    else if (IS(name, "listitem"))
        book->lists--;
    else if (IS(name, "tgroup"))
        draft_end_table(book->xml.draft);
    else if (str_is_one_of(name, "para title entry"))
        draft_end_paragraph(book->xml.draft);
}

static void text_in_docbook(void *self, str text)
{
    const struct docbook *book = self;
    if (book->sections)
        draft_text(book->xml.draft, IS(text, "\n") ? S(" ") : text);
}

static bool parse(struct xml_reader *reader, str xml)
{
    bool ok = true;
    xml_begin(reader);
    for (; ok && xml.len; xml = str_skip(xml, CHUNK_SIZE))
        ok = xml_feed(reader, str_head(xml, CHUNK_SIZE));
    ok = ok && xml_feed(reader, S(""));
    xml_end(reader);
    return ok;
}

static bool read_body(struct compound *compound, bool with_notes)
{
    struct docbook book = {.xml = {compound->draft, with_notes ? NULL : "footnote", start_in_docbook,
                                   end_in_docbook, .text = text_in_docbook}};
    struct buf output = {0};
    bool ok = tool_run(compound->draft, TOOL_ANTIWORD, compound->body, &output) &&
              parse(&(struct xml_reader){0}, buf_str(&output)) && parse(&book.xml, buf_str(&output));
    /* Output that was cut is no XML. With more room it may be whole. */
    if (output.len > compound->draft->room && !ok && compound->draft->room < EXTRACT_TEXT_LIMIT / 2)
        compound->draft->is_full = true;
    buf_release(&output);
    return ok && compound->draft->html.len > 0;
}

/* --- Stories, which follow each other in one text that is made of pieces. --- */

/* A field has instructions, and then the result that is shown. */
static void add_story_text(struct draft *draft, str text)
{
    uint64_t instructions = 0; /* a bit for each open field */
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == FIELD_START)
            instructions = instructions << 1 | 1;
        else if (c == FIELD_RESULT)
            instructions &= ~UINT64_C(1);
        else if (c == FIELD_END)
            instructions >>= 1;
        else if (ascii_is_among(c, "\r\a\f"))
            draft_end_paragraph(draft);
        else if (!instructions && c != '\x1F')
            draft_text(draft, (str){&c, 1});
    }
    draft_end_paragraph(draft);
}

static void add_pieces(const struct stream *words, const struct stream *table, size_t start, size_t end,
                       struct buf *out)
{
    size_t at = stream_number(words, PIECES_AT, 4), left = end - start;
    while (stream_number(table, at, 1) == 1) /* formatting */
        at += 3 + stream_number(table, at + 1, 2);
    size_t count = MIN(stream_number(table, at + 1, 4), table->size) / (4 + DESCRIPTOR_SIZE);
    size_t positions = at + 5, descriptors = positions + 4 * (count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t first = stream_number(table, positions + 4 * i, 4), from = MAX(first, start);
        size_t to = MIN(stream_number(table, positions + 4 * (i + 1), 4), from + left);
        uint32_t place = stream_number(table, descriptors + DESCRIPTOR_SIZE * i + 2, 4);
        if (to <= from)
            continue;
        left -= to - from;
        if (place & IS_NARROW)
            stream_add_text(words, (place ^ IS_NARROW) / 2 + from - first, to - from, CODE_PAGE_WESTERN, out);
        else
            stream_add_text(words, place + 2 * (from - first), 2 * (to - from), CODE_PAGE_UTF16, out);
    }
}

static void read_stories(struct compound *compound, const struct stream *words, bool with_body)
{
    bool is_second = stream_number(words, FLAGS_AT, 2) & USES_SECOND_TABLE;
    struct stream table = compound_stream(compound, is_second ? "1Table" : "0Table");
    size_t start = with_body ? 0 : stream_number(words, STORY_LENGTHS_AT, 4), end = 0;
    for (size_t i = 0; i < STORY_COUNT; i++)
        end += stream_number(words, STORY_LENGTHS_AT + 4 * i, 4);
    size_t kept = MIN(end - start, compound->draft->room);
    struct buf text = {0};
    add_pieces(words, &table, start, start + kept, &text);
    add_story_text(compound->draft, buf_str(&text));
    compound->draft->is_full |= kept < end - start;
    buf_release(&text);
}

void read_doc(struct compound *compound, const struct stream *stream)
{
    if (stream_number(stream, FLAGS_AT, 2) & IS_ENCRYPTED) {
        draft_refuse(compound->draft, ENCRYPTED);
        return;
    }
    bool has_pieces = stream_number(stream, VERSION_AT, 2) >= WORD_97;
    bool has_body = read_body(compound, !has_pieces);
    if (has_pieces)
        read_stories(compound, stream, !has_body);
    else if (!has_body)
        draft_refuse(compound->draft, DAMAGED);
}
