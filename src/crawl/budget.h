/* Back-pressure: what the crawl holds in each stage, and so what may start. model/watermarks.h has the
 * bounds. */
#pragma once

#include <stdatomic.h>

#include "crawl/task.h"

/* Set `quota`, and zero the rest. */
struct budget {
    uint64_t quota; /* --quota, or 0 */
    uint64_t quota_used;
    uint64_t unsettled_bytes; /* of responses that are not judged yet */

    struct task_counts tasks;
    size_t working_memory;
    atomic_size_t parsed_memory; /* the pool adds to it too */
    size_t gathered_memory, committing_memory;
    const struct task *parsed_alone; /* the one task that may take the memory meant for all pages */
    bool should_trim;
};

/* Counts the task in its state. Every change of state lies between these two. */
void budget_remove_task(struct budget *budget, struct task *task);
void budget_add_task(struct budget *budget, struct task *task);
/* On the thread that has the task. */
void budget_count_parsed(struct budget *budget, struct task *task, size_t memory);
void budget_count_unsettled(struct budget *budget, struct task *task, uint64_t bytes);

size_t budget_working_tasks(const struct budget *budget);
/* How many more URLs may be leased. */
size_t budget_lease_room(const struct budget *budget);
bool budget_allows_request(const struct budget *budget);
/* Any thread. Whether pages may still be parsed side by side. */
bool budget_allows_parse(const struct budget *budget);
bool budget_wants_commit(const struct budget *budget);
bool budget_is_over_quota(const struct budget *budget);

/* False while another task is parsed alone, or too much waits for a commit. `task` may be NULL. */
bool budget_grant_parse_alone(struct budget *budget, const struct task *task);
/* Does nothing unless the task has that grant. */
void budget_end_parse_alone(struct budget *budget, const struct task *task);
