/* One set of credential options, as a `struct identity`. */
#pragma once

#include "config/loader.h"

struct secret_field header_field(const struct value *header);

/* Whether these options are enough to log in somewhere. */
bool options_have_credentials(const struct values *values);
/* Adds all but the password to an identity that has its origins. */
bool identity_fill(struct loader *loader, struct identity *identity, const struct values *values);
