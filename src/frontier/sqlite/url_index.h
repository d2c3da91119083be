/*
 * The writer's index of every URL, at about 40 bytes each. It answers add requests and holds the queues, so
 * the tables need no index and most requests never reach them.
 */
#pragma once

#include "base/map.h"
#include "frontier/rules.h"

/* 96 bits of a keyed hash: among a billion URLs, two collide in one crawl of 10^11. */
struct url_key {
    uint32_t words[3];
};

struct url_index {
    VEC(struct indexed_url) urls; /* by id - 1 */
    uint32_t *slots;              /* ids by key, with open addressing */
    size_t slot_count;
    uint64_t seed;
    struct map queues_by_origin;
    VEC(struct origin_queue *) queues;
    struct arena arena;
    struct tally tally; /* its counts follow the urls */
};

#define URL_INDEX_LIMIT (UINT32_MAX - 1)

void url_index_init(struct url_index *index, size_t expected);
void url_index_release(struct url_index *index);

/* Also starts to load the memory that url_index_find() will need. */
struct url_key url_index_key(const struct url_index *index, str href);
void url_index_prefetch(const struct url_index *index, struct url_key key);
/* 0 for an unknown URL. */
url_id url_index_find(const struct url_index *index, struct url_key key);
struct seen_url url_index_seen(const struct url_index *index, url_id id);
/* As much of the record as rules_complete() reads. */
struct record url_index_outline(const struct url_index *index, url_id id);

/* The record must have the next id. Both queue a URL with pending work, unless it is leased. */
void url_index_append(struct url_index *index, struct url_key key, const struct record *record);
void url_index_update(struct url_index *index, const struct record *record);
/* Ends all leases, and gives each URL its pending work in a new run. */
void url_index_requeue_all(struct url_index *index);

void url_index_list_origins(const struct url_index *index, origin_visitor *visit, void *context);
/* The oldest URL of the origin that has this priority, or 0. */
url_id url_index_lease(struct url_index *index, str origin, enum priority priority);
bool url_index_is_leased(const struct url_index *index, url_id id);
/* Ends the lease of the record's URL, and updates it. */
void url_index_complete(struct url_index *index, const struct record *record);
