#include "support/testing.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

static struct arena arena;
static const char *root;

struct arena *test_arena(void)
{
    return &arena;
}

const char *test_cstr(str text)
{
    return arena_cstr(&arena, text);
}

static void remove_root(void)
{
    file_remove_tree(root);
}

static const char *make_folder(const char *parent)
{
    char *path = arena_printf(&arena, "%s/hallpass-test-XXXXXX", parent);
    assert_non_null(mkdtemp(path));
    return path;
}

const char *test_folder(void)
{
    if (!root) {
        root = make_folder("/tmp");
        atexit(remove_root);
    }
    return make_folder(root);
}

const char *test_write(const char *folder, const char *name, str content)
{
    struct error error;
    const char *path = arena_printf(&arena, "%s/%s", folder, name);
    assert_true(file_make_parents(path, &error) && file_replace(path, content, 0644, &error));
    return path;
}

str test_read(const char *path)
{
    struct error error;
    struct buf content = {0};
    assert_true(file_read(path, SIZE_MAX, &content, &error));
    str copy = arena_str(&arena, buf_str(&content));
    buf_release(&content);
    return copy;
}

const char *test_conformance_path(const char *name)
{
    if (access(SHARED_DIR, F_OK) != 0)
        skip();
    const char *path = arena_printf(&arena, "%s/conformance/%s", SHARED_DIR, name);
    if (access(path, R_OK) != 0)
        fail_msg("The conformance data %s is missing.", path);
    return path;
}
