/* What a link says to a person, by its text, its captions and its icon. Pure. */
#pragma once

#include "keywords/phrase.h"
#include "model/document.h"

/* How surely some words give an order. */
enum order {
    ORDER_NONE,
    ORDER_FAINT,   /* "Archive" */
    ORDER_LIKELY,  /* "Delete old backups", which may be a task's name */
    ORDER_CERTAIN, /* "Delete", "Assign to me" */
};

struct label {
    struct phrase words; /* of its text, or else of its first caption */
    enum order order;    /* the surest that its text or a caption gives */
    bool has_text;       /* that a person sees without pointing at it */
    bool is_blank;       /* an anchor with no words at all */
    bool erases;         /* by its words: it destroys data or logs out */
    keyword_flags icon;
};

struct label label_of(const struct link *link);

/* Whether it may be a record's name: there is more in its text than keywords, or it is the record's number.
 */
bool label_may_be_name(const struct label *label, const struct link *link);
