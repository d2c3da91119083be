/* Files, with errors that name the path and the way out. */
#pragma once

#include <fcntl.h>

#include "base/buf.h"
#include "base/error.h"

/* Appends the whole file to `out`. Fails if it has more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buf *out, struct error *error);
/* The same from a descriptor; `name` is for messages. */
bool file_read_fd(int fd, const char *name, size_t limit, struct buf *out, struct error *error);
bool file_write_fd(int fd, const char *name, str bytes, struct error *error);

/* Brings a file or a folder to the disk. If it fails, see errno. */
bool file_sync(str path);
/* Renames a file so that `path` is the old one or the whole new one, even after a power cut. */
bool file_publish(const char *draft, const char *path, struct error *error);
/* Gives `path` this content whole or not at all, even after a power cut. The umask applies to `mode`. */
bool file_replace(const char *path, str content, mode_t mode, struct error *error);

/* Makes the folders that `path` lies in, from the open folder `base`. With a NULL `error`, see errno. */
bool file_make_parents_at(int base, const char *path, struct error *error);
#define file_make_parents(path, error) file_make_parents_at(AT_FDCWD, path, error)
/* Makes the folder and its parents. One that exists keeps its mode. */
bool file_make_folder(const char *path, mode_t mode, struct error *error);
/* Makes a private folder `prefix`-XXXXXX in $TMPDIR or /tmp, and writes its path to `path`. */
bool file_make_temporary_folder(char *path, size_t size, const char *prefix, struct error *error);
/* Removes what it can, and follows no symbolic link. */
void file_remove_tree(const char *path);
