/* What a page says of itself: its language, its author, its date, and whether it is published as an article.
 */
#pragma once

#include "extract/source.h"

/* For <html>, <meta> and <script>. Returns whether the tag presents the page for sharing, as publishers do.
 */
bool metadata_read(struct source *source, const struct token *tag, str attributes);
