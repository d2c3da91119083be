/*
 * What one index may hold of this crawl: each document's id, and the hash of the version that the engine has
 * acknowledged. An id is saved before it is first sent, and forgotten only once its deletion is acknowledged,
 * so no failure or kill leaves a document behind. The journal would not do: it names no chunks, and no line
 * of which only the metadata changed.
 */
#pragma once

#include "base/error.h"
#include "base/map.h"

enum {
    DOCUMENT_ID_LENGTH = 32
};

struct ledger_item {
    char id[DOCUMENT_ID_LENGTH + 1];
    uint64_t acknowledged; /* 0 if the engine may hold any version, or none */
    uint64_t wanted;       /* 0 if it is to be deleted; not saved */
    bool is_deleted;
};

/* Set `path`, and zero the rest. */
struct ledger {
    const char *path;
    struct map items;
    bool is_whole; /* its file was there, and undamaged */
    struct arena arena;
};

bool ledger_load(struct ledger *ledger, struct error *error);
/* Adds the item if it is new. NULL if `id` is none. */
struct ledger_item *ledger_item(struct ledger *ledger, str id);
bool ledger_save(const struct ledger *ledger, struct error *error);
void ledger_release(struct ledger *ledger);

#define LEDGER_EACH(slot, ledger) \
    for (struct map_slot * (slot) = NULL; ((slot) = map_next(&(ledger)->items, slot));)
