/* An answer that would replace or withdraw what an earlier run has stored, as the quarantine sees it. */
#pragma once

#include "crawl/signature.h"
#include "output/output.h"

struct task;

enum revision_kind {
    REVISION_CONTENT, /* other content */
    REVISION_EMPTY,   /* no content at all */
    REVISION_FAULT,   /* little more than an error message, under a status of success */
    REVISION_REDIRECT,
    REVISION_REFUSAL, /* an error status, or a ban by robots.txt */
};

struct revision {
    enum revision_kind kind;
    struct signature signature;
    bool mentions_fault; /* and the copy does not */
    bool replaces_file;  /* it is a page, and the copy is none */
    bool
        may_be_unchanged; /* it has the size of a copy whose text is unknown, as when only a token is fresh */

    /* For the quarantine. */
    struct answer_group *group;
    uint64_t arrival; /* how many pages had answered before */
};

/* Any thread. For a parsed success; NULL if the copy is unchanged, or there is none. It is in the task's
 * arena. */
struct revision *revision_of_content(struct task *task, struct output *output);
/* Whether the copy in the mirror has the same words. It reads the file. */
bool revision_is_like_copy(const struct task *task, struct output *output);
/* For a task that has no such success: it got another status, or was refused without a request. */
struct revision *revision_of_withdrawal(struct task *task);
