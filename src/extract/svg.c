#include "extract/svg.h"

#include "extract/extract.h"
#include "extract/html/page.h"

/* XML predefines five entities. Any other is from the doctype, which is not read. */
static bool has_own_entity(str raw)
{
    for (str_next(&raw, '&'); raw.len;) {
        str rest = str_next(&raw, '&'), name = str_head(rest, str_find_char(rest, ';'));
        if (name.len && name.len < rest.len && name.ptr[0] != '#' &&
            !str_is_one_of(name, "amp lt gt quot apos"))
            return true;
    }
    return false;
}

/* It is never rendered, and inlining would break its XML, so only its links are kept. */
void read_svg(struct source *source, unsigned wants)
{
    struct document *document = source->document, page = {0};
    source->document = &page;
    read_page(source, wants & (EXTRACT_LABELS | EXTRACT_FORMS) ? EXTRACT_LABELS : 0);
    source->document = document;
    VEC_EACH (link, &page.links)
        if ((link->syntax == SYNTAX_ATTRIBUTE || link->syntax == SYNTAX_CSS_ATTRIBUTE) &&
            has_own_entity((str){source->body.ptr + link->offset, link->length}))
            link->url = (struct url){0}; /* so it is neither followed nor rewritten */
    document->links = page.links;
    document->has_too_many_links = page.has_too_many_links;
    document->base_attributes = page.base_attributes;
}
