/* Start URLs, from wherever they are given. */
#pragma once

#include "config/loader.h"

enum {
    SHARED_CHAIN = 0 /* of all start URLs but Harvest's */
};

/* Adds one. A name and password in it become credentials. */
bool roots_add(struct loader *loader, struct written written, size_t chain);
/* Adds those of `urls` or --root, and of the --input lists. */
bool roots_add_given(struct loader *loader);
