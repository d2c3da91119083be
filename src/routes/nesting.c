/*
 * Files and frames that embed further ones without end. All that lies below one that a page embeds is a nest,
 * and has one account, so that branches do not multiply its limit.
 */
#include "routes/routes_private.h"

enum {
    FREE_NESTING = 2,  /* a style sheet and its imports, or a stream and its playlists, may be of any width */
    USUAL_NESTING = 8, /* down to here, real files may well be alike, as tiles and framesets are */
};

static bool is_part_of_page(enum role role)
{
    return role_is_embedded(role) || role == ROLE_FRAME;
}

static bool is_in_nest_of_file(const struct entry *entry)
{
    return role_is_embedded(entry->discovery.role) || entry->discovery.trail.is_below_file;
}

/* Files in a page's frames begin their own nests, so a stream is as deep in a player as on the page. */
static bool stays_in_nest(const struct entry *holder, const struct link *link)
{
    return link->role == ROLE_FRAME || (role_is_embedded(link->role) && is_in_nest_of_file(holder));
}

bool nesting_is_counted(const struct entry *entry)
{
    return entry->discovery.trail.nesting >= FREE_NESTING;
}

static bool embeds_new_file(struct routes *routes, const struct survey *survey)
{
    for (const struct link *link = survey->links; link < survey->links + survey->link_count; link++)
        if (stays_in_nest(survey->page, link) && !count_fact(routes, FACT_NESTED, hash64(link->url.href, 0)))
            return true;
    return false;
}

void nesting_note_file(struct routes *routes, struct survey *survey, bool is_alike)
{
    const struct entry *file = survey->page;
    const struct trail *trail = &file->discovery.trail;
    if (!is_part_of_page(file->discovery.role) || !survey->link_count)
        return;
    survey->nest =
        trail->nest ? trail->nest : (uint32_t)hash_join(FACT_NESTED, route_hash(&file->url, 0)) | 1;
    /* Only what takes the nest further pays, so a playlist's parts and a graph's leaves are free. */
    if (nesting_is_counted(file) && embeds_new_file(routes, survey))
        charge_chain(routes, survey->nest,
                     is_alike && trail->nesting >= USUAL_NESTING ? ONE_IN(1500) : ONE_IN(20000));
}

void nesting_note_page(struct routes *routes, struct survey *survey, enum yield yield)
{
    const struct entry *page = survey->page;
    if (yield < YIELD_WORDS)
        nesting_note_file(routes, survey, true);
    else if (nesting_is_counted(page)) /* a list may load each of its pages into the one before */
        refund_chain(routes, page->discovery.trail.nest, ONE_IN(100));
}

void nesting_describe_link(const struct survey *survey, const struct link *link, struct discovery *discovery)
{
    if (!survey->nest || !stays_in_nest(survey->page, link))
        return;
    discovery->trail.nest = survey->nest;
    discovery->trail.is_below_file = is_in_nest_of_file(survey->page);
    discovery->trail.nesting = (uint8_t)MIN(survey->page->discovery.trail.nesting + 1, USUAL_NESTING);
    /* A page that embeds it too then has the better link, which takes it out of the nest. */
    if (discovery->trail.nesting > FREE_NESTING)
        discovery->standing = MAX(discovery->standing, STANDING_SERIES);
}

bool nesting_is_cut(const struct routes *routes, const struct trail *trail)
{
    return trail->nesting > FREE_NESTING && has_verdict(routes, FINDING_CUT, trail->nest);
}
