/* The links that a page's scripts make: click handlers, redirects, and what is loaded into the page. */
#pragma once

#include "extract/html/compound.h"
#include "extract/script/addresses.h"

#define DOUBTFUL_LINK (LINK_SCRIPTED_METHOD | LINK_UNPROVEN)

/* A link that only the whole page can settle. */
struct open_question {
    uint32_t offset; /* the link's */
    str callee;      /* which a script of the page may define; empty for a redirect on a condition */
};

/* Zeroed but for `references`, it is ready. */
struct script_reader {
    struct references *references;
    script_address_list addresses;
    VEC(str) scripts;
    VEC(struct open_question) questions;
    str confirming_element; /* its hx-confirm holds for all that it contains */
    uint32_t confirming_depth;
};

void scripted_read_script(struct script_reader *reader, str code);
/* `attributes` starts after the tag's name. True if a click on the element follows one of the new links. */
bool scripted_read_attributes(struct script_reader *reader, const struct token *tag, str attributes);
/* For a tag with hx-confirm, and then for every token while `confirming_depth` is not zero. */
void scripted_track_confirm(struct script_reader *reader, const struct token *token);
/* Has the last reference settled once the whole page is known. */
void scripted_question_last(struct script_reader *reader, str callee);
/* Before the references are resolved. Releases the reader. */
void scripted_finish(struct script_reader *reader, bool page_has_text);
