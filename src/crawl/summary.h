/* What a crawl came to, for its closing words and its exit code. */
#pragma once

#include "frontier/frontier.h"
#include "output/statistics.h"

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
    uint64_t starts_locked_out; /* start URLs that asked for a login which we did not have */
    uint64_t empty_pages;       /* that look empty without JavaScript */
    uint64_t pruned;

    str start_problem;  /* the URL that the first start URL leads to, and why it is not stored; or empty */
    str without_login;  /* the origin of a start URL that showed no login for the account; or empty */
    bool is_start_told; /* as an error, when it happened */

    struct examples pages_with_keys; /* that seem to show a key which hallpass does not know */
    struct statistics stats;         /* its arena also holds the text above */
};
