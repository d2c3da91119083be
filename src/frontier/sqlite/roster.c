#include "frontier/sqlite/roster.h"

#include <assert.h>

#include "base/codec.h"

enum {
    FEWEST_SLOTS = 1024
};

struct roster_line {
    struct url_key key;
    uint32_t root, redirect, depth;
    union {
        uint32_t next;  /* while it is queued */
        uint32_t queue; /* otherwise: the index of its origin's */
    };
    unsigned formats : 8, suffix : 8, role : 3, state : 3, duty : 2;
    unsigned has_links : 1, is_queued : 1, is_leased : 1;
};

static_assert(sizeof(struct roster_line) == 32, "two lines fill a cache line");
static_assert(STATE_COUNT <= 8 && ROLE_MENTION < 8, "the bit fields are wide enough");

struct origin_queue {
    str origin;
    uint32_t index;
    uint32_t first, last;
};

static struct roster_line *line_of(const struct roster *roster, url_id id)
{
    return &roster->lines.items[id - 1];
}

static size_t home_of(const struct roster *roster, struct url_key key)
{
    return key.words[0] & (roster->slot_count - 1);
}

static void place(struct roster *roster, uint32_t id)
{
    size_t slot = home_of(roster, line_of(roster, id)->key);
    while (roster->slots[slot])
        slot = (slot + 1) & (roster->slot_count - 1);
    roster->slots[slot] = id;
}

/* The lines hold the keys, so the old table can go first, and growing needs no memory for two. */
static void make_room(struct roster *roster, size_t count)
{
    size_t needed = MAX(roster->slot_count, FEWEST_SLOTS);
    while (3 * count > 2 * needed)
        needed *= 2;
    if (needed == roster->slot_count)
        return;
    free(roster->slots);
    roster->slots = mem_zeroed(needed, sizeof *roster->slots);
    roster->slot_count = needed;
    for (uint32_t id = 1; id <= roster->lines.count; id++)
        place(roster, id);
}

void roster_init(struct roster *roster, size_t expected)
{
    *roster = (struct roster){0};
    random_bytes(&roster->seed, sizeof roster->seed);
    make_room(roster, expected);
}

void roster_release(struct roster *roster)
{
    VEC_RELEASE(&roster->lines);
    VEC_RELEASE(&roster->queues);
    free(roster->slots);
    map_release(&roster->queues_by_origin);
    arena_release(&roster->arena);
}

struct url_key roster_key(const struct roster *roster, str href)
{
    struct hash128 hash = hash128(href, roster->seed);
    struct url_key key = {{(uint32_t)hash.low, (uint32_t)(hash.low >> 32), (uint32_t)hash.high}};
    __builtin_prefetch(&roster->slots[home_of(roster, key)]);
    return key;
}

void roster_prefetch(const struct roster *roster, struct url_key key)
{
    uint32_t id = roster->slots[home_of(roster, key)];
    if (id)
        __builtin_prefetch(line_of(roster, id));
}

url_id roster_find(const struct roster *roster, struct url_key key)
{
    for (size_t slot = home_of(roster, key);; slot = (slot + 1) & (roster->slot_count - 1)) {
        uint32_t id = roster->slots[slot];
        if (!id || memcmp(&line_of(roster, id)->key, &key, sizeof key) == 0)
            return id;
    }
}

struct known_url roster_known(const struct roster *roster, url_id id)
{
    const struct roster_line *line = line_of(roster, id);
    return (struct known_url){
        .id = id,
        .root = line->root,
        .redirect = line->redirect,
        .depth = line->depth,
        .role = line->role,
        .state = line->state,
        .duty = line->duty,
        .formats = line->formats,
        .suffix = line->suffix,
    };
}

struct record roster_outline(const struct roster *roster, url_id id)
{
    const struct roster_line *line = line_of(roster, id);
    struct claim claim = {.root = line->root, .depth = line->depth, .role = line->role};
    return (struct record){{.id = id, .claim = claim, .duty = line->duty}, line->has_links};
}

