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

struct roster {
    VEC(struct roster_line) lines; /* by id - 1 */
    uint32_t *slots;               /* ids by key, with open addressing */
    size_t slot_count;
    uint64_t seed;
    struct map queues_by_origin;
    VEC(struct origin_queue *) queues;
    struct arena arena;
    struct tally tally; /* its counts follow the lines */
};

#define ROSTER_LIMIT (UINT32_MAX - 1)

void roster_init(struct roster *roster, size_t expected);
void roster_release(struct roster *roster);

/* Also starts to load the memory that roster_find() will need. */
struct url_key roster_key(const struct roster *roster, str href);
void roster_prefetch(const struct roster *roster, struct url_key key);
/* 0 for an unknown URL. */
url_id roster_find(const struct roster *roster, struct url_key key);
struct known_url roster_known(const struct roster *roster, url_id id);
/* As much of the record as rules_complete() reads. */
struct record roster_outline(const struct roster *roster, url_id id);

/* The record must have the next id. Both queue a URL that has a duty, unless it is leased. */
void roster_append(struct roster *roster, struct url_key key, const struct record *record);
void roster_update(struct roster *roster, const struct record *record);
/* Ends all leases, and gives each URL its duty in a new run. */
void roster_requeue_all(struct roster *roster);

void roster_list_origins(const struct roster *roster, origin_visitor *visit, void *context);
/* The oldest URL of the origin, or 0. */
url_id roster_lease(struct roster *roster, str origin);
bool roster_is_leased(const struct roster *roster, url_id id);
/* Ends the lease of the record's URL, and updates it. */
void roster_complete(struct roster *roster, const struct record *record);
