#include "crawl/seen_cache.h"

#include "base/codec.h"
#include "model/settings.h"

enum {
    MIN_SLOTS = 1 << 10,
    MAX_SLOTS = 1 << 18, /* 8 MB */
    MAX_REDIRECT_MEMORY = 16 << 20,
};

void seen_init(struct seen_cache *seen)
{
    *seen = (struct seen_cache){.capacity = MIN_SLOTS, .slots = mem_zeroed(MIN_SLOTS, sizeof *seen->slots)};
    random_bytes(&seen->seed, sizeof seen->seed);
}

void seen_release(struct seen_cache *seen)
{
    free(seen->slots);
    map_release(&seen->redirects);
    *seen = (struct seen_cache){0};
}

static struct cached_url *find(const struct seen_cache *seen, struct hash128 key)
{
    size_t mask = seen->capacity - 1;
    size_t index = key.low & mask;
    while (seen->slots[index].id && !hash128_eq(seen->slots[index].key, key))
        index = (index + 1) & mask;
    return &seen->slots[index];
}

struct cached_url *seen_get(const struct seen_cache *seen, struct hash128 key)
{
    struct cached_url *slot = find(seen, key);
    return slot->id ? slot : NULL;
}

/* At full size it starts again empty. The links that every page has are back after one page. */
static void make_room(struct seen_cache *seen)
{
    struct seen_cache old = *seen;
    seen->capacity = MIN(4 * old.capacity, MAX_SLOTS);
    if (seen->capacity == old.capacity) {
        memset(seen->slots, 0, seen->capacity * sizeof *seen->slots);
        seen->count = 0;
        return;
    }
    seen->slots = mem_zeroed(seen->capacity, sizeof *seen->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].id)
            *find(seen, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

struct cached_url *seen_put(struct seen_cache *seen, struct hash128 key)
{
    if (3 * seen->count >= 2 * seen->capacity)
        make_room(seen);
    struct cached_url *slot = find(seen, key);
    seen->count += !slot->id;
    slot->key = key;
    return slot;
}

enum target_state target_state_of(enum state state, enum pending_work pending, unsigned formats)
{
    switch (state) {
    case STATE_REDIRECT:
        return TARGET_REDIRECT;
    case STATE_STORED:
    case STATE_FAILED:
    case STATE_FORBIDDEN:
    case STATE_GONE:
        /* An earlier copy stays on disk, and is better than a link to a page that is not there. */
        if (formats & FORMAT_MIRROR)
            return TARGET_MIRRORED;
        return state == STATE_STORED && pending == PENDING_FETCH ? TARGET_AWAITED : TARGET_LIVE;
    default:
        return pending == PENDING_FETCH ? TARGET_AWAITED : TARGET_LIVE;
    }
}

void seen_set_target(struct cached_url *url, enum state state, enum pending_work pending, unsigned formats,
                     uint8_t suffix)
{
    url->target_state = target_state_of(state, pending, formats) & 3;
    url->suffix = suffix;
    url->is_skipped = state == STATE_SKIPPED && pending == PENDING_NONE;
}

struct redirect *seen_redirect(const struct seen_cache *seen, const struct url *url)
{
    return map_get(&seen->redirects, url->href);
}

struct redirect *seen_add_redirect(struct seen_cache *seen, const struct entry *entry,
                                   const struct url *target)
{
    struct arena *arena = &seen->redirects.keys;
    if (arena->size > MAX_REDIRECT_MEMORY)
        return NULL;
    struct map_slot *slot = map_put(&seen->redirects, entry->url.href);
    if (!slot->value)
        slot->value = ARENA_NEW(arena, struct redirect);
    struct redirect *redirect = slot->value;
    redirect->id = entry->id;
    struct url *copy = ARENA_NEW(arena, struct url);
    *copy = url_copy(arena, target);
    redirect->target = copy;
    return redirect;
}
