#include "crawl/known.h"

#include "base/codec.h"
#include "model/settings.h"

enum {
    FEWEST_SLOTS = 1 << 10,
    MOST_SLOTS = 1 << 18, /* 8 MB */
    MOST_REDIRECT_MEMORY = 16 << 20,
};

void known_init(struct known *known)
{
    *known =
        (struct known){.capacity = FEWEST_SLOTS, .slots = mem_zeroed(FEWEST_SLOTS, sizeof *known->slots)};
    random_bytes(&known->seed, sizeof known->seed);
}

void known_release(struct known *known)
{
    free(known->slots);
    map_release(&known->redirects);
    *known = (struct known){0};
}

static struct cached_url *find(const struct known *known, struct hash128 key)
{
    size_t mask = known->capacity - 1;
    size_t index = key.low & mask;
    while (known->slots[index].id && !hash128_eq(known->slots[index].key, key))
        index = (index + 1) & mask;
    return &known->slots[index];
}

struct cached_url *known_get(const struct known *known, struct hash128 key)
{
    struct cached_url *slot = find(known, key);
    return slot->id ? slot : NULL;
}

/* At full size it starts again empty. The links that every page has are back after one page. */
static void make_room(struct known *known)
{
    struct known old = *known;
    known->capacity = MIN(4 * old.capacity, MOST_SLOTS);
    if (known->capacity == old.capacity) {
        memset(known->slots, 0, known->capacity * sizeof *known->slots);
        known->count = 0;
        return;
    }
    known->slots = mem_zeroed(known->capacity, sizeof *known->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].id)
            *find(known, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

struct cached_url *known_put(struct known *known, struct hash128 key)
{
    if (3 * known->count >= 2 * known->capacity)
        make_room(known);
    struct cached_url *slot = find(known, key);
    known->count += !slot->id;
    slot->key = key;
    return slot;
}

enum fate fate_of(enum state state, enum duty duty, unsigned formats)
{
    switch (state) {
    case STATE_REDIRECT:
        return FATE_REDIRECT;
    case STATE_STORED:
    case STATE_FAILED:
    case STATE_FORBIDDEN:
    case STATE_GONE:
        /* An earlier copy stays on disk, and is better than a link to a page that is not there. */
        if (formats & FORMAT_MIRROR)
            return FATE_MIRRORED;
        return state == STATE_STORED && duty == DUTY_FETCH ? FATE_AWAITED : FATE_LIVE;
    default:
        return duty == DUTY_FETCH ? FATE_AWAITED : FATE_LIVE;
    }
}

void known_set_fate(struct cached_url *url, enum state state, enum duty duty, unsigned formats,
                    uint8_t suffix)
{
    url->fate = fate_of(state, duty, formats) & 3;
    url->suffix = suffix;
    url->is_skipped = state == STATE_SKIPPED && duty == DUTY_NONE;
}

struct redirect *known_redirect(const struct known *known, const struct url *url)
{
    return map_get(&known->redirects, url->href);
}

struct redirect *known_add_redirect(struct known *known, const struct entry *entry, const struct url *target)
{
    struct arena *arena = &known->redirects.keys;
    if (arena->size > MOST_REDIRECT_MEMORY)
        return NULL;
    struct map_slot *slot = map_put(&known->redirects, entry->url.href);
    if (!slot->value)
        slot->value = ARENA_NEW(arena, struct redirect);
    struct redirect *redirect = slot->value;
    redirect->id = entry->id;
    struct url *copy = ARENA_NEW(arena, struct url);
    *copy = url_copy(arena, target);
    redirect->target = copy;
    return redirect;
}
