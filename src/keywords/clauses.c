#include "keywords/clauses.h"

#include "keywords/forms.h"
#include "keywords/phrase.h"
#include "keywords/words.h"

#define HARMLESS (KEYWORD_READING | KEYWORD_ONWARD | KEYWORD_PART)

enum {
    MIN_SURE_CONJUNCTION = 3 /* in bytes; "en" and "e" are other words in other languages */
};

static bool has_any(str text, const char *signs)
{
    for (size_t i = 0; i < text.len; i++)
        if (ascii_is_among(text.ptr[i], signs))
            return true;
    return false;
}

static bool is_verb(str word)
{
    keyword_flags flags = keyword_flags_of(word);
    if (!flags && str_ends(word, S("s"))) /* "marks as seen" */
        flags = keyword_flags_of(str_head(word, word.len - 1));
    return flags & (KEYWORD_COMMAND | KEYWORD_VERB) && !(flags & KEYWORD_OBJECT);
}

str label_second_order(str label)
{
    str rest = label, last = word_next(&rest);
    if (!(keyword_flags_of(last) & (KEYWORD_READING | KEYWORD_ONWARD)))
        return S("");
    /* Until the first verb has an object, "and" can only join another verb to it. */
    bool has_object = false, starts_clause = false, is_joined = false;
    for (str word; (word = word_next(&rest)).len; last = word) {
        str gap = str_between(last.ptr + last.len, word.ptr);
        bool is_conjunction = text_mentions(word, WORDS_CONJUNCTION);
        is_joined |= has_any(gap, "&+") || (is_conjunction && word.len >= MIN_SURE_CONJUNCTION);
        starts_clause |= is_joined || is_conjunction || has_any(gap, ",;(");
        keyword_flags flags = keyword_flags_of(word);
        if (is_conjunction || !text_has_letters(word) || flags & (KEYWORD_FILLER | KEYWORD_POINTER))
            continue;
        if ((starts_clause && is_verb(word)) || (is_joined && !has_object && !(flags & HARMLESS)))
            return str_between(word.ptr, label.ptr + label.len);
        has_object |= !(flags & HARMLESS) || flags & KEYWORD_PART;
        starts_clause = is_joined = false;
    }
    return S("");
}
