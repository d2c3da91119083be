/* The one pass over an HTML page that finds its links, forms, fingerprint and metadata. */
#pragma once

#include "extract/source.h"

/* `wants` is of enum extract_want. Afterwards the source's base is final. */
void read_page(struct source *source, unsigned wants);
