/* Whose copy a folder holds. The state keeps a hash of the user's name for each site, since a name may be a
 * token. */
#pragma once

#include "crawl/state.h"

/*
 * Refuses a run as another user than the copy's, unless changes are accepted. Sets `*record` to what the
 * state should say under META_ACCOUNTS once this run has stored something, or leaves it empty if it says so
 * already.
 */
bool copy_owner_check(struct crawl_state *state, const struct settings *settings, str *record,
                      struct error *error);
