/*
 * The search looks at four bytes, a gram, at every fourth offset. A value that starts anywhere has one such
 * gram within its first seven bytes, so the index has those grams for each way to spell its beginning.
 */
#include "base/mask.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/codec.h"
#include "base/escapes.h"
#include "base/vec.h"

enum {
    GRAM = 4,
    PREFIX = 2 * GRAM - 1,
    FILTER_BITS = 18,
    BUCKET_BITS = 14,
    MIN_KEPT_TOKENS = 2048,
    MIN_DISTINCT_CHARACTERS = 6,
};

struct mask {
    enum mask_kind kind;
    atomic_uint references;
    _Atomic uint64_t seen_at; /* by `registry.clock` */
    bool is_given, is_lasting, is_named;
    char replacement[PLACEHOLDER_LENGTH + 1];
    size_t length;
    char value[];
};

struct posting {
    struct posting *next;
    struct mask *mask;
    uint32_t gram, offset;
};

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct {
    VEC(struct mask *) masks;
    size_t kept; /* by the last eviction */
    uint64_t clock;
    struct arena postings;
    uint64_t filter[(1 << FILTER_BITS) / 64];
    struct posting *buckets[1 << BUCKET_BITS];
} registry;

static str value_of(const struct mask *mask)
{
    return (str){mask->value, mask->length};
}

/* Escapes come in either letter case. */
static uint32_t gram_at(const char *bytes)
{
    uint32_t gram;
    memcpy(&gram, bytes, sizeof gram);
    return gram | 0x20202020;
}

static uint32_t slot_of(uint32_t gram)
{
    return gram * 0x9E3779B1U >> (32 - FILTER_BITS);
}

/* Two bits of one word, as in a blocked Bloom filter. */
static uint64_t filter_bits_of(uint32_t gram)
{
    return UINT64_C(1) << slot_of(gram) % 64 | UINT64_C(1) << (gram * 0x85EBCA6BU >> 26);
}

static struct posting **bucket_of(uint32_t gram)
{
    return &registry.buckets[slot_of(gram) >> (FILTER_BITS - BUCKET_BITS)];
}

/* --- The index. --- */

static void post(struct mask *mask, uint32_t gram, uint32_t offset)
{
    struct posting **bucket = bucket_of(gram);
    for (const struct posting *old = *bucket; old && old->mask == mask; old = old->next)
        if (old->gram == gram && old->offset == offset)
            return;
    struct posting *posting = ARENA_NEW(&registry.postings, struct posting);
    *posting = (struct posting){*bucket, mask, gram, offset};
    *bucket = posting;
    registry.filter[slot_of(gram) / 64] |= filter_bits_of(gram);
}

/* Completes the first `length` bytes of `prefix` with each encoding of `rest`. */
static void index_encodings(struct mask *mask, char prefix[static PREFIX], size_t length, str rest)
{
    if (length == PREFIX || !rest.len) {
        for (uint32_t offset = 0; offset + GRAM <= length; offset++)
            post(mask, gram_at(prefix + offset), offset);
        return;
    }
    struct escapes escapes;
    str character = escapes_next(&rest, &escapes);
    for (size_t i = 0; i <= escapes.count; i++) {
        str encoding = str_head(i ? str_of(escapes.items[i - 1]) : character, PREFIX - length);
        memcpy(prefix + length, encoding.ptr, encoding.len);
        index_encodings(mask, prefix, length + encoding.len, rest);
    }
}

static void index_mask(struct mask *mask)
{
    index_encodings(mask, (char[PREFIX]){0}, 0, value_of(mask));
}

static void clear_index(void)
{
    arena_release(&registry.postings);
    memset(registry.filter, 0, sizeof registry.filter);
    memset(registry.buckets, 0, sizeof registry.buckets);
}

static void mask_free(struct mask *mask)
{
    explicit_bzero(mask->value, mask->length);
    free(mask);
}

static int most_needed_first(const void *left, const void *right)
{
    const struct mask *a = *(struct mask *const *)left, *b = *(struct mask *const *)right;
    if (a->is_lasting != b->is_lasting)
        return a->is_lasting ? -1 : 1;
    return a->seen_at > b->seen_at ? -1 : a->seen_at < b->seen_at;
}

static void evict(void)
{
    qsort(registry.masks.items, registry.masks.count, sizeof(struct mask *), most_needed_first);
    clear_index();
    registry.kept = 0;
    VEC_EACH (each, &registry.masks) {
        struct mask *mask = *each;
        if (registry.kept < MIN_KEPT_TOKENS || mask->references)
            index_mask(registry.masks.items[registry.kept++] = mask);
        else
            mask_free(mask);
    }
    registry.masks.count = registry.kept;
}

static struct mask *find_or_insert(str value)
{
    for (const struct posting *posting = *bucket_of(gram_at(value.ptr)); posting; posting = posting->next)
        if (str_eq(value_of(posting->mask), value))
            return posting->mask;
    if (registry.masks.count >= 2 * MAX(registry.kept, MIN_KEPT_TOKENS))
        evict();
    struct mask *mask = mem_zeroed(1, sizeof *mask + value.len);
    mask->length = value.len;
    memcpy(mask->value, value.ptr, value.len);
    memcpy(mask->replacement, MASK_STARS, sizeof MASK_STARS);
    VEC_PUSH(&registry.masks, mask);
    index_mask(mask);
    return mask;
}

