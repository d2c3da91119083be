/* Writes one buffer on a thread of its own while the caller fills the next. */
#pragma once

#include <pthread.h>

#include "base/buf.h"
#include "base/error.h"

enum {
    BACKGROUND_WRITE_SIZE = 1 << 20 /* enough to be worth a thread */
};

/* Set the first two, and zero the rest. It must stay in place while a write runs. */
struct background_write {
    bool (*write)(void *context, str bytes, struct error *error);
    void *context;

    struct buf bytes;
    pthread_t thread;
    bool is_running, has_failed;
    struct error error;
};

/* Waits for the last write, and takes `bytes` in exchange for an empty buffer. */
bool background_write_start(struct background_write *background, struct buf *bytes, struct error *error);
/* Once a write has failed, this and background_write_start() always do. */
bool background_write_await(struct background_write *background, struct error *error);
void background_write_release(struct background_write *background);
