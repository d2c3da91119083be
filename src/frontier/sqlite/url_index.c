#include "frontier/sqlite/url_index.h"

#include <assert.h>

#include "base/codec.h"

enum {
    MIN_SLOTS = 1024
};

struct url_index_line {
    struct url_key key;
    uint32_t root, redirect, depth;
    union {
        uint32_t next;  /* while it is queued */
        uint32_t queue; /* otherwise: the index of its origin's */
    };
    unsigned formats : 8, suffix : 8, role : 3, state : 3, pending : 2;
    unsigned has_links : 1, is_queued : 1, is_leased : 1;
};

static_assert(sizeof(struct url_index_line) == 32, "two lines fill a cache line");
static_assert(STATE_COUNT <= 8 && ROLE_MENTION < 8, "the bit fields are wide enough");

struct origin_queue {
    str origin;
    uint32_t index;
    uint32_t first, last;
};

static struct url_index_line *line_of(const struct url_index *url_index, url_id id)
{
    return &url_index->lines.items[id - 1];
}

static size_t home_of(const struct url_index *url_index, struct url_key key)
{
    return key.words[0] & (url_index->slot_count - 1);
}

static void place(struct url_index *url_index, uint32_t id)
{
    size_t slot = home_of(url_index, line_of(url_index, id)->key);
    while (url_index->slots[slot])
        slot = (slot + 1) & (url_index->slot_count - 1);
    url_index->slots[slot] = id;
}

/* The lines hold the keys, so the old table can go first, and growing needs no memory for two. */
static void make_room(struct url_index *url_index, size_t count)
{
    size_t needed = MAX(url_index->slot_count, MIN_SLOTS);
    while (3 * count > 2 * needed)
        needed *= 2;
    if (needed == url_index->slot_count)
        return;
    free(url_index->slots);
    url_index->slots = mem_zeroed(needed, sizeof *url_index->slots);
    url_index->slot_count = needed;
    for (uint32_t id = 1; id <= url_index->lines.count; id++)
        place(url_index, id);
}

void url_index_init(struct url_index *url_index, size_t expected)
{
    *url_index = (struct url_index){0};
    random_bytes(&url_index->seed, sizeof url_index->seed);
    make_room(url_index, expected);
}

void url_index_release(struct url_index *url_index)
{
    VEC_RELEASE(&url_index->lines);
    VEC_RELEASE(&url_index->queues);
    free(url_index->slots);
    map_release(&url_index->queues_by_origin);
    arena_release(&url_index->arena);
}

struct url_key url_index_key(const struct url_index *url_index, str href)
{
    struct hash128 hash = hash128(href, url_index->seed);
    struct url_key key = {{(uint32_t)hash.low, (uint32_t)(hash.low >> 32), (uint32_t)hash.high}};
    __builtin_prefetch(&url_index->slots[home_of(url_index, key)]);
    return key;
}

void url_index_prefetch(const struct url_index *url_index, struct url_key key)
{
    uint32_t id = url_index->slots[home_of(url_index, key)];
    if (id)
        __builtin_prefetch(line_of(url_index, id));
}

url_id url_index_find(const struct url_index *url_index, struct url_key key)
{
    for (size_t slot = home_of(url_index, key);; slot = (slot + 1) & (url_index->slot_count - 1)) {
        uint32_t id = url_index->slots[slot];
        if (!id || memcmp(&line_of(url_index, id)->key, &key, sizeof key) == 0)
            return id;
    }
}

struct seen_url url_index_known(const struct url_index *url_index, url_id id)
{
    const struct url_index_line *line = line_of(url_index, id);
    return (struct seen_url){
        .id = id,
        .root = line->root,
        .redirect = line->redirect,
        .depth = line->depth,
        .role = line->role,
        .state = line->state,
        .pending = line->pending,
        .formats = line->formats,
        .suffix = line->suffix,
    };
}

struct record url_index_outline(const struct url_index *url_index, url_id id)
{
    const struct url_index_line *line = line_of(url_index, id);
    struct discovery discovery = {.root = line->root, .depth = line->depth, .role = line->role};
    return (struct record){{.id = id, .discovery = discovery, .pending = line->pending}, line->has_links};
}

