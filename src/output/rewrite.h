/* Makes a page or a style sheet work from disk, by changing the stretches that `extract` found. Pure. */
#pragma once

#include "output/names.h"

struct rewriting {
    str content;
    const struct document *document;
    const struct link_target *targets; /* NULL leaves the links as they stand */
    const struct link_base *base;
    bool drops_base;
    bool declares_charset;
    bool blocks_scripts;
    /* If set, it is called to empty `out` whenever that holds a megabyte. */
    void (*drain)(void *context, struct buf *out);
    void *context;
};

void rewrite(const struct rewriting *rewriting, struct buf *out);
