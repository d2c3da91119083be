/* docx and pptx (ECMA-376). Word's text and that of drawings name paragraphs, runs and tables alike. */
#include "documents/archive_private.h"

enum {
    BODY_OUTLINE_LEVEL = 9,
};

static unsigned heading_of_outline(const struct xml_element *element)
{
    unsigned level = element_number(element, "val", BODY_OUTLINE_LEVEL);
    return level < BODY_OUTLINE_LEVEL ? level + 1 : 0;
}

/* Built-in styles have English names in every language. */
static unsigned heading_of_name(str name)
{
    if (str_eq_nocase(name, S("title")))
        return 1;
    str level = str_trim(str_skip(name, strlen("heading")));
    bool is_heading = str_starts_nocase(name, S("heading")) && level.len == 1 && ascii_is_digit(level.ptr[0]);
    return is_heading ? (unsigned)(level.ptr[0] - '0') : 0;
}

/* --- Styles. --- */

struct styles {
    struct xml_reader xml;
    struct archive *archive;
    struct map by_id;
    struct style *last;
};

static void start_in_styles(void *self, const struct xml_element *element)
{
    struct styles *styles = self;
    str name = element->name, id = element_attribute(element, "styleId"),
        value = element_attribute(element, "val");
    if (IS(name, "style") && draft_reserve(styles->xml.draft, id.len + sizeof(struct map_slot)))
        map_put(&styles->by_id, id)->value = styles->last = ARENA_NEW(&styles->archive->arena, struct style);
    if (!styles->last)
        return;
    const struct style *base = IS(name, "basedOn") ? map_get(&styles->by_id, value) : NULL;
    if (base && !styles->last->heading)
        *styles->last = *base;
    else if (IS(name, "name"))
        styles->last->heading = heading_of_name(value);
    else if (IS(name, "outlineLvl"))
        styles->last->heading = heading_of_outline(element);
    else if (IS(name, "numPr"))
        styles->last->list = 1;
}

/* --- Running text. --- */

struct prose {
    struct xml_reader xml;
    const struct map *styles; /* may be NULL */
    bool is_in_text, is_title;
    unsigned note, span;
};

static void set_property(const struct prose *prose, const struct xml_element *element)
{
    struct style *style = draft_style(prose->xml.draft);
    str name = element->name;
    if (IS(name, "pStyle")) {
        str id = element_attribute(element, "val");
        const struct style *named = prose->styles ? map_get(prose->styles, id) : NULL;
        *style = named ? *named : (struct style){.heading = heading_of_name(id)};
    } else if (IS(name, "outlineLvl")) {
        style->heading = heading_of_outline(element);
    } else if (IS(name, "ilvl")) {
        style->list = element_number(element, "val", 0) + 1;
    } else if (IS(name, "numId")) {
        style->list = element_number(element, "val", 0) ? MAX(style->list, 1) : 0;
    } else if (IS(name, "buChar") || IS(name, "buAutoNum")) {
        style->list = 1;
    }
}

static void add_note_mark(struct draft *draft, str name, unsigned number)
{
    struct buf mark = {0};
    buf_printf(&mark, "[%s%u]", str_starts(name, S("end")) ? "e" : "", number);
    draft_text(draft, buf_str(&mark));
    buf_release(&mark);
}

static void start_in_prose(void *self, const struct xml_element *element)
{
    struct prose *prose = self;
    struct draft *draft = prose->xml.draft;
    str name = element->name;
    if (IS(name, "t")) {
        prose->is_in_text = true;
    } else if (IS(name, "p") || IS(name, "comment")) {
        draft_start_paragraph(draft);
        draft_style(draft)->heading = prose->is_title ? 2 : 0;
    } else if (IS(name, "br") || IS(name, "cr")) {
        draft_text(draft, S("\n"));
    } else if (IS(name, "tab") || IS(name, "ptab") || IS(name, "noBreakHyphen")) {
        draft_text(draft, name.ptr[0] == 'n' ? S("-") : S(" "));
    } else if (IS(name, "tbl")) {
        draft_start_table(draft);
    } else if (IS(name, "tr")) {
        draft_start_row(draft);
        prose->span = 1;
    } else if (IS(name, "tc")) {
        draft_next_cells(draft, MAX(prose->span, 1));
        prose->span = 1;
    } else if (IS(name, "gridSpan")) {
        prose->span = element_number(element, "val", 1);
    } else if (IS(name, "ph")) {
        prose->is_title = str_is_one_of(element_attribute(element, "type"), "title ctrTitle");
    } else if (IS(name, "footnote") || IS(name, "endnote")) {
        prose->note = element_number(element, "id", 0);
    } else if (IS(name, "footnoteReference") || IS(name, "endnoteReference")) {
        add_note_mark(draft, name, element_number(element, "id", 0));
    } else if (IS(name, "footnoteRef") || IS(name, "endnoteRef")) {
        add_note_mark(draft, name, prose->note);
    } else {
        set_property(prose, element);
    }
}

