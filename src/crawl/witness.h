/*
 * Several pages that turn into one answer may have been changed so, or the whole site may have turned since
 * the update began. A page that was sound before them is asked again to tell which.
 */
#pragma once

#include "model/entry.h"

struct pipeline;

struct witness {
    struct buf href; /* empty if no page has been sound */
    uint64_t size;   /* of its copy */
    bool from_public;

    enum {
        WITNESS_UNASKED,
        WITNESS_ASKED,
        WITNESS_SOUND,
        WITNESS_TURNED,
    } state;
    struct witness_request *request;
};

/* For a page that has just been sound. It becomes the witness if it is cheap to ask for. */
void witness_choose(struct witness *witness, const struct entry *entry);
/* For a witness that has not been asked. */
void witness_copy(struct witness *witness, const struct witness *other);
/* For one that has a page. Only the first call asks. It has turned if it fails, or if it has changed to a
 * signature of that `shape`. */
void witness_ask(struct witness *witness, const struct pipeline *pipeline, uint64_t shape);
void witness_release(struct witness *witness);
