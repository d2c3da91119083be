#include "model/entry.h"

const char *state_name(enum state state)
{
    static const char *const names[STATE_COUNT] = {
        [STATE_QUEUED] = "queued",   [STATE_STORED] = "stored",       [STATE_REDIRECT] = "redirect",
        [STATE_SKIPPED] = "skipped", [STATE_FAILED] = "failed",       [STATE_FORBIDDEN] = "forbidden",
        [STATE_GONE] = "gone",       [STATE_MENTIONED] = "mentioned",
    };
    return names[state];
}
