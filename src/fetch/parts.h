/*
 * The folder of unfinished downloads. A part is a file with the start of a body, and a note of the version
 * that those bytes belong to. Parts only save time, so one that cannot be kept or read is dropped without a
 * word. For the network thread.
 */
#pragma once

#include "model/exchange.h"

struct parts;

struct part {
    header_list headers; /* of the answer that began it */
    uint64_t size;
};

/* The folder is made when the first part is. */
struct parts *parts_open(const char *folder);
/* After a complete run, a part that the run did not add to belongs to a URL that needs it no more. */
void parts_remove_unused(struct parts *parts);
/* It takes NULL. */
void parts_free(struct parts *parts);

/* False if the key has none. The part's text is put in `arena`. */
bool parts_find(struct parts *parts, str key, struct arena *arena, struct part *part);
/* Makes the spooled body's file the key's part. The body goes on writing to it. */
bool parts_begin(struct parts *parts, str key, const header_list *headers, struct body *body);
/* Makes the empty body the part's first `size` bytes. */
bool parts_continue(struct parts *parts, str key, uint64_t size, struct body *body);
/* Takes the part's file from the body, which is left empty. Only a synced part outlasts a restart of the
 * machine. */
void parts_keep(struct parts *parts, str key, struct body *body, bool syncs);
/* The body is whole, and keeps the file as its own. */
void parts_complete(struct parts *parts, str key);
void parts_remove(struct parts *parts, str key);
