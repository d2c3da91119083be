/* Sends operations in batches that the engine takes, and notes in their items what it acknowledged. */
#pragma once

#include "push/engine.h"

/* Set the first two, and zero the rest. */
struct batch {
    const struct engine *engine;
    struct api *api;

    VEC(struct operation) operations;
    struct arena documents;
    size_t size;
    size_t refused_size; /* of the smallest request that was too large; 0 for none */

    uint64_t sent, deleted, rejected;
    const char *first_rejection;
};

/* Flush between documents and deletions. */
bool batch_add(struct batch *batch, struct ledger_item *item, str document, struct error *error);
bool batch_flush(struct batch *batch, struct error *error);
void batch_release(struct batch *batch);
