/*
 * A route is a shape of address: the path with its varying segments as blanks, the names of the parameters,
 * and the values of those that name a command. See docs/internals/routes.md. Pure.
 */
#pragma once

#include "model/entry.h"

enum route_kind {
    ROUTE_CONTENT,
    ROUTE_VIEW,
    ROUTE_ASSET,
    ROUTE_ACTION,
    ROUTE_SWITCH,
    ROUTE_NOTICE,
    ROUTE_TRAP,
    ROUTE_KIND_COUNT,
};

const char *route_kind_name(enum route_kind kind);

/*
 * Appends the route without its origin, with a '*' for each blank: "/device.php?action=edit&id=*". Ids and
 * dates are blanks by their looks. `blanks` has a bit for each further segment that varies, the first lowest.
 */
void route_pattern(struct buf *out, const struct url *url, uint32_t blanks);
/* Of the origin and the same pattern, whatever the order of its parameters. It is stored. */
uint64_t route_hash(const struct url *url, uint32_t blanks);
/* The same of the path alone, and of the path and the commands. */
uint64_t route_path_hash(const struct url *url, uint32_t blanks);
uint64_t route_stem_hash(const struct url *url, uint32_t blanks);
/* Whether the parameter's value is a part of the route. Both are percent-encoded. */
bool route_keeps_value(str name, str value);

static inline void entry_route(struct buf *out, const struct entry *entry)
{
    route_pattern(out, &entry->url, entry->discovery.blanks);
}

/* By how it was linked, and by what became of it. The entries of one route may differ in it. */
enum route_kind entry_route_kind(const struct entry *entry);
