/* Where a crawl starts: its start URLs, the origins that they have moved to, and sitemaps. */
#pragma once

#include "frontier/frontier.h"
#include "scope/scope.h"

struct roots {
    const struct scope_settings *settings;
    struct scope *scope;

    url_id *ids;      /* in the order of the settings */
    struct map by_id; /* to the id's place in `ids` */
    bool differ;      /* in their rules or limits */
    struct buf moves; /* a line for each: the root's id, the old URL and the new */
    struct map known_moves;
    bool has_settled;      /* a start URL has moved to another directory in this run */
    VEC(url_id) outsiders; /* what sitemaps list outside the directories, which a start URL may yet move to */
    struct arena arena;
};

/* Adds the start URLs and the sitemaps of the settings to the frontier. */
bool roots_add_to_frontier(struct roots *roots, struct frontier *frontier, struct error *error);
void roots_release(struct roots *roots);

/* The index of the root with this id, or STR_NONE. */
size_t roots_find(const struct roots *roots, url_id id);
struct add_request roots_sitemap_request(const struct roots *roots, size_t root, const struct url *url);
/* False unless the scope lets the root follow this redirect. */
bool roots_move(struct roots *roots, size_t root, const struct url *from, const struct url *to);
/* `moves` are those of an earlier run or of another worker. */
void roots_repeat_moves(struct roots *roots, str moves);
