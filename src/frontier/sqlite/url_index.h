/*
 * The writer's picture of every URL, at about 40 bytes each. It answers offers and holds the queues, so the
 * tables need no index and most offers never reach them.
 */
#pragma once

#include "base/map.h"
#include "frontier/rules.h"

/* 96 bits of a keyed hash: among a billion URLs, two collide in one crawl of 10^11. */
struct url_key {
    uint32_t words[3];
};

struct url_index {
    VEC(struct url_index_line) lines; /* by id - 1 */
    uint32_t *slots;                  /* ids by key, with open addressing */
    size_t slot_count;
    uint64_t seed;
    struct map queues_by_origin;
    VEC(struct origin_queue *) queues;
    struct arena arena;
    struct tally tally; /* its counts follow the lines */
};

#define URL_INDEX_LIMIT (UINT32_MAX - 1)

void url_index_init(struct url_index *url_index, size_t expected);
void url_index_release(struct url_index *url_index);

/* Also starts to load the memory that url_index_find() will need. */
struct url_key url_index_key(const struct url_index *url_index, str href);
void url_index_prefetch(const struct url_index *url_index, struct url_key key);
/* 0 for an unknown URL. */
url_id url_index_find(const struct url_index *url_index, struct url_key key);
struct seen_url url_index_known(const struct url_index *url_index, url_id id);
/* As much of the record as rules_complete() reads. */
struct record url_index_outline(const struct url_index *url_index, url_id id);

/* The record must have the next id. Both queue a URL that has a duty, unless it is leased. */
void url_index_append(struct url_index *url_index, struct url_key key, const struct record *record);
void url_index_update(struct url_index *url_index, const struct record *record);
/* Ends all leases, and gives each URL its duty in a new run. */
void url_index_requeue_all(struct url_index *url_index);

void url_index_list_origins(const struct url_index *url_index, origin_visitor *visit, void *context);
/* The oldest URL of the origin, or 0. */
url_id url_index_lease(struct url_index *url_index, str origin);
bool url_index_is_leased(const struct url_index *url_index, url_id id);
/* Ends the lease of the record's URL, and updates it. */
void url_index_complete(struct url_index *url_index, const struct record *record);
