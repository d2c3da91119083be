#include "keywords/keywords.h"

#include <assert.h>
#include <pthread.h>
#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>

#include "base/utf8.h"

struct row {
    keyword_flags flags;
    char separator;
    const char *words;
};

static const struct row rows[] = {
#define WORDS(flags, source, words) {flags, ' ', words},
#define PHRASES(flags, source, phrases) {flags, ',', phrases},
#define SYMBOLS(flags, source, symbols)
#include "keywords/keywords.def"
};

static const struct row symbol_rows[] = {
#define WORDS(flags, source, words)
#define PHRASES(flags, source, phrases)
#define SYMBOLS(flags, source, symbols) {flags, ' ', symbols},
#include "keywords/keywords.def"
};

enum {
    NODE_BITS = 15,
    NODE_COUNT = 1 << NODE_BITS,
    MAX_KEYWORDS = 4096,
};

/*
 * A trie, because names such as "addtocart" are split by the keywords that they start with. Its nodes lie in
 * a hash table, under their parent and letter, and count from 1. Written once, then only read.
 */
static struct {
    uint32_t keys[NODE_COUNT];
    uint16_t keywords[NODE_COUNT]; /* the one that ends at each node, or 0 */
    keyword_flags flags[MAX_KEYWORDS];
    size_t node_count, keyword_count;
} trie;

static uint32_t fold_letter(uint32_t letter)
{
    enum {
        DOTLESS_I = 0x131,
        CJK_START = 0x2E80
    };
    if (letter > UINT16_MAX || !uc_is_alnum(letter))
        return 0;
    ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
    while (letter < CJK_START && uc_canonical_decomposition(letter, parts) > 0)
        letter = parts[0];
    return letter == DOTLESS_I ? 'i' : uc_tolower(letter);
}

/* The next letter or digit, in lower case and without its accents; 0 at the end. */
static inline uint32_t take_letter(str *rest)
{
    while (rest->len) {
        char c = rest->ptr[0];
        uint32_t letter;
        if (c & 0x80) {
            letter = fold_letter(utf8_next(rest));
        } else {
            letter = ascii_is_alnum(c) ? c | 0x20 : 0;
            *rest = str_skip(*rest, 1);
        }
        if (letter)
            return letter;
    }
    return 0;
}

bool text_has_letters(str text)
{
    return take_letter(&text) != 0;
}

static inline uint32_t key_of(uint32_t parent, uint32_t letter)
{
    return parent << 16 | letter;
}

/* Where `key` is, or would go. */
static inline uint32_t slot_of(uint32_t key)
{
    uint32_t slot = key * 0x9E3779B1U >> (32 - NODE_BITS);
    while (trie.keys[slot] && trie.keys[slot] != key)
        slot = (slot + 1) % NODE_COUNT;
    return slot;
}

static void add_keyword(str text, keyword_flags flags)
{
    uint32_t node = 0;
    for (uint32_t letter; (letter = take_letter(&text));) {
        uint32_t key = key_of(node, letter), slot = slot_of(key);
        if (!trie.keys[slot])
            trie.node_count++;
        trie.keys[slot] = key;
        node = slot + 1;
    }
    assert(node && trie.node_count < NODE_COUNT / 2);
    uint16_t *keyword = &trie.keywords[node - 1];
    if (!*keyword)
        *keyword = (uint16_t)++trie.keyword_count;
    assert(*keyword < MAX_KEYWORDS);
    trie.flags[*keyword] |= flags;
}

static void build_trie(void)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
        for (str rest = str_of(row->words); rest.len;)
            add_keyword(str_next(&rest, row->separator), row->flags);
}

keyword_flags keyword_next(struct keyword_walk *walk)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_trie);
    for (uint32_t letter; (letter = take_letter(&walk->rest));) {
        uint32_t slot = slot_of(key_of(walk->node, letter));
        if (!trie.keys[slot])
            break;
        walk->node = slot + 1;
        if (trie.keywords[slot])
            return trie.flags[trie.keywords[slot]];
    }
    return 0;
}

keyword_flags keyword_flags_of(str text)
{
    struct keyword_walk walk = {.rest = text};
    for (keyword_flags flags; (flags = keyword_next(&walk));)
        if (!text_has_letters(walk.rest))
            return flags;
    return 0;
}

keyword_flags keyword_flags_within(str text)
{
    keyword_flags all = 0;
    for (; text.len; take_letter(&text)) {
        struct keyword_walk walk = {.rest = text};
        for (keyword_flags flags; (flags = keyword_next(&walk));)
            all |= flags;
    }
    return all;
}

keyword_flags keyword_flags_of_symbols(str text)
{
    keyword_flags all = 0;
    for (const struct row *row = symbol_rows; row < symbol_rows + COUNT_OF(symbol_rows); row++)
        for (str rest = str_of(row->words); rest.len;)
            if (str_find(text, str_next(&rest, row->separator)) != STR_NONE)
                all |= row->flags;
    return all;
}
