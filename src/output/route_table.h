/* A crawl's URLs by route, for `hallpass routes`, the summary and the report. Its memory is bounded. */
#pragma once

#include "model/route.h"
#include "output/gaps.h"

struct route_row {
    str route;
    enum route_kind kind; /* of most of its URLs */
    str example, label;   /* of the first URL of that kind */
    uint64_t known, stored, skipped, aliases;

    /* The skipped URLs that have the reason of the first, and the options that fetch them. */
    struct gap left_out;
    struct reason reason;

    struct route_share {
        uint64_t count;
        str example, label;
    } shares[ROUTE_KIND_COUNT];
};

/* Zeroed, it is empty and ready. */
struct route_table {
    VEC(struct route_row *) rows; /* after route_table_end(), by kind, and the largest first */
    struct arena arena;
    struct map by_hash;
};

static inline bool route_row_is_elsewhere(const struct route_row *row)
{
    return !str_starts(row->route, S("/"));
}

/* Why its URLs were skipped. Where the row has options, they take the place of the reason's own advice. */
str route_row_cause(const struct route_row *row);

void route_table_add(struct route_table *table, const struct entry *entry);
/* `gaps` has been given the same entries, and holds the rows' options. */
void route_table_end(struct route_table *table, struct gaps *gaps);
void route_table_release(struct route_table *table);
