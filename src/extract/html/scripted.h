/* The links that a page's scripts make: click handlers, redirects, and what is loaded into the page. */
#pragma once

#include "extract/html/compound.h"
#include "extract/html/declared.h"
#include "extract/script/functions.h"

/* Zeroed but for `references`, it is ready. */
struct script_reader {
    struct references *references;
    script_address_list addresses;
    struct script_functions functions; /* of the whole page, once `has_functions` */
    bool has_functions;
    bool may_listen;                     /* one of the page's scripts may wire a click to an address */
    VEC(uint32_t) conditional_redirects; /* their links' offsets */
    struct declared_reader declared;
};

/* Before the page's first token. */
void scripted_look_for_listeners(struct script_reader *reader);
/* For a script that is a document of its own. */
void scripted_read_file(struct references *references, str code);
void scripted_read_script(struct script_reader *reader, str code);
/* `attributes` starts after the tag's name. True if a click on the element follows one of the new links. */
bool scripted_read_attributes(struct script_reader *reader, const struct token *tag, str attributes);
/* True if a script wires a click on the element to a new link. */
bool scripted_read_listener(struct script_reader *reader, const struct token *tag);
/* The code that one of the page's scripts wires to the element; or empty. */
str scripted_listener_of(struct script_reader *reader, const struct token *tag);
/* What a call in one of the page's handlers does. */
enum callee_meaning scripted_meaning_of(struct script_reader *reader, str callee);
/* Before the references are resolved. Releases the reader. */
void scripted_finish(struct script_reader *reader, bool page_has_text);
