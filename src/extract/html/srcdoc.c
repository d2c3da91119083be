#include "extract/html/srcdoc.h"

#include "extract/html/nested.h"

static bool adapt(struct reference *reference, const struct link *inner)
{
    if (inner->syntax == SYNTAX_ATTRIBUTE)
        reference->syntax = inner->flags & LINK_OPENS_PAGE ? SYNTAX_SRCDOC_REFRESH : SYNTAX_SRCDOC;
    else if (inner->syntax == SYNTAX_CSS || inner->syntax == SYNTAX_CSS_ATTRIBUTE)
        reference->syntax = SYNTAX_SRCDOC_CSS;
    return true;
}

void add_srcdoc_references(struct references *references, str attributes, unsigned wants)
{
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);) {
        if (str_eq_nocase(attribute.name, S("srcdoc")) && attribute.value.len) {
            add_nested_references(references, compound_of(attribute.value), wants, adapt);
            return;
        }
    }
}
