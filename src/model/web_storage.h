/* What a login in the browser has left in one origin's localStorage, sessionStorage and IndexedDB. */
#pragma once

#include "base/str.h"

struct web_storage {
    str json;       /* as fetch/browser/storage.js makes it; empty if there is nothing */
    unsigned login; /* rises with each login, from 1 */
    str landing;    /* the page at which it ended; empty if that is where it began */
};
