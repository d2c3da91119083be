/* The folders that the sinks write to. */
#pragma once

#include "output/output.h"
#include "output/stream.h"
#include "output/syncer.h"

/* It outlasts the sinks. */
struct output_dirs {
    struct arena arena;
    struct output_options options;
    const char *dir;
    const char *state_dir;
    const char *scratch_dir; /* for drafts; emptied on opening and closing */
    const char *mirror_dir;
    const char *mirror_prefix; /* relative to `dir`, absolute if outside it; empty, or with a final slash */
    struct syncer *syncer;
};

/* Release it even if this fails. */
bool output_dirs_init(struct output_dirs *dirs, const struct output_options *options, struct error *error);
void output_dirs_release(struct output_dirs *dirs);

/* A published file is first written under its name in `scratch_dir`. */
bool output_dirs_open_draft(const struct output_dirs *dirs, const char *name, struct outfile *draft,
                            struct error *error);
bool output_dirs_publish(const struct output_dirs *dirs, struct outfile *draft, struct error *error);

/* Appends the path of the entry's file in the mirror, as `mirror_prefix` has it. */
void output_dirs_add_path(const struct output_dirs *dirs, const struct entry *entry, struct buf *out);
