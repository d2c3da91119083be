/* What the report tells of a crawl, gathered from the catalog in bounded memory. */
#pragma once

#include "base/map.h"
#include "model/entry.h"

enum {
    SAMPLE_LIMIT = 100, /* in one list */
    HOLDER_LIMIT = 5,
};

/* A URL as the report lists it: an entry with no strings but its URL. */
struct sample {
    struct entry entry;
    VEC(struct entry) holders; /* some of the pages that link to a broken URL */
    uint64_t holder_count;
    url_id last_holder;
};

struct sampled_group {
    str name;
    uint64_t count, bytes;
    VEC(struct sample) samples; /* the first, by id */
};

struct breakdown {
    struct map by_name;
    VEC(struct sampled_group *) groups; /* once the survey has ended, the largest first */
    uint64_t count, bytes;
};

/* A zeroed survey is empty and ready. */
struct survey {
    struct arena arena;
    struct buf name;
    struct breakdown stored;                     /* by media type */
    struct breakdown failed, forbidden, skipped; /* by reason */
    struct sampled_group changes[CHANGE_GONE + 1];
    struct sampled_group broken;
    uint64_t redirects, queued;
};

void survey_add(struct survey *survey, const struct entry *entry);
/* Sorts the groups, and finds the pages that hold the broken links. */
bool survey_end(struct survey *survey, const struct catalog *catalog, struct error *error);
void survey_release(struct survey *survey);
