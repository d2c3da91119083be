/* The rule for URLs that keep getting longer. */
#include "base/hash.h"
#include "scope/traps/rules.h"

enum {
    MAX_RUN = 40
};

static uint16_t count_levels(const struct url *url)
{
    str path = url_path(url);
    size_t levels = 0;
    for (size_t i = 0; i < path.len; i++)
        levels += path.ptr[i] == '/';
    return (uint16_t)levels;
}

void growth_follow(struct trail *trail, const struct url *url)
{
    struct growth_trail *growth = &trail->growth;
    uint16_t levels = count_levels(url);
    uint32_t run = url->href.len > growth->length ? growth->run + 1U : 0;
    if (trail->is_stray)
        run = MIN(trail->depth, levels);
    growth->run = (uint8_t)MIN(run, MAX_RUN + 1);
    growth->is_deeper = growth->levels && levels > growth->levels;
    growth->length = (uint16_t)url->href.len;
    growth->levels = levels;
}

/* These pay when they are requested: there is no room for waiting for their answers. */
static bool pays_for_echo(struct budget *budget, const struct growth_trail *growth, const struct url *url)
{
    uint64_t group = group_of(GROUP_GROWTH, seen_join(shape_origin(url), growth->offers[0]));
    if (budget_is_cut(budget, group))
        return false;
    budget_charge(budget, group, ONE_IN(12));
    return true;
}

static uint64_t stray_group(const struct url *url)
{
    return group_of(GROUP_STRAY_GROWTH, hash64(url->href, 0));
}

bool growth_is_cut(struct budget *budget, const struct trail *trail, const struct url *url)
{
    const struct growth_trail *growth = &trail->growth;
    bool is_under_echo = growth->is_deeper && growth->is_echo;
    if (growth->run <= MAX_RUN && (!is_under_echo || pays_for_echo(budget, growth, url)))
        return trail->is_stray && budget_is_cut(budget, stray_group(url));
    budget_cut(budget, stray_group(url));
    return true;
}

/* A hash of the links that lead down from a page's directory, as it would spell them. 0 if there is none. */
static uint32_t offer_of(const struct url *url, const struct document *document)
{
    str directory = str_head(url->href, url->path_start + url_directory(url).len);
    uint64_t offer = 0;
    VEC_EACH (link, &document->links) {
        str rest = str_head(link->url.href, link->url.query_start);
        if (str_take(&rest, directory) && str_find_char(rest, '/') != STR_NONE)
            offer = hash64(rest, offer);
    }
    return (uint32_t)offer;
}

void growth_observe(struct trail *trail, const struct entry *entry, const struct document *document)
{
    struct growth_trail *growth = &trail->growth;
    uint32_t offer = offer_of(&entry->url, document), body = (uint32_t)entry->version.hash.low;
    bool repeats_offer = false;
    for (size_t i = REMEMBERED_ANCESTORS; i-- > 0;) {
        repeats_offer |= offer && offer == growth->offers[i];
        growth->offers[i] = i ? growth->offers[i - 1] : offer;
    }
    growth->is_echo =
        growth->is_deeper && (body == growth->body || (repeats_offer && shape_repeats_segment(&entry->url)));
    growth->body = body;
}
