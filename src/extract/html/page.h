/* The one pass over an HTML page that finds its links, forms, fingerprint and metadata. */
#pragma once

#include "extract/links.h"

/* `wants` is of enum extract_want. Afterwards the source's base is final. */
/* Sets the document. A nested source leaves its references unresolved, for the caller to release. */
struct references read_page(struct source *source, unsigned wants);
