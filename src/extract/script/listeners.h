/* Which element a script wires a function to. */
#pragma once

#include "base/arena.h"
#include "extract/script/outline.h"

struct listener_target {
    char sign; /* '#' for an id, and '.' for a class */
    str name;  /* empty if there is no target */
};

/* The element whose click or change calls the function that follows the token at `before`. */
struct listener_target listener_target_after(const struct outline *outline, size_t before);
/* What the listener is called among the page's functions. */
str listener_name(struct arena *arena, struct listener_target target);
