/* The links that a page's scripts make: click handlers, redirects, and what is loaded into the page. */
#pragma once

#include "extract/html/compound.h"
#include "extract/script/functions.h"

#define DOUBTFUL_LINK (LINK_SCRIPTED_METHOD | LINK_UNPROVEN)

/* Zeroed but for `references`, it is ready. */
struct script_reader {
    struct references *references;
    script_address_list addresses;
    struct script_functions functions; /* of the whole page, once `has_functions` */
    bool has_functions;
    VEC(uint32_t) conditional_redirects; /* their links' offsets */
    str confirming_element;              /* its hx-confirm holds for all that it contains */
    uint32_t confirming_depth;
};

void scripted_read_script(struct script_reader *reader, str code);
/* `attributes` starts after the tag's name. True if a click on the element follows one of the new links. */
bool scripted_read_attributes(struct script_reader *reader, const struct token *tag, str attributes);
/* For a tag with hx-confirm, and then for every token while `confirming_depth` is not zero. */
void scripted_track_confirm(struct script_reader *reader, const struct token *token);
/* What a call in one of the page's handlers does. */
enum callee_meaning scripted_meaning_of(struct script_reader *reader, str callee);
/* Before the references are resolved. Releases the reader. */
void scripted_finish(struct script_reader *reader, bool page_has_text);
