/* Shared by report.c (the sink, and report.html), report_index.c (index.html) and report_parts.c. */
#pragma once

#include "output/html.h"
#include "output/sink.h"

struct report {
    const struct output_dirs *dirs;
    const struct run_info *info;
    struct outfile file;
    struct buf *out; /* what is pending in `file` */
    struct buf scratch;
};

static inline bool has_file(const struct entry *entry)
{
    return entry->version.formats & FORMAT_MIRROR;
}

bool report_begin_page(struct report *report, const char *name, const char *kind, struct error *error);
bool report_end_page(struct report *report, struct error *error);
void report_begin_section(struct report *report, const char *id, const char *heading, const char *note);
void report_end_section(struct report *report);

void report_add_address(struct report *report, str address);
void report_add_url(struct report *report, const struct url *url);
/* The attribute that leads to the entry's file. */
void report_add_href(struct report *report, const struct entry *entry);
/* The last item of a list that shows fewer than `count`. */
void report_add_rest(struct report *report, uint64_t count, size_t shown);
void report_add_totals(struct report *report);

void report_add_gaps(struct report *report);
void report_add_routes(struct report *report);
bool report_write_index(struct report *report, struct error *error);
