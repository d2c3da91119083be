/*
 * What a template says below the title. A short reply may have the very path of a footer, or stand in a box
 * that is empty on most pages, so there an element is template only while it has its usual words. Pure.
 */
#pragma once

#include "output/template.h"

enum {
    MAX_TITLES = 3 /* the site's name may be a heading too */
};

struct page_titles {
    str markdown[MAX_TITLES];
};

struct element_text {
    uint32_t path; /* first, as the key */
    str markdown;
    struct page_titles titles; /* of its page */
};

/* The first of its highest headings. */
struct page_titles page_titles_of(const struct page_tree *page);

/* Sets `phrases` and each path's `names`, and removes the paths that have no usual words. */
void template_learn_phrases(struct template *template, const struct page_tree *pages, size_t count);
/* Whether the element, whose path is one of the template's, says nothing of its own. */
bool template_expects(const struct template *template, const struct element_text *element);
/* Whether an element that many pages have now says something else on most of them. */
bool template_is_reworded(const struct template *template, const struct page_tree *pages, size_t count);
