#include "crawl/page_identity.h"

#include "extract/extract.h"
#include "keywords/secrets.h"
#include "model/variant.h"

/* Without its separator, or with it if another parameter follows in the query. */
static void drop_field(struct arena *arena, struct url *url, struct field field)
{
    str before = str_between(url->href.ptr, field.name.ptr);
    str after = str_skip(url->href, (size_t)(field.value.ptr + field.value.len - url->href.ptr));
    if (str_ends(before, S("?")) && after.len)
        after = str_skip(after, 1);
    else
        before.len--;
    url_from_href(str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(before), STR_ARG(after))), url);
}

static void drop_session_id(struct page *page, struct url *url, str id)
{
    struct fields fields;
    if (str_find(url->href, id) == STR_NONE || !url_same_origin(url, &page->call.request.url) ||
        !url_fields(url, &fields))
        return;
    VEC_EACH (field, &fields) {
        if (str_eq(field->value, id) &&
            (name_is_session_id(field->name) || name_may_be_session_id(field->name))) {
            drop_field(&page->arena, url, *field);
            return;
        }
    }
}

void page_drop_session_ids(struct page *page)
{
    VEC_EACH (header, &page->call.response.headers) {
        if (!str_eq_nocase(header->name, S("Set-Cookie")))
            continue;
        str attributes = header->value, pair = str_next(&attributes, ';');
        str name = str_trim(str_next(&pair, '=')), value = str_trim(pair);
        if (name_means_history(name) || !mask_suits_token(value))
            continue;
        VEC_EACH (link, &page->document.links)
            drop_session_id(page, &link->url, value);
    }
}

static struct link *find_canonical(const struct page *page)
{
    const struct url *own = &page->call.request.url;
    VEC_EACH (link, &page->document.links)
        if (link->flags & LINK_CANONICAL)
            return link->url.href.len && url_same_origin(&link->url, own) &&
                           !str_eq(link->url.href, own->href)
                       ? link
                       : NULL;
    return NULL;
}

const struct link *page_follow_canonical(struct page *page)
{
    struct link *link = find_canonical(page);
    if (link && str_eq_nocase(url_before_fields(&link->url), url_before_fields(&page->call.request.url)))
        link->role = ROLE_PAGE;
    return link;
}

static bool is_for_another_crawler(str directives)
{
    str first = str_next(&directives, ',');
    return str_find_char(first, ':') != STR_NONE && !str_starts(first, S("max-")) &&
           !str_starts(first, S("unavailable_after"));
}

bool page_says_noindex(const struct page *page)
{
    VEC_EACH (header, &page->call.response.headers) {
        str directives = header->value;
        if (!str_eq_nocase(header->name, S("X-Robots-Tag")))
            continue;
        str_take(&directives, S("hallpass:"));
        if (!is_for_another_crawler(directives) && extract_robots_forbid(directives, "noindex none"))
            return true;
    }
    return page->document.noindex;
}
