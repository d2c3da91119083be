/* DIR and its state folder, held by one process at a time. */
#pragma once

#include "fetch/parts.h"
#include "frontier/frontier.h"
#include "output/output.h"

struct folder {
    const char *state; /* DIR/.hallpass */
    const char *spool;
    struct parts *parts;
    int lock;
    struct arena arena;
};

const char *folder_state_path(struct arena *arena, const char *dir);
bool folder_is_in_use(const char *dir);

/* Release it even if this fails. */
bool folder_init(struct folder *folder, const struct settings *settings, struct error *error);
void folder_release(struct folder *folder);

/* How the mirror was made. The state keeps it, so that `list` can name files and updates can match them. */
struct mirror_shape {
    struct naming naming;
    const char *prefix; /* see output_mirror_prefix() */
    bool no_rewrite, is_rendered;
};

/* `prefix` is left NULL if the state has no mirror. */
bool mirror_shape_read(struct frontier *frontier, struct arena *arena, struct mirror_shape *shape,
                       struct error *error);
/* Stores the shape that the settings ask for, and tells whether the mirror so far has another. */
bool mirror_shape_adopt(struct frontier *frontier, const struct settings *settings, struct arena *arena,
                        struct mirror_shape *shape, bool *differs, struct error *error);
