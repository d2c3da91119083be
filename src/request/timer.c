#include "request/timer.h"

#include "base/mem.h"

struct timer {
    uv_timer_t handle; /* its `data` is the owner */
    void (*fire)(void *argument);
    void *argument;
};

static void on_closed(uv_handle_t *handle)
{
    free(CONTAINER_OF((uv_timer_t *)handle, struct timer, handle));
}

static void on_due(uv_timer_t *handle)
{
    struct timer *timer = CONTAINER_OF(handle, struct timer, handle);
    uv_close((uv_handle_t *)handle, on_closed);
    timer->fire(timer->argument);
}

void timer_start(uv_loop_t *loop, void *owner, uint64_t milliseconds, void (*fire)(void *), void *argument)
{
    struct timer *timer = mem_alloc(sizeof *timer);
    *timer = (struct timer){.handle.data = owner, .fire = fire, .argument = argument};
    uv_timer_init(loop, &timer->handle);
    uv_timer_start(&timer->handle, on_due, milliseconds, 0);
}

static void expire(uv_handle_t *handle, void *owner)
{
    if (handle->type == UV_TIMER && handle->data == owner && uv_is_active(handle))
        uv_timer_start((uv_timer_t *)handle, on_due, 0, 0);
}

void timers_expire(uv_loop_t *loop, void *owner)
{
    uv_walk(loop, expire, owner);
}

static void cancel(uv_handle_t *handle, void *owner)
{
    if (handle->type == UV_TIMER && handle->data == owner && uv_is_active(handle))
        uv_close(handle, on_closed);
}

void timers_cancel(uv_loop_t *loop, void *owner)
{
    uv_walk(loop, cancel, owner);
}
