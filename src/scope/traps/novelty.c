#include "scope/traps/novelty.h"

#include "base/hash.h"
#include "keywords/words.h"

enum {
    /* One new word may be a nonce, or an echo of the URL. Runs of three tell new prose in known words. */
    RUNS_PER_WORD = 12,
    RUNS_FOR_LITTLE = 8,
    RUNS_FOR_MUCH = 2 * RUNS_PER_WORD,

    PREFETCH_DISTANCE = 16,
    /* Learning costs a cache miss a word. What all of a site's pages share is still learned within a few. */
    MAX_RUNS_LEARNED = 256,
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

/* The word at `index`, with the two before it. */
static uint64_t run_at(const struct text_fingerprint *print, size_t index, uint64_t salt)
{
    for (size_t i = index - MIN(index, 2); i <= index; i++)
        salt = seen_join(salt, print->words.items[i]);
    return salt;
}

static enum novelty novelty_of_words(struct seen *read, const struct text_fingerprint *print, uint64_t salt)
{
    size_t words = 0, runs = 0;
    for (size_t i = 0; i < print->words.count && runs < MAX_RUNS_LEARNED; i++) {
        seen_prefetch(read, run_at(print, MIN(i + PREFETCH_DISTANCE, print->words.count - 1), salt));
        if (seen_add(read, run_at(print, i, salt))) {
            runs++;
            words += seen_add(read, seen_join(~salt, print->words.items[i]));
        }
    }
    size_t worth = MAX(runs, RUNS_PER_WORD * words);
    return worth >= RUNS_FOR_MUCH     ? NOVELTY_MUCH
           : worth >= RUNS_FOR_LITTLE ? NOVELTY_LITTLE
                                      : NOVELTY_NUMBERS;
}

static bool has_new_block(struct seen *read, const struct text_fingerprint *print, uint64_t salt)
{
    bool found = false;
    VEC_EACH (block, &print->blocks)
        found |= seen_add(read, seen_join(salt, *block));
    return found;
}

static bool has_random_segment(const struct url *url)
{
    for (str rest = url_path(url); rest.len;)
        if (word_is_random(str_next(&rest, '/')))
            return true;
    return false;
}

/* Gallery pages may differ only in their links. Parameters and tokens do not count: traps make them up. */
static bool has_new_target(struct seen *read, const struct url *url, const struct document *page)
{
    uint64_t salt = salt_for(url, KIND_TARGET);
    bool found = false;
    VEC_EACH (link, &page->links) {
        str address = str_head(link->url.href, link->url.query_start);
        bool is_embedded = link->role == ROLE_IMAGE || link->role == ROLE_ASSET;
        if (seen_add(read, hash64(str_next(&address, ';'), salt)))
            found = found || is_embedded || !has_random_segment(&link->url);
    }
    return found;
}

enum novelty novelty_of_page(struct seen *read, const struct url *url, const struct document *page)
{
    bool new_block = has_new_block(read, &page->fingerprint, salt_for(url, KIND_BLOCK));
    bool new_target = has_new_target(read, url, page);
    bool new_whole = seen_add(read, seen_join(salt_for(url, KIND_WHOLE), page->fingerprint.whole));
    if (new_block && new_whole)
        return novelty_of_words(read, &page->fingerprint, salt_for(url, KIND_WORD));
    return new_block || new_target ? NOVELTY_NUMBERS : NOVELTY_NOTHING;
}

enum novelty novelty_of_file(struct seen *read, const struct url *url, uint64_t body_hash)
{
    return seen_add(read, seen_join(salt_for(url, KIND_WHOLE), body_hash)) ? NOVELTY_LITTLE : NOVELTY_NOTHING;
}
