/* The Link header: RFC 8288, section 3. */
#include "base/header_value.h"
#include "base/utf8.h"
#include "extract/html/labels.h"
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

static str title_of(struct source *source, str parameters)
{
    struct buf value = {0}, bytes = {0}, text = {0};
    if (header_find_parameter(parameters, S("title*"), BACKSLASHES_ESCAPE, &value))
        url_percent_decode(&bytes, header_extended_text(buf_str(&value)));
    else
        header_find_parameter(parameters, S("title"), BACKSLASHES_ESCAPE, &bytes);
    utf8_add_repaired(&text, buf_str(&bytes));
    str title = source_keep_line(source, buf_str(&text), LABEL_LIMIT);
    buf_release(&value);
    buf_release(&bytes);
    buf_release(&text);
    return title;
}

/* Links go by their offsets. A header's is that of a page's head, and 0 in any other file. */
static struct link *last_header_link(struct document *document)
{
    struct link *link = VEC_LAST(&document->links);
    while (link->syntax != SYNTAX_HEADER && link->offset)
        link--;
    return link;
}

static bool add_next_page(struct source *source, str address, str parameters)
{
    str title = title_of(source, parameters);
    if (!add_header_link(source, address, ROLE_PAGE, title.len ? LINK_HAS_TEXT : 0))
        return false;
    last_header_link(source->document)->label = title;
    source->document->has_next_header = true;
    return true;
}

static bool take_link(struct source *source, str *rest)
{
    str_next(rest, '<');
    str address = str_next(rest, '>'), parameters = header_take_part(rest, ',');
    if (has_relation(parameters, S("stylesheet")))
        return add_header_link(source, address, ROLE_ASSET, LINK_STYLE_SHEET);
    return has_relation(parameters, S("next")) && add_next_page(source, address, parameters);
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
