#include "scope/traps/seen.h"

static uint32_t mark_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) | 1;
}

static size_t way_of(const uint32_t *bucket, uint32_t mark)
{
    size_t way = 0;
    while (way < SEEN_WAYS && bucket[way] != mark)
        way++;
    return way;
}

bool seen_has(const struct seen *seen, uint64_t hash)
{
    return way_of(seen->marks[hash % SEEN_BUCKETS], mark_of(hash)) < SEEN_WAYS;
}

bool seen_add(struct seen *seen, uint64_t hash)
{
    uint32_t *bucket = seen->marks[hash % SEEN_BUCKETS];
    uint32_t moved = mark_of(hash);
    for (size_t way = 0; way < SEEN_WAYS; way++) {
        uint32_t next = bucket[way];
        bucket[way] = moved;
        if (next == mark_of(hash))
            return false;
        moved = next;
    }
    journal_add(seen->journal, seen->event, hash, 0);
    return true;
}
