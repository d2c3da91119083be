/*
 * A bounded cache of what the frontier knows, so that a link that was seen before costs one probe. Forgetting
 * is always safe: the frontier is asked again.
 */
#pragma once

#include "base/map.h"
#include "model/entry.h"

/* What a link to a URL should open in the mirror. */
enum target_state {
    TARGET_LIVE,     /* the site itself, or a notice if it is an action */
    TARGET_AWAITED,  /* a file that is still to come, whose name has to be guessed */
    TARGET_MIRRORED, /* its file */
    TARGET_REDIRECT, /* whatever its destination's target_state is */
};

#define SEEN_ID_MASK ((UINT64_C(1) << 45) - 1)

struct cached_url {
    struct hash128 key;
    uint64_t id : 45, standing : 3, suffix : 8, role : 3, target_state : 2, is_skipped : 1, is_settled : 1,
        is_action : 1;
    uint32_t depth;
    uint32_t root; /* the low bits of its id */
};

/* A redirect that this process has seen. */
struct redirect {
    url_id id;
    const struct url *target; /* NULL while in doubt; the URL never changes, so the pool may read it */
    unsigned repeats;
};

struct seen_cache {
    uint64_t seed;
    struct cached_url *slots;
    size_t count, capacity;
    struct map redirects; /* by href */
};

void seen_init(struct seen_cache *seen);
void seen_release(struct seen_cache *seen);

/* Any thread. */
static inline struct hash128 seen_key(const struct seen_cache *seen, const struct url *url)
{
    return hash128(url->href, seen->seed);
}

static inline void seen_prefetch(const struct seen_cache *seen, struct hash128 key)
{
    __builtin_prefetch(&seen->slots[key.low & (seen->capacity - 1)]);
}

/* The results move with the next seen_put(). An unknown URL gives NULL, or a new slot with an id of 0. */
struct cached_url *seen_get(const struct seen_cache *seen, struct hash128 key);
struct cached_url *seen_put(struct seen_cache *seen, struct hash128 key);

enum target_state target_state_of(enum state state, enum pending_work pending, unsigned formats);
void seen_set_target(struct cached_url *url, enum state state, enum pending_work pending, unsigned formats,
                     uint8_t suffix);

/* NULL if it is unknown, or if too many are known to keep another. */
struct redirect *seen_redirect(const struct seen_cache *seen, const struct url *url);
struct redirect *seen_add_redirect(struct seen_cache *seen, const struct entry *entry,
                                   const struct url *target);
