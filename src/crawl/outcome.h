/* What a response, or a refusal, means for a task's entry. Each function gives the task's next state. */
#pragma once

#include "crawl/links.h"
#include "crawl/summary.h"

enum {
    MAX_LOGGED_FAILURES = 100 /* the summary and the report have the rest */
};

struct outcomes {
    const struct settings *settings;
    struct linker *linker;
    struct roots *roots;
    struct budget *budget;
    struct vault *vault;
    struct summary *summary; /* which it counts in */

    size_t failures_logged;
    uint64_t failures[MAX_LOGGED_FAILURES]; /* a hash of the route and the reason of each */
    bool has_told_of_quota;
};

/* For a task that ends with no version to store. */
enum task_state outcome_conclude(struct outcomes *outcomes, struct task *task, enum state state,
                                 struct reason reason);
/* For a task that keeps its copy without a request. */
enum task_state outcome_leave_unchecked(struct outcomes *outcomes, struct task *task, struct reason reason);
/* For a task whose session has judged its response. */
enum task_state outcome_judge(struct outcomes *outcomes, struct task *task);
/* Whether its response is a redirect to one of the site's files in storage. Its next request then goes there.
 */
bool outcome_follow_to_storage(struct outcomes *outcomes, struct task *task);
/* Records the task as a redirect to `url`, which stands for it and must outlast it. */
enum task_state outcome_replace(struct outcomes *outcomes, struct task *task, const struct url *url);
/* For a task that is not requested, since it is a variant of `page`. */
enum task_state outcome_alias(struct outcomes *outcomes, struct task *task, const struct url *page);
