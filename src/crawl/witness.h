/*
 * Several pages that turn into one answer may have been changed so, or the whole site may have turned since
 * the update began. A page that was sound before them is asked again to tell which.
 */
#pragma once

#include "crawl/revision.h"

struct pipeline;

struct witness {
    struct buf href; /* empty if no page has been sound */
    uint64_t size;   /* of its copy */
    bool from_public;

    enum {
        WITNESS_UNASKED,
        WITNESS_ASKED,
        WITNESS_FAILED,
        WITNESS_ANSWERED,
    } state;
    int status;
    uint64_t location; /* the hash of where a redirect leads; otherwise 0 */
    bool has_changed;
    struct shapes shapes; /* of a success */
    struct witness_request *request;
};

/* For a witness that has not been asked. */
void witness_set(struct witness *witness, str href, uint64_t size, bool from_public);
void witness_copy(struct witness *witness, const struct witness *other);
/* For a page that has just been sound. It becomes the witness if it is cheap to ask for. */
void witness_choose(struct witness *witness, const struct entry *entry);
/* For one that has a page. Only the first call asks. */
void witness_ask(struct witness *witness, const struct pipeline *pipeline);
/* Whether it has failed, or has changed to a signature of that `shape`. */
bool witness_has_turned(const struct witness *witness, uint64_t shape);
void witness_release(struct witness *witness);
