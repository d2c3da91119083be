/* What a back end provides. Each call means what its namesake in frontier.h does; batches are never empty. */
#pragma once

#include "frontier/record.h"
#include "frontier/shared.h"

typedef VEC(struct entry) entry_list;

/* A back end serves only these, each with URLs of just its `priority`. */
static inline bool lease_request_is_open(const struct lease_request *request)
{
    return !request->leased && request->priority <= request->max_priority;
}

struct backend {
    void (*close)(struct frontier *frontier);
    void (*interrupt)(struct frontier *frontier); /* NULL if no call ever waits */
    bool (*commit)(struct frontier *frontier, struct error *error);
    bool (*commit_unsynced)(struct frontier *frontier, struct error *error); /* NULL if that is no quicker */
    bool (*begin_run)(struct frontier *frontier, struct run *run, struct error *error);
    bool (*end_run)(struct frontier *frontier, struct error *error);
    bool (*add)(struct frontier *frontier, struct add_request *const *additions, size_t count,
                struct error *error);
    bool (*list_origins)(struct frontier *frontier, origin_visitor *visit, void *context,
                         struct error *error);
    bool (*lease)(struct frontier *frontier, struct lease_request *requests, size_t count,
                  lease_visitor *take, void *context, struct error *error);
    bool (*check_limits)(struct frontier *frontier, struct limit_check *const *checks, size_t count,
                         struct error *error);
    bool (*complete)(struct frontier *frontier, const struct entry *const *entries, size_t count,
                     struct error *error);
    bool (*amend)(struct frontier *frontier, const struct entry *const *entries, size_t count,
                  struct error *error);
    bool (*require_formats)(struct frontier *frontier, unsigned formats, unsigned stale, struct error *error);
    bool (*get)(struct frontier *frontier, const url_id *ids, size_t count, struct arena *arena,
                struct entry *entries, struct error *error);
    /* Appends a bounded number of the entries that follow `after`, and none at the end. All is in `arena`. */
    bool (*read_page)(struct frontier *frontier, url_id after, bool with_links, struct arena *arena,
                      entry_list *page, struct error *error);
    bool (*tally)(struct frontier *frontier, struct tally *tally, struct error *error);
    bool (*read_metadata)(struct frontier *frontier, bool is_own, str name, struct buf *value,
                          struct error *error);
    bool (*write_metadata)(struct frontier *frontier, bool is_own, str name, str value, struct error *error);

    /* NULL unless it is shared. */
    bool (*replace_metadata)(struct frontier *frontier, str name, str old, str value, struct error *error);
    bool (*publish)(struct frontier *frontier, const struct message *messages, size_t count,
                    struct error *error);
    bool (*sync)(struct frontier *frontier, struct sync *sync, struct arena *arena, struct error *error);
    bool (*list_workers)(struct frontier *frontier, worker_visitor *visit, void *context,
                         struct error *error);
};

/* The first member of each back end's own state. */
struct frontier {
    const struct backend *backend;
    str salt;
};

/* A state folder has one of these. */
#define STATE_FILE "state.db"
#define WORKER_ID_FILE "worker" /* which job it works for, and as whom */

enum {
    /* Of the tables, and of what record.h and rules.h pack. A writer raises the number of an older state,
     * whose records stay readable as they are. */
    STATE_FORMAT = 2
};

struct frontier *sqlite_frontier_open(const char *folder, enum frontier_access access, struct error *error);
struct frontier *postgres_frontier_open(const struct state_settings *settings, const char *folder,
                                        enum frontier_access access, str terms, struct error *error);
