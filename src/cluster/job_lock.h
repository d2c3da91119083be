/* A lock that one worker of a job holds at a time. */
#pragma once

#include "frontier/shared.h"

/* Set `name`, and zero the rest. */
struct job_lock {
    const char *name;
    bool is_ours;
    bool is_queued;  /* as of the last sync */
    size_t position; /* of its request in the sync that is under way, from 1; 0 for none */
};

/* Whether the job has yet to hear that the lock is now wanted, or no longer. */
static inline bool job_lock_needs_sync(const struct job_lock *lock, bool is_wanted)
{
    return is_wanted != lock->is_queued;
}

/* A lock that is wanted again, and is not in use, goes to the others first. */
static inline void job_lock_request(struct job_lock *lock, bool is_wanted, bool is_in_use, struct sync *sync,
                                    struct arena *arena)
{
    lock->position = 0;
    if (!is_wanted && !lock->is_queued)
        return;
    VEC_PUSH_IN(arena, &sync->slot_requests,
                (struct slot_request){.name = str_of(lock->name),
                                      .limit = is_wanted,
                                      .holding = is_wanted && is_in_use,
                                      .yields = is_wanted && lock->is_ours && !is_in_use});
    lock->position = sync->slot_requests.count;
    lock->is_queued = is_wanted;
}

/* Whether a further use may begin. A lock that others wait for is not prolonged. */
static inline bool job_lock_take_grant(struct job_lock *lock, const struct sync *sync)
{
    const struct slot_request *slot_request =
        lock->position ? &sync->slot_requests.items[lock->position - 1] : NULL;
    lock->is_ours = slot_request && slot_request->granted;
    return slot_request && slot_request->granted && !(slot_request->holding && slot_request->is_contested);
}
