#include "crawl/session/evidence.h"

enum {
    LONGEST_PLAIN_QUERY = 80
};

static void sample_word(struct likeness *likeness, uint32_t word)
{
    size_t at = likeness->word_count;
    while (at && likeness->words[at - 1] > word)
        at--;
    if (at == SAMPLED_WORDS || (at && likeness->words[at - 1] == word))
        return;
    likeness->word_count = MIN(likeness->word_count + 1, SAMPLED_WORDS);
    memmove(&likeness->words[at + 1], &likeness->words[at], (likeness->word_count - at - 1) * sizeof word);
    likeness->words[at] = word;
}

struct likeness likeness_of(const struct page *page)
{
    const struct text_print *print = &page->document.print;
    struct likeness likeness = {.whole = print->words.count ? print->whole : page->hash.low};
    VEC_EACH (word, &print->words)
        sample_word(&likeness, (uint32_t)*word);
    return likeness;
}

static bool has_word(const struct text_print *print, uint32_t sought)
{
    VEC_EACH (word, &print->words)
        if ((uint32_t)*word == sought)
            return true;
    return false;
}

bool likeness_survives_in(const struct likeness *earlier, const struct page *page)
{
    size_t kept = 0;
    for (size_t i = 0; i < earlier->word_count; i++)
        kept += has_word(&page->document.print, earlier->words[i]);
    return kept && 10 * kept >= 9 * earlier->word_count;
}

static int weight(const struct witness *witness)
{
    if (witness->showed_sign)
        return 3;
    return witness->privacy == PRIVACY_PRIVATE ? 2 : witness->privacy == PRIVACY_UNKNOWN;
}

void evidence_add_witness(struct evidence *evidence, const struct witness *witness)
{
    struct witness *all = evidence->witnesses;
    struct witness added = *witness;
    size_t at = 0;
    while (at < evidence->witness_count && !str_eq(all[at].url.href, added.url.href))
        at++;
    if (at < evidence->witness_count) {
        added.url = all[at].url;
        added.privacy = added.privacy ? added.privacy : all[at].privacy;
    } else if (at < MOST_WITNESSES || weight(&all[--at]) <= weight(&added)) {
        added.url = url_copy(&evidence->urls, &added.url);
        evidence->witness_count = at + 1;
    } else {
        return;
    }
    for (; at > 0 && weight(&all[at - 1]) < weight(&added); at--)
        all[at] = all[at - 1];
    for (; at + 1 < evidence->witness_count && weight(&all[at + 1]) > weight(&added); at++)
        all[at] = all[at + 1];
    all[at] = added;
    evidence->has_sign |= added.showed_sign;
    evidence->has_changed = true;
}

void evidence_set_login_page(struct evidence *evidence, const struct url *url)
{
    if (url->href.len && !str_eq(url->href, evidence->login_page.href)) {
        evidence->login_page = url_copy(&evidence->urls, url);
        evidence->has_changed = true;
    }
}

static json_t *save_witness(const struct witness *witness)
{
    json_t *words = json_array();
    for (size_t i = 0; i < witness->likeness.word_count; i++)
        json_array_append_new(words, json_integer(witness->likeness.words[i]));
    return json_pack("{ss sI so si sb}", "url", witness->url.href.ptr, "text",
                     (json_int_t)witness->likeness.whole, "words", words, "privacy", witness->privacy, "sign",
                     witness->showed_sign);
}

json_t *evidence_save(const struct evidence *evidence)
{
    json_t *witnesses = json_array();
    for (size_t i = 0; i < evidence->witness_count; i++)
        if (!evidence->witnesses[i].is_fleeting)
            json_array_append_new(witnesses, save_witness(&evidence->witnesses[i]));
    /* A long query or a path parameter may hold one login's state, which is secret and of no later use. */
    const struct url *login_page = &evidence->login_page;
    struct mask_match secret;
    bool is_plain = login_page->href.len && url_query(login_page).len <= LONGEST_PLAIN_QUERY &&
                    str_find_char(login_page->href, ';') == STR_NONE &&
                    !mask_find(url_query(login_page), MASK_TOKEN, &secret);
    return mem_checked(
        json_pack("{ss so}", "login_page", is_plain ? login_page->href.ptr : "", "witnesses", witnesses));
}

static bool load_url(const json_t *saved, const char *key, struct url *url)
{
    return url_from_href(str_of(json_string_value(json_object_get(saved, key))), url);
}

static void load_witness(struct evidence *evidence, const json_t *saved)
{
    struct witness witness = {
        .likeness.whole = (uint64_t)json_integer_value(json_object_get(saved, "text")),
        .privacy = (enum privacy)json_integer_value(json_object_get(saved, "privacy")),
        .showed_sign = json_is_true(json_object_get(saved, "sign")),
    };
    const json_t *words = json_object_get(saved, "words");
    for (size_t i = 0; i < json_array_size(words); i++)
        sample_word(&witness.likeness, (uint32_t)json_integer_value(json_array_get(words, i)));
    if (load_url(saved, "url", &witness.url))
        evidence_add_witness(evidence, &witness);
}

void evidence_load(struct evidence *evidence, const json_t *saved)
{
    struct url login_page;
    if (load_url(saved, "login_page", &login_page))
        evidence_set_login_page(evidence, &login_page);
    const json_t *witnesses = json_object_get(saved, "witnesses");
    for (size_t i = 0; i < json_array_size(witnesses); i++)
        load_witness(evidence, json_array_get(witnesses, i));
    evidence->was_logged_in = true;
    evidence->has_changed = false;
}

void evidence_release(struct evidence *evidence)
{
    arena_release(&evidence->urls);
}
