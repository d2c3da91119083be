/* Something that one worker of a job may do at a time. */
#pragma once

#include "frontier/crew.h"

/* Set `name`, and zero the rest. */
struct turn {
    const char *name;
    bool is_ours;
    bool is_in_line; /* as the job last heard */
    size_t place;    /* of its bid in the meeting that is under way, from 1; 0 for none */
};

/* A turn that is wanted again, and is not in use, goes to the others first. */
static inline void turn_bid(struct turn *turn, bool is_wanted, bool is_in_use, struct meeting *meeting,
                            struct arena *arena)
{
    turn->place = 0;
    if (!is_wanted && !turn->is_in_line)
        return;
    VEC_PUSH_IN(arena, &meeting->bids,
                (struct bid){.name = str_of(turn->name),
                             .limit = is_wanted,
                             .holding = is_wanted && is_in_use,
                             .yields = is_wanted && turn->is_ours && !is_in_use});
    turn->place = meeting->bids.count;
    turn->is_in_line = is_wanted;
}

/* Whether a further use may begin. A turn that others wait for is not prolonged. */
static inline bool turn_take_grant(struct turn *turn, const struct meeting *meeting)
{
    const struct bid *bid = turn->place ? &meeting->bids.items[turn->place - 1] : NULL;
    turn->is_ours = bid && bid->granted;
    return bid && bid->granted && !(bid->holding && bid->is_contested);
}
