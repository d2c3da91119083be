/* One run of a crawl, and a login by itself. */
#pragma once

#include "crawl/summary.h"
#include "session/session.h"

struct crawl;

enum crawl_stage {
    STAGE_FETCHING,
    STAGE_FINISHING, /* fixing links, and writing what is made of the whole crawl */
};

struct progress {
    enum crawl_stage stage;
    struct run run;
    double seconds;
    uint64_t pages; /* fetched by this process */
    uint64_t bytes;
    uint64_t queued, failed;
    enum login_state login;
    uint64_t logins;
    str latest_url;
};

typedef void progress_observer(void *context, const struct progress *progress);

/* Opens DIR and its state, and requests nothing yet. */
struct crawl *crawl_new(const struct settings *settings, progress_observer *observe, void *context,
                        struct error *error);
void crawl_free(struct crawl *crawl);

/* False if the crawl was stopped before its end. The summary is filled in either way; release it. */
bool crawl_run(struct crawl *crawl, struct summary *summary, struct error *error);
/* Makes crawl_run() return soon, with this fault. A signal handler may call it. */
void crawl_interrupt(struct crawl *crawl, enum fault fault);

/* Logs in at the first start URL, and tells of each step. */
bool crawl_log_in(const struct settings *settings, void (*trace)(void *context, str line), void *context,
                  struct error *error);
