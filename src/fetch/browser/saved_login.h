/* What a kept profile would lose when its browser quits: the session cookies, and the site's sessionStorage.
 */
#pragma once

#include "base/error.h"
#include "fetch/browser/devtools.h"

/* Gives the cookies, and appends the storage as storage_take() made it. NULL if no login is saved there. */
json_t *saved_login_read(const char *profile, struct buf *storage);
bool saved_login_write(const char *profile, json_t *cookies, str storage, struct error *error);
