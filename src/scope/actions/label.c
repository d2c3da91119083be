#include "scope/actions/label.h"

#include "keywords/clauses.h"
#include "keywords/words.h"

#define ORDERING (KEYWORD_COMMAND | KEYWORD_VERB | KEYWORD_LOGOUT)
#define FINAL (KEYWORD_ERASING | KEYWORD_LOGOUT)

/* In words. More make a title. */
enum {
    MAX_PLAIN_ORDER = 8,
    MAX_ORDER = 4,
    MAX_VERB_FINAL_ORDER = 3,
};

static enum order order_of(struct phrase words)
{
    if (phrase_reads(words) || words.count > MAX_PLAIN_ORDER)
        return ORDER_NONE;
    bool is_plain = words.first & (KEYWORD_COMMAND | KEYWORD_LOGOUT);
    if (!words.unknown && words.all & ORDERING) {
        bool may_be_noun = words.count == 1
                               ? words.first & KEYWORD_HOMONYM
                               : !(words.first & KEYWORD_ANY_VERB) && words.last & KEYWORD_HOMONYM;
        return may_be_noun ? ORDER_LIKELY : ORDER_CERTAIN;
    }
    if (words.all & (KEYWORD_COMMAND | KEYWORD_LOGOUT) && words.all & KEYWORD_POINTER && words.unknown <= 2)
        return ORDER_CERTAIN;
    if (is_plain || (words.first & KEYWORD_VERB && (words.count <= MAX_ORDER || words.all & KEYWORD_POINTER)))
        return ORDER_LIKELY;
    /* German, Dutch, Turkish and Japanese put the verb last. */
    if ((is_plain_verb(words.last) || words.last & KEYWORD_LOGOUT) && words.count <= MAX_VERB_FINAL_ORDER)
        return ORDER_LIKELY;
    return words.first & KEYWORD_HOMONYM && words.count <= MAX_ORDER ? ORDER_FAINT : ORDER_NONE;
}

static void add_order(struct label *label, struct phrase words, enum order at_least)
{
    enum order order = order_of(words);
    if (order < at_least)
        return;
    label->order = MAX(label->order, order);
    label->erases |= (words.all & FINAL) != 0;
}

/* Each class is a name of its own. */
static keyword_flags flags_of_icon(str names)
{
    keyword_flags flags = 0;
    for (str name; (name = str_next_word(&names)).len;)
        flags |= phrase_of(name).all;
    return flags;
}

static bool has_class(const struct link *link, const char *names)
{
    for (const struct cue *cue = link->cues; cue; cue = cue->next)
        for (str rest = cue->kind == CUE_ICON ? cue->text : S(""), name; (name = str_next_word(&rest)).len;)
            if (str_is_one_of(name, names))
                return true;
    return false;
}

/*
 * On a button, words that could be a title are an order: "Close period", "Start my server". One that is
 * styled as a danger needs no verb that we know.
 */
static bool is_order_on_button(const struct link *link, struct phrase words)
{
    if (words.count > MAX_ORDER || !has_class(link, "btn button") || phrase_reads(words))
        return false;
    if (has_class(link, "btn-danger btn-outline-danger is-danger danger negative destructive"))
        return !words.has_number && !phrase_names_view(words);
    return !(words.first & KEYWORD_FORM) &&
           (is_plain_verb(words.first) || (words.first & KEYWORD_ANY_VERB && words.all & KEYWORD_POINTER));
}

struct label label_of(const struct link *link)
{
    struct label label = {.words = phrase_of(link->label)};
    bool has_words = text_has_letters(link->label);
    label.has_text = has_words && link->flags & LINK_HAS_TEXT;
    if (!has_words)
        label.icon = keyword_flags_of_symbols(link->label);
    add_order(&label, label.words, ORDER_FAINT);
    add_order(&label, phrase_of(label_second_order(link->label)), ORDER_LIKELY);
    for (const struct cue *cue = link->cues; cue; cue = cue->next) {
        if (cue->kind == CUE_ICON) {
            label.icon |= flags_of_icon(cue->text);
            continue;
        }
        /* Beside words, a caption is often the title or the summary of what the link leads to. */
        add_order(&label, phrase_of(cue->text),
                  label.has_text && label.words.count ? ORDER_CERTAIN : ORDER_FAINT);
        has_words |= text_has_letters(cue->text);
    }
    if (is_order_on_button(link, label.words))
        label.order = ORDER_CERTAIN;
    label.is_blank = !has_words && link->flags & LINK_IS_ANCHOR;
    return label;
}

bool label_may_be_name(const struct label *label, const struct link *link)
{
    if (!label->has_text)
        return false;
    if (label->words.count)
        return label->words.unknown || label->words.has_number || label->words.count > 1;
    str digits = link->label;
    return str_find(url_target(&link->url), word_next(&digits)) != STR_NONE;
}
