/* A page, or a piece of one, that stands in an attribute or in a script's string. */
#pragma once

#include "extract/html/compound.h"

/* Makes the reference right for where it stands. False if it is none there. */
typedef bool nested_adapter(struct reference *reference, const struct link *inner);

/* Adds the references of the markup, with their labels if `wants` has EXTRACT_LABELS. Releases `value`. */
void add_nested_references(struct references *references, struct compound value, unsigned wants,
                           nested_adapter *adapt);
