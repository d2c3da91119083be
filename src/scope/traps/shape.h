/* What a URL has in common with others, as hashes that are the same in every process. */
#pragma once

#include "base/map.h"
#include "url/url.h"

enum {
    SHAPE_SETTING_LIMIT = 32
};

struct shape {
    uint64_t origin;
    uint64_t path;    /* see shape_path() */
    uint64_t pattern; /* of the origin and the path, with numbers and random segments collapsed */
    uint64_t folder;  /* the origin and the path's first directory */
    uint64_t names;   /* of the parameters in any order, with the values of those that choose a view */

    uint64_t settings[SHAPE_SETTING_LIMIT]; /* each name=value, but for session ids */
    unsigned setting_count;

    /* A token is a value or a segment that looks made up for the occasion. */
    uint64_t token_name;     /* 0 if there is none */
    uint64_t without_tokens; /* all the rest of the URL */
    bool has_session;        /* a token that is named as a session's, or says where to go next */
    bool leads_on;           /* that is a whole URL, as on a page that says "You are leaving this site" */

    bool has_number;    /* in the path */
    bool has_record_id; /* a parameter such as pageId=17 */
    bool has_paging;    /* a parameter such as page=2 */
    bool has_sorting;
    uint64_t without_sorting; /* the other settings */
    bool is_dated;
};

void shape_init(struct shape *shape, const struct url *url);

/* The pattern and the names together. */
uint64_t shape_kind(const struct shape *shape);

/* These need no whole shape, and are quick. */
uint64_t shape_origin(const struct url *url);
/* With the origin, and without parameters. */
uint64_t shape_path(const struct url *url);
/* Without parameters, and without a segment that may start a date. */
bool shape_is_plain(const struct url *url);
/* Whether a name without digits stands twice in the URL's path. */
bool shape_repeats_segment(const struct url *url);
