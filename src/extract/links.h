/* From references as a body spells them to the document's links. */
#pragma once

#include "extract/source.h"

/* Resolving has to wait for the end of the page, because a <base> holds for what comes before it too. */
struct reference {
    str text; /* a stretch of the body, undecoded */
    str label;
    str address; /* decoded and lasting, where `text` does not spell it as its syntax says; else empty */
    uint8_t role, syntax; /* as in a link */
    uint16_t flags;
};

/* Zeroed but for `source`, it is ready. */
struct references {
    struct source *source;
    VEC(struct link) list; /* as yet without their URLs: `url.href` holds a reference's `address` */
};

/* In the order of their offsets. False if the reference is left out. */
bool references_add(struct references *references, struct reference reference);
void references_add_css(struct references *references, str css);
/* Puts those from `start` on, which were added out of order, into order. */
void references_sort(struct references *references, size_t start);
/* NULL if none has this offset. */
struct link *references_find(const struct references *references, uint32_t offset);
/* The lasting, decoded text of one that has not been resolved. */
str references_address(struct references *references, const struct link *link);
/* Sets the document's links, which take `references` over. */
void references_resolve(struct references *references);

/* The lasting value of a script's string, which is a stretch of the body. */
str script_string_value(struct source *source, str raw, enum text_context context, bool is_in_url);
/* A script file's relative address is from a page that is not known. That mostly lies beside its folder. */
str script_address_from_page(struct source *source, str address);

/* Resolves an attribute's undecoded value against the source's base. */
enum url_result resolve_attribute(struct source *source, str raw, struct url *url, struct url_extras *extras);

/* Adds a link that cannot be rewritten to the document, if `text` is a URL that can be fetched. */
bool add_listed_link(struct source *source, str text, enum role role);
/* The same for a header's link, once the body has been read. A page's copy gets an element for it. */
bool add_header_link(struct source *source, str text, enum role role, uint16_t flags);
/* Counts a URL against EXTRACT_URL_BYTES_LIMIT. False, once that is used up. */
bool afford_url(struct source *source, const struct url *url);
