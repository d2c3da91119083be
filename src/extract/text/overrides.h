/* What the user's --content and --drop say of each element. */
#pragma once

#include "extract/html/selector.h"
#include "model/document.h"

/* Of an element, with its ancestors. Zeroed, it is that of the document. */
struct override_state {
    struct selector_state content, drop;
};

static inline bool overrides_exist(const struct content_selectors *selectors)
{
    return selectors->content || selectors->drop;
}

struct override_state overrides_step(const struct content_selectors *selectors, struct override_state parent,
                                     str name, str attributes);
/* What becomes of the regions (enum region) that the element has by itself. */
unsigned overrides_apply(const struct content_selectors *selectors, struct override_state state,
                         unsigned regions);
