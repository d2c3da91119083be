/*
 * Finds each page's newest version among an archive's records. A replay keeps the time of the page that it
 * began on, so from a page that an update left unchanged it would lead to the old site. Such a page therefore
 * needs a revisit record at the time of that update.
 */
#pragma once

#include "output/warc_scan.h"

struct newest_pages;

struct newest_page {
    str url, date, payload_digest, title; /* as in its record */
    str revisit_date;                     /* empty unless it needs a revisit */
};

typedef bool newest_page_visitor(void *context, const struct newest_page *page, struct error *error);

/* The arguments are those of sorter_new(). */
struct newest_pages *newest_pages_new(const char *path, size_t memory);
void newest_pages_free(struct newest_pages *pages);
bool newest_pages_add(struct newest_pages *pages, const struct scanned_record *record, const char *file_name,
                      struct error *error);
/* Ends the adding. The pages come by URL, each valid during the call only. */
bool newest_pages_visit(struct newest_pages *pages, newest_page_visitor *visit, void *context,
                        struct error *error);
