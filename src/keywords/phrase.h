/* A name or a label, read as keywords: "deleteComment", "mark-all-read", "addtocart", "Assign to me". Pure.
 */
#pragma once

#include "keywords/keywords.h"

enum {
    MAX_PHRASE_WORDS = 12 /* the rest of a longer text is not read */
};

/* A keyword of several words counts as one word. Numbers do not count. */
struct phrase {
    unsigned count;
    unsigned unknown; /* of those, the words that say nothing about commands */
    keyword_flags first, last, all;
    bool has_number;
};

/* `text` is decoded UTF-8. */
struct phrase phrase_of(str text);

/* Whether it starts with a verb that reads. In "list_delete" and "Liste löschen" that is the object. */
bool phrase_reads(struct phrase phrase);

/* Whether it names a way to look at something, and nothing to do: "Print", "Old revisions", "3 comments". */
bool phrase_names_view(struct phrase phrase);

/* Whether it seems to read, but may as well be an object and its verb: "log_clear", "calendar.update". */
bool phrase_may_end_in_verb(struct phrase phrase);

/* Whether `flags` are those of a verb that is rarely a noun. */
static inline bool is_plain_verb(keyword_flags flags)
{
    return flags & (KEYWORD_COMMAND | KEYWORD_VERB) && !(flags & KEYWORD_HOMONYM);
}

/* Whether they are those of a verb that does more than open a form. */
static inline bool acts_at_once(keyword_flags flags)
{
    return flags & KEYWORD_ERASING || (is_plain_verb(flags) && !(flags & (KEYWORD_EDITING | KEYWORD_OBJECT)));
}
