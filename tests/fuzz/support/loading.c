#include "support/loading.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "config/config.h"

/* The folder lasts for the process. */
static struct {
    struct arena arena;
    char *folder, *main, *more;
    bool is_loading;
} scratch;

static void remove_scratch(void)
{
    file_remove_tree(scratch.folder);
    arena_release(&scratch.arena);
}

static void make_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    scratch.folder = arena_printf(&scratch.arena, "%s/hallpass-fuzz-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(scratch.folder));
    scratch.main = arena_printf(&scratch.arena, "%s/main", scratch.folder);
    scratch.more = arena_printf(&scratch.arena, "%s/more", scratch.folder);
    atexit(remove_scratch);
    clearenv(); /* of proxies, passwords and the home folder */
}

/* The linker sends each of the product's calls to file_read() here. */
__typeof__(file_read) __real_file_read, __wrap_file_read;

bool __wrap_file_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    if (scratch.is_loading && strcmp(path, scratch.main) != 0 && strcmp(path, scratch.more) != 0)
        return fail_with(error, FAULT_LOCAL, "%s is not in the scratch folder", path);
    return __real_file_read(path, limit, out, error);
}

/* Emptying the file first would make some file systems sync it. */
static void overwrite(const char *path, str content)
{
    struct error error;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(fd >= 0 && file_write_fd(fd, path, content, &error) && ftruncate(fd, (off_t)content.len) == 0);
    close(fd);
}

static void require_sound_identity(const struct identity *identity)
{
    VEC_EACH (header, &identity->headers)
        REQUIRE(header->name.len && fuzz_is_one_line(header->name) &&
                fuzz_is_one_line(secret_reveal(header->value)));
    VEC_EACH (cookie, &identity->cookies) {
        str fields[] = {cookie->domain, cookie->path, cookie->name, secret_reveal(cookie->value)};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            REQUIRE(fuzz_is_one_line(fields[i]) && !fuzz_has_any(fields[i], S("\t")));
        REQUIRE(cookie->domain.len && cookie->expires >= 0);
    }
}

static void require_sound_scope(struct arena *arena, const struct scope_settings *scope)
{
    REQUIRE(scope->roots.count);
    VEC_EACH (root, &scope->roots) {
        struct url sent = url_without_route(arena, &root->url);
        require_normal_url(arena, &sent);
        REQUIRE(root->chain < scope->chains.count);
    }
    VEC_EACH (chain, &scope->chains)
        VEC_EACH (filter, &chain->filters)
            REQUIRE(filter->name && filter->kind != FILTER_COMMAND);
}

static void require_sound_settings(struct arena *arena, const struct settings *settings)
{
    require_sound_scope(arena, &settings->scope);
    REQUIRE(fuzz_is_one_line(str_of(settings->network.user_agent)));
    REQUIRE(settings->network.delay >= 0 && settings->network.timeout >= 0);
    VEC_EACH (identity, &settings->auth.identities)
        require_sound_identity(*identity);
    VEC_EACH (proxy, &settings->auth.proxies)
        REQUIRE(fuzz_is_one_line(str_of(proxy->address)));
}

void load_checked(struct arena *arena, const char *option, str content, str more)
{
    if (!scratch.folder)
        make_scratch();
    overwrite(scratch.main, content);
    overwrite(scratch.more, more);

    /* `explain` asks for no password and runs no command. */
    const char *words[] = {"hallpass", "explain", "-q", START_URL, "--root", START_URL, option, scratch.main};
    char *argv[COUNT_OF(words)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        argv[i] = arena_cstr(arena, str_of(words[i]));
    struct error error = {0};
    scratch.is_loading = true;
    struct config *config = config_new(COUNT_OF(argv), argv, &error);
    scratch.is_loading = false;

    if (config)
        require_sound_settings(arena, &config->settings);
    else /* a refusal says where the fault lies */
        REQUIRE(error.fault == FAULT_USAGE && strstr(error.text, scratch.folder));
    config_free(config);
    secrets_wipe();
}
