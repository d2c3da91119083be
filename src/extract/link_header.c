/* The Link header: RFC 8288, section 3. */
#include "extract/links.h"

enum {
    MAX_HEADER_LINKS = 64 /* each moves all the links of the body */
};

/* Takes up to a separator that stands outside quotes, and drops that. */
static str take_part(str *rest, char separator)
{
    size_t length = 0;
    for (bool is_quoted = false; length < rest->len && (is_quoted || rest->ptr[length] != separator);
         length++) {
        is_quoted ^= rest->ptr[length] == '"';
        length += is_quoted && rest->ptr[length] == '\\';
    }
    str part = str_head(*rest, length);
    *rest = str_skip(*rest, length + 1);
    return part;
}

static bool has_relation(str parameters, str relation)
{
    while (parameters.len) {
        str value = take_part(&parameters, ';');
        if (!str_eq_nocase(str_trim(str_next(&value, '=')), S("rel")))
            continue;
        value = str_trim(value);
        for (str words = str_take(&value, S("\"")) ? str_next(&value, '"') : value; words.len;)
            if (str_eq_nocase(str_next_word(&words), relation))
                return true;
        break; /* only the first counts */
    }
    return false;
}

static bool take_link(struct source *source, str *rest)
{
    str_next(rest, '<');
    str address = str_next(rest, '>'), parameters = take_part(rest, ',');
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
