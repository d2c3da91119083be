/* Has the tokens of an application's scripts masked, wherever they show. */
#pragma once

#include "base/str.h"

/* A value that a page keeps under `name`. */
void tokens_mask_stored(str name, str value);
/* A header of a script's request. */
void tokens_mask_sent(str name, str value);
/* An answer in JSON. A mere "token" may be a record's id, so it counts only in the answer to a login. */
void tokens_mask_received(str body, bool answers_login);
