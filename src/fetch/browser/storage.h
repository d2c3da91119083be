/* What a page keeps in localStorage, sessionStorage and IndexedDB. */
#pragma once

#include "fetch/browser/devtools.h"
#include "url/url.h"

/* Has the tokens in its web storage masked, before the reply to any later command of that session. */
void storage_mask_tokens(struct devtools *devtools, const char *session);

/* Pass the reply to storage_take(). */
void storage_read(struct devtools *devtools, const char *session, devtools_reply *reply, void *context);
/* If the page was on `site`, masks its tokens and replaces `storage` with all that it keeps, as JSON, or
 * nothing. */
void storage_take(json_t *result, const struct url *site, struct buf *storage);

/* The reply's value is the page's storage for a replay, as JSON, or an empty text. */
void storage_read_for_replay(struct devtools *devtools, const char *session, devtools_reply *reply,
                             void *context);

/* Gives it to the tab's later pages on its origin. A higher `login` replaces what is there, and 0 only adds
 * to it.
 */
void storage_restore(struct devtools *devtools, const char *session, str storage, unsigned login);
