/* A crawl's statistics for the report and the summary, gathered in one scan and in bounded memory. */
#pragma once

#include "base/map.h"
#include "model/entry.h"
#include "output/route_table.h"

enum {
    MAX_SAMPLED_URLS = 100, /* in one list */
    MAX_REFERRERS = 5,
    BROKEN_FILTER_WORDS = 128,
};

/* A URL as the report lists it: an entry with no strings but its URL. */
struct sample {
    struct entry entry;
    VEC(struct entry) referrers; /* some of the pages that link to a broken URL */
    uint64_t referrer_count;
    url_id last_referrer;
};

struct sampled_group {
    str name;
    uint64_t count, bytes;
    VEC(struct sample) samples; /* the first, by id */
};

struct breakdown {
    struct map by_name;
    VEC(struct sampled_group *) groups; /* after statistics_end(), the largest first */
    struct sampled_group others;        /* all URLs of the groups that came too late to get samples */
    uint64_t count, bytes;
};

/* Zeroed, it is empty and ready. */
struct statistics {
    struct arena arena;
    struct buf name;
    struct breakdown stored;             /* by media type */
    struct breakdown failed;             /* by route and reason */
    struct breakdown forbidden, skipped; /* by reason */
    struct sampled_group changes[CHANGE_GONE + 1];
    struct sampled_group broken;
    /* Each sample of `broken` sets a bit by its id, which spares most links the search among them. */
    uint64_t broken_filter[BROKEN_FILTER_WORDS];
    uint64_t redirects, aliases, queued;
    struct route_table routes;
    struct gaps gaps;
    bool has_content; /* more than sitemaps is stored */
};

void statistics_add(struct statistics *stats, const struct entry *entry);
/* Sorts the groups, and finds the pages that hold the broken links. */
bool statistics_end(struct statistics *stats, const struct catalog *catalog, struct error *error);
void statistics_release(struct statistics *stats);
