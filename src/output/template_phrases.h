/*
 * What a template says below the title. A short reply may have the very path of a footer, or stand in a box
 * that is empty on most pages, so there an element is template only while it has its usual words. Pure.
 */
#pragma once

#include "output/template.h"

/* Sets `phrases` and each path's `names`, and removes the paths that have no usual words. */
void template_learn_phrases(struct template *template, const struct page_tree *pages, size_t count);
/* Whether an element with this path and this Markdown says nothing of its own. */
bool template_expects(const struct template *template, const struct template_path *path, str markdown);
/* Whether an element that many pages have now says something else on most of them. */
bool template_is_reworded(const struct template *template, const struct page_tree *pages, size_t count);
