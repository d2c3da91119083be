#include "frontier/sqlite/url_index.h"

#include <assert.h>

#include "base/codec.h"

enum {
    MIN_SLOTS = 1024
};

struct indexed_url {
    struct url_key key;
    uint32_t root, redirect, depth;
    union {
        uint32_t next;  /* while it is queued */
        uint32_t queue; /* otherwise: the index of its origin's */
    };
    unsigned formats : 8, suffix : 8, role : 3, standing : 3, state : 3, pending : 2;
    unsigned has_links : 1, is_queued : 1, is_leased : 1;
};

static_assert(sizeof(struct indexed_url) == 32, "two items fill a cache line");
static_assert(STATE_COUNT <= 8 && ROLE_MENTION < 8 && STANDING_CONTROL < 8, "the bit fields are wide enough");

struct origin_queue {
    str origin;
    uint32_t index;
    struct line {
        uint32_t first, last;
        VEC(uint32_t) promoted; /* these stand in a later line too, since a list cannot give up its middle */
    } lines[PRIORITY_COUNT];
};

static struct indexed_url *item_of(const struct url_index *index, url_id id)
{
    assert(id && id <= index->urls.count);
    return &index->urls.items[id - 1];
}

static size_t first_slot(const struct url_index *index, struct url_key key)
{
    return key.words[0] & (index->slot_count - 1);
}

static void insert_slot(struct url_index *index, uint32_t id)
{
    size_t slot = first_slot(index, item_of(index, id)->key);
    while (index->slots[slot])
        slot = (slot + 1) & (index->slot_count - 1);
    index->slots[slot] = id;
}

/* The urls hold the keys, so the old table can go first, and growing needs no memory for two. */
static void make_room(struct url_index *index, size_t count)
{
    size_t needed = MAX(index->slot_count, MIN_SLOTS);
    while (3 * count > 2 * needed)
        needed *= 2;
    if (needed == index->slot_count)
        return;
    free(index->slots);
    index->slots = mem_zeroed(needed, sizeof *index->slots);
    index->slot_count = needed;
    for (uint32_t id = 1; id <= index->urls.count; id++)
        insert_slot(index, id);
}

void url_index_init(struct url_index *index, size_t expected)
{
    *index = (struct url_index){0};
    random_bytes(&index->seed, sizeof index->seed);
    make_room(index, expected);
}

void url_index_release(struct url_index *index)
{
    VEC_RELEASE(&index->urls);
    VEC_EACH (queue, &index->queues)
        for (size_t i = 0; i < PRIORITY_COUNT; i++)
            VEC_RELEASE(&(*queue)->lines[i].promoted);
    VEC_RELEASE(&index->queues);
    free(index->slots);
    map_release(&index->queues_by_origin);
    arena_release(&index->arena);
}

struct url_key url_index_key(const struct url_index *index, str href)
{
    struct hash128 hash = hash128(href, index->seed);
    struct url_key key = {{(uint32_t)hash.low, (uint32_t)(hash.low >> 32), (uint32_t)hash.high}};
    __builtin_prefetch(&index->slots[first_slot(index, key)]);
    return key;
}

void url_index_prefetch(const struct url_index *index, struct url_key key)
{
    uint32_t id = index->slots[first_slot(index, key)];
    if (id)
        __builtin_prefetch(item_of(index, id));
}

url_id url_index_find(const struct url_index *index, struct url_key key)
{
    for (size_t slot = first_slot(index, key);; slot = (slot + 1) & (index->slot_count - 1)) {
        uint32_t id = index->slots[slot];
        if (!id || memcmp(&item_of(index, id)->key, &key, sizeof key) == 0)
            return id;
    }
}

struct seen_url url_index_seen(const struct url_index *index, url_id id)
{
    const struct indexed_url *item = item_of(index, id);
    return (struct seen_url){
        .id = id,
        .root = item->root,
        .redirect = item->redirect,
        .depth = item->depth,
        .role = item->role,
        .standing = item->standing,
        .state = item->state,
        .pending = item->pending,
        .formats = item->formats,
        .suffix = item->suffix,
    };
}

struct record url_index_outline(const struct url_index *index, url_id id)
{
    const struct indexed_url *item = item_of(index, id);
    struct discovery discovery = {
        .root = item->root, .depth = item->depth, .role = item->role, .standing = item->standing};
    return (struct record){{.id = id, .discovery = discovery, .pending = item->pending}, item->has_links};
}

