#include "routes/label.h"

#include "base/hash.h"
#include "keywords/clauses.h"
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "model/media.h"

enum {
    MAX_ONWARD_WORDS = 3,
};

static bool has_text(const struct link *link)
{
    return link->flags & LINK_HAS_TEXT;
}

/* The name of an anchor's image is among its cues. */
static bool wraps_image(const struct link *link, const struct link *next)
{
    if (!next || next->role != ROLE_IMAGE)
        return false;
    for (const struct cue *cue = link->cues; cue; cue = cue->next)
        if (cue->kind == CUE_ICON && str_find(url_path(&next->url), cue->text) != STR_NONE)
            return true;
    return false;
}

static bool words_lead_on(struct phrase words)
{
    keyword_flags beside = KEYWORD_ONWARD | KEYWORD_OBJECT | KEYWORD_READING | KEYWORD_FILLER | KEYWORD_DATE;
    return words.count <= MAX_ONWARD_WORDS && (words.first | words.last) & KEYWORD_ONWARD &&
           words.first & beside && words.last & beside && !(words.all & KEYWORD_ANY_VERB);
}

bool label_number_is_in_address(const struct link *link)
{
    uint64_t wanted = 0, number = 0;
    str label = link->label;
    while (label.len && !str_to_u64(word_next(&label), &wanted))
        continue;
    for (str rest = url_target(&link->url); rest.len;)
        if (str_to_u64(word_next(&rest), &number) && number == wanted)
            return true;
    return false;
}

static bool is_file_name(str label)
{
    size_t dot = str_find_last(label, '.');
    str rest = str_skip(label, dot == STR_NONE ? dot : dot + 1), extension = word_next(&rest);
    return dot > 0 && media_is_extension(extension) && !(keyword_flags_of(extension) & KEYWORD_SCRIPT);
}

enum label_kind label_kind_of(const struct link *link, const struct link *next)
{
    if (!(link->flags & LINK_IS_ANCHOR) && !link->label.len)
        return LABEL_NONE;
    struct phrase words = phrase_of(link->label);
    if (words_lead_on(words) && !(words.has_number && label_number_is_in_address(link)) &&
        !label_second_order(link->label).len)
        return LABEL_ONWARD;
    if (!words.count && !words.has_number && keyword_flags_of_symbols(link->label) & KEYWORD_ONWARD)
        return LABEL_ONWARD;
    if (!has_text(link) || (!words.count && !words.has_number))
        return wraps_image(link, next) ? LABEL_PICTURE : LABEL_ICON;
    if (!words.count && label_number_is_in_address(link))
        return LABEL_NUMBER;
    if (word_is_number(link->label) && link->label.len <= MAX_COUNT_DIGITS)
        return LABEL_COUNT;
    return is_file_name(link->label) ? LABEL_FILE : LABEL_TEXT;
}

/* "Like (3)" is "Like". */
static str without_count(str label)
{
    size_t open = str_find_last(label, '(');
    str count = str_skip(str_head(label, label.len - 1), open + 1);
    return open != STR_NONE && str_ends(label, S(")")) && word_is_number(count) ? str_head(label, open)
                                                                                : label;
}

uint32_t label_key_of(const struct link *link, const struct link *next)
{
    if (has_text(link))
        return (uint32_t)hash64(without_count(link->label), 0);
    if (wraps_image(link, next))
        return (uint32_t)hash64(next->url.href, 0);
    /* An icon's caption may well name the record: "Star Quarterly report". */
    uint64_t key = 0;
    for (const struct cue *cue = link->cues; cue; cue = cue->next)
        if (cue->kind == CUE_ICON)
            key = hash64(cue->text, key);
    return (uint32_t)key;
}

uint64_t label_words_key(const struct link *link)
{
    uint64_t hash = hash64(url_origin(&link->url), 0);
    for (str rest = link->label, word; (word = word_next(&rest)).len;)
        if (!word_is_number(word))
            hash = hash64(word, hash);
    return hash;
}

static bool icon_reads(str names)
{
    for (str name; (name = str_next_word(&names)).len;) {
        struct phrase words = phrase_of(name);
        if (words.last & (KEYWORD_READING | KEYWORD_ONWARD) && !(words.last & KEYWORD_OBJECT) &&
            !(words.all & KEYWORD_ANY_VERB))
            return true;
    }
    return false;
}

bool label_reads(const struct link *link)
{
    if (text_has_letters(link->label))
        return phrase_names_view(phrase_of(link->label));
    for (const struct cue *cue = link->cues; cue; cue = cue->next)
        if (cue->kind == CUE_ICON && icon_reads(cue->text))
            return true;
    return false;
}

bool label_is_dated(const struct link *link)
{
    for (str rest = link->label, word; (word = word_next(&rest)).len;) {
        bool is_hour =
            word_is_number(word) && rest.len > 2 && rest.ptr[0] == ':' && ascii_is_digit(rest.ptr[1]);
        if (is_hour || (word_is_year(word) && !str_ends(link->url.href, word)))
            return true;
    }
    return false;
}

bool label_leads_on(str label)
{
    struct phrase words = phrase_of(label);
    return (words.first | words.last | keyword_flags_of_symbols(label)) & KEYWORD_ONWARD;
}

bool name_is_picture(str name)
{
    return str_starts(media_passive_type_of_extension(media_extension_of_name(name)), S("image/"));
}