static void end_in_prose(void *self, str name)
{
    struct prose *prose = self;
    prose->is_in_text = false;
    if (IS(name, "p") || IS(name, "comment"))
        draft_end_paragraph(prose->xml.draft);
    else if (IS(name, "tbl"))
        draft_end_table(prose->xml.draft);
    else if (IS(name, "sp"))
        prose->is_title = false;
}

static void text_in_prose(void *self, str text)
{
    const struct prose *prose = self;
    if (prose->is_in_text)
        draft_text(prose->xml.draft, text);
}

static void read_prose(struct archive *archive, str path, const struct map *styles)
{
    /* A fallback repeats a text box for older programs. The rest is deleted, or only a reading aid. */
    struct prose prose = {.xml = {.skipped = "Fallback del moveFrom pPrChange rPh rt",
                                  .start = start_in_prose,
                                  .end = end_in_prose,
                                  .text = text_in_prose},
                          .styles = styles};
    archive_read_xml(archive, path, &prose.xml);
}

void read_related_text(struct archive *archive, const struct relations *related, const char *types)
{
    for (str rest = str_of(types), type; (type = str_next_word(&rest)).len;)
        VEC_EACH (relation, &related->all)
            if (str_eq((*relation)->type, type) && archive_has(archive, (*relation)->path))
                read_prose(archive, (*relation)->path, NULL);
}

static void read_word(struct archive *archive, str path, const struct relations *related)
{
    struct styles styles = {.xml.start = start_in_styles, .archive = archive};
    if (archive_has(archive, relations_find(related, "styles")))
        archive_read_xml(archive, relations_find(related, "styles"), &styles.xml);
    read_prose(archive, path, &styles.by_id);
    read_related_text(archive, related, "diagramData chart footnotes endnotes comments header footer");
    map_release(&styles.by_id);
}

/* --- Slides. --- */

struct presentation {
    struct xml_reader xml;
    const struct relations *related;
    VEC(const struct relation *) slides;
};

static void start_in_presentation(void *self, const struct xml_element *element)
{
    struct presentation *presentation = self;
    const struct relation *slide = map_get(&presentation->related->by_id, element_attribute(element, ":id"));
    if (IS(element->name, "sldId") && slide && draft_reserve(presentation->xml.draft, sizeof *slide))
        VEC_PUSH(&presentation->slides, slide);
}

static void read_presentation(struct archive *archive, str path, const struct relations *related)
{
    struct presentation presentation = {.xml.start = start_in_presentation, .related = related};
    archive_read_xml(archive, path, &presentation.xml);
    for (size_t i = 0; i < presentation.slides.count && draft_is_open(archive->draft); i++) {
        str slide = presentation.slides.items[i]->path;
        struct relations parts = read_relationships(archive, slide);
        read_prose(archive, slide, NULL);
        read_related_text(archive, &parts, "diagramData chart notesSlide comments");
        map_release(&parts.by_id);
    }
    VEC_RELEASE(&presentation.slides);
}

void read_office(struct archive *archive)
{
    struct relations package = read_relationships(archive, S(""));
    str path = relations_find(&package, "officeDocument");
    if (!path.len && archive_has(archive, S("word/document.xml")))
        path = S("word/document.xml");
    struct relations related = read_relationships(archive, path);
    str core = relations_find(&package, "core-properties");
    archive_read_metadata(archive, core.len ? core : S("docProps/core.xml"));
    if (relations_find(&related, "slide").len)
        read_presentation(archive, path, &related);
    else if (relations_find(&related, "worksheet").len && str_ends(path, S(".xml")))
        read_workbook(archive, path, &related);
    else if (str_ends(path, S(".xml")))
        read_word(archive, path, &related);
    else if (draft_is_open(archive->draft))
        archive->draft->conversion.result = CONVERSION_NONE;
    map_release(&related.by_id);
    map_release(&package.by_id);
}
