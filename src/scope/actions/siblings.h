/*
 * What a page's links say about each other, in any language. A route is an address with its ids left blank.
 * Records' links share a route and differ in their labels; a control has the same label on every record.
 * Pure.
 */
#pragma once

#include "model/document.h"

enum link_trait {
    TRAIT_NAME = 1 << 0,          /* one of several on its route, each with a label of its own */
    TRAIT_CONTROL = 1 << 1,       /* its label stands on other URLs of its route too */
    TRAIT_SESSION_TOKEN = 1 << 2, /* nearly every link carries its token, which is thus the session's */
    TRAIT_VARIANT = 1 << 3,       /* this page or a linked one, in another order or with another setting */
    TRAIT_SAME_ROUTE = 1 << 4,    /* as the page itself, as a pager's links have */
    TRAIT_ORDERED = 1 << 5,       /* another link to its URL gives an order */
};

/* The `enum link_trait` bits of each link, in `arena`. It takes time in proportion to their number. */
uint8_t *siblings_compare(struct arena *arena, const struct url *page, const struct link *links,
                          size_t count);
