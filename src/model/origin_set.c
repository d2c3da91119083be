#include "model/origin_set.h"

#include "base/hash.h"

enum {
    BRANCH_BITS = 2,
    BRANCHES = 1 << BRANCH_BITS,
};

/* A hash trie: each step down takes the next bits of the hash. Unlike a map, it needs no release. */
struct origin_node {
    struct origin_node *children[BRANCHES];
    size_t place;
};

bool host_is_below(str host, str parent)
{
    return host.len > parent.len && str_ends(host, parent) && host.ptr[host.len - parent.len - 1] == '.';
}

bool origin_pattern_matches(const struct origin_pattern *pattern, const struct url *url)
{
    const struct url *origin = &pattern->origin;
    str host = url_host(url);
    if (pattern->subdomains ? !host_is_below(host, url_host(origin)) : !str_eq(host, url_host(origin)))
        return false;
    return (url->scheme == origin->scheme && url->port == origin->port) || url_upgrades_scheme(origin, url);
}

/* The same for an origin and its upgrade, so that one way down meets every pattern that can match. */
static uint64_t hash_of(const struct url *url)
{
    return hash64(url_host(url), url->port == 443 ? 80 : url->port);
}

/* False if the origin is there already. */
static bool add_node(struct arena *arena, struct origin_set *set, const struct url *url)
{
    struct origin_node **node = &set->trie;
    for (uint64_t hash = hash_of(url); *node;
         node = &(*node)->children[hash % BRANCHES], hash >>= BRANCH_BITS)
        if (url_same_origin(&set->items[(*node)->place].origin, url))
            return false;
    *node = ARENA_NEW(arena, struct origin_node);
    (*node)->place = set->count;
    return true;
}

void origin_set_add(struct arena *arena, struct origin_set *set, const struct url *url, bool subdomains)
{
    if (subdomains)
        VEC_PUSH_IN(arena, &set->wildcards, set->count);
    if (subdomains || add_node(arena, set, url))
        VEC_PUSH_IN(arena, set, (struct origin_pattern){*url, subdomains});
}

const struct origin_pattern *origin_set_find(const struct origin_set *set, const struct url *url)
{
    const struct origin_node *node = set->trie;
    for (uint64_t hash = hash_of(url); node; node = node->children[hash % BRANCHES], hash >>= BRANCH_BITS)
        if (origin_pattern_matches(&set->items[node->place], url))
            return &set->items[node->place];
    VEC_EACH (place, &set->wildcards)
        if (origin_pattern_matches(&set->items[*place], url))
            return &set->items[*place];
    return NULL;
}