static struct origin_queue *queue_of(struct url_index *url_index, str origin)
{
    struct map_slot *slot = map_put(&url_index->queues_by_origin, origin);
    if (!slot->value) {
        struct origin_queue *queue = ARENA_NEW(&url_index->arena, struct origin_queue);
        *queue = (struct origin_queue){.origin = slot->key, .index = (uint32_t)url_index->queues.count};
        VEC_PUSH(&url_index->queues, queue);
        slot->value = queue;
    }
    return slot->value;
}

static void queue_if_due(struct url_index *url_index, uint32_t id)
{
    struct url_index_line *line = line_of(url_index, id);
    if (!line->pending || line->is_queued || line->is_leased)
        return;
    struct origin_queue *queue = url_index->queues.items[line->queue];
    *(queue->first ? &line_of(url_index, queue->last)->next : &queue->first) = id;
    queue->last = id;
    line->next = 0;
    line->is_queued = true;
}

static uint32_t dequeue(struct url_index *url_index, struct origin_queue *queue)
{
    uint32_t id = queue->first;
    struct url_index_line *line = line_of(url_index, id);
    queue->first = line->next;
    line->queue = queue->index;
    line->is_queued = false;
    return id;
}

static void fill_in(struct url_index *url_index, const struct record *record)
{
    const struct entry *entry = &record->entry;
    struct url_index_line *line = line_of(url_index, entry->id);
    line->root = (uint32_t)entry->discovery.root;
    line->redirect = (uint32_t)entry->redirect;
    line->depth = entry->discovery.depth;
    line->formats = (uint8_t)entry->version.formats;
    line->suffix = entry->version.suffix;
    line->role = entry->discovery.role & 7U;
    line->state = entry->state & 7U;
    line->pending = entry->pending & 3U;
    line->has_links = record->has_links;
    tally_count(&url_index->tally, entry->state, entry->pending, 1);
    queue_if_due(url_index, (uint32_t)entry->id);
}

void url_index_append(struct url_index *url_index, struct url_key key, const struct record *record)
{
    assert(record->entry.id == url_index->lines.count + 1);
    make_room(url_index, url_index->lines.count + 1);
    uint32_t queue = queue_of(url_index, url_origin(&record->entry.url))->index;
    VEC_PUSH(&url_index->lines, (struct url_index_line){.key = key, .queue = queue});
    place(url_index, (uint32_t)record->entry.id);
    fill_in(url_index, record);
}

void url_index_update(struct url_index *url_index, const struct record *record)
{
    const struct url_index_line *line = line_of(url_index, record->entry.id);
    tally_count(&url_index->tally, line->state, line->pending, -1);
    fill_in(url_index, record);
}

void url_index_requeue_all(struct url_index *url_index)
{
    VEC_EACH (queue, &url_index->queues)
        while ((*queue)->first)
            dequeue(url_index, *queue);
    for (uint32_t id = 1; id <= url_index->lines.count; id++) {
        struct url_index_line *line = line_of(url_index, id);
        line->pending = pending_in_new_run(line->state) & 3U;
        line->is_leased = false;
        queue_if_due(url_index, id);
    }
}

void url_index_list_origins(const struct url_index *url_index, origin_visitor *visit, void *context)
{
    VEC_EACH (queue, &url_index->queues)
        if ((*queue)->first)
            visit(context, (*queue)->origin);
}

url_id url_index_lease(struct url_index *url_index, str origin)
{
    struct origin_queue *queue = map_get(&url_index->queues_by_origin, origin);
    if (!queue || !queue->first)
        return 0;
    url_id id = dequeue(url_index, queue);
    line_of(url_index, id)->is_leased = true;
    return id;
}

bool url_index_is_leased(const struct url_index *url_index, url_id id)
{
    return id && id <= url_index->lines.count && line_of(url_index, id)->is_leased;
}

void url_index_complete(struct url_index *url_index, const struct record *record)
{
    line_of(url_index, record->entry.id)->is_leased = false;
    url_index_update(url_index, record);
}
