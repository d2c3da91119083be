#include "keywords/phrase.h"

#include "base/mem.h"
#include "keywords/words.h"

#define JOINABLE \
    (KEYWORD_ANY_VERB | KEYWORD_LOGOUT | KEYWORD_READING | KEYWORD_OBJECT | KEYWORD_FILLER | \
     KEYWORD_POINTER | KEYWORD_SETTING | KEYWORD_DISPATCH)

enum {
    MAX_JOINED_LENGTH = 48,
    MAX_JOINED_PARTS = 4,
    MIN_JOINED_PART = 2,
    /* In bytes. So long a verb is not found in another word by chance, as "edit" is in "credit". */
    MIN_DISTINCT_VERB = 6,
};

static const char *end_of(str text)
{
    return text.ptr + text.len;
}

static void add_word(struct phrase *phrase, keyword_flags flags)
{
    if (!phrase->count++)
        phrase->first = flags;
    if (!(flags & JOINABLE))
        phrase->unknown++;
    phrase->last = flags;
    phrase->all |= flags;
}

/* Takes the longest keyword that starts with `word` and ends with a word: "Sign out", "add-on". */
static keyword_flags take_keyword(str word, str *rest)
{
    struct keyword_walk walk = {.rest = str_between(word.ptr, end_of(*rest))};
    keyword_flags longest = 0;
    str ahead = *rest;
    for (keyword_flags flags; (flags = keyword_next(&walk));) {
        while (end_of(word) < walk.rest.ptr)
            word = word_next(&ahead);
        if (!text_has_letters(str_between(walk.rest.ptr, end_of(word)))) {
            longest = flags;
            *rest = ahead;
        }
    }
    return longest;
}

/* Adds the keywords that make up all of `word`, if there are such. A plural's "s" may be left over. */
static bool add_parts(struct phrase *phrase, str word, unsigned max_parts)
{
    if (!text_has_letters(word) || (phrase->last & KEYWORD_OBJECT && str_eq(word, S("s"))))
        return true;
    struct keyword_walk walk = {.rest = word};
    for (keyword_flags flags; max_parts && (flags = keyword_next(&walk));) {
        if (!(flags & JOINABLE) || word.len - walk.rest.len < MIN_JOINED_PART)
            continue;
        struct phrase longer = *phrase;
        add_word(&longer, flags);
        if (add_parts(&longer, walk.rest, max_parts - 1)) {
            *phrase = longer;
            return true;
        }
    }
    return false;
}

/* "deletewidget" and "mylogout", but not "deleted" or "subscriber". */
static bool add_distinct_verb(struct phrase *phrase, str word)
{
    struct keyword_walk walk = {.rest = word};
    for (keyword_flags flags; (flags = keyword_next(&walk));) {
        if (flags & (KEYWORD_COMMAND | KEYWORD_LOGOUT) && word.len - walk.rest.len >= MIN_DISTINCT_VERB &&
            walk.rest.len >= 3 && !str_is_one_of(walk.rest, "ing ings ion ions ment able")) {
            add_word(phrase, flags);
            add_word(phrase, keyword_flags_of(walk.rest));
            return true;
        }
    }
    for (size_t start = 1; start + MIN_DISTINCT_VERB <= word.len; start++) {
        keyword_flags flags = keyword_flags_of(str_skip(word, start));
        if (flags & (KEYWORD_COMMAND | KEYWORD_LOGOUT)) {
            add_word(phrase, keyword_flags_of(str_head(word, start)));
            add_word(phrase, flags);
            return true;
        }
    }
    return false;
}

/* Programmers join words with nothing between, and so do Chinese and Japanese. */
static bool add_joined_words(struct phrase *phrase, str word)
{
    if (word.len > MAX_JOINED_LENGTH)
        return false;
    struct phrase parts = *phrase;
    parts.last = 0;
    if (!add_parts(&parts, word, MAX_JOINED_PARTS))
        return add_distinct_verb(phrase, word);
    *phrase = parts;
    return true;
}

struct phrase phrase_of(str text)
{
    struct phrase phrase = {0};
    for (str word; phrase.count < MAX_PHRASE_WORDS && (word = word_next(&text)).len;) {
        if (word_is_number(word)) {
            phrase.has_number = true;
        } else if (text_has_letters(word)) {
            keyword_flags flags = take_keyword(word, &text);
            if (flags || !add_joined_words(&phrase, word))
                add_word(&phrase, flags);
        }
    }
    return phrase;
}

bool phrase_reads(struct phrase phrase)
{
    bool ends_in_verb =
        (is_plain_verb(phrase.last) || phrase.last & KEYWORD_LOGOUT) && !(phrase.last & KEYWORD_OBJECT);
    return phrase.first & KEYWORD_READING && !ends_in_verb &&
           !(phrase.all & KEYWORD_ERASING && phrase.all & KEYWORD_COMMAND);
}

bool phrase_names_view(struct phrase phrase)
{
    if (phrase_reads(phrase))
        return !phrase_may_end_in_verb(phrase);
    return !(phrase.all & (KEYWORD_ANY_VERB | KEYWORD_LOGOUT)) &&
           (phrase.last & KEYWORD_READING ||
            (phrase.all & KEYWORD_PART && (phrase.count <= 2 || phrase.last & KEYWORD_FILLER)));
}

bool phrase_may_end_in_verb(struct phrase phrase)
{
    return phrase_reads(phrase) && phrase.last & KEYWORD_VERB && !(phrase.last & KEYWORD_OBJECT);
}
