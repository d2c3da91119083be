#include "frontier/slot_shares.h"

#include <limits.h>

#include "base/mem.h"

struct slot_share slot_share_of(const struct slot_requester *requesters, size_t count, size_t own)
{
    unsigned limit = UINT_MAX;
    unsigned waiting = 0;
    unsigned ahead = 0;
    unsigned held_by_others = 0;
    bool is_exclusive = false;
    for (size_t i = 0; i < count; i++) {
        held_by_others += i == own ? 0 : requesters[i].holding;
        is_exclusive |= requesters[i].is_exclusive;
        if (requesters[i].limit) {
            limit = MIN(limit, requesters[i].limit);
            waiting++;
            if (i < own)
                ahead++;
        }
    }
    if (!waiting || !requesters[own].limit)
        return (struct slot_share){0};
    if (is_exclusive)
        return (struct slot_share){ahead || held_by_others ? 0 : limit, waiting > 1};
    unsigned share = ahead < limit % waiting ? limit / waiting + 1 : limit / waiting;
    return (struct slot_share){MIN(share, limit - MIN(limit, held_by_others)), waiting > limit};
}
