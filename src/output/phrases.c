#include "output/phrases.h"

#include "base/hash.h"

enum {
    MAX_PHRASES_PER_PAGE = 4000, /* the template stands at both ends of a page, so its middle is left out */
    MAX_OWN_PAGES = 2,
    LINK_DISCOUNT = 8,
};

struct phrase {
    uint32_t offset, size;
    uint32_t exact, shape; /* hashes with and without its digits */
    bool is_link;
};

struct frequency {
    uint32_t hash; /* 0 in a free slot */
    uint16_t pages, last_page;
};

struct phrase_index {
    const struct page_tree *pages;
    VEC(struct phrase) phrases;
    size_t *starts; /* of each page's phrases, and of their end */
    struct frequency *table;
    size_t capacity;
};

/* --- Finding phrases. --- */

static void add_phrase(struct phrase_index *index, size_t offset, str text, bool is_link)
{
    struct phrase phrase = {.offset = (uint32_t)offset, .exact = 1, .shape = 2, .is_link = is_link};
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = (uint8_t)text.ptr[i];
        if (byte < 0x80 && !ascii_is_alnum(byte))
            continue;
        phrase.size++;
        phrase.exact = phrase.exact * 16777619 ^ byte;
        phrase.shape = ascii_is_digit(byte) ? phrase.shape : phrase.shape * 16777619 ^ byte;
    }
    if (phrase.size)
        VEC_PUSH(&index->phrases, phrase);
}

/* `at` is at the "](" of a link. Destinations have no spaces, and their parentheses pair up. */
static size_t skip_destination(str markdown, size_t at)
{
    size_t depth = 0;
    for (at++; at < markdown.len && !ascii_is_space(markdown.ptr[at]); at++) {
        if (markdown.ptr[at] == '\\')
            at++;
        else if (markdown.ptr[at] == '(')
            depth++;
        else if (markdown.ptr[at] == ')' && --depth == 0)
            break;
    }
    return at;
}

str phrase_take(str *markdown, bool *is_link)
{
    str text = *markdown;
    size_t end = 0;
    for (*is_link = false; end < text.len; end++) {
        char c = text.ptr[end];
        *is_link = c == ']' && end + 1 < text.len && text.ptr[end + 1] == '(';
        if (c == '\n' || c == '|' || c == '[' || *is_link)
            break;
    }
    *markdown = str_skip(text, (*is_link ? skip_destination(text, end) : end) + 1);
    return str_head(text, end);
}

static void find_phrases(struct phrase_index *index, str markdown)
{
    for (str rest = markdown; rest.len;) {
        size_t offset = markdown.len - rest.len;
        bool is_link;
        str text = phrase_take(&rest, &is_link);
        add_phrase(index, offset, text, is_link);
    }
}

/* One phrase that is the page's own stands for all that are left out. */
static void drop_middle(struct phrase_index *index, size_t first, uint32_t page)
{
    size_t count = index->phrases.count - first, half = MAX_PHRASES_PER_PAGE / 2;
    if (count <= MAX_PHRASES_PER_PAGE)
        return;
    struct phrase *middle = index->phrases.items + first + half, *tail = middle + count - 2 * half;
    *middle = (struct phrase){middle->offset, tail->offset - middle->offset, ~page, ~page, false};
    memmove(middle + 1, tail, half * sizeof *tail);
    index->phrases.count = first + 2 * half + 1;
}

/* --- Counting pages. --- */

static struct frequency *frequency_of(const struct phrase_index *index, uint32_t hash)
{
    size_t slot = (hash * UINT64_C(0x9E3779B97F4A7C15) >> 32) % index->capacity;
    while (index->table[slot].hash && index->table[slot].hash != MAX(hash, 1))
        slot = slot + 1 < index->capacity ? slot + 1 : 0;
    return &index->table[slot];
}

static void count_page(struct phrase_index *index, uint32_t hash, size_t page)
{
    struct frequency *frequency = frequency_of(index, hash);
    if (!frequency->hash || frequency->last_page != page)
        *frequency = (struct frequency){MAX(hash, 1), frequency->pages + 1, (uint16_t)page};
}

struct phrase_index *phrase_index_new(const struct page_tree *pages, size_t count)
{
    struct phrase_index *index = mem_zeroed(1, sizeof *index);
    index->pages = pages;
    index->starts = mem_zeroed(count + 1, sizeof *index->starts);
    for (size_t page = 0; page < count; page++) {
        find_phrases(index, pages[page].markdown);
        drop_middle(index, index->starts[page], (uint32_t)page);
        index->starts[page + 1] = index->phrases.count;
    }
    index->capacity = 3 * index->phrases.count + 1;
    index->table = mem_zeroed(index->capacity, sizeof *index->table);
    for (size_t page = 0; page < count; page++) {
        for (size_t i = index->starts[page]; i < index->starts[page + 1]; i++) {
            count_page(index, index->phrases.items[i].exact, page);
            count_page(index, index->phrases.items[i].shape, page);
        }
    }
    return index;
}

void phrase_index_free(struct phrase_index *index)
{
    VEC_RELEASE(&index->phrases);
    free(index->starts);
    free(index->table);
    free(index);
}

/* --- Counting in nodes. --- */

static void count_phrase(const struct phrase_index *index, const struct phrase *phrase, uint32_t peers,
                         struct phrase_counts *counts)
{
    unsigned pages = frequency_of(index, phrase->shape)->pages;
    bool is_constant = pages > MAX_OWN_PAGES && 4 * pages >= 3 * peers;
    unsigned exact_pages = frequency_of(index, phrase->exact)->pages;
    bool is_own = exact_pages <= MAX_OWN_PAGES;
    if (is_own || 2 * exact_pages < peers)
        counts->rare++;
    counts->size += phrase->size;
    if (is_own)
        counts->own_size += phrase->is_link ? phrase->size / LINK_DISCOUNT : phrase->size;
    if (phrase->is_link)
        counts->links++;
    if (phrase->is_link && pages > MAX_OWN_PAGES && 2 * pages >= peers)
        counts->constant_links++;
    if (!phrase->is_link && !is_constant)
        counts->varying++;
    if (!phrase->is_link && is_constant && is_own)
        counts->numbers++;
}

static void add_counts(struct phrase_counts *sum, const struct phrase_counts *part)
{
    sum->own_size += part->own_size;
    sum->size += part->size;
    sum->varying += part->varying;
    sum->constant_links += part->constant_links;
    sum->numbers += part->numbers;
    sum->rare += part->rare;
    sum->links += part->links;
}

void phrase_index_count(const struct phrase_index *index, size_t page, const uint32_t *peers,
                        struct phrase_counts *counts)
{
    const struct tree_node *nodes = index->pages[page].nodes.items;
    size_t count = index->pages[page].nodes.count, next = 1, open = 0;
    memset(counts, 0, count * sizeof *counts);
    for (size_t i = index->starts[page]; i < index->starts[page + 1]; i++) {
        const struct phrase *phrase = &index->phrases.items[i];
        while (next < count && nodes[next].start <= phrase->offset)
            open = next++;
        while (open && nodes[open].end <= phrase->offset)
            open = nodes[open].parent;
        count_phrase(index, phrase, peers[open], &counts[open]);
    }
    for (size_t i = count - 1; i > 0; i--)
        add_counts(&counts[nodes[i].parent], &counts[i]);
}
