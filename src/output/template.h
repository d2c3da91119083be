/* A site's template: the paths of the elements that its pages have around their content. Pure. */
#pragma once

#include "model/page_tree.h"

enum {
    MIN_TEMPLATE_PAGES = 4,
    MAX_TEMPLATE_PATHS = 256,
    MAX_TEMPLATE_PHRASES = 512,
};

/* These are stored as they are. */
struct template_path {
    uint32_t path;
    uint32_t max_prose;    /* an element with more is something else, that happens to have this path */
    uint8_t is_common;     /* a page with such an element is built on the template */
    uint8_t has_title;     /* an <h1> in it is to be expected */
    uint8_t follows_title; /* so it stands where a reply could, and its words are checked */
    uint8_t names;         /* how many of its phrases differ from page to page */
};

struct template
{
    uint32_t pages;     /* that it was learned from; 0 for no template */
    uint32_t fitting;   /* how many of those are built on it */
    uint32_t extractor; /* that made their trees; see `struct output_settings` */
    uint32_t count, phrase_count;
    struct template_path paths[MAX_TEMPLATE_PATHS]; /* sorted */
    uint32_t phrases[MAX_TEMPLATE_PHRASES];         /* sorted; see template_phrases.h */
};

/* The result depends on the pages alone, and not on their order. */
void template_learn(struct template *template, const struct page_tree *pages, size_t count);
bool template_fits(const struct template *template, const struct page_tree *page);
/* Flags the template's elements as furniture. If the page fits, that replaces what was guessed from it alone.
 */
void template_apply(const struct template *template, struct page_tree *page);

/* NULL if the path is none of the template's. */
const struct template_path *template_find(const struct template *template, uint32_t path);
/* For qsort() and bsearch(), on anything that starts with a uint32_t. */
int template_compare_keys(const void *a, const void *b);

void template_pack(struct buf *out, const struct template *template);
/* Bytes that are no template give an empty one. */
void template_unpack(struct template *template, str bytes);
