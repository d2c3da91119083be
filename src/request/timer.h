/* One-shot libuv timers that take memory only while they run. They are stopped together, by their owner. */
#pragma once

#include <uv.h>

void timer_start(uv_loop_t *loop, void *owner, uint64_t milliseconds, void (*fire)(void *), void *argument);
/* Makes all of the owner's timers fire in the loop's next iteration. */
void timers_expire(uv_loop_t *loop, void *owner);
/* Run the loop afterwards, to let their handles close. */
void timers_cancel(uv_loop_t *loop, void *owner);
