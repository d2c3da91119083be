/*
 * Four rules, each with its own groups of URLs. A page that brings little is charged to its groups, one that
 * brings new words earns a refund, and a group that runs out of credit is cut off. Each rule judges a URL
 * before its request, and observes what the answer brought.
 */
#pragma once

#include "model/entry.h"
#include "scope/traps/budget.h"
#include "scope/traps/novelty.h"
#include "scope/traps/shape.h"

/* The cost of a page of which a group can afford this many. */
#define ONE_IN(count) (BUDGET_CREDIT / (count))

enum {
    REMEMBERED_ANCESTORS = 3
};

/* The numbers are part of the saved cut-offs. */
enum group_kind {
    GROUP_GROWTH,
    GROUP_TOKEN,
    GROUP_VIEW,        /* one set of parameters on paths of one pattern */
    GROUP_COMMON_VIEW, /* one set of parameters on all pages that exist without them too */
    GROUP_PATH_VIEWS,
    GROUP_SITE_VIEWS,
    GROUP_SERIES,
    GROUP_RECORDS, /* what the pages of a series list */
    GROUP_CALENDAR,
    GROUP_STRAY_GROWTH, /* these two stand in for the trail that an earlier run had */
    GROUP_STRAY_SERIES,
};

/* What is known of the requests so far. */
enum fact {
    FACT_BARE_PATH, /* it was requested without parameters */
    FACT_PATH,      /* with some */
    FACT_READ_PATH, /* the text of one of its pages was read */
    FACT_SETTING,
    FACT_WITHOUT_TOKENS,
    FACT_WITHOUT_SORTING,
};

struct knowledge {
    struct budget budget;
    struct seen requested;
};

/*
 * How a recent page was reached and what it brought, for judging the links that it was the first to hold.
 * It starts as a copy of its referrer's, so a redirect hands everything on.
 */
struct trail {
    url_id id;
    uint32_t depth;
    bool is_known;   /* whether the rest tells what it brought */
    bool is_stray;   /* its referrer's trail is not known, as after a resume */
    bool is_printed; /* its text will be read */

    struct growth_trail {
        uint32_t body;                         /* a hash */
        uint32_t offers[REMEMBERED_ANCESTORS]; /* hashes of the links that lead down; its own first */
        uint16_t length, levels;
        uint8_t run; /* links in a row, each to a longer URL */
        bool is_deeper, is_echo;
    } growth;

    struct variant_trail {
        bool repeats_but_for_token, is_view, has_bare_path, only_reorders;
    } variant;

    struct series_trail {
        uint64_t group; /* that of its barren ancestors; 0 after a page that brought something */
        uint32_t pattern;
        uint8_t run; /* barren pages in a row */
        bool is_listed;
    } series;
};

static inline uint64_t group_of(enum group_kind kind, uint64_t key)
{
    return seen_join(kind, key);
}

/* True if it is new. */
static inline bool learn(struct knowledge *known, enum fact fact, uint64_t key)
{
    return seen_add(&known->requested, seen_join(fact, key));
}

/* Paths that get longer under pages that repeat their parents, and URLs that only ever get longer. */
void growth_follow(struct trail *trail, const struct url *url);
bool growth_is_cut(struct budget *budget, const struct trail *trail, const struct url *url);
void growth_observe(struct trail *trail, const struct entry *entry, const struct document *document);

/* Known URLs under a new token, and views: known paths under a new combination of known parameters. */
void variants_follow(struct knowledge *known, struct trail *trail, const struct shape *shape);
bool variants_token_is_cut(const struct budget *budget, const struct trail *trail, const struct shape *shape);
bool variants_view_is_cut(struct budget *budget, const struct trail *trail, const struct shape *shape);
void variants_note_request(struct knowledge *known, const struct shape *shape);
void variants_observe(struct knowledge *known, const struct trail *trail, const struct shape *shape,
                      enum novelty novelty);

/* Pages that are reached only through barren ones, which brought no more than numbers. */
void series_follow(struct trail *trail, const struct shape *shape);
bool series_is_cut(struct budget *budget, const struct trail *trail, const struct shape *shape);
void series_observe(struct budget *budget, struct trail *trail, const struct shape *shape,
                    enum novelty novelty);
