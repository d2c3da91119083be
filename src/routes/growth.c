/* Addresses that keep getting longer, which no text on their pages excuses. */
#include "keywords/words.h"
#include "routes/routes_private.h"

enum {
    MAX_GROWTH = 40, /* links in a row */
    MAX_ECHOES = 12,
    COMPARED_FOLDERS = 8,
    COMPARED_SEGMENTS = 32,
};

static str folder_of(const struct url *url)
{
    return str_head(url->href, url->path_start + url_directory(url).len);
}

/* The path from `folder` down to the URL; empty unless that lies in a folder below it. */
static str way_down(str folder, const struct url *url)
{
    str rest = url_without_query(url);
    return str_take(&rest, folder) && str_find_char(rest, '/') != STR_NONE ? rest : S("");
}

/* A hash of the links that lead down from a folder, as its page would spell them. 0 if there is none. */
static uint64_t offer_of(str folder, const struct document *document)
{
    uint64_t offer = 0;
    VEC_EACH (link, &document->links) {
        str way = way_down(folder, &link->url);
        if (way.len)
            offer = hash64(way, offer);
    }
    return offer;
}

static bool repeats_segment(const struct url *url)
{
    str recent[COMPARED_SEGMENTS] = {0};
    size_t count = 0;
    for (str rest = url_path(url); rest.len;) {
        str segment = str_next(&rest, '/');
        if (!segment.len || word_is_number(segment))
            continue;
        for (size_t i = 0; i < COMPARED_SEGMENTS; i++)
            if (str_eq(recent[i], segment))
                return true;
        recent[count++ % COMPARED_SEGMENTS] = segment;
    }
    return false;
}

static bool is_known_above(const struct routes *routes, const struct url *url, uint64_t hash, unsigned levels)
{
    for (str folder = folder_of(url); levels && folder.len > url->path_start + 1U; levels--) {
        folder.len = str_find_last(str_head(folder, folder.len - 1), '/') + 1;
        if (fact_count(routes, FACT_FOLDER, hash64(folder, hash)))
            return true;
    }
    return false;
}

uint32_t growth_find_echo(struct routes *routes, const struct entry *page, const struct document *document)
{
    const struct url *url = &page->url;
    uint64_t offer = offer_of(folder_of(url), document), body = page->version.hash.low;
    if (!offer)
        return 0;
    count_fact(routes, FACT_FOLDER, hash64(folder_of(url), offer));
    count_fact(routes, FACT_FOLDER, hash64(folder_of(url), body));
    bool is_echo = is_known_above(routes, url, body, COMPARED_FOLDERS) ||
                   (is_known_above(routes, url, offer, MIN_REPEATS) && repeats_segment(url));
    return is_echo ? (uint32_t)hash_join(origin_hash(url), offer) | 1 : 0;
}

void growth_describe_link(const struct survey *survey, const struct url *url, struct trail *trail)
{
    const struct entry *page = survey->page;
    bool is_longer = url->href.len > page->url.href.len;
    trail->growth = is_longer ? (uint8_t)MIN(page->discovery.trail.growth + 1, MAX_GROWTH + 1) : 0;
    trail->is_echo = survey->echo && way_down(folder_of(&page->url), url).len;
    if (trail->is_echo)
        trail->chain = survey->echo;
}

/* Echoes pay when they are requested: there is no room for waiting for their answers. */
bool growth_is_cut(struct routes *routes, const struct trail *trail)
{
    if (trail->growth > MAX_GROWTH || (trail->is_echo && has_verdict(routes, FINDING_CUT, trail->chain)))
        return true;
    if (trail->is_echo)
        charge_chain(routes, trail->chain, ONE_IN(MAX_ECHOES));
    return false;
}
