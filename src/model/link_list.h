/*
 * A page's links as one packed blob: an item for each link of its document, in order, at about three bytes
 * each. Fixing links, shortening depths and the broken-link report all read it.
 */
#pragma once

#include "model/entry.h"

/* A page in the mirror that says why a link's target was not copied. The state stores the numbers. */
enum notice {
    NOTICE_NONE,
    NOTICE_ACTION,
    NOTICE_FORM,
    NOTICE_COUNT,
};

/* What a link was made to open in the mirror. */
struct destination {
    url_id id;      /* the stored URL, past any redirects; 0 if the link opens no copy */
    uint8_t suffix; /* of that URL's file */
    uint8_t notice; /* enum notice: what it opens whenever there is no copy, instead of the live site */
};

struct link_item {
    url_id id; /* 0 for an invalid reference */
    enum role role;
    struct destination written;
};

void link_list_add(struct buf *list, const struct link_item *item);
/* False after the last item. */
bool link_list_next(str *rest, struct link_item *item);
size_t link_list_count(str list);

/* Whether both open the same. */
static inline bool destination_eq(struct destination a, struct destination b)
{
    return a.id == b.id && (a.id ? a.suffix == b.suffix : a.notice == b.notice);
}
