/* Finds the element in which a page's running text is densest, and guesses from there what is furniture. */
#pragma once

#include "extract/text/tree_builder.h"

/* Keeps an article's body alone, without its captions and promotions. False if the page has no such body. */
bool flag_article_body(struct tree_builder *builder);
/* Drops only blocks of links: those that are named as navigation, and those away from the title and the text.
 */
void flag_navigation(struct tree_builder *builder);