static struct origin_queue *queue_of(struct roster *roster, str origin)
{
    struct map_slot *slot = map_put(&roster->queues_by_origin, origin);
    if (!slot->value) {
        struct origin_queue *queue = ARENA_NEW(&roster->arena, struct origin_queue);
        *queue = (struct origin_queue){.origin = slot->key, .index = (uint32_t)roster->queues.count};
        VEC_PUSH(&roster->queues, queue);
        slot->value = queue;
    }
    return slot->value;
}

static void queue_if_due(struct roster *roster, uint32_t id)
{
    struct roster_line *line = line_of(roster, id);
    if (!line->duty || line->is_queued || line->is_leased)
        return;
    struct origin_queue *queue = roster->queues.items[line->queue];
    *(queue->first ? &line_of(roster, queue->last)->next : &queue->first) = id;
    queue->last = id;
    line->next = 0;
    line->is_queued = true;
}

static uint32_t dequeue(struct roster *roster, struct origin_queue *queue)
{
    uint32_t id = queue->first;
    struct roster_line *line = line_of(roster, id);
    queue->first = line->next;
    line->queue = queue->index;
    line->is_queued = false;
    return id;
}

static void fill_in(struct roster *roster, const struct record *record)
{
    const struct entry *entry = &record->entry;
    struct roster_line *line = line_of(roster, entry->id);
    line->root = (uint32_t)entry->claim.root;
    line->redirect = (uint32_t)entry->redirect;
    line->depth = entry->claim.depth;
    line->formats = (uint8_t)entry->copy.formats;
    line->suffix = entry->copy.suffix;
    line->role = entry->claim.role & 7U;
    line->state = entry->state & 7U;
    line->duty = entry->duty & 3U;
    line->has_links = record->has_links;
    tally_count(&roster->tally, entry->state, entry->duty, 1);
    queue_if_due(roster, (uint32_t)entry->id);
}

void roster_append(struct roster *roster, struct url_key key, const struct record *record)
{
    assert(record->entry.id == roster->lines.count + 1);
    make_room(roster, roster->lines.count + 1);
    uint32_t queue = queue_of(roster, url_origin(&record->entry.url))->index;
    VEC_PUSH(&roster->lines, (struct roster_line){.key = key, .queue = queue});
    place(roster, (uint32_t)record->entry.id);
    fill_in(roster, record);
}

void roster_update(struct roster *roster, const struct record *record)
{
    const struct roster_line *line = line_of(roster, record->entry.id);
    tally_count(&roster->tally, line->state, line->duty, -1);
    fill_in(roster, record);
}

void roster_requeue_all(struct roster *roster)
{
    VEC_EACH (queue, &roster->queues)
        while ((*queue)->first)
            dequeue(roster, *queue);
    for (uint32_t id = 1; id <= roster->lines.count; id++) {
        struct roster_line *line = line_of(roster, id);
        line->duty = duty_in_new_run(line->state) & 3U;
        line->is_leased = false;
        queue_if_due(roster, id);
    }
}

void roster_list_origins(const struct roster *roster, origin_visitor *visit, void *context)
{
    VEC_EACH (queue, &roster->queues)
        if ((*queue)->first)
            visit(context, (*queue)->origin);
}

url_id roster_lease(struct roster *roster, str origin)
{
    struct origin_queue *queue = map_get(&roster->queues_by_origin, origin);
    if (!queue || !queue->first)
        return 0;
    url_id id = dequeue(roster, queue);
    line_of(roster, id)->is_leased = true;
    return id;
}

bool roster_is_leased(const struct roster *roster, url_id id)
{
    return id && id <= roster->lines.count && line_of(roster, id)->is_leased;
}

void roster_complete(struct roster *roster, const struct record *record)
{
    line_of(roster, record->entry.id)->is_leased = false;
    roster_update(roster, record);
}
