/* Extracts from bodies that a test spells out. */
#pragma once

#include "extract/extract.h"
#include "support/testing.h"
#include "support/url_of.h"

#define PAGE_URL "http://site.test/docs/page"

static inline struct extract_input input_at(const char *address, const char *content_type, str body)
{
    struct url *url = ARENA_NEW(test_arena(), struct url);
    *url = url_of(address);
    return (struct extract_input){url, str_of(content_type), body,
                                  EXTRACT_FORMS | EXTRACT_FINGERPRINT | EXTRACT_TEXT, .is_sitemap = false};
}

static inline struct document extracted(struct extract_input input)
{
    struct document document;
    extract(test_arena(), &input, &document);
    return document;
}

static inline struct document page_of(const char *markup)
{
    return extracted(input_at(PAGE_URL, "text/html; charset=utf-8", str_of(markup)));
}

/* The links' URLs and fragments with spaces between them, each without its origin if that is the page's. */
static inline const char *links_of(struct document document)
{
    const char *list = "";
    VEC_EACH (link, &document.links) {
        str href = link->url.href.len ? link->url.href : S("invalid");
        str_take(&href, S("http://site.test"));
        list = arena_printf(test_arena(), "%s%s%.*s%.*s", list, *list ? " " : "", STR_ARG(href),
                            STR_ARG(link->fragment));
    }
    return list;
}

static inline str repeated(const char *piece, size_t count)
{
    str text = str_of(piece);
    char *bytes = arena_alloc(test_arena(), text.len * count);
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + i * text.len, text.ptr, text.len);
    return (str){bytes, text.len * count};
}
