/* What differs between search engines. */
#pragma once

#include "push/api.h"
#include "push/ledger.h"

struct operation {
    struct ledger_item *item;
    str document; /* a line of JSON with its newline; empty to delete */

    /* Results. With none of them it is to be sent again. */
    bool is_done;
    str rejection; /* why the engine will not take this one; in the API's arena */
};

struct engine {
    /* Readies the index as far as the key allows. True if it is known to hold nothing. */
    bool (*prepare)(struct api *api);
    /* The operations either all delete, or all have a document. */
    bool (*send)(struct api *api, struct operation *operations, size_t count, struct error *error);
};

extern const struct engine opensearch_engine, meilisearch_engine;
