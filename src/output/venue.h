/* The folders that the sinks write to. */
#pragma once

#include "output/output.h"
#include "output/stream.h"

/* It outlasts the sinks. */
struct venue {
    struct arena arena;
    struct output_options options;
    const char *dir;
    const char *state_dir;
    const char *scratch_dir; /* for drafts; emptied on opening and closing */
    const char *mirror_dir;
    const char *mirror_prefix; /* relative to `dir`, absolute if outside it; empty, or with a final slash */
};

/* Release it even if this fails. */
bool venue_init(struct venue *venue, const struct output_options *options, struct error *error);
void venue_release(struct venue *venue);

/* A published file is first written under its name in `scratch_dir`. */
bool venue_open_draft(const struct venue *venue, const char *name, struct outfile *draft,
                      struct error *error);
bool venue_publish(const struct venue *venue, struct outfile *draft, struct error *error);

/* Appends the path of the entry's file in the mirror, as `mirror_prefix` has it. */
void venue_add_path(const struct venue *venue, const struct entry *entry, struct buf *out);
