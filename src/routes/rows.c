/* What the links around a link say about it: a list's row has a record's name, and its controls. */
#include "routes/address.h"
#include "routes/label.h"
#include "routes/routes_private.h"

enum {
    ROW_LINKS = 12, /* on either side of a link, those that may stand in its row */
};

struct row row_around(const struct survey *survey, size_t index)
{
    return (struct row){survey->links + index - MIN(index, ROW_LINKS),
                        survey->links + MIN(index + ROW_LINKS + 1, survey->link_count)};
}

bool is_named_once(const struct link *link, struct row row)
{
    if (label_kind_of(link, NULL) != LABEL_TEXT || label_reads(link))
        return false;
    for (const struct link *other = row.first; other < row.end; other++)
        if (str_eq(other->label, link->label) && !str_eq(other->url.href, link->url.href))
            return false;
    return true;
}

/* Whether `other` leads to the link's record on another route. */
static bool has_same_record(const struct link *link, const struct link *other)
{
    if (other->role != ROLE_PAGE || !other->url.href.len || !url_same_origin(&other->url, &link->url))
        return false;
    uint32_t last = address_last_blank(&other->url), blanks = 0;
    return route_hash(&link->url, last) != route_hash(&other->url, last) &&
           address_is_about_page(&link->url, &other->url, last, &blanks);
}

bool stands_beside_name(const struct survey *survey, size_t index)
{
    struct row row = row_around(survey, index);
    for (const struct link *other = row.first; other < row.end; other++)
        if (has_same_record(&survey->links[index], other) && !count_in_label(other->label).len &&
            is_named_once(other, row))
            return true;
    return false;
}

bool stands_in_for_name(const struct survey *survey, const struct link_reading *reading)
{
    const struct link *link = &survey->links[reading->index];
    if (!reading->is_known_to_read || reading->is_about_page ||
        !address_is_bare_id(&link->url, &survey->page->url))
        return false;
    struct row row = row_around(survey, reading->index);
    for (const struct link *other = row.first; other < row.end; other++) {
        enum label_kind kind = label_kind_of(other, NULL);
        bool opens_record =
            kind == LABEL_NUMBER || kind == LABEL_ONWARD || (other < link && label_reads(other));
        if (opens_record && !address_has_page_number(&other->url) && has_same_record(link, other))
            return false;
    }
    return !stands_beside_name(survey, reading->index);
}
