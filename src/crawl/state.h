/* Opens DIR, its frontier and its output, and brings them in line with today's settings. */
#pragma once

#include "crawl/folder.h"
#include "scope/scope.h"

/* The names of the frontier's metadata. */
#define META_CHECKPOINT "output-mark"
#define META_LOGINS "logins"
#define META_ROUTES "routes"
#define META_MOVES "moved-roots"
#define META_TEMPLATE "template" /* and an origin */
#define META_VARIANTS "volatile-parameters"
#define META_APPLICATIONS "applications"
#define META_SCOPE "scope"
#define META_ACCOUNTS "accounts"
#define META_QUOTA "quota-used"
#define META_LINK_RULES "link-rules"

struct crawl_state {
    struct folder folder;
    struct frontier *frontier;
    struct output *output;
    struct run run;
    struct tally tally; /* as of the last commit */
    str accounts;       /* see copy_owner_check() */
    struct arena arena;
};

/* Close it even if this fails. */
bool state_open(struct crawl_state *state, const struct settings *settings, const struct scope *scope,
                struct error *error);
void state_close(struct crawl_state *state);
/* Leaves the unfinished run with every URL to fetch again. */
bool state_restart_run(struct crawl_state *state, struct error *error);

/* The value lasts as long as the state. */
bool state_read_metadata(struct crawl_state *state, const char *name, str *value, struct error *error);
/* Whether this process goes on with a run that was stopped, and that no other worker is at. */
static inline bool state_resumes_alone(const struct crawl_state *state)
{
    return state->run.is_resumed && !state->run.is_joined && !state->run.is_finished;
}
