/* The scope, compiled to chains of filters. */
#pragma once

#include "config/loader.h"

#define ASSET_ROLES (ROLE_BIT(ROLE_ASSET) | ROLE_BIT(ROLE_IMAGE))

/* A filter of a kind that an option can ask for, with its usual remedy and exemptions. */
struct filter filter_of_kind(enum filter_kind kind, const char *name, struct source_location location);
/* Appends the regex that `value` holds. */
void filter_add_pattern(struct loader *loader, struct filter *filter, const struct value *value, bool allows);
/* Whether --assets lets assets come from anywhere. */
bool assets_come_from_anywhere(const struct loader *loader);

/* Adds the default scope where nothing replaces it, and the options on top of every chain. */
void chains_complete(struct loader *loader);
