/* The parts of a page: its main content, what surrounds that, and its alerts. */
#pragma once

#include "extract/source.h"
#include "extract/text/writer.h"

/* What an element says of itself. The first three mark the main content, the surest first. */
enum region {
    REGION_MAIN,
    REGION_ARTICLE,
    REGION_NAMED_CONTENT,
    REGION_ALERT,
    REGION_BOILERPLATE, /* menus, footers and the like */
    REGION_UNSEEN,
    REGION_NONE,
};

/* Memory may be read on from the tag up to `readable_end`. */
enum region region_of(const struct token *tag, const char *readable_end);

struct stretch {
    size_t markdown_start, markdown_end, plain_start, plain_end;
};

/* Zeroed, it is ready. Only the outermost elements of each region are recorded. */
struct regions {
    size_t depths[REGION_NONE];
    VEC(struct stretch) stretches[REGION_ALERT + 1];
    size_t prose, prose_inside[REGION_ALERT]; /* bytes of text outside links and furniture */
};

static inline bool region_is_content(enum region region)
{
    return region < REGION_ALERT;
}

/* Returns the region that the element counts as here, which is what to leave. */
enum region regions_enter(struct regions *regions, enum region region, const struct writer *writer);
void regions_leave(struct regions *regions, enum region region, const struct writer *writer);
void regions_count_prose(struct regions *regions, size_t bytes);
/* Sets the document's Markdown, plain text and alerts, and releases `regions`. */
void regions_finish(struct regions *regions, const struct writer *writer, struct source *source);
