/*
 * Each URL's final text, which exists only at the finish: its content is cut from the stored tree by the
 * origin's template. Whatever feeds an index takes its text from here, and not from a capture.
 */
#pragma once

#include <openssl/types.h>

#include "output/page_record.h"
#include "output/templates.h"

/* It lasts until the next is made. */
struct page_line {
    bool is_published;
    enum change change;
    str members; /* the JSON members besides its address and its text, each after a comma */
    bool has_text;
    str title, markdown, comments;
    const struct heading_anchor *anchors; /* by offset */
    size_t anchor_count;
};

/* Zeroed, it is ready for page_lines_begin(). */
struct page_lines {
    struct page_line line;
    struct text_store *store;
    struct templates *templates;
    struct page_record record;
    struct tree_cut cut;
};

/* Appends the 32 hex digits by which an index knows the page: the start of its URL's SHA-256. */
void page_add_id(struct buf *out, const EVP_MD *sha256, str url);

/* Any thread. Appends what the store is to keep of the capture: nothing, unless it is a page or a document.
 */
bool page_lines_prepare(const struct capture *capture, const EVP_MD *sha256, struct buf *out,
                        struct error *error);

/* Begins the store's merge. */
bool page_lines_begin(struct page_lines *lines, const struct output_dirs *dirs, struct text_store *store,
                      struct error *error);
/* For every entry of the catalog, by id: sets `line`, and corrects the entry's `change` by it. */
bool page_lines_next(struct page_lines *lines, struct entry *entry, struct error *error);
void page_lines_release(struct page_lines *lines);
