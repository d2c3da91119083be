/* The state of reading one configuration. Functions that take a loader report failure in its `error`. */
#pragma once

#include "base/map.h"
#include "config/values.h"

/* What a `struct config` owns. */
struct config_memory {
    struct arena arena;
    VEC(struct regex *) regexes;
};

/* Credentials for one origin: a `sites` entry, a Nutch form, a netrc machine or a URL's userinfo. */
struct site_options {
    struct url origin;
    struct values values;
    struct identity given; /* its location, and what no option can say */
    bool borrows;          /* it adds to the top level's credentials, where those cover its origin anyway */
};

struct loader {
    struct config *config;
    struct settings *settings;
    struct config_memory *memory;
    struct arena *arena;
    struct error *error;

    struct values values; /* the top level */
    VEC(struct site_options *) sites;
    struct map site_origins;                   /* to its site */
    VEC(struct origin_pattern) start_origins;  /* those that the top level's credentials cover */
    VEC(struct origin_pattern) listed_origins; /* those from a list of several domains, which they do not */
    struct map started, warned;                /* sets, against repeats */

    struct chain imported;       /* RDF's and Nutch's filters, which hold for every start URL */
    bool replaces_default_scope; /* by `imported` */
};

/* A usage fault, and false. */
#define refuse(loader, ...) fail_with((loader)->error, FAULT_USAGE, __VA_ARGS__)
#define refuse_at(loader, location, ...) (refuse(loader, __VA_ARGS__) || blame_location(loader, location))
#define refuse_written(loader, written, ...) (refuse(loader, __VA_ARGS__) || blame(loader, written))

/* Both put where the fault lies before the error's text, make it a usage fault, and are false. */
static inline bool blame_location(struct loader *loader, struct source_location location)
{
    loader->error->fault = FAULT_USAGE;
    return location.file && fail_at(loader->error, "%s:%u", location.file, location.line);
}

static inline bool blame(struct loader *loader, const struct written *written)
{
    return fail_at(loader->error, "%s", written->name) || blame_location(loader, written->location);
}

PRINTF_LIKE(2, 3) void warn_at(struct source_location location, const char *format, ...);
/* Once for each name. */
void warn_unused(struct loader *loader, struct source_location location, str name);
/* "; did you mean 'x'?", or `otherwise`. */
const char *advice_from(struct loader *loader, const struct suggestion *suggestion, const char *otherwise);

/* Whether `key` is new to the set, which then has it. */
bool set_add(struct map *set, str key);
/* Where `path` leads when the file `neighbour` names it. "~/" is the home folder. */
const char *path_beside(struct loader *loader, const char *neighbour, str path);

/* Records that the user named this origin. */
void loader_name_origin(struct loader *loader, const struct url *url, bool subdomains);
/* NULL, as a fault, if the origin has one already. */
struct site_options *loader_add_site(struct loader *loader, const struct url *origin,
                                     struct source_location location);
