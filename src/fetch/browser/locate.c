#include "fetch/browser/locate.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

enum {
    MAX_WRAPPER_SIZE = 64 << 10
};

#define HOW_TO_INSTALL \
    "Install Chromium (on Debian: sudo apt install chromium), Google Chrome or Microsoft Edge, or name its " \
    "program with " \
    "--browser-path FILE"

/* The browser runs in its profile's folder, so its path must be absolute. */
static bool take_if_program(str folder, str name, struct buf *path)
{
    char here[PATH_MAX];
    size_t start = path->len;
    if (!str_starts(folder.len ? folder : name, S("/")) && getcwd(here, sizeof here))
        buf_printf(path, "%s/", here);
    buf_printf(path, "%.*s%s%.*s", STR_ARG(folder), folder.len ? "/" : "", STR_ARG(name));
    const char *candidate = buf_cstr(path) + start;
    struct stat status;
    if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) && access(candidate, X_OK) == 0)
        return true;
    path->len = start;
    return false;
}

static bool search_path(str name, struct buf *path)
{
    for (str rest = str_of(getenv("PATH")); rest.len;) {
        str folder = str_next(&rest, ':');
        if (folder.len && take_if_program(folder, name, path))
            return true;
    }
    return false;
}

bool browser_locate(const struct browser_settings *settings, struct buf *path, struct error *error)
{
    static const char *const names[] = {
        "chromium", "chromium-browser", "google-chrome",        "google-chrome-stable",
        "chrome",   "microsoft-edge",   "microsoft-edge-stable"};
    if (settings->path) {
        str name = str_of(settings->path);
        return take_if_program(S(""), name, path) ||
               (!strchr(settings->path, '/') && search_path(name, path)) ||
               fail_with(error, FAULT_USAGE, "--browser-path: %s is not a program. " HOW_TO_INSTALL,
                         settings->path);
    }
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (search_path(str_of(names[i]), path))
            return true;
    return fail_with(error, FAULT_USAGE,
                     "--browser and --render need a browser, and none is on PATH. " HOW_TO_INSTALL);
}

/* "chromium" of "/snap/bin/chromium"; empty if `text` names no snap. */
static str snap_named_in(str text)
{
    str rest = str_skip(text, str_find(text, S("/snap/bin/")));
    str_take(&rest, S("/snap/bin/"));
    size_t length = 0;
    while (length < rest.len && (ascii_is_alnum(rest.ptr[length]) || ascii_is_among(rest.ptr[length], "-_")))
        length++;
    return str_head(rest, length);
}

/* The program may be the snap's own command, a link to that, or a script that runs it, as Ubuntu's does. */
static void add_snap_name(struct buf *out, const char *program)
{
    char link[PATH_MAX];
    ssize_t length = readlink(program, link, sizeof link);
    str name = snap_named_in(str_of(program));
    if (!name.len && length > 0)
        name = snap_named_in((str){link, (size_t)length});
    struct buf script = {0};
    struct error too_large;
    if (!name.len && file_read(program, MAX_WRAPPER_SIZE, &script, &too_large))
        name = snap_named_in(buf_str(&script));
    buf_add(out, name);
    buf_release(&script);
}

bool browser_snap_folder(const struct browser_settings *settings, struct buf *folder)
{
    struct buf program = {0}, name = {0};
    struct error missing;
    const char *home = getenv("HOME");
    if (home && browser_locate(settings, &program, &missing))
        add_snap_name(&name, buf_cstr(&program));
    if (name.len)
        buf_printf(folder, "%s/snap/%s/common", home, buf_cstr(&name));
    buf_release(&program);
    buf_release(&name);
    return folder->len;
}

/* A kept profile may well need no window. */
static bool logs_in_by_browser(const struct auth_settings *auth, bool counts_profiles)
{
    VEC_EACH (identity, &auth->identities)
        if ((*identity)->login.in_browser && (counts_profiles || !(*identity)->login.profile))
            return true;
    return false;
}

bool browser_has_display(void)
{
    return str_of(getenv("DISPLAY")).len || str_of(getenv("WAYLAND_DISPLAY")).len;
}

bool browser_check(const struct settings *settings, struct error *error)
{
    bool logs_in = logs_in_by_browser(&settings->auth, true);
    if (!logs_in && !settings->browser.render)
        return true;
    struct buf path = {0};
    bool found = browser_locate(&settings->browser, &path, error);
    buf_release(&path);
    if (!found)
        return false;
    if (logs_in_by_browser(&settings->auth, false) && !settings->browser.headless && !browser_has_display())
        return fail_with(
            error, FAULT_USAGE,
            "--browser opens a window, and there is no display. Add --headless and -u NAME, or run "
            "`hallpass login URL --browser --save-cookies FILE` on a desktop and use --cookies FILE");
    if (geteuid() == 0)
        log_warning("the browser runs without its sandbox, which does not work for root");
    return true;
}
