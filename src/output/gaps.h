/* What a copy probably lacks, derived from the state's entries in one scan and in bounded memory. */
#pragma once

#include "base/map.h"
#include "model/entry.h"
#include "output/url_regex.h"

#define OTHER_ROUTES "other routes"

typedef VEC(str) argument_list;

/* The entries of one route that lack for one reason. */
struct gap {
    const struct gap_kind *kind;
    str route, example;
    str detail; /* the example's reason */
    uint64_t count;
    uint64_t repeats; /* of controls: those whose page has another with the same label */
    uint32_t max_depth;
    struct url_regex urls;
    VEC(struct entry) samples; /* ever fewer of the later ones, each with only its URL and discovery */
    argument_list options;     /* after gaps_end(): the arguments that close it, or none */
};

/* Zeroed, it is empty and ready. */
struct gaps {
    VEC(struct gap *) list; /* after gaps_end(), the largest first */

    struct arena arena;
    struct map by_key;
    uint8_t *stored;      /* a Bloom filter of stored pages' routes, names and parts, and of gaps' links */
    uint64_t requested;   /* URLs that counted against --url-limit, or would have */
    VEC(str) directories; /* that hold the start URLs, and the pages that were stored beside them */
    bool has_many_directories; /* so the list is cut short */
};

/* One row of the table in gap_kinds.c. */
struct gap_kind {
    enum reason_code code;
    bool (*applies)(const struct entry *entry);              /* NULL for every entry with the code */
    const char *reason;                                      /* of several URLs, without the remedy */
    const char *option;                                      /* a flag that closes it, or NULL */
    void (*add_options)(struct gaps *gaps, struct gap *gap); /* those that depend on the gap, or NULL */
    bool (*holds)(const struct gaps *gaps,
                  const struct gap *gap); /* a last check of the whole gap, or NULL */
};

/* The first row that fits; NULL if the entry is no sign of a gap. */
const struct gap_kind *gap_kind_of(const struct entry *entry);

/* For any skipped entry, gap or not: a row whose options would fetch it, or NULL. */
const struct gap_kind *gap_kind_with_code(enum reason_code code);

void gap_add(struct arena *arena, struct gap *gap, const struct entry *entry);
/* Call it after the last gaps_add(). */
void gap_find_options(struct gaps *gaps, struct gap *gap);

/* Whether some stored page has this, as far as a Bloom filter can tell. */
bool gaps_have_route(const struct gaps *gaps, const struct entry *entry);
bool gaps_have_name(const struct gaps *gaps, str label);
bool gaps_have_part(const struct gaps *gaps, str part);

void gaps_add(struct gaps *gaps, const struct entry *entry);
void gaps_end(struct gaps *gaps);
void gaps_release(struct gaps *gaps);

/* Whether they let a request through that may change something. */
bool gap_options_may_act(const struct gap *gap);
/* The words that go before them. */
const char *gap_options_caption(const struct gap *gap);
/* Appends the arguments as a shell would have them typed. */
void arguments_write(struct buf *out, const argument_list *arguments);
