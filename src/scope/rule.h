/* One filter of a chain, compiled, with its reasons for refusing. */
#pragma once

#include <stdatomic.h>

#include "scope/root_prefixes.h"
#include "scope/scope.h"

struct ready_pattern {
    str reason; /* if it refuses */
    str match_limit_reason;
    atomic_bool has_warned; /* of the match limit; the one thing that judging writes */
};

struct rule {
    const struct filter *filter;
    const struct root_prefixes *prefixes;
    struct reason reason;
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
    struct reason reason;          /* of a refusal */
    const struct pattern *pattern; /* the one that decided, or NULL */
};

/* `filter`, `arena` and `prefixes` must outlast the rule. */
void rule_init(struct rule *rule, const struct filter *filter, struct arena *arena,
               const struct root_prefixes *prefixes);
void rule_release(struct rule *rule);

struct rule_finding rule_apply(const struct rule *rule, const struct candidate *candidate);

enum reason_code filter_reason_code(const struct filter *filter);
/* Appends why the filter refuses, with its location and remedy. `detail` is a command's own words, or empty.
 */
void filter_add_reason(struct buf *out, const struct filter *filter, str detail);
