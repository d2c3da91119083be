/*
 * A site's machinery: what the template and the views lead to, and the site keeps from search engines. That
 * mark is evidence only beside pages that lack it, since a members' area may have it on every page.
 */
#include "keywords/words.h"
#include "model/media.h"
#include "routes/address.h"
#include "routes/label.h"
#include "routes/routes_private.h"

enum {
    MIN_PROSE_WORDS = 60
};

uint64_t area_of(const struct url *url)
{
    str address = url_without_query(url), last = address_last_segment(url);
    if (address_last_blank(url))
        address.len = (size_t)(last.ptr - address.ptr) - 1;
    return hash64(address, 1); /* apart from the origin's own hash */
}

static bool is_beside_content(const struct routes *routes, const struct url *url)
{
    return fact_count(routes, FACT_INDEXED, area_of(url)) >= MIN_REPEATS;
}

/* Some sites hold back every fresh page, and call it canonical all the same. */
static bool is_held_back(const struct url *url, const struct document *document)
{
    if (!document->noindex)
        return false;
    VEC_EACH (link, &document->links)
        if (link->flags & LINK_CANONICAL && str_eq(link->url.href, url->href))
            return false;
    return true;
}

void tools_note_page(struct routes *routes, const struct entry *page, const struct document *document)
{
    if (document->kind != DOCUMENT_HTML || !entry_is_named(page) || is_held_back(&page->url, document))
        return;
    count_fact(routes, FACT_INDEXED, area_of(&page->url));
    count_fact(routes, FACT_INDEXED, origin_hash(&page->url));
}

/* An id or a date in its address marks a record. */
static bool may_be_record(const struct url *url)
{
    return address_has_record_id(url) || word_is_number(address_last_segment(url)) || address_is_dated(url);
}

/* A menu's item stands on its own page too. */
static bool is_menu_item(const struct entry *page, const struct document *document)
{
    VEC_EACH (link, &document->links)
        if (link->flags & LINK_IS_ANCHOR && str_eq(link->url.href, page->url.href) &&
            label_key_of(link, NULL) == page->discovery.trail.label_key)
            return true;
    return false;
}

/* Any number but a flag may be an id. */
static bool has_number(const struct url *url)
{
    for (str rest = url_query(url), name, value; url_query_next(&rest, &name, &value);)
        if (word_is_number(value) && !str_is_one_of(value, "0 1"))
            return true;
    return false;
}

bool may_lead_to_tools(const struct routes *routes, const struct entry *page, const struct document *document)
{
    const struct url *url = &page->url;
    if (page->discovery.role != ROLE_PAGE || !is_held_back(url, document) || may_be_record(url))
        return false;
    if (!page->discovery.trail.tools)
        return is_menu_item(page, document);
    /* Another program, such as an API with its help, on a site whose content is not held back. */
    return !address_last_blank(url) && !has_number(url) &&
           fact_count(routes, FACT_INDEXED, origin_hash(url)) >= MIN_REPEATS;
}

bool is_tool(const struct routes *routes, const struct entry *page, const struct document *document)
{
    if (page->discovery.role != ROLE_PAGE || !is_held_back(&page->url, document))
        return false;
    bool is_view = is_likely_view(routes, page);
    if (!is_view && may_be_record(&page->url))
        return false;
    /* The first on the way may have been read before any of the pages beside it. */
    if (page->discovery.trail.tools > 1 && !entry_is_named(page))
        return true;
    return is_beside_content(routes, &page->url) &&
           (is_view || page->discovery.trail.tools || is_menu_item(page, document));
}

bool is_apart_from_content(const struct routes *routes, const struct url *url)
{
    return !is_beside_content(routes, url) && !may_be_record(url) && !has_number(url) &&
           !address_is_static(url) && !media_url_is_document(url);
}

bool tools_lead_to_tool(const struct routes *routes, const struct entry *tool, const struct url *url)
{
    return tool->discovery.trail.tools + 1 >= MAX_TOOLS && is_apart_from_content(routes, url);
}

bool has_prose(const struct document *document)
{
    const struct text_fingerprint *print = &document->fingerprint;
    for (size_t i = 0, start = 0; i < print->blocks.count; start = print->block_ends.items[i++])
        if (print->block_ends.items[i] - start >= MIN_PROSE_WORDS)
            return true;
    return false;
}
