/* Divides a limited number of slots among the workers that want them. Pure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct stake {
    unsigned limit, holding; /* as in a bid */
    bool is_exclusive;
};

struct portion {
    unsigned slots;
    bool is_contested;
};

/*
 * The stakes stand in line: shares are even, and those in front get what does not divide. Slots that another
 * still holds are not given, so that the sum never passes the lowest limit.
 */
struct portion divide(const struct stake *stakes, size_t count, size_t own);
