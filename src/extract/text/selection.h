/* Chooses a page's content by the page alone, and flags the nodes of its tree so. */
#pragma once

#include "extract/text/tree_builder.h"

/* Flags only what the page itself marks as its content, which keeps all messages on a page without marks. */
void select_marked_content(struct tree_builder *builder);
/* `is_article`: the page says so, and its body is then looked for more strictly. */
void select_content(struct tree_builder *builder, bool is_article);
/* Sets the document's text to what was chosen. It takes the writer's Markdown over. */
void selection_keep_text(const struct tree_builder *builder);
