/* Finds the links in a file of the mirror again. They match its stored list by their order. */
#pragma once

#include "crawl/state.h"
#include "model/document.h"

/* Whether the entry has a file whose links can be found. Those of any other come from its headers. */
bool copy_holds_links(const struct entry *entry);
/* Returns the file's content without inlined images, which `document` then describes. Any thread. */
str copy_find_links(const struct entry *entry, str stored, struct arena *arena, struct document *document);

/*
 * Once after an upgrade, has those pages fetched again in which this release finds other links than the one
 * that wrote them. A 304 would hide the new links for good, and the old ones could not be corrected.
 */
bool copies_mark_stale_links(struct crawl_state *state, struct error *error);
