#include "extract/text/overrides.h"

#include "extract/text/regions.h"

struct override_state overrides_step(const struct content_selectors *selectors, struct override_state parent,
                                     str name, str attributes)
{
    if (selectors->content)
        parent.content = selector_step(selectors->content, parent.content, name, attributes);
    if (selectors->drop)
        parent.drop = selector_step(selectors->drop, parent.drop, name, attributes);
    return parent;
}

unsigned overrides_apply(const struct content_selectors *selectors, struct override_state state,
                         unsigned regions)
{
    if (selectors->drop && selector_matches(selectors->drop, state.drop))
        return REGION_UNSEEN;
    if (!selectors->content || !(state.content.inherited & selectors->content->last))
        return regions;
    return selector_matches(selectors->content, state.content) ? REGION_SELECTED : regions & REGION_UNSEEN;
}
