/*
 * Decides whether a URL is requested: scope, robots.txt, filter commands, limits, the quota and routes.
 *
 * A link is judged by the scope when it is found, so that it can be rewritten and its refusal listed. Its URL
 * is judged in full when it is leased, so that updates obey today's rules and no pending verdict needs
 * storing.
 */
#pragma once

#include "crawl/limits.h"
#include "render/render.h"
#include "routes/routes.h"

struct admission {
    struct network *network;
    struct scope *scope;
    struct routes *routes;
    struct origins *origins;
    const struct budget *budget;
    struct limits limits;

    struct map filter_processes; /* by command */
    struct map postponed;        /* by URL */
};

void admission_release(struct admission *admission);

/* For a link that was found. `origin` is the URL's, or NULL if that may not have been met yet. */
struct verdict admission_judge_link(const struct admission *admission, const struct origin *origin,
                                    struct candidate *candidate);

enum admission_result {
    ADMISSION_GRANTED,
    ADMISSION_REFUSED, /* the ticket's verdict says why */
    ADMISSION_FAILED,  /* its origin's `failure` says why */
    ADMISSION_NEEDS_ORIGIN,
    ADMISSION_NEEDS_FILTER,
    ADMISSION_NEEDS_LIMIT,
};

/* Fills in the ticket of a task that was just leased. */
void admission_init_ticket(struct admission *admission, struct task *task, void (*resume)(struct ticket *));
enum admission_result admission_check(struct admission *admission, struct ticket *ticket);
/* Gets what the check needs, and then calls the ticket's `resume`, perhaps before this returns. */
void admission_wait(struct admission *admission, struct ticket *ticket, enum admission_result need);

/* The render module's `admit` hook, with the admission as its context. */
void admission_check_script(void *context, struct script_request *request);

struct withholding {
    struct reason reason; /* empty if the request may go */
    bool keeps_version;   /* it says nothing against a version that is stored already */
};

/* For the moment of sending, when the most is known of the pages before. */
struct withholding admission_check_last(struct admission *admission, struct task *task);
/* When all else is done: has the URLs that lacked a secret tried again, or else the pages that linked to
 * them; and so those that were left out of a route that has since brought content. */
void admission_repeat_postponed(struct admission *admission);
