/* OpenDocument's texts, sheets, slides and drawings, which share one vocabulary. */
#include "documents/archive_private.h"

#define UNSEEN "tracked-changes binary-data desc title creator date ruby-text page-number automatic-styles"

struct content {
    struct xml_reader xml;
    unsigned paragraphs, lists; /* that are open */
    unsigned repeats;           /* of the cell, after the first */
    unsigned notes;
    bool is_spreadsheet, is_title;
    struct buf cell; /* its text, if it is repeated */
};

static bool is_cell(str name)
{
    return IS(name, "table-cell") || IS(name, "covered-table-cell");
}

static void text_in_content(void *self, str text)
{
    struct content *content = self;
    if (!content->paragraphs)
        return;
    for (str line; str_next_line(&text, &line);) { /* a newline in the XML is only white space */
        draft_text(content->xml.draft, line);
        if (content->repeats)
            buf_add(&content->cell, line);
        if (text.len || !line.len)
            draft_text(content->xml.draft, S(" "));
    }
}

static void start_paragraph(struct content *content, const struct xml_element *element)
{
    draft_start_paragraph(content->xml.draft);
    struct style *style = draft_style(content->xml.draft);
    style->list = content->lists;
    style->heading = IS(element->name, "h") ? element_number(element, "outline-level", 1)
                     : content->is_title    ? 2
                                            : 0;
    content->paragraphs++;
}

static void add_note_mark(const struct content *content)
{
    struct buf mark = {0};
    buf_printf(&mark, "[%u]", content->notes);
    draft_text(content->xml.draft, buf_str(&mark));
    buf_release(&mark);
}

static void start_note(struct content *content, bool is_numbered)
{
    if (is_numbered) {
        content->notes++;
        add_note_mark(content);
    }
    draft_start_paragraph(content->xml.draft);
    draft_style(content->xml.draft)->is_note = true;
    if (is_numbered)
        add_note_mark(content);
}

/* A note's paragraphs run on after its mark. */
static bool is_paragraph(const struct content *content, str name)
{
    return (IS(name, "p") || IS(name, "h")) && !draft_style(content->xml.draft)->is_note;
}

static void start_in_content(void *self, const struct xml_element *element)
{
    struct content *content = self;
    struct draft *draft = content->xml.draft;
    str name = element->name;
    if (is_paragraph(content, name)) {
        start_paragraph(content, element);
    } else if (IS(name, "s") || IS(name, "tab") || IS(name, "p") || IS(name, "h")) {
        text_in_content(content, S(" "));
    } else if (IS(name, "line-break")) {
        draft_text(draft, S("\n"));
    } else if (IS(name, "list")) {
        content->lists++;
    } else if (IS(name, "note-body") || IS(name, "annotation")) {
        start_note(content, IS(name, "note-body"));
        content->paragraphs++;
    } else if (IS(name, "table")) {
        if (content->is_spreadsheet)
            draft_paragraph(draft, (struct style){.heading = 2}, element_attribute(element, "name"));
        draft_start_table(draft);
    } else if (IS(name, "table-row")) {
        draft_start_row(draft);
    } else if (is_cell(name)) {
        draft_next_cells(draft, 1);
        content->repeats = MAX(element_number(element, "number-columns-repeated", 1), 1) - 1;
    } else if (IS(name, "frame")) {
        content->is_title = IS(element_attribute(element, "class"), "title");
    } else if (IS(name, "spreadsheet")) {
        content->is_spreadsheet = true;
    }
}

static void end_cell(struct content *content)
{
    struct draft *draft = content->xml.draft;
    for (; content->repeats && content->cell.len && draft_is_open(draft); content->repeats--) {
        draft_next_cells(draft, 1);
        draft_paragraph(draft, (struct style){0}, buf_str(&content->cell));
    }
    draft_next_cells(draft, content->repeats);
    content->repeats = 0;
    content->cell.len = 0;
}

static void end_in_content(void *self, str name)
{
    struct content *content = self;
    if (is_paragraph(content, name) || IS(name, "note-body") || IS(name, "annotation")) {
        draft_end_paragraph(content->xml.draft);
        content->paragraphs--;
    } else if (IS(name, "list")) {
        content->lists--;
    } else if (IS(name, "table")) {
        draft_end_table(content->xml.draft);
    } else if (is_cell(name)) {
        end_cell(content);
    } else if (IS(name, "frame")) {
        content->is_title = false;
    }
}

static void start_in_manifest(void *self, const struct xml_element *element)
{
    if (IS(element->name, "encryption-data"))
        draft_refuse(((struct xml_reader *)self)->draft, ENCRYPTED);
}

void read_opendocument(struct archive *archive)
{
    struct content content = {.xml = {.skipped = UNSEEN " note-citation",
                                      .start = start_in_content,
                                      .end = end_in_content,
                                      .text = text_in_content}};
    if (archive_has(archive, S("META-INF/manifest.xml")))
        archive_read_xml(archive, S("META-INF/manifest.xml"),
                         &(struct xml_reader){.start = start_in_manifest});
    archive_read_metadata(archive, S("meta.xml"));
    archive_read_xml(archive, S("content.xml"), &content.xml);
    /* Headers and footers. Those of sheets and the frames of master slides hold only placeholders. */
    content.xml.skipped = UNSEEN " styles handout-master frame";
    if (!content.is_spreadsheet && archive_has(archive, S("styles.xml")))
        archive_read_xml(archive, S("styles.xml"), &content.xml);
    buf_release(&content.cell);
}
