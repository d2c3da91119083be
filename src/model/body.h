/* Bytes of any size: in memory while they are few, and in a file of the spool folder after that. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/hash.h"

enum {
    BODY_MEMORY_LIMIT = 4 << 20
};

/* A zeroed body is empty and ready. One thread at a time may use it. */
struct body {
    uint64_t size;
    struct buf memory; /* all the bytes, unless there is a `path` */
    char *path;
    int fd; /* of `path`, while the body is being written */
    bool is_open;
    bool is_mapped;            /* `memory` shows the file, and cannot be written */
    bool wants_hash;           /* set while it is empty, it spares body_hash() a second reading of the file */
    struct XXH3_state_s *hash; /* of what has been written to the file, if that is wanted */
    struct body_writer *writer; /* set while it is written in the background */
};

bool body_append(struct body *body, str bytes, const char *spool, struct error *error);
/* Moves the bytes to a file now, to save memory. A loaded body stays readable. */
bool body_spill(struct body *body, const char *spool, struct error *error);
/* From now on another thread writes to its file. Until body_flush(), it may only be appended to. */
void body_write_in_background(struct body *body);
bool body_flush(struct body *body, struct error *error);
/* Ends the writing, so that a waiting body holds no descriptor. */
void body_seal(struct body *body);

/* Gives the bytes to `take`, a piece at a time, until it returns false, having set `error`. */
typedef bool body_reader(void *context, str piece, struct error *error);
bool body_read(const struct body *body, body_reader *take, void *context, struct error *error);
bool body_hash(const struct body *body, struct hash128 *hash, struct error *error);
/* Makes all the bytes readable in `memory`. The file stays. */
bool body_load(struct body *body, struct error *error);
/* The same in `view`, for the moment only, so that it never counts as memory that the crawl holds. */
bool body_open_view(const struct body *body, struct body *view);
void body_close_view(const struct body *body, const struct body *view);
/* Gives back the memory that reading a loaded file has taken. Its bytes stay readable where they are. */
void body_shed(const struct body *body);

/* Removes the file too, unless someone has moved it away. */
void body_release(struct body *body);
