/*
 * Tells a failing URL from a failing origin. After several failures in a row, the origin gets only a probe: a
 * request for a page that has worked. The failed pages are held meanwhile. If the probe fails too, it is
 * repeated until the origin is back, and their failures do not count as tries.
 */
#pragma once

#include "request/page.h"

/* The first such URL becomes the origin's probe. An origin that has none is not waited for. */
void outage_note_good_page(struct network *network, struct origin_queue *queue, const struct url *url);
/* How many of the origin's requests have failed so far. */
uint64_t outage_failures(const struct origin_queue *queue);
/* Takes note of an answer. If true, the page is passed to page_deliver() later. */
bool outage_holds(struct page *page);
/* Why the origin gets no more requests in this run; empty unless it was given up. */
str outage_verdict(const struct origin_queue *queue);

/* Delivers all pages that are held, when the network stops. */
void outages_abandon(struct network *network);
void outages_release(struct network *network);
