/*
 * Keeps a bad night out of the copy. An answer that would replace or withdraw a copy waits here, with nothing
 * written, until it is clear that it is the page itself, and no notice or error. Its URL stays pending, so a
 * kill or a refused update leaves the state as it was. docs/internals/updates.md has the rules.
 */
#pragma once

#include "crawl/answer_groups.h"
#include "crawl/budget.h"
#include "crawl/destinations.h"
#include "crawl/state.h"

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
    struct answer_groups groups;
    struct destinations destinations;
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
/* When no other URL is left: stops the run if the site is not itself, and otherwise releases all tasks. It
 * may first have to ask a page, and must then be called again. */
void quarantine_decide(struct quarantine *quarantine);
