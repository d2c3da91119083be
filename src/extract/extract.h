/* Bytes to links, forms and text. Pure: any thread may call it. Time and memory are linear in the body. */
#pragma once

#include "model/document.h"
#include "model/exchange.h"

/* Links are always extracted. The rest costs time, and is done when asked for. */
enum extract_want {
    EXTRACT_FORMS = 1 << 0,
    EXTRACT_FINGERPRINT = 1 << 1,
    EXTRACT_TEXT = 1 << 2,
    EXTRACT_HEAD = 1 << 3,     /* of the text, only the title, description and keywords */
    EXTRACT_NO_URLS = 1 << 4,  /* of a page's links, only their offsets and fragments */
    EXTRACT_LABELS = 1 << 5,   /* what anchors say; EXTRACT_FORMS implies it */
    EXTRACT_VERBATIM = 1 << 6, /* of the fingerprint, only the hash that is quick to make */
    /* With EXTRACT_TEXT: the content for an index, with fields and hidden parts, and not what a visitor sees.
     */
    EXTRACT_CONTENT = 1 << 15,
};

enum {
    EXTRACT_VERSION = 6, /* raise it when text comes out better, and the next update makes all text anew */
    EXTRACT_LINK_LIMIT = 1100000,         /* for one body; past this or the next, it `has_too_many_links` */
    EXTRACT_URL_BYTES_LIMIT = 48 << 20,   /* for all of one body's URLs, which a long base multiplies */
    EXTRACT_MEMORY_LIMITED_SHARE = 16,    /* a memory-limited extraction divides those two by this */
    EXTRACT_LINKS_TO_HALVE_TEXT = 200000, /* since they share the memory */
    EXTRACT_TEXT_LIMIT = 16 << 20,        /* past this, it `has_too_much_text` */
    EXTRACT_CONTROL_LIMIT = 50000,        /* forms and their controls on one page */
};

struct extract_input {
    const struct url *url;
    str content_type;       /* the header's value; may be empty */
    str body;               /* without its content coding; at most EXTRACT_SIZE_LIMIT */
    unsigned wants;         /* enum extract_want */
    bool is_sitemap;        /* XML, text or gzip; a sitemap index gives ROLE_SITEMAP links */
    bool is_memory_limited; /* many such may be read at once; see EXTRACT_MEMORY_LIMITED_SHARE */
    struct content_selectors selectors;
    str refresh; /* the Refresh header's value; may be empty */
};

/*
 * What `extract` would take this for. Without a content type, FTP folders and gopher items are told by their
 * URL, and the rest by its extension, else by the body's first bytes.
 */
enum document_kind extract_kind(const struct extract_input *input);

/* The document lives in `arena`, and may point into the body. */
void extract(struct arena *arena, const struct extract_input *input, struct document *document);

/* For XML that `extract` does not read. The document is a zeroed one, and will not point into the body. */
void extract_xml_styles(struct arena *arena, const struct url *url, str body, struct document *document);

/* Adds the next page and the style sheets that Link headers name. The document may be a zeroed one. */
void extract_link_headers(struct arena *arena, const struct url *url, const header_list *headers,
                          struct document *document);

/* A hash of a file without its counters and cursors. 0 if it has so many numbers that they are its data. */
uint64_t extract_shape(str body, enum document_kind kind);

/*
 * Offsets and rewriting need a charset in which ASCII is itself. If this page is in another (UTF-16,
 * ISO-2022-JP), appends it to `out` as UTF-8 with a byte order mark, to replace the body, and returns true.
 */
bool extract_transcode(const struct extract_input *input, struct buf *out);

/* Appends an HTML page with the links of a DOCUMENT_LISTING, which is what the mirror stores for it. */
void extract_listing_page(const struct extract_input *input, struct buf *out);

/* Whether the content of a robots meta element has one of the space-separated words. */
bool extract_robots_forbid(str directives, const char *words_that_do);
