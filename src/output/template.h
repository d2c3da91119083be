/* A site's template: the paths of the elements that its pages have around their content. Pure. */
#pragma once

#include "model/page_tree.h"

enum {
    MIN_TEMPLATE_PAGES = 4,
    MAX_TEMPLATE_PATHS = 256,
};

/* These are stored as they are. */
struct template_path {
    uint32_t path;
    uint32_t max_prose; /* an element with more is something else, that happens to have this path */
    uint16_t is_common; /* a page with such an element is built on the template */
    uint16_t has_title; /* an <h1> in it is to be expected */
};

struct template
{
    uint32_t pages;     /* that it was learned from; 0 for no template */
    uint32_t fitting;   /* how many of those are built on it */
    uint32_t extractor; /* that made their trees; see `struct output_settings` */
    uint32_t count;
    struct template_path paths[MAX_TEMPLATE_PATHS]; /* sorted */
};

/* The result depends on the pages alone, and not on their order. */
void template_learn(struct template *template, const struct page_tree *pages, size_t count);
bool template_fits(const struct template *template, const struct page_tree *page);
/* Flags the template's elements as furniture. If the page fits, that replaces what was guessed from it alone.
 */
void template_apply(const struct template *template, struct page_tree *page);

str template_bytes(const struct template *template);
/* Bytes that are no template give an empty one. */
void template_read(struct template *template, str bytes);
