/* The templates of all origins, at the finish: learned from the stored pages where need be, and then looked
 * up. */
#pragma once

#include "output/template.h"
#include "output/text_store.h"

struct templates;

struct templates *templates_new(const struct output_dirs *dirs);
void templates_free(struct templates *templates);
/* After text_store_begin_merge(). A template stays as it is for as long as it serves. */
bool templates_learn(struct templates *templates, struct text_store *store, struct error *error);
/* It lasts until the next call, and is empty if the origin has none. NULL on failure. */
const struct template *templates_get(struct templates *templates, str origin, struct error *error);
