/* The Link header: RFC 8288, section 3. */
#include "base/header_value.h"
#include "extract/links.h"

enum {
    MAX_HEADER_LINKS = 64 /* each moves all the links of the body */
};

static bool has_relation(str parameters, str relation)
{
    struct buf value = {0};
    bool is_found = false;
    header_find_parameter(parameters, S("rel"), BACKSLASHES_ESCAPE, &value);
    for (str words = buf_str(&value); words.len && !is_found;)
        is_found = str_eq_nocase(str_next_word(&words), relation);
    buf_release(&value);
    return is_found;
}

static bool take_link(struct source *source, str *rest)
{
    str_next(rest, '<');
    str address = str_next(rest, '>'), parameters = header_take_part(rest, ',');
    if (has_relation(parameters, S("stylesheet")))
        return add_header_link(source, address, ROLE_ASSET, LINK_STYLE_SHEET);
    bool is_next = has_relation(parameters, S("next")) && add_header_link(source, address, ROLE_PAGE, 0);
    source->document->has_next_header |= is_next;
    return is_next;
}

void extract_link_headers(struct arena *arena, const struct url *url, const header_list *headers,
                          struct document *document)
{
    /* The copy of such a file has no place for them, and must have the links that its document has. */
    if (document->kind != DOCUMENT_HTML && document_is_rewritable(document))
        return;
    struct source source = {.arena = arena, .document = document, .url = url};
    size_t count = 0;
    VEC_EACH (header, headers)
        for (str rest = header->value;
             rest.len && count < MAX_HEADER_LINKS && str_eq_nocase(header->name, S("Link"));)
            count += take_link(&source, &rest);
}
