/* Which attributes of which tags hold references. */
#pragma once

#include "extract/links.h"

#define LINK_ATTRIBUTES \
    (HAS(HREF) | HAS(XLINK__HREF) | HAS(SRC) | HAS(SRCSET) | HAS(IMAGESRCSET) | HAS(DATA_SRC) | \
     HAS(DATA_SRCSET) | HAS(DATA_LAZY_SRC) | HAS(DATA_ORIGINAL) | HAS(POSTER) | HAS(DATA) | \
     HAS(BACKGROUND) | HAS(ACTION) | HAS(FORMACTION) | HAS(CONTENT) | HAS(STYLE))

void add_tag_references(struct references *references, const struct token *tag);
/* For the content of a style element. */
void add_style_references(struct references *references, str css);
/* Whether its attributes tell a script to ask first, or to send something other than a GET. */
bool tag_has_scripted_method(const struct token *tag);
/* A click on such a control changes what it shows, and its address tells the server. */
bool tag_holds_state(const struct token *tag);
bool tag_is_button(const struct token *tag);
bool tag_is_submit_button(const struct token *tag);
/* Its onclick, or else its javascript: address; undecoded, and empty if it has neither. */
str tag_click_script(const struct token *tag, str attributes);

static inline bool is_script_url(str href)
{
    return href.len && ascii_lower(href.ptr[0]) == 'j' && str_starts_nocase(href, S("javascript:"));
}

/* Whether only a script can answer a click on this anchor. */
static inline bool tag_leads_nowhere(const struct token *anchor)
{
    str href = trimmed(token_value(anchor, ATTRIBUTE_HREF));
    return !href.len || (href.len <= 2 && str_is_one_of(href, "# #!")) || is_script_url(href);
}
