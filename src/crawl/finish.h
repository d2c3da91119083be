/* After the last URL: count, prune, fix links, and write what is made of the whole crawl. */
#pragma once

#include "crawl/aliases.h"
#include "crawl/roots.h"
#include "crawl/state.h"
#include "crawl/summary.h"
#include "session/session.h"

struct finish {
    const struct settings *settings;
    struct crawl_state *state;
    const struct roots *roots;
    const struct sessions *sessions;
    struct summary *summary; /* to which it adds */
    struct run_info info;    /* but for its starts and statistics */
    struct aliases aliases;  /* empty */
};

bool finish_run(struct finish *finish, struct error *error);
