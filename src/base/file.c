#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read_fd(int fd, const char *name, size_t limit, struct buf *out, struct error *error)
{
    for (size_t start = out->len; out->len - start <= limit;) {
        char *end = buf_reserve(out, 16 * KIB);
        ssize_t count = read(fd, end, out->capacity - out->len - 1);
        if (count == 0)
            return true;
        if (count < 0 && errno != EINTR)
            return fail_errno(error, "cannot read %s", name);
        out->len += MAX(count, 0);
    }
    return fail_with(error, FAULT_LOCAL, "%s is larger than the limit of %zu bytes", name, limit);
}

bool file_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot open %s", path);
    bool ok = file_read_fd(fd, path, limit, out, error);
    close(fd);
    return ok;
}

bool file_write_fd(int fd, const char *name, str bytes, struct error *error)
{
    while (bytes.len) {
        ssize_t count = write(fd, bytes.ptr, bytes.len);
        if (count < 0 && errno != EINTR)
            return fail_errno(error, "cannot write %s", name);
        bytes = str_skip(bytes, MAX(count, 0));
    }
    return true;
}

/* Some file systems cannot sync a folder, and a folder that is only writable cannot be opened. */
bool file_sync(str path)
{
    char *name = mem_checked(strndup(path.ptr, path.len));
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 ? fsync(fd) == 0 || errno == EINVAL : errno == EACCES;
    if (fd >= 0)
        close(fd);
    free(name);
    return ok;
}

bool file_publish(const char *draft, const char *path, struct error *error)
{
    size_t slash = str_find_last(str_of(path), '/');
    str folder = slash == STR_NONE ? S(".") : str_head(str_of(path), slash + 1);
    return (file_sync(str_of(draft)) && rename(draft, path) == 0 && file_sync(folder)) ||
           fail_errno(error, "cannot write %s", path);
}

bool file_replace(const char *path, str content, mode_t mode, struct error *error)
{
    struct buf name = {0};
    buf_printf(&name, "%s.new", path);
    const char *draft = buf_cstr(&name);
    unlink(draft); /* a leftover could have a wider mode */
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool ok = fd >= 0 ? file_write_fd(fd, path, content, error) : fail_errno(error, "cannot create %s", path);
    ok = ok && file_publish(draft, path, error);
    if (fd >= 0)
        close(fd);
    if (!ok)
        unlink(draft);
    buf_release(&name);
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each missing folder */
static bool make_folder(int base, str path, mode_t mode, struct error *error)
{
    while (path.len > 1 && path.ptr[path.len - 1] == '/')
        path.len--;
    char *name = mem_checked(strndup(path.ptr, path.len));
    size_t slash = str_find_last(path, '/');
    bool ok = mkdirat(base, name, mode) == 0 || errno == EEXIST;
    if (!ok && errno == ENOENT && slash != STR_NONE && slash > 0)
        ok = make_folder(base, str_head(path, slash), 0777, error) &&
             (mkdirat(base, name, mode) == 0 || errno == EEXIST);
    if (!ok && error)
        fail_errno(error, "cannot create the folder %s", name);
    free(name);
    return ok;
}

bool file_make_folder(const char *path, mode_t mode, struct error *error)
{
    return make_folder(AT_FDCWD, str_of(path), mode, error);
}

bool file_make_parents_at(int base, const char *path, struct error *error)
{
    size_t slash = str_find_last(str_of(path), '/');
    return slash == STR_NONE || slash == 0 || make_folder(base, str_head(str_of(path), slash), 0777, error);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

bool file_make_temporary_folder(char *path, size_t size, const char *prefix, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = P_tmpdir;
    snprintf(path, size, "%s/%s-XXXXXX", parent, prefix);
    return mkdtemp(path) || fail_errno(error, "cannot create a temporary folder in %s", parent);
}
