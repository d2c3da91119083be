/* Moves each leased URL through its states. It is the only code that changes a task's state. */
#pragma once

#include "crawl/commit.h"
#include "crawl/missing_pages.h"
#include "crawl/outcome.h"
#include "crawl/page_request.h"
#include "crawl/quarantine.h"
#include "crawl/variants.h"

struct pipeline {
    struct network *network;
    struct parts *parts;
    struct sessions *sessions;
    struct render_context *render; /* NULL without --render */
    struct batcher *batcher;
    struct budget *budget;
    struct refill *refill;
    struct admission *admission;
    struct variants *variants;
    struct parser parser;
    struct outcomes outcomes;
    struct missing_pages missing;
    struct linker *linker;
    struct committer *committer;
    struct quarantine quarantine;

    struct list tasks;
    struct list waiting_for_memory;
    uint64_t pages; /* that have reached the sinks */
    struct buf latest_url;
};

/* Frees the tasks that are left. Nothing may be working on them. */
void pipeline_release(struct pipeline *pipeline);

/* On the frontier's thread: appends a task for the entry to `leased`. */
void pipeline_lease(struct pipeline *pipeline, const struct entry *entry, struct list *leased);
void pipeline_start(struct pipeline *pipeline, struct list *leased);
/* Call it in each turn of the loop. */
void pipeline_poll(struct pipeline *pipeline);
/* Logs what each unfinished task waits for. */
void pipeline_log_tasks(const struct pipeline *pipeline);

/* The hooks of the scheduler, the sessions, the committer and the quarantine. */
bool pipeline_send_next(struct origin_queue *queue);
void pipeline_confirmed(struct visit *visit, enum visit_result result);
void pipeline_judge(struct task *task);
void pipeline_committed(struct task *task);
void pipeline_drop_response(struct task *task);
void pipeline_resume_quarantined(struct task *task);
