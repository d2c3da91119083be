#pragma once

#include <stdlib.h>
#include <uv.h>

/* A uv_close_cb for a handle whose `data` is the block that holds it. */
static inline void free_handle_data(uv_handle_t *handle)
{
    free(handle->data);
}
