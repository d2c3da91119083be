/* The scope as data. Options and the files of all three older tools compile to this, and `scope` runs it. */
#pragma once

#include "base/regex.h"
#include "model/document.h"
#include "model/source_location.h"

#define ROLE_BIT(role) (1U << (role))

enum filter_kind {
    FILTER_SCHEME,    /* `number` has a bit for each allowed enum scheme */
    FILTER_REFUSE,    /* refuses all that is not exempt: --assets none, nopictures */
    FILTER_DEPTH,     /* up to `number` */
    FILTER_HOST_LIST, /* `origins`, and with `with_root_origins` those of the chain's roots */
    FILTER_NEVER_UP,  /* on an origin of the chain's roots, under the directory of one of them */
    FILTER_PATTERNS,  /* the first of `patterns` that matches decides, else `allows_by_default` */
    FILTER_ROBOTS,
    FILTER_COMMAND,    /* `command` */
    FILTER_HOST_LIMIT, /* `number` origins for each root; `origins` are free */
    FILTER_URL_LIMIT,  /* `number` URLs for each root */
};

struct pattern {
    const struct regex *regex;
    const char *text; /* as the user wrote it */
    bool allows;
    str host; /* if not empty, the pattern holds on this host alone */
    struct source_location location;
};

struct filter {
    enum filter_kind kind;
    const char *name;   /* as the user knows it: "--exclude", "Depth", "regex-urlfilter" */
    const char *remedy; /* what would admit a refused URL, as "--allow-up"; may be NULL */
    struct source_location location;
    unsigned exempt_roles; /* ROLE_BITs that pass unjudged */
    bool exempts_documents;

    uint64_t number;
    VEC(str) origins; /* as url_origin() writes them */
    bool with_root_origins;
    VEC(struct pattern) patterns;
    bool allows_by_default;
    bool ignores_query;
    const char *command;
};

/* A URL must pass every filter, in order. The frontier always suppresses repeats (Harvest's Visited). */
struct chain {
    VEC(struct filter) filters;
    bool assets_add_depth;
};

struct root {
    struct url url;
    size_t chain; /* an index; roots may share one */
    struct source_location location;
};
