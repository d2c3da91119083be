/* What the links around a link say about it: a list's row has a record's name, and its controls. */
#include "keywords/phrase.h"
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

const struct link *row_next(struct row row, const struct link *link, const struct link *other, int step)
{
    while (other != (step < 0 ? row.first : row.end - 1)) {
        other += step;
        if (other->role == ROLE_PAGE && other->url.href.len && !str_eq(other->url.href, link->url.href))
            return other;
    }
    return NULL;
}

/* The first other address in the row under the same label, or NULL. */
static const struct link *find_repeat(const struct link *link, struct row row)
{
    for (const struct link *other = row.first; other < row.end; other++)
        if (str_eq(other->label, link->label) && !str_eq(other->url.href, link->url.href))
            return other;
    return NULL;
}

bool is_named_once(const struct link *link, struct row row)
{
    return label_kind_of(link, NULL) == LABEL_TEXT && !label_reads(link) && !find_repeat(link, row);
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

static bool opens_form(const struct link *link)
{
    struct phrase label = phrase_of(link->label);
    if (label.count && (!(label.all & KEYWORD_EDITING) || label.all & KEYWORD_ERASING ||
                        acts_at_once(label.first) || acts_at_once(label.last))) /* "Approve edit" */
        return false;
    enum address_verb verb = address_strongest_verb(&link->url);
    return label.count ? verb != ADDRESS_ACTS : verb == ADDRESS_EDITS;
}

/* Between a control and the same one of a neighbouring row lies one of each of a row's other links. */
static bool has_only_commands(const struct survey *survey, const struct link_reading *reading, int step)
{
    const struct link *link = &survey->links[reading->index];
    struct row row = row_around(survey, reading->index);
    uint64_t route = route_hash(&link->url, reading->blanks);
    for (const struct link *other = link; (other = row_next(row, link, other, step));) {
        if (str_eq(other->label, link->label) && route_hash(&other->url, reading->blanks) == route)
            return true;
        if (label_reads(other) || label_kind_of(other, NULL) == LABEL_ONWARD || !find_repeat(other, row))
            return false;
    }
    return false;
}

bool is_only_form(const struct routes *routes, const struct survey *survey,
                  const struct link_reading *reading)
{
    const struct link *link = &survey->links[reading->index];
    /* The rows on a record's own page, such as its comments, are shown in full. */
    if (reading->standing < STANDING_LONE || reading->is_known_to_read ||
        link->flags & LINK_SCRIPTED_METHOD || address_has_record_id(&survey->page->url))
        return false;
    /* Names that repeat their list's ?type=user seem to be its controls, but a page has few of those. */
    if (reading->is_about_page)
        return reading->has_new_label && reading->label_kind == LABEL_TEXT &&
               fact_count(routes, FACT_NEW_ON_PAGE, on_page(survey, reading->route)) >= MANY &&
               address_strongest_verb(&link->url) == ADDRESS_EDITS;
    return opens_form(link) &&
           (has_only_commands(survey, reading, 1) || has_only_commands(survey, reading, -1));
}
