/*
 * Keeps a bad night out of the copy. An answer that would replace or withdraw a copy waits here, with nothing
 * written, until it is clear that it is not what most other pages answer too. Its URL stays pending, so a
 * kill or a refused update leaves the state as it was. docs/internals/updates.md has the rules.
 */
#pragma once

#include "crawl/budget.h"
#include "crawl/revision.h"
#include "crawl/state.h"

/* The answers that are one and the same. */
struct answer_group {
    struct answer_family *family; /* NULL for the groups of faults and of refusals */
    uint64_t answers;
    uint64_t pages;      /* of those, the copy's pages */
    uint64_t turned;     /* of those, the ones that were something else before */
    uint64_t first_hash; /* of the first one's copy */
    bool has_start;
};

enum quarantine_result {
    QUARANTINE_PASSED,
    QUARANTINE_WAITS,
    QUARANTINE_ASK_AGAIN, /* to learn what differs from one request to the next */
};

/* Set the first block, and zero the rest. */
struct quarantine {
    struct network *network;
    struct budget *budget;
    const struct crawl_state *state;
    void (*drop_response)(struct task *task);
    void (*release)(struct task *task);

    uint64_t pages;       /* of the copy, that this run has had in hand */
    uint64_t sound_pages; /* of those, the ones that are unchanged, or changed in a way of their own */
    uint64_t arrivals;    /* answers of such pages */
    struct list recent;   /* the tasks that may still find their like, oldest first */
    struct list alike;    /* those that have, and still hold their response */
    struct list dropped;  /* those that have, and will be requested again */
    size_t memory;        /* of the responses */
    struct answer_group faults, refusals;
    struct map families, groups;
    struct arena arena;
};

/* Counts what an earlier process has done in this run. */
bool quarantine_resume(struct quarantine *quarantine, struct error *error);
void quarantine_release(struct quarantine *quarantine);

/* Whether the entry counts as one of the copy's pages. */
bool quarantine_counts(const struct entry *entry);
/* Any thread. False once the task has been through it, or where the user has asked for the change. */
bool quarantine_applies(const struct quarantine *quarantine, const struct task *task);
/* For a task with a final answer, or that robots.txt refuses. One that waits is later given to `release`. */
enum quarantine_result quarantine_examine(struct quarantine *quarantine, struct task *task);
/* For each task, once its entry is final. */
void quarantine_note_outcome(struct quarantine *quarantine, const struct task *task);
/* Call it in each turn of the loop. */
void quarantine_poll(struct quarantine *quarantine);
/* When no other URL is left: stops the run if the site is not itself, and otherwise releases all tasks. */
void quarantine_decide(struct quarantine *quarantine);
