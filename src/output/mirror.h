/* What the mirror does besides being a sink. output.h describes each. */
#pragma once

#include "output/sink.h"

struct mirror;

bool mirror_has_file(const struct output_dirs *dirs, const struct entry *entry);
bool mirror_read_file(const struct output_dirs *dirs, const struct entry *entry, struct buf *content,
                      struct error *error);
bool mirror_remove_file(const struct output_dirs *dirs, const struct entry *entry, struct error *error);
/* Removes the folders that this empties too, and uses `path` up. */
bool mirror_remove_path(const struct output_dirs *dirs, struct buf *path, struct error *error);
bool mirror_prepare_link_fix(struct mirror *mirror, const struct entry *entry, str content,
                             const struct document *document, const struct link_target *targets,
                             struct sink_write **write, struct error *error);
