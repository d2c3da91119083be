/* Takes off the content codings that replayers cannot: ReplayWeb.page decodes gzip and br, and only one of
 * them. */
#pragma once

#include "output/output.h"

/* Holds what a changed capture points to. A zeroed one is empty and ready. */
struct decoded_responses {
    struct arena arena;
    VEC(struct response *) all;
};

/* Any thread. */
bool capture_make_replayable(struct capture *capture, const char *spool, struct decoded_responses *decoded,
                             struct error *error);
void decoded_responses_release(struct decoded_responses *decoded);
