/* Sorts the answers of an update into those that are one and the same. */
#pragma once

#include "base/map.h"
#include "crawl/revision.h"
#include "crawl/witness.h"

enum {
    MIN_ALIKE = 3 /* fewer pages may have one answer by chance */
};

/* The answers that differ only in their values. */
struct answer_family {
    enum revision_kind kind;
    struct signature first;
    enum {
        PROBE_NONE,
        PROBE_SENT,
        PROBE_DONE
    } probe;
    value_set volatile_values;
    size_t groups;
    struct witness witness; /* the last sound page before the first of them */
};

struct answer_group {
    struct answer_family *family; /* NULL for the group of faults */
    uint64_t answers;
    uint64_t pages;      /* of those, the copy's pages */
    uint64_t turned;     /* of those, the ones that were something else before */
    uint64_t first_hash; /* of the first one's copy */
    bool has_start;
    bool is_spent; /* its one answer has gone on */

    /* What a sample of their copies has shown. */
    unsigned samples;
    bool has_unlike_copy;
    unsigned lost_pages; /* up to MIN_ALIKE: the different pages that the answer has nothing of */
    uint32_t lost_leads[MIN_ALIKE];
};

struct answer_groups {
    struct map families, groups;
    struct map new_leads; /* how many collapsed pages have taken each */
    struct answer_group faults, refusals;
    struct answer_family refusal_family;
    struct witness latest; /* for the next family */
    struct witness last;   /* for the redirects and collapses that are too few for a witness of their own */
    bool start_has_collapsed; /* and has another lead */
    size_t spent;
};

void answer_groups_release(struct answer_groups *groups);
struct answer_family *answer_groups_family(struct answer_groups *groups, const struct revision *revision);
/* Sets the group of the task's revision. Once a family has volatile values, all its groups are new ones. */
void answer_groups_join(struct answer_groups *groups, struct task *task);
/* For a group whose one answer has gone on. Such groups are freed in batches, so that memory stays bounded.
 */
void answer_groups_retire(struct answer_groups *groups, struct answer_group *group);
/* For a task that has no revision, or needs no group. */
void answer_group_count(struct answer_group *group, const struct task *task, bool may_be_unchanged);
/* For a task that has waited to the end. It may read the task's copy. */
void answer_groups_inspect(struct answer_groups *groups, struct task *task, struct output *output);
/* Whether an outage that begins with the last pages, and has no time to repeat itself, could give it. */
bool answer_may_begin_outage(const struct revision *revision);
/* Whether the task's copy is to be kept, by all that is known of its group. The copy has that many `pages`.
 */
bool answer_is_refused(const struct answer_groups *groups, struct task *task, uint64_t pages);
