/* What a page says about which page it is, and whether it wants to be indexed. Any thread. */
#pragma once

#include "request/page.h"

/* Cuts a session's id from the page's links, where the same answer sets it as a cookie. */
void page_drop_session_ids(struct page *page);
/*
 * The link to the other address on its origin that it calls canonical, or NULL. If that is its own but for
 * parameters and letter case, it is made a link to follow.
 */
const struct link *page_follow_canonical(struct page *page);
/* By a robots meta element or an X-Robots-Tag header. */
bool page_says_noindex(const struct page *page);
