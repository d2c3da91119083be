/* Harvest-NG's nested pairs: `Tag value`, `Tag: value`, `<Tag>value</Tag>` and `<Tag file>`. */
#pragma once

#include "config/source.h"

struct pair {
    const char *tag;
    struct source_location location;
    struct source value; /* which may be pairs again */
    str file;            /* that holds the value instead */
};

enum pair_result {
    PAIR_FOUND,
    PAIR_END,
    PAIR_FAULT,
};

enum pair_result pair_next(struct loader *loader, struct source *source, struct pair *pair);
bool pair_is(const struct pair *pair, const char *tags);
/* Reads the pair's file, if it has one, into `value`. */
bool pair_load(struct loader *loader, struct pair *pair);

struct written_list {
    VEC(struct written) all;
};

/* A loaded pair's value, split at line ends and, with `at_commas`, at commas. */
struct written_list pair_items(struct loader *loader, const struct pair *pair, bool at_commas);
/* The same where there must be exactly one line. */
bool pair_single(struct loader *loader, const struct pair *pair, struct written *written);
