/* One filter of a chain, made ready to run, with the words in which it refuses. */
#pragma once

#include "scope/clues.h"
#include "scope/root_prefixes.h"
#include "scope/scope.h"

struct ready_pattern {
    const struct clue *clue;
    str reason;         /* if it refuses */
    str gave_up_reason; /* empty until it first hits the match limit */
};

struct rule {
    const struct filter *filter;
    struct arena *arena;
    struct root_prefixes *root_prefixes;
    str reason;
    struct map origins;
    struct ready_pattern *patterns; /* one for each of the filter's */
};

/* What one rule says of one URL. */
struct rule_finding {
    enum outcome {
        OUTCOME_PASSED,
        OUTCOME_EXEMPT,
        OUTCOME_REFUSED,
        OUTCOME_OPEN, /* it depends on robots.txt, a command or a counter */
    } outcome;
    str reason;                    /* of a refusal */
    const struct pattern *pattern; /* the one that decided, or NULL */
};

/* `filter`, `arena` and `root_prefixes` must outlast the rule. */
void rule_init(struct rule *rule, const struct filter *filter, struct arena *arena,
               struct root_prefixes *root_prefixes);
void rule_release(struct rule *rule);

struct rule_finding rule_apply(struct rule *rule, const struct candidate *candidate);

/* Appends why the filter refuses, with its place and remedy. `detail` is a command's own words, or empty. */
void filter_add_reason(struct buf *out, const struct filter *filter, str detail);
