#include "routes/tally.h"

#include "base/mem.h"

static uint32_t mark_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~(uint32_t)MAX_TALLY;
}

/* The last way if the hash is in none. */
static unsigned way_of(const uint32_t *bucket, uint64_t hash)
{
    unsigned way = 0;
    while (way < TALLY_WAYS - 1 && (bucket[way] ^ mark_of(hash)) > MAX_TALLY)
        way++;
    return way;
}

static unsigned count_in(uint32_t cell, uint64_t hash)
{
    return (cell ^ mark_of(hash)) > MAX_TALLY ? 0 : cell & MAX_TALLY;
}

unsigned tally_get(const struct tally_table *table, uint64_t hash)
{
    const uint32_t *bucket = table->cells[hash % TALLY_BUCKETS];
    return count_in(bucket[way_of(bucket, hash)], hash);
}

unsigned tally_add(struct tally_table *table, uint64_t hash)
{
    uint32_t *bucket = table->cells[hash % TALLY_BUCKETS];
    unsigned way = way_of(bucket, hash), count = count_in(bucket[way], hash);
    for (; way > 0; way--)
        bucket[way] = bucket[way - 1];
    bucket[0] = mark_of(hash) | MIN(count + 1, MAX_TALLY);
    return count;
}
