/* What a link's label says by itself, before it is compared with others. */
#pragma once

#include "model/document.h"

enum {
    MAX_COUNT_DIGITS = 3
};

enum label_kind {
    LABEL_NONE,    /* it is no anchor */
    LABEL_ICON,    /* an anchor without text */
    LABEL_PICTURE, /* the same around an image, which may be the record's own */
    LABEL_ONWARD,  /* next, more, an arrow */
    LABEL_NUMBER,  /* one that its address has too */
    LABEL_COUNT,   /* any other number */
    LABEL_FILE,    /* a file's name */
    LABEL_TEXT,
};

/* `next` is the link after it, or NULL. */
enum label_kind label_kind_of(const struct link *link, const struct link *next);
/* A hash of what a person sees of it, which is the same for all links of one control. It is stored. */
uint32_t label_key_of(const struct link *link, const struct link *next);
/* Whether the first number of its label is one of its address. */
bool label_number_is_in_address(const struct link *link);
/* A hash of its origin and of its label without the digits. */
uint64_t label_words_key(const struct link *link);
/* Whether its text, caption or icon is known to read. */
bool label_reads(const struct link *link);
/* Whether it holds a year or a time of day. */
bool label_is_dated(const struct link *link);
/* Whether it starts or ends like a pager's: "Next page (Zebra)". */
bool label_leads_on(str label);
/* By the extension at the end of a label or an address. */
bool name_is_picture(str name);
