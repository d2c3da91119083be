#include "fetch/browser/moves.h"

#include "base/hash.h"
#include "model/route.h"

enum {
    MOVES_PER_TRIAL = 25, /* of one tab */
    MAX_PLACES = 10000,
};

enum trial_result {
    TRIAL_NONE,
    TRIAL_RUNNING,
    TRIAL_SAME,
    TRIAL_DIFFERENT,
};

struct trial {
    enum trial_result result;
};

uint64_t move_place_of(const struct url *url, str shell)
{
    struct arena arena = {0};
    struct url flat = url_route_as_path(&arena, url);
    flat.query_start = (uint16_t)(flat.path_start + url_directory(&flat).len);
    flat.href.len = flat.query_start;
    uint64_t place = hash64(shell, route_hash(&flat, 0));
    arena_release(&arena);
    return place;
}

static struct trial *trial_for(struct move_trials *trials, uint64_t place)
{
    str key = BYTES_OF(place);
    if (trials->by_place.count >= MAX_PLACES)
        return map_get(&trials->by_place, key);
    struct map_slot *slot = map_put(&trials->by_place, key);
    if (!slot->value)
        slot->value = ARENA_NEW(&trials->by_place.keys, struct trial);
    return slot->value;
}

bool mover_begin(struct mover *mover, struct move_trials *trials, uint64_t place)
{
    struct trial *trial = place && place == mover->place ? trial_for(trials, place) : NULL;
    mover->place = place;
    mover->has_moved = trial && (trial->result == TRIAL_NONE || trial->result == TRIAL_SAME);
    if (mover->has_moved && (trial->result == TRIAL_NONE || ++mover->moves % MOVES_PER_TRIAL == 0))
        mover->trial = trial;
    if (trial && trial->result == TRIAL_NONE)
        trial->result = TRIAL_RUNNING;
    return mover->has_moved;
}

bool mover_accept(struct mover *mover, uint64_t words, bool has_settled)
{
    bool is_as_before = words == mover->last_words;
    mover->last_words = words;
    /* A page that still says what the last one did may not have noticed the move. */
    if (mover->has_moved && (mover->trial || is_as_before || !has_settled)) {
        mover->has_moved = false;
        return false;
    }
    if (mover->trial && mover->trial->result != TRIAL_DIFFERENT)
        mover->trial->result = is_as_before ? TRIAL_SAME : TRIAL_DIFFERENT;
    return true;
}

void mover_end(struct mover *mover)
{
    if (mover->trial && mover->trial->result == TRIAL_RUNNING)
        mover->trial->result = TRIAL_NONE;
    mover->trial = NULL;
}