static struct mask *hold(str value, enum mask_kind kind, bool is_given, bool is_lasting)
{
    pthread_rwlock_wrlock(&lock);
    struct mask *mask = find_or_insert(value);
    mask->kind = MAX(mask->kind, kind);
    mask->is_given |= is_given;
    mask->is_lasting |= is_lasting;
    mask->seen_at = ++registry.clock;
    mask->references++;
    pthread_rwlock_unlock(&lock);
    return mask;
}

/* `shift` bytes stand before the value in their group of three. The digits that it shares are left out. */
static void add_in_base64(str value, enum mask_kind kind, size_t shift)
{
    struct buf shifted = {0}, encoded = {0};
    buf_add(&shifted, str_head(S("  "), shift));
    buf_add(&shifted, value);
    base64_encode(&encoded, buf_str(&shifted));
    hold(str_skip(str_head(buf_str(&encoded), shifted.len * 8 / 6), (shift * 8 + 5) / 6), kind, true, true);
    buf_release(&shifted);
    buf_release(&encoded);
}

void mask_add(str value, enum mask_kind kind)
{
    if (value.len < MIN_MASKED_LENGTH)
        return;
    hold(value, kind, true, true);
    for (size_t shift = 0; kind != MASK_OPTION && shift < 3; shift++)
        add_in_base64(value, kind, shift);
}

struct mask *mask_hold(str token, bool is_lasting)
{
    assert(token.len >= MIN_MASKED_LENGTH);
    return hold(token, MASK_TOKEN, false, is_lasting);
}

void mask_release(struct mask *mask)
{
    mask->references--;
}

void mask_name(struct mask *mask, char replacement[static PLACEHOLDER_LENGTH + 1], bool is_provisional)
{
    pthread_rwlock_wrlock(&lock);
    if (!mask->is_named)
        memcpy(mask->replacement, replacement, sizeof mask->replacement);
    mask->is_named |= !is_provisional;
    memcpy(replacement, mask->replacement, sizeof mask->replacement);
    pthread_rwlock_unlock(&lock);
}

void mask_forget_all(void)
{
    pthread_rwlock_wrlock(&lock);
    VEC_EACH (mask, &registry.masks)
        mask_free(*mask);
    VEC_RELEASE(&registry.masks);
    clear_index();
    registry.kept = 0;
    pthread_rwlock_unlock(&lock);
}

/* --- The search. --- */

/* Of the values that have the gram at `at`, the one that starts first, and then the longest. */
static bool match_at(str text, size_t at, enum mask_kind min_kind, struct mask_match *match)
{
    uint32_t gram = gram_at(text.ptr + at);
    struct mask *best = NULL;
    for (const struct posting *posting = *bucket_of(gram); posting; posting = posting->next) {
        if (posting->gram != gram || posting->offset > at || posting->mask->kind < min_kind)
            continue;
        size_t offset = at - posting->offset;
        size_t length = escapes_match(str_skip(text, offset), value_of(posting->mask));
        if (length &&
            (!best || offset < match->offset || (offset == match->offset && length > match->length))) {
            best = posting->mask;
            *match = (struct mask_match){
                .offset = offset, .length = length, .kind = best->kind, .is_given = best->is_given};
        }
    }
    if (!best)
        return false;
    memcpy(match->replacement, best->replacement, sizeof match->replacement);
    atomic_store_explicit(&best->seen_at, registry.clock, memory_order_relaxed);
    return true;
}

/* The next offset whose gram may be in the index, or STR_NONE. */
static size_t next_candidate(str text, size_t at)
{
#pragma GCC unroll 4
    for (; at + GRAM <= text.len; at += GRAM) {
        uint32_t gram = gram_at(text.ptr + at);
        if (!(filter_bits_of(gram) & ~registry.filter[slot_of(gram) / 64]))
            return at;
    }
    return STR_NONE;
}

bool mask_find(str text, enum mask_kind min_kind, struct mask_match *match)
{
    pthread_rwlock_rdlock(&lock);
    size_t at = next_candidate(text, 0);
    while (at != STR_NONE && !match_at(text, at, min_kind, match))
        at = next_candidate(text, at + GRAM);
    pthread_rwlock_unlock(&lock);
    return at != STR_NONE;
}

void mask_text(struct buf *out, str text, enum mask_kind min_kind)
{
    for (struct mask_match match; mask_find(text, min_kind, &match);) {
        buf_add(out, str_head(text, match.offset));
        buf_add(out, str_of(match.replacement));
        text = str_skip(text, match.offset + match.length);
    }
    buf_add(out, text);
}

/* Words have many vowels, and seldom change to digits or capitals. A short token may show only one such sign.
 */
bool mask_suits_token(str value)
{
    if (value.len < MIN_TOKEN_LENGTH || value.len > MAX_TOKEN_LENGTH)
        return false;
    bool is_used[128] = {0}, is_hex = true;
    size_t distinct = 0, letters = 0, vowels = 0;
    for (size_t i = 0; i < value.len; i++) {
        char c = value.ptr[i];
        if ((uint8_t)c <= ' ' || (uint8_t)c >= sizeof is_used)
            return false;
        distinct += is_used[(uint8_t)c] ? 0 : 1;
        is_used[(uint8_t)c] = true;
        is_hex = is_hex && ascii_hex_value(c) >= 0;
        letters += ascii_is_alpha(c) ? 1 : 0;
        vowels += ascii_is_among(ascii_lower(c), "aeiou") ? 1 : 0;
    }
    bool lacks_vowels = 2 * letters > value.len && 4 * vowels < letters;
    return distinct >= MIN_DISTINCT_CHARACTERS &&
           (is_hex || lacks_vowels || str_count_changes(value) >= MAX(3, value.len / 12));
}
