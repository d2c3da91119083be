/*
 * Brings what was written to the disk. A few files are synced one by one, which leaves other programs' data
 * alone. For many, one sync of their file system is far quicker.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct syncer;

/* All paths are absolute, and in one of these two folders, which must outlast it. */
struct syncer *syncer_open(const char *dir, const char *mirror_dir, struct error *error);
void syncer_close(struct syncer *syncer);

/* Any thread, after `folder`/`name` was written, renamed or removed. `name` may be empty. */
void syncer_note(struct syncer *syncer, const char *folder, str name);
/* Syncs all that was noted, with the folders that it lies in. */
bool syncer_sync(struct syncer *syncer, struct error *error);
