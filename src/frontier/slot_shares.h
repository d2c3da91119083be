/* Divides a limited number of slots among the workers that want them. Pure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct slot_requester {
    unsigned limit, holding; /* as in struct slot_request */
    bool is_exclusive;
};

struct slot_share {
    unsigned slots;
    bool is_contested;
};

/*
 * The requesters are in queue order: shares are even, and the first get the remainder. Slots that another
 * still holds are not given, so that the sum never passes the lowest limit.
 */
struct slot_share slot_share_of(const struct slot_requester *requesters, size_t count, size_t own);
