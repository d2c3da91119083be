#include "base/background_write.h"

static void *run(void *self)
{
    struct background_write *background = self;
    background->has_failed =
        !background->write(background->context, buf_str(&background->bytes), &background->error);
    return NULL;
}

bool background_write_await(struct background_write *background, struct error *error)
{
    if (background->is_running)
        pthread_join(background->thread, NULL);
    background->is_running = false;
    if (background->has_failed)
        *error = background->error;
    return !background->has_failed;
}

bool background_write_start(struct background_write *background, struct buf *bytes, struct error *error)
{
    if (!background_write_await(background, error))
        return false;
    struct buf spare = background->bytes;
    background->bytes = *bytes;
    *bytes = spare;
    bytes->len = 0;
    background->is_running = pthread_create(&background->thread, NULL, run, background) == 0;
    if (!background->is_running)
        run(background);
    return true;
}

void background_write_release(struct background_write *background)
{
    background_write_await(background, &(struct error){0});
    buf_release(&background->bytes);
}
