/*
 * Several pages that turn into one answer may have been changed so, or the whole site may have turned since
 * the update began. A page that was sound before them is asked again to tell which.
 */
#pragma once

#include "request/internal_request.h"

struct task;

struct witness {
    struct buf href; /* empty if no page has been sound */
    struct sessions *sessions;
    bool from_public, is_rendered;
    unsigned wants;

    enum {
        WITNESS_UNASKED,
        WITNESS_ASKED,
        WITNESS_SOUND,
        WITNESS_TURNED,
    } state;
    struct witness_request *request;
};

/* Makes the task's page the witness, if its answer is fit for that. */
void witness_choose(struct witness *witness, const struct task *task);
/* For a witness that has not been asked. */
void witness_copy(struct witness *witness, const struct witness *other);
/* Only the first call asks. It has turned if it fails, or if its signature has that `shape`. */
void witness_ask(struct witness *witness, struct network *network, uint64_t shape);
void witness_release(struct witness *witness);
