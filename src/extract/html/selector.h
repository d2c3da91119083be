/* CSS selectors (type, id, class, attribute, descendant, child and lists), matched as tags go by. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "extract/html/tokenizer.h"

enum {
    MAX_COMPOUNDS = 64
};

struct selector_test {
    str attribute; /* empty for a test of the tag's name */
    str value;
    char comparison; /* the sign before '=', '=' alone, or 0 if any value will do */
    bool ignores_case;
    uint8_t compound;
};

/* Each set has a bit for each compound, such as "div.note". Zeroed, it matches nothing. */
struct selector {
    VEC(struct selector_test) tests;
    uint64_t first, last; /* of each selector in the list */
    uint64_t children;    /* those that follow a '>' */
};

/* The compounds that an element matches in their context, and those that it or an ancestor does. */
struct selector_state {
    uint64_t own, inherited;
};

/* The error says what is wrong and where. */
bool selector_parse(struct arena *arena, str text, struct selector *selector, struct error *error);
/* `attributes` is the source that follows the tag's name. */
struct selector_state selector_step(const struct selector *selector, struct selector_state parent, str name,
                                    str attributes);

static inline bool selector_matches(const struct selector *selector, struct selector_state state)
{
    return state.own & selector->last;
}
