/* netrc files: their `machine` entries, and never `default`. */
#pragma once

#include "config/loader.h"

/*
 * Gives a user to each site that asks for netrc and lacks a password, and makes a site of each start or
 * trusted origin that the top level's netrc has a machine for.
 */
bool netrc_apply(struct loader *loader, const struct identity *top);
