/* What stands for a secret in an address: "masked" and ten hexadecimal digits. Pure. */
#pragma once

#include "base/str.h"

enum {
    PLACEHOLDER_LENGTH = 16
};

struct placeholder {
    char text[PLACEHOLDER_LENGTH + 1];
};

/* Equal arguments give equal placeholders, in every run and release, since the state keeps them. */
struct placeholder placeholder_of(str origin, str name);
/* The offset of the first, or STR_NONE. */
size_t placeholder_find(str text);
