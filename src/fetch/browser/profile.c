#include "fetch/browser/profile.h"
#include "fetch/browser/locate.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

struct profile {
    char folder[PATH_MAX];
    uv_process_t cleaner;
    uv_pipe_t lifeline;
    unsigned open_handles;
    bool is_kept;
};

/* A process that was just killed may still finish making a file, hence the second try. */
static const char CLEANER[] =
    "trap '' HUP INT TERM\n"
    "group=0\n"
    "while read -r line; do group=$line; done\n"
    "[ \"$group\" = 0 ] || kill -s KILL -- \"-$group\"\n"
    "[ -n \"$1\" ] || exit\n"
    "command -p rm -rf -- \"$1\" || { command -p sleep 1; command -p rm -rf -- \"$1\"; }\n";

static void handle_closed(uv_handle_t *handle)
{
    struct profile *profile = handle->data;
    if (--profile->open_handles == 0) {
        if (!profile->is_kept)
            file_remove_tree(profile->folder); /* in case someone killed the cleaner */
        free(profile);
    }
}

static void cleaner_ended(uv_process_t *cleaner, int64_t status, int signal_number)
{
    (void)status, (void)signal_number;
    uv_close((uv_handle_t *)cleaner, handle_closed);
}

static int start_cleaner(struct profile *profile, uv_loop_t *loop)
{
    char *arguments[] = {
        "sh", "-c", (char *)CLEANER, "hallpass-cleaner", profile->is_kept ? "" : profile->folder, NULL};
    char *environment[] = {NULL};
    uv_stdio_container_t input = {UV_CREATE_PIPE | UV_READABLE_PIPE,
                                  {.stream = (uv_stream_t *)&profile->lifeline}};
    uv_process_options_t options = {
        .file = "/bin/sh",
        .args = arguments,
        .env = environment,
        .flags = UV_PROCESS_DETACHED, /* out of reach of a signal to hallpass's process group */
        .stdio = &input,
        .stdio_count = 1,
        .exit_cb = cleaner_ended,
    };
    uv_pipe_init(loop, &profile->lifeline, 0);
    profile->cleaner.data = profile->lifeline.data = profile;
    profile->open_handles = 2;
    return uv_spawn(loop, &profile->cleaner, &options);
}

static bool make_folder(struct profile *profile, const struct browser_settings *settings, struct error *error)
{
    struct buf snap = {0};
    if (!browser_snap_folder(settings, &snap))
        return file_make_temporary_folder(profile->folder, sizeof profile->folder, "hallpass-browser", error);
    snprintf(profile->folder, sizeof profile->folder, "%s/hallpass-browser-XXXXXX", buf_cstr(&snap));
    bool ok = file_make_parents(profile->folder, error) &&
              (mkdtemp(profile->folder) || fail_errno(error, "cannot create a folder in %s", snap.data));
    buf_release(&snap);
    return ok;
}

static struct profile *start_profile(struct profile *profile, uv_loop_t *loop, struct error *error)
{
    int result = start_cleaner(profile, loop);
    if (result < 0) {
        error_format(error, FAULT_LOCAL, "cannot start /bin/sh for the browser: %s", uv_strerror(result));
        uv_close((uv_handle_t *)&profile->cleaner, handle_closed);
        profile_free(profile);
        return NULL;
    }
    uv_unref((uv_handle_t *)&profile->cleaner);
    return profile;
}

struct profile *profile_new(uv_loop_t *loop, const struct browser_settings *settings, struct error *error)
{
    struct profile *profile = mem_zeroed(1, sizeof *profile);
    if (make_folder(profile, settings, error))
        return start_profile(profile, loop, error);
    free(profile);
    return NULL;
}

static bool has_entries(const char *folder)
{
    uv_fs_t request;
    int count = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    uv_fs_req_cleanup(&request);
    return count > 0;
}

/* Its preferences are overwritten and its mode is changed, so it must be nobody else's folder. */
static bool claim_folder(const char *folder, struct error *error)
{
    struct arena arena = {0};
    const char *mark = arena_printf(&arena, "%s/" PROFILE_LOGIN_FILE, folder);
    bool is_own = access(mark, F_OK) == 0;
    bool ok =
        is_own || !has_entries(folder) ||
        fail_with(error, FAULT_USAGE,
                  "--profile: %s is not a profile that hallpass made; name a new or empty folder", folder);
    ok = ok && file_make_folder(folder, 0700, error) &&
         (chmod(folder, 0700) == 0 || fail_errno(error, "cannot make %s private", folder)) &&
         (is_own || file_replace(mark, S(""), 0600, error));
    arena_release(&arena);
    return ok;
}

struct profile *profile_open(uv_loop_t *loop, const char *folder, struct error *error)
{
    struct profile *profile = mem_zeroed(1, sizeof *profile);
    profile->is_kept = true;
    if (claim_folder(folder, error) &&
        (realpath(folder, profile->folder) || fail_errno(error, "cannot open %s", folder)))
        return start_profile(profile, loop, error);
    free(profile);
    return NULL;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    uv_ref((uv_handle_t *)&profile->cleaner);
    uv_close((uv_handle_t *)&profile->lifeline, handle_closed);
}

const char *profile_folder(const struct profile *profile)
{
    return profile->folder;
}

void profile_set_user(struct profile *profile, int process_group)
{
    char line[16];
    uv_buf_t bytes = uv_buf_init(line, (unsigned)snprintf(line, sizeof line, "%d\n", process_group));
    uv_try_write((uv_stream_t *)&profile->lifeline, &bytes, 1);
}
