/* The links and images of a page's text, with absolute URLs. */
#pragma once

#include "extract/source.h"
#include "extract/text/writer.h"

/* Finds the document's links again, so that none is resolved twice. Tags must come in order. */
struct targets {
    struct source *source;
    struct writer *writer;
    size_t next_link;
};

/* False if the anchor leads nowhere that a reader could go, and so no link was started. */
bool targets_start_link(struct targets *targets, const struct token *anchor);
void targets_write_image(struct targets *targets, const struct token *image);
