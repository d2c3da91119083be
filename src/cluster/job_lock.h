/* Something that one worker of a job may do at a time. */
#pragma once

#include "frontier/shared.h"

/* Set `name`, and zero the rest. */
struct job_lock {
    const char *name;
    bool is_ours;
    bool is_in_line; /* as the job last heard */
    size_t place;    /* of its bid in the meeting that is under way, from 1; 0 for none */
};

/* A turn that is wanted again, and is not in use, goes to the others first. */
static inline void job_lock_request(struct job_lock *turn, bool is_wanted, bool is_in_use, struct sync *sync,
                                    struct arena *arena)
{
    turn->place = 0;
    if (!is_wanted && !turn->is_in_line)
        return;
    VEC_PUSH_IN(arena, &sync->slot_requests,
                (struct slot_request){.name = str_of(turn->name),
                                      .limit = is_wanted,
                                      .holding = is_wanted && is_in_use,
                                      .yields = is_wanted && turn->is_ours && !is_in_use});
    turn->place = sync->slot_requests.count;
    turn->is_in_line = is_wanted;
}

/* Whether a further use may begin. A turn that others wait for is not prolonged. */
static inline bool job_lock_take_grant(struct job_lock *turn, const struct sync *sync)
{
    const struct slot_request *slot_request =
        turn->place ? &sync->slot_requests.items[turn->place - 1] : NULL;
    turn->is_ours = slot_request && slot_request->granted;
    return slot_request && slot_request->granted && !(slot_request->holding && slot_request->is_contested);
}
