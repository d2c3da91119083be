#include "session/login_fingerprint.h"

enum {
    MAX_PLAIN_QUERY = 80
};

static void sample_word(struct minhash *minhash, uint32_t word)
{
    size_t at = minhash->word_count;
    while (at && minhash->words[at - 1] > word)
        at--;
    if (at == SAMPLED_WORDS || (at && minhash->words[at - 1] == word))
        return;
    minhash->word_count = MIN(minhash->word_count + 1, SAMPLED_WORDS);
    memmove(&minhash->words[at + 1], &minhash->words[at], (minhash->word_count - at - 1) * sizeof word);
    minhash->words[at] = word;
}

struct minhash minhash_of(const struct page *page)
{
    const struct text_fingerprint *text = &page->document.fingerprint;
    struct minhash minhash = {.whole = text->words.count ? text->whole : page->hash.low};
    VEC_EACH (word, &text->words)
        sample_word(&minhash, (uint32_t)*word);
    return minhash;
}

static bool has_word(const struct text_fingerprint *text, uint32_t sought)
{
    VEC_EACH (word, &text->words)
        if ((uint32_t)*word == sought)
            return true;
    return false;
}

bool minhash_survives_in(const struct minhash *earlier, const struct page *page)
{
    size_t kept = 0;
    for (size_t i = 0; i < earlier->word_count; i++)
        if (has_word(&page->document.fingerprint, earlier->words[i]))
            kept++;
    return kept && 10 * kept >= 9 * earlier->word_count;
}

static int weight(const struct probe_url *probe_url)
{
    if (probe_url->showed_indicator)
        return 3;
    if (probe_url->privacy == PRIVACY_PRIVATE)
        return 2;
    return probe_url->privacy == PRIVACY_UNKNOWN ? 1 : 0;
}

void fingerprint_add_probe_url(struct login_fingerprint *fingerprint, const struct probe_url *probe_url)
{
    struct probe_url *all = fingerprint->probe_urls;
    struct probe_url added = *probe_url;
    size_t at = 0;
    while (at < fingerprint->probe_url_count && !str_eq(all[at].url.href, added.url.href))
        at++;
    if (at < fingerprint->probe_url_count) {
        added.url = all[at].url;
        added.privacy = added.privacy ? added.privacy : all[at].privacy;
    } else if (at < MAX_PROBE_URLS || weight(&all[--at]) <= weight(&added)) {
        added.url = url_copy(&fingerprint->urls, &added.url);
        fingerprint->probe_url_count = at + 1;
    } else {
        return;
    }
    for (; at > 0 && weight(&all[at - 1]) < weight(&added); at--)
        all[at] = all[at - 1];
    for (; at + 1 < fingerprint->probe_url_count && weight(&all[at + 1]) > weight(&added); at++)
        all[at] = all[at + 1];
    all[at] = added;
    fingerprint->has_indicator |= added.showed_indicator;
    fingerprint->has_changed = true;
}

void fingerprint_set_login_page(struct login_fingerprint *fingerprint, const struct url *url)
{
    if (url->href.len && !str_eq(url->href, fingerprint->login_page.href)) {
        fingerprint->login_page = url_copy(&fingerprint->urls, url);
        fingerprint->has_changed = true;
    }
}

static json_t *save_probe_url(const struct probe_url *probe_url)
{
    json_t *words = json_array();
    for (size_t i = 0; i < probe_url->minhash.word_count; i++)
        json_array_append_new(words, json_integer(probe_url->minhash.words[i]));
    return json_pack("{ss sI so si sb}", "url", probe_url->url.href.ptr, "text",
                     (json_int_t)probe_url->minhash.whole, "words", words, "privacy", probe_url->privacy,
                     "sign", probe_url->showed_indicator);
}

json_t *fingerprint_save(const struct login_fingerprint *fingerprint)
{
    json_t *probe_urls = json_array();
    for (size_t i = 0; i < fingerprint->probe_url_count; i++)
        if (!fingerprint->probe_urls[i].is_transient)
            json_array_append_new(probe_urls, save_probe_url(&fingerprint->probe_urls[i]));
    /* A long query or a path parameter may hold one login's state, which is secret and of no later use. */
    const struct url *login_page = &fingerprint->login_page;
    struct mask_match secret;
    bool is_plain = login_page->href.len && url_query(login_page).len <= MAX_PLAIN_QUERY &&
                    str_find_char(login_page->href, ';') == STR_NONE &&
                    !mask_find(url_query(login_page), MASK_TOKEN, &secret);
    return mem_checked(
        json_pack("{ss so}", "login_page", is_plain ? login_page->href.ptr : "", "witnesses", probe_urls));
}

static bool load_url(const json_t *saved, const char *key, struct url *url)
{
    return url_from_href(str_of(json_string_value(json_object_get(saved, key))), url);
}

static void load_probe_url(struct login_fingerprint *fingerprint, const json_t *saved)
{
    struct probe_url probe_url = {
        .minhash.whole = (uint64_t)json_integer_value(json_object_get(saved, "text")),
        .privacy = (enum privacy)json_integer_value(json_object_get(saved, "privacy")),
        .showed_indicator = json_is_true(json_object_get(saved, "sign")),
    };
    const json_t *words = json_object_get(saved, "words");
    for (size_t i = 0; i < json_array_size(words); i++)
        sample_word(&probe_url.minhash, (uint32_t)json_integer_value(json_array_get(words, i)));
    if (load_url(saved, "url", &probe_url.url))
        fingerprint_add_probe_url(fingerprint, &probe_url);
}

void fingerprint_load(struct login_fingerprint *fingerprint, const json_t *saved)
{
    struct url login_page;
    if (load_url(saved, "login_page", &login_page))
        fingerprint_set_login_page(fingerprint, &login_page);
    const json_t *probe_urls = json_object_get(saved, "witnesses");
    for (size_t i = 0; i < json_array_size(probe_urls); i++)
        load_probe_url(fingerprint, json_array_get(probe_urls, i));
    fingerprint->was_logged_in = true;
    fingerprint->has_changed = false;
}

void fingerprint_release(struct login_fingerprint *fingerprint)
{
    arena_release(&fingerprint->urls);
}
