#include "scope/actions/label.h"

#include "keywords/words.h"

#define ORDERING (SENSE_COMMAND | SENSE_VERB | SENSE_LOGOUT)
#define FINAL (SENSE_ERASING | SENSE_LOGOUT)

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
    bool is_plain = words.first & (SENSE_COMMAND | SENSE_LOGOUT);
    if (!words.unknown && words.all & ORDERING) {
        bool may_be_noun = words.count == 1 ? words.first & SENSE_HOMONYM
                                            : !(words.first & SENSE_ANY_VERB) && words.last & SENSE_HOMONYM;
        return may_be_noun ? ORDER_LIKELY : ORDER_CERTAIN;
    }
    if (words.all & (SENSE_COMMAND | SENSE_LOGOUT) && words.all & SENSE_POINTER && words.unknown <= 2)
        return ORDER_CERTAIN;
    if (is_plain || (words.first & SENSE_VERB && (words.count <= MAX_ORDER || words.all & SENSE_POINTER)))
        return ORDER_LIKELY;
    /* German, Dutch, Turkish and Japanese put the verb last. */
    if ((is_plain_verb(words.last) || words.last & SENSE_LOGOUT) && words.count <= MAX_VERB_FINAL_ORDER)
        return ORDER_LIKELY;
    return words.first & SENSE_HOMONYM && words.count <= MAX_ORDER ? ORDER_FAINT : ORDER_NONE;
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
static sense_set senses_of_icon(str names)
{
    sense_set senses = 0;
    for (str name; (name = str_next_word(&names)).len;)
        senses |= phrase_of(name).all;
    return senses;
}

struct label label_of(const struct link *link)
{
    struct label label = {.words = phrase_of(link->label)};
    bool has_words = text_has_letters(link->label);
    label.has_text = has_words && link->flags & LINK_HAS_TEXT;
    if (!has_words)
        label.icon = keyword_symbol_senses(link->label);
    add_order(&label, label.words, ORDER_FAINT);
    for (const struct cue *cue = link->cues; cue; cue = cue->next) {
        if (cue->kind == CUE_ICON) {
            label.icon |= senses_of_icon(cue->text);
            continue;
        }
        /* Beside words, a caption is often the title or the summary of what the link leads to. */
        add_order(&label, phrase_of(cue->text),
                  label.has_text && label.words.count ? ORDER_CERTAIN : ORDER_FAINT);
        has_words |= text_has_letters(cue->text);
    }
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
