/* An HTML page as Markdown and as plain text. */
#pragma once

#include "extract/source.h"

/* After read_page(), whose links it uses. */
void read_page_text(struct source *source, unsigned wants);
