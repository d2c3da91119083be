/* The command line, the environment, YAML and the older tools' files, into one plain `struct settings`. */
#pragma once

#include "base/log.h"
#include "model/settings.h"

enum command {
    COMMAND_CRAWL,
    COMMAND_PREVIEW,
    COMMAND_LOGIN, /* its URL is the only root */
    COMMAND_EXPLAIN,
    COMMAND_STATUS, /* these three have DIR as `settings.output.dir`, which is NULL for a shared job */
    COMMAND_LIST,
    COMMAND_ROUTES,
    COMMAND_SEARCH, /* it has DIR too, and the query as `text` */
    COMMAND_PRINT,  /* --help, --version and the generated references: `text` is the whole result */
};

static inline bool command_reads_state(enum command command)
{
    return command == COMMAND_STATUS || command == COMMAND_LIST || command == COMMAND_ROUTES ||
           command == COMMAND_SEARCH;
}

struct config {
    enum command command;
    struct settings settings;
    struct url subject; /* the URL to explain */
    enum role subject_role;
    uint32_t subject_depth;
    size_t given_root_count; /* the first roots, which no list and no older tool's file gave */
    bool json;
    size_t max_hits;
    str text;
};

/*
 * Reads and checks everything, sets the log level, wipes secrets from `argv`, and asks for a missing password
 * on the terminal if the command needs it. It sends nothing and writes nothing. A fault is FAULT_USAGE.
 */
struct config *config_new(int argc, char **argv, struct error *error);
void config_free(struct config *config);
