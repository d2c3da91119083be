/* How much a page's text, or a file, adds to what the crawl has read on its origin. */
#include "model/media.h"
#include "routes/routes_private.h"

enum {
    /* One new word may be a nonce, or an echo of the URL. Runs of three tell new prose in known words. */
    MIN_PHRASE_WORDS = 2,
    MIN_TEXT_WORDS = 10,
    MIN_TEXT_RUNS = 24,
    MIN_FIGURES = 2,
    MIN_TABLE_WORDS = 24, /* more than a message has, or another currency or form of dates */
    MIN_TABLE_CELLS = 24,

    PREFETCH_DISTANCE = 16,
    /* Learning costs a cache miss a word. The rest of a long page is still known by its blocks. */
    MAX_RUNS_LEARNED = 512,
};

struct news {
    size_t blocks, figures, runs, words;
};

/* The word at `index`, with the two before it in its block. */
static uint64_t run_at(const uint64_t *words, size_t index, uint64_t salt)
{
    for (size_t i = index - MIN(index, 2); i <= index; i++)
        salt = hash_join(salt, words[i]);
    return salt;
}

static uint64_t word_key(uint64_t salt, uint64_t word)
{
    return hash_join(~salt, word);
}

static void read_words(struct routes *routes, const uint64_t *words, size_t count, uint64_t salt,
                       struct news *news)
{
    for (size_t i = 0; i < count && news->runs < MAX_RUNS_LEARNED; i++) {
        tally_prefetch(&routes->tables[TABLE_WORDS],
                       run_at(words, MIN(i + PREFETCH_DISTANCE, count - 1), salt));
        if (!learn_text(routes, TABLE_WORDS, run_at(words, i, salt)))
            continue;
        news->runs++;
        if (learn_text(routes, TABLE_WORDS, word_key(salt, words[i])))
            news->words++;
    }
}

uint64_t text_hash(const struct url *url, const struct text_fingerprint *print)
{
    uint64_t hash = ~origin_hash(url);
    VEC_EACH (block, &print->blocks)
        hash = hash_join(hash, *block);
    return hash;
}

enum yield yield_of_text(struct routes *routes, const struct url *url, const struct text_fingerprint *print,
                         size_t dates)
{
    uint64_t salt = origin_hash(url);
    struct news news = {0};
    learn_text(routes, TABLE_BLOCKS, text_hash(url, print));
    for (size_t i = 0, start = 0; i < print->blocks.count; start = print->block_ends.items[i++]) {
        size_t count = print->block_ends.items[i] - start;
        size_t ahead = MIN(i + PREFETCH_DISTANCE, print->blocks.count - 1);
        tally_prefetch(&routes->tables[TABLE_BLOCKS], hash_join(salt, print->blocks.items[ahead]));
        if (!learn_text(routes, TABLE_BLOCKS, hash_join(salt, print->blocks.items[i])))
            continue;
        news.blocks++;
        if (count)
            read_words(routes, print->words.items + start, count, salt, &news);
        else if (i > 0) /* the first is the title */
            news.figures++;
    }
    if (news.words >= MIN_TEXT_WORDS || news.runs >= MIN_TEXT_RUNS || news.figures >= dates + MIN_FIGURES)
        return YIELD_CONTENT;
    if (news.words >= MIN_PHRASE_WORDS)
        return YIELD_WORDS;
    return news.blocks ? YIELD_NUMBERS : YIELD_NOTHING;
}

struct new_words {
    uint64_t keys[MIN_TABLE_WORDS];
    size_t count;
};

static void note_if_new(const struct routes *routes, uint64_t key, struct new_words *words)
{
    if (words->count == MIN_TABLE_WORDS || tally_get(&routes->tables[TABLE_WORDS], key))
        return;
    for (size_t i = 0; i < words->count; i++)
        if (words->keys[i] == key)
            return;
    words->keys[words->count++] = key;
}

enum text_news routes_peek_text(const struct routes *routes, const struct entry *entry,
                                const struct document *page)
{
    const struct text_fingerprint *print = &page->fingerprint;
    const struct url *url = &entry->url;
    uint64_t text = text_hash(url, print);
    if (entry->discovery.label.len && tally_get(&routes->tables[TABLE_BLOCKS], labelled_text(text, entry)))
        return TEXT_RESPELLED;
    if (tally_get(&routes->tables[TABLE_BLOCKS], text))
        return TEXT_KNOWN;
    struct new_words words = {0};
    size_t longest = 0, new_blocks = 0;
    bool has_new_title = false;
    for (size_t i = 0, start = 0; i < print->blocks.count; start = print->block_ends.items[i++]) {
        if (tally_get(&routes->tables[TABLE_BLOCKS], hash_join(origin_hash(url), print->blocks.items[i])))
            continue;
        new_blocks++;
        has_new_title |= i == 0;
        for (size_t word = start; word < print->block_ends.items[i]; word++)
            note_if_new(routes, word_key(origin_hash(url), print->words.items[word]), &words);
        longest = MAX(longest, print->block_ends.items[i] - start);
    }
    if (longest >= MIN_TEXT_RUNS)
        return TEXT_NEW;
    bool has_table = words.count == MIN_TABLE_WORDS || (has_new_title && new_blocks >= MIN_TABLE_CELLS);
    return has_table && keeps_labels(routes, page) ? TEXT_TABLE : TEXT_AMENDED;
}

/* Feeds and the like say in another form what pages say. */
static bool is_for_programs(str content_type)
{
    str type = media_essence(content_type);
    return !media_type_is_document(type) &&
           (media_type_is_xml(type) || str_ends_nocase(type, S("json")) ||
            str_ends_nocase(type, S("script")) || str_ends_nocase(type, S("calendar")));
}

enum yield yield_of_file(struct routes *routes, const struct entry *entry)
{
    if (!learn_text(routes, TABLE_BLOCKS, hash_join(origin_hash(&entry->url), entry->version.hash.low)))
        return YIELD_NOTHING;
    return is_for_programs(entry->version.content_type) ? YIELD_WORDS : YIELD_CONTENT;
}
