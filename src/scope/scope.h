/*
 * Verdicts on URLs, each naming its rule. No I/O: what needs some is asked of the caller. Any thread may call
 * the functions that take a const scope. The others are for the owner's thread, and safe while others judge.
 */
#pragma once

#include "model/reason.h"
#include "model/settings.h"
#include "scope/robots.h"

struct scope;

struct candidate {
    const struct url *url;
    size_t root; /* an index into the settings' roots */
    uint32_t depth;
    enum role role;
    bool is_vouched;             /* as in struct discovery */
    const struct robots *robots; /* of its origin; NULL while they are unknown */
    bool ignores_robots;
    unsigned commands_passed; /* how many of the chain's commands have allowed it */
};

enum ruling {
    RULING_ADMITTED,
    RULING_REFUSED,
    RULING_NEEDS_ROBOTS, /* these two only when no other filter refuses it */
    RULING_NEEDS_COMMAND,
};

struct verdict {
    enum ruling ruling;
    struct reason
        reason; /* of a refusal: the rule, its location and the remedy; lasts as long as the scope */
    const struct filter *command; /* the one to ask */
    bool is_respelled;            /* it holds for the URL of scope_respell() */
    /* The limits that an admitted URL has yet to be counted against, or NULL. */
    const struct filter *host_limit, *url_limit;
};

/* With `guards_actions`, links that look as if they log out, change data or take a lock are refused. */
struct scope *scope_new(const struct scope_settings *settings, bool guards_actions);
void scope_free(struct scope *scope);

struct verdict scope_judge(const struct scope *scope, const struct candidate *candidate);
/* Appends a line for each filter that the candidate meets, with what it said. */
void scope_explain(const struct scope *scope, const struct candidate *candidate, struct buf *out);

/* The depth of a link with this role on a page at `depth`. */
uint32_t scope_link_depth(const struct scope *scope, size_t root, uint32_t depth, enum role role);
/* Whether the root's chain obeys robots.txt, and so robots meta elements. */
bool scope_obeys_robots(const struct scope *scope, size_t root);
bool scope_guards_actions(const struct scope *scope);
/* Whether the guard on actions objects to the URL, whatever the other rules and --allow-action say. */
bool scope_is_action(const struct scope *scope, const struct url *url, enum role role);
/* Whether --allow-action exempts the URL. */
bool scope_allows_action(const struct scope *scope, const struct url *url);

/* Whether the URL's origin is a start URL's, or is listed as with --host. */
bool scope_names_origin(const struct scope *scope, size_t root, const struct url *url);
/* Whether the patterns and the allowed schemes admit it, whatever the other filters say. */
bool scope_patterns_admit(const struct scope *scope, const struct candidate *candidate);
/* If only its letter case keeps it out of a start URL's directory, sets `url` to its spelling inside. */
bool scope_respell(const struct scope *scope, const struct candidate *candidate, struct arena *arena,
                   struct url *url);

/* The reason for a refusal by a limit, or by a command, which gives its own words as `detail`. */
struct reason scope_reason(struct scope *scope, const struct filter *filter, str detail);
/*
 * Lets a start URL follow a redirect: to its https or "www." alias, or out of its directory. With `to` equal
 * to `from`, its redirects have ended there. False if that changes nothing, or is not allowed.
 */
bool scope_move_root(struct scope *scope, size_t root, const struct url *from, const struct url *to);

/* Appends the whole scope as lines of text without locations, by which two processes can compare theirs. */
void scope_describe(const struct scope *scope, struct buf *out);
