/* A request for admission: of a task, or of a rendered page's script. */
#pragma once

#include "crawl/filter_process.h"
#include "crawl/origin.h"
#include "frontier/frontier.h"
#include "scope/scope.h"

struct ticket {
    /* What is asked. */
    struct candidate candidate;
    struct origin *origin; /* a script's is NULL until its URL has passed the scope */
    bool from_public;
    const struct entry *entry;  /* a task's; NULL for a script */
    struct origin *page_origin; /* these two for a script */
    str referrer;
    struct arena *arena;
    void (*resume)(struct ticket *ticket); /* called when a wait is over */

    /* What has been found so far. */
    struct verdict verdict;
    bool is_counted;       /* against the limits */
    bool holds_host_place; /* see limits.c */

    /* For the wait that is under way. */
    struct admission *admission;
    struct job job;
    struct filter_question question;
    struct limit_check *limit_check;
    struct entry *referring_entry;
};

static inline struct ticket *ticket_of(struct job *job)
{
    return CONTAINER_OF(job, struct ticket, job);
}

static inline bool ticket_is_for_asset(const struct ticket *ticket)
{
    return role_is_embedded(ticket->candidate.role);
}

static inline void ticket_refuse(struct ticket *ticket, struct reason reason)
{
    ticket->verdict = (struct verdict){.ruling = RULING_REFUSED, .reason = reason};
}
