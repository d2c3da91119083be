/* An answer that would replace or withdraw what an earlier run has stored, as the quarantine sees it. */
#pragma once

#include "crawl/signature.h"
#include "output/output.h"

struct page;
struct task;

enum {
    PROBATION_DAYS = 3 /* outlasts a weekend */
};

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
    struct outline outline;
    struct url target;     /* of a redirect */
    bool is_site_move;     /* a permanent redirect to https, or to the host's www alias */
    bool is_loop;          /* a redirect to itself, which sets no cookie to end that */
    bool is_page;          /* and no file, whose signature is that of its bytes */
    bool mentions_fault;   /* and the copy does not */
    bool has_collapsed;    /* a few words are left of the copy's text */
    bool keeps_lead;       /* it has the copy's title and heading, numbers aside */
    bool looks_written;    /* it keeps that lead or has a title of its own, and shows no sign of a failure */
    bool is_dated_edit;    /* the server says when it was edited, and that is since the copy */
    bool replaces_file;    /* it is a page, and the copy is none */
    bool may_be_unchanged; /* for all that is known of the copy, as when only a token is fresh */

    /* For the quarantine. */
    struct answer_group *group;
    uint64_t arrival; /* how many pages had answered before */
    bool is_inspected;
    bool says_missing; /* see missing_pages.h */
    bool has_second_look;
    bool is_on_probation; /* the copy is kept only until the answer has stood for PROBATION_DAYS */
};

/* The shapes that a page's signature might have. Those of its text and its body are 0 if it has none. */
struct shapes {
    uint64_t of_bytes, of_text, of_body;
    uint64_t with_values; /* the hash of its text's whole signature; 0 likewise */
};

struct comparison {
    bool is_alike; /* the copy is known to have the answer's words */
    uint32_t lead; /* of the copy's outline */
};

/* Any thread. For a parsed success; NULL if the copy is unchanged, or there is none. It is in the task's
 * arena. */
struct revision *revision_of_content(struct task *task, struct output *output);
/* It reads the copy in the mirror, if there is one. */
struct comparison revision_compare(const struct task *task, struct output *output);
/* For a page that is no task's. */
struct shapes revision_shapes(const struct page *page);
/* Sets the revision of a task that has no such success: it got another status, or was refused unasked. */
void revision_settle(struct task *task);
