#include "frontier/division.h"

#include <limits.h>

#include "base/mem.h"

struct portion divide(const struct stake *stakes, size_t count, size_t own)
{
    unsigned limit = UINT_MAX;
    unsigned requesters = 0;
    unsigned ahead = 0;
    unsigned held_by_others = 0;
    bool is_exclusive = false;
    for (size_t i = 0; i < count; i++) {
        held_by_others += i == own ? 0 : stakes[i].holding;
        is_exclusive |= stakes[i].is_exclusive;
        if (stakes[i].limit) {
            limit = MIN(limit, stakes[i].limit);
            requesters++;
            ahead += i < own;
        }
    }
    if (!requesters || !stakes[own].limit)
        return (struct portion){0};
    if (is_exclusive)
        return (struct portion){ahead || held_by_others ? 0 : limit, requesters > 1};
    unsigned share = limit / requesters + (ahead < limit % requesters);
    return (struct portion){MIN(share, limit - MIN(limit, held_by_others)), requesters > limit};
}
