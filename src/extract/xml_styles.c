#include "extract/xml_styles.h"

enum {
    MAX_PROLOG_SIZE = 64 << 10 /* so the rest of a large file is never touched */
};

/* A browser loads the sheet before it has read any <base>. Empty if the address needs none, or is invalid. */
static str address_without_base(struct source *source, str raw)
{
    struct url url;
    struct url_extras extras;
    if (str_starts(str_trim(raw), S("#")) || resolve_attribute(source, raw, &url, &extras) != URL_OK)
        return (str){0};
    return str_of(arena_printf(source->arena, "%.*s%.*s", STR_ARG(url.href), STR_ARG(extras.fragment)));
}

static void add_style(struct references *references, str attributes)
{
    struct reference style = {.role = ROLE_ASSET, .syntax = SYNTAX_ATTRIBUTE};
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);) {
        if (attribute.id == ATTRIBUTE_HREF)
            style.text = attribute.value;
        else if (attribute.id == ATTRIBUTE_TYPE && str_eq_nocase(attribute.value, S("text/css")))
            style.flags = LINK_STYLE_SHEET;
    }
    if (!style.text.len)
        return;
    style.address = address_without_base(references->source, style.text);
    references_add(references, style);
}

void references_add_xml_styles(struct references *references, str xml)
{
    struct tokenizer tokenizer = tokenizer_of(str_head(xml, MAX_PROLOG_SIZE), true);
    for (struct token token; tokenizer_next(&tokenizer, &token) && token.kind != TOKEN_START_TAG;) {
        /* To the tokenizer an instruction is a comment, but one without "!--" before its content. */
        str rest = token.content;
        if (token.kind == TOKEN_COMMENT && rest.ptr[-1] == '<' &&
            str_eq(str_next_word(&rest), S("?xml-stylesheet")))
            add_style(references, rest);
    }
}

void extract_xml_styles(struct arena *arena, const struct url *url, str body, struct document *document)
{
    struct source source = {.arena = arena,
                            .document = document,
                            .url = url,
                            .base = *url,
                            .body = body,
                            .content = body,
                            .converter = {.charset = charset_utf8}};
    struct references references = {.source = &source};
    references_add_xml_styles(&references, body);
    references_resolve(&references);
    source_release(&source);
}
