/* Addresses that a script of the site, or htmx, takes from an attribute. */
#pragma once

#include "extract/links.h"
#include "extract/script/effects.h"

#define DOUBTFUL_LINK (LINK_SCRIPTED_METHOD | LINK_UNPROVEN)

/* Zeroed, it is ready. */
struct declared_reader {
    str confirming_element; /* its hx-confirm holds for all that it contains */
    uint32_t confirming_depth;
    struct opened_data opened; /* the attribute whose address a listener of the page opens */
};

/* `attributes` are all of the tag's, and `attribute` is one of them. */
void declared_read_attribute(const struct declared_reader *reader, struct references *references,
                             const struct token *tag, str attributes, const struct html_attribute *attribute);
/* Whether the attribute has htmx request the anchor's address, and change no more than the anchor. */
bool declared_requests_href(const struct token *anchor, str attributes,
                            const struct html_attribute *attribute);
/* For a tag with hx-confirm, and then for every token while `confirming_depth` is not zero. */
void declared_track_confirm(struct declared_reader *reader, const struct token *token);
