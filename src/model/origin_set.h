/* Origins that the user named, with a look-up that stays quick for a long list of start URLs. */
#pragma once

#include "base/vec.h"
#include "url/url.h"

/* An origin and its upgrade to https. */
struct origin_pattern {
    struct url origin;
    bool subdomains; /* it was written as "*.host": the hosts below, and not the host itself */
};

/* A zeroed set is empty and ready. It lives in an arena, and VEC_EACH visits it in the order of adding. */
struct origin_set {
    struct origin_pattern *items;
    size_t count, capacity;
    struct origin_node *trie; /* of the patterns without `subdomains` */
    VEC(size_t) wildcards;    /* the indexes of the others */
};

/* A subdomain, at any depth, and not `parent` itself. */
bool host_is_below(str host, str parent);
bool origin_pattern_matches(const struct origin_pattern *pattern, const struct url *url);

/* The text of `url` must outlast the set. An origin that is there already is not added again. */
void origin_set_add(struct arena *arena, struct origin_set *set, const struct url *url, bool subdomains);
/* The first pattern that matches, wildcards last; or NULL. It moves when another is added. */
const struct origin_pattern *origin_set_find(const struct origin_set *set, const struct url *url);
