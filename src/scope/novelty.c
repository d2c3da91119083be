#include "scope/novelty.h"

#include "base/hash.h"

enum {
    /* One new word may be a nonce, or an echo of the URL. Pairs tell new prose in a small vocabulary. */
    FEWEST_NEW_WORDS = 2,
    FEWEST_NEW_PAIRS = 12,
};

/* Each site is read for itself, and a text of one word is not that word. */
enum kind {
    KIND_WHOLE,
    KIND_BLOCK,
    KIND_WORD,
    KIND_TARGET,
};

static uint64_t salt_for(const struct url *url, enum kind kind)
{
    return hash64(url_origin(url), kind);
}

static bool has_new_words(struct seen *read, const struct text_print *print, uint64_t salt)
{
    size_t words = 0, pairs = 0;
    uint64_t previous = salt;
    VEC_EACH (word, &print->words) {
        uint64_t key = seen_join(salt, *word);
        if (seen_add(read, seen_join(previous, key))) {
            pairs++;
            words += seen_add(read, key);
        }
        previous = key;
    }
    return words >= FEWEST_NEW_WORDS || pairs >= FEWEST_NEW_PAIRS;
}

static bool has_new_block(struct seen *read, const struct text_print *print, uint64_t salt)
{
    bool found = false;
    VEC_EACH (block, &print->blocks)
        found |= seen_add(read, seen_join(salt, *block));
    return found;
}

/* A gallery's pages may differ only in where they lead. Parameters do not count: traps make them up. */
static bool has_new_target(struct seen *read, const struct url *url, const struct document *page)
{
    uint64_t salt = salt_for(url, KIND_TARGET);
    bool found = false;
    VEC_EACH (link, &page->links) {
        str address = str_head(link->url.href, link->url.query_start);
        found |= seen_add(read, hash64(str_next(&address, ';'), salt));
    }
    return found;
}

enum novelty novelty_of_page(struct seen *read, const struct url *url, const struct document *page)
{
    bool new_block = has_new_block(read, &page->print, salt_for(url, KIND_BLOCK));
    bool new_target = has_new_target(read, url, page);
    bool new_whole = seen_add(read, seen_join(salt_for(url, KIND_WHOLE), page->print.whole));
    if (new_block && new_whole)
        return has_new_words(read, &page->print, salt_for(url, KIND_WORD)) ? NOVELTY_WORDS : NOVELTY_ORDER;
    return new_block || new_target ? NOVELTY_NUMBERS : NOVELTY_NOTHING;
}

enum novelty novelty_of_file(struct seen *read, const struct url *url, uint64_t body_hash)
{
    return seen_add(read, seen_join(salt_for(url, KIND_WHOLE), body_hash)) ? NOVELTY_ORDER : NOVELTY_NOTHING;
}
