/*
 * The names of the mirror's files.
 *
 * A plain name spells its URL without loss, in lower case, and ends in a known extension, as no folder's name
 * does. Every other file is tagged with a hash of its whole URL, behind a '~' that no plain name or folder
 * has there. So no two files share a name, however much the rest of it was altered or cut.
 */
#pragma once

#include "output/output.h"

enum {
    FOLDERS_LENGTH_LIMIT = 700 /* with the file's name, this fits the smallest PATH_MAX, 1,024 */
};

/* How far the naming of a URL has come, at the start or after one of its folders. */
struct name_step {
    uint16_t href_offset; /* of what is left to name; 0 before the origin */
    uint16_t length;      /* of the path so far */
    uint16_t depth;
    bool is_plain;
};

/* A file that links start from. Its targets share most of its folders, which are then not named again. */
struct link_base {
    const struct naming *naming;
    str href;
    struct name_step steps[FOLDERS_LENGTH_LIMIT / 2 + 2];
    size_t step_count;
};

/* Appends the file's path to `name`. `naming` and `url` must outlast `base`. */
void link_base_init(struct link_base *base, const struct naming *naming, const struct url *url,
                    uint8_t suffix, struct buf *name);
/* Appends the relative URL of the target's file. It needs no escaping in HTML or CSS. */
void link_base_refer(const struct link_base *base, const struct url *target, uint8_t suffix, struct buf *out);

/* The same for a file at the top of the mirror, whose name needs no escaping. */
void link_base_refer_to_top(const struct link_base *base, str name, struct buf *out);

/* Appends a path as a URL that needs no escaping in HTML or CSS. */
void path_add_as_url(struct buf *out, str path);