static struct origin_queue *queue_of(struct url_index *index, str origin)
{
    struct map_slot *slot = map_put(&index->queues_by_origin, origin);
    if (!slot->value) {
        struct origin_queue *queue = ARENA_NEW(&index->arena, struct origin_queue);
        *queue = (struct origin_queue){.origin = slot->key, .index = (uint32_t)index->queues.count};
        VEC_PUSH(&index->queues, queue);
        slot->value = queue;
    }
    return slot->value;
}

static void queue_if_due(struct url_index *index, uint32_t id)
{
    struct indexed_url *item = item_of(index, id);
    if (!item->pending || item->is_queued || item->is_leased)
        return;
    struct line *line = &index->queues.items[item->queue]->lines[priority_of(item->role, item->standing)];
    *(line->first ? &item_of(index, line->last)->next : &line->first) = id;
    line->last = id;
    item->next = 0;
    item->is_queued = true;
}

static uint32_t dequeue(struct url_index *index, const struct origin_queue *queue, struct line *line)
{
    uint32_t id = line->first;
    struct indexed_url *item = item_of(index, id);
    line->first = item->next;
    item->queue = queue->index;
    item->is_queued = false;
    return id;
}

static void fill_in(struct url_index *index, const struct record *record)
{
    const struct entry *entry = &record->entry;
    struct indexed_url *item = item_of(index, entry->id);
    item->root = (uint32_t)entry->discovery.root;
    item->redirect = (uint32_t)entry->redirect;
    item->depth = entry->discovery.depth;
    item->formats = (uint8_t)entry->version.formats;
    item->suffix = entry->version.suffix;
    item->role = entry->discovery.role & 7U;
    item->standing = entry->discovery.standing & 7U;
    item->state = entry->state & 7U;
    item->pending = entry->pending & 3U;
    item->has_links = record->has_links;
    tally_count(&index->tally, entry->state, entry->pending, 1);
    queue_if_due(index, (uint32_t)entry->id);
}

void url_index_append(struct url_index *index, struct url_key key, const struct record *record)
{
    assert(record->entry.id == index->urls.count + 1);
    make_room(index, index->urls.count + 1);
    uint32_t queue = queue_of(index, url_origin(&record->entry.url))->index;
    VEC_PUSH(&index->urls, (struct indexed_url){.key = key, .queue = queue});
    insert_slot(index, (uint32_t)record->entry.id);
    fill_in(index, record);
}

void url_index_update(struct url_index *index, const struct record *record)
{
    const struct indexed_url *item = item_of(index, record->entry.id);
    const struct entry *entry = &record->entry;
    if (item->is_queued && entry_priority(entry) < priority_of(item->role, item->standing)) {
        struct line *line = &queue_of(index, url_origin(&entry->url))->lines[entry_priority(entry)];
        VEC_PUSH(&line->promoted, (uint32_t)entry->id);
    }
    tally_count(&index->tally, item->state, item->pending, -1);
    fill_in(index, record);
}

void url_index_requeue_all(struct url_index *index)
{
    VEC_EACH (queue, &index->queues)
        for (struct line *line = (*queue)->lines; line < (*queue)->lines + PRIORITY_COUNT; line++)
            while (line->first)
                dequeue(index, *queue, line);
    for (uint32_t id = 1; id <= index->urls.count; id++) {
        struct indexed_url *item = item_of(index, id);
        item->pending = pending_in_new_run(item->state) & 3U;
        item->is_leased = false;
        queue_if_due(index, id);
    }
}

static bool has_urls(const struct origin_queue *queue)
{
    for (size_t i = 0; i < PRIORITY_COUNT; i++)
        if (queue->lines[i].first)
            return true;
    return false;
}

void url_index_list_origins(const struct url_index *index, origin_visitor *visit, void *context)
{
    VEC_EACH (queue, &index->queues)
        if (has_urls(*queue))
            visit(context, (*queue)->origin);
}

url_id url_index_lease(struct url_index *index, str origin, enum priority priority)
{
    struct origin_queue *queue = map_get(&index->queues_by_origin, origin);
    struct line *line = queue ? &queue->lines[priority] : NULL;
    while (line && (line->promoted.count || line->first)) {
        uint32_t id =
            line->promoted.count ? line->promoted.items[--line->promoted.count] : dequeue(index, queue, line);
        struct indexed_url *item = item_of(index, id);
        if (item->pending && !item->is_leased) {
            item->is_leased = true;
            return id;
        }
    }
    return 0;
}

bool url_index_is_leased(const struct url_index *index, url_id id)
{
    return id && id <= index->urls.count && item_of(index, id)->is_leased;
}

void url_index_complete(struct url_index *index, const struct record *record)
{
    assert(url_index_is_leased(index, record->entry.id));
    item_of(index, record->entry.id)->is_leased = false;
    url_index_update(index, record);
}
