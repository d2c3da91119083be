/* Which attributes of which tags hold references. */
#pragma once

#include "extract/links.h"

#define LINK_ATTRIBUTES \
    (HAS(HREF) | HAS(XLINK__HREF) | HAS(SRC) | HAS(SRCSET) | HAS(IMAGESRCSET) | HAS(DATA_SRC) | \
     HAS(DATA_SRCSET) | HAS(DATA_LAZY_SRC) | HAS(DATA_ORIGINAL) | HAS(POSTER) | HAS(DATA) | \
     HAS(BACKGROUND) | HAS(ACTION) | HAS(FORMACTION) | HAS(CONTENT) | HAS(STYLE))

void add_tag_references(struct references *references, const struct token *tag);
