/* Cookies that a user brings along. */
#pragma once

#include "config/loader.h"

/* Adds the live cookies for the identity's origins from a cookies.txt or a JSON export. */
bool cookies_import(struct loader *loader, struct identity *identity, const struct written *file);
/* Adds a Cookie header's pairs for each of the identity's hosts, or for the one that it was copied from. */
bool cookies_from_header(struct loader *loader, struct identity *identity, const struct value *header);
