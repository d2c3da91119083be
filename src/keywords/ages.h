/* Ages such as "5 minutes ago", which change while nobody touches the page. Pure. */
#pragma once

#include "base/arena.h"
#include "base/str.h"

/* The Markdown without them: a copy in `arena`, or itself if it has none. */
str markdown_without_ages(struct arena *arena, str markdown);
