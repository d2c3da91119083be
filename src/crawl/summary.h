/* What a crawl came to, for its closing words and its exit code. */
#pragma once

#include "base/map.h"
#include "frontier/frontier.h"

/* URLs that have something in common: a reason, or a directory. */
struct group {
    str name;
    str example;
    uint64_t count;
};

typedef VEC(struct group) group_list; /* the largest first */

enum {
    MAX_EXAMPLES = 10
};

/* A count of URLs, and the first of them. */
struct examples {
    uint64_t count;
    str urls[MAX_EXAMPLES];
};

struct summary {
    struct tally tally;
    double seconds;
    uint64_t bytes, logins;
    uint64_t changes[CHANGE_GONE + 1];
    uint64_t starts_locked_out; /* start URLs that asked for a login which we did not have */
    uint64_t empty_pages;       /* that look empty without JavaScript */
    uint64_t pruned;
    bool has_stored; /* more than sitemaps */

    str start_problem;  /* the URL that the first start URL leads to, and why it is not stored; or empty */
    bool is_start_told; /* as an error, when it happened */

    struct examples pages_with_keys; /* that seem to show a key which hallpass does not know */
    group_list skipped, failed;      /* by reason */
    group_list directories_left_out; /* by the directory rule */
    struct arena arena;
};

/* Counts names, up to a bound on how many differ. A zeroed one is ready. */
struct grouping {
    struct map by_name;
};

void grouping_count(struct grouping *grouping, str name, str example);
/* Moves the groups to `groups`, in `arena`. */
void grouping_finish(struct grouping *grouping, struct arena *arena, group_list *groups);

void summary_release(struct summary *summary);
