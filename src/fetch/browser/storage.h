/* The tokens that a page keeps in localStorage and sessionStorage. */
#pragma once

#include "fetch/browser/devtools.h"

/* Has them masked, before the reply to any later command of that session. */
void storage_mask_tokens(struct devtools *devtools, const char *session);
