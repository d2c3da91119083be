/* From references as a body spells them to the document's links. */
#pragma once

#include "extract/source.h"

/* Resolving has to wait for the end of the page, because a <base> holds for what comes before it too. */
struct reference {
    str text; /* a stretch of the body, undecoded */
    str label;
    uint8_t role, syntax, flags; /* as in a link */
};

/* Zeroed but for `source`, it is ready. */
struct references {
    struct source *source;
    VEC(struct link) list; /* as yet without their URLs */
};

/* In the order of their offsets. False if the reference is left out. */
bool references_add(struct references *references, struct reference reference);
void references_add_css(struct references *references, str css);
/* Sets the document's links, which take `references` over. */
void references_resolve(struct references *references);

/* Resolves an attribute's undecoded value against the source's base. */
enum url_result resolve_attribute(struct source *source, str raw, struct url *url, struct url_extras *extras);

/* Adds a link that cannot be rewritten to the document, if `text` is a URL that can be fetched. */
bool add_listed_link(struct source *source, str text, enum role role);
/* Counts a URL against EXTRACT_URL_BYTES_LIMIT. False, once that is used up. */
bool afford_url(struct source *source, const struct url *url);
