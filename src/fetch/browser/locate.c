#include "fetch/browser/locate.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"

#define HOW_TO_INSTALL \
    "Install Chromium (on Debian: sudo apt install chromium) or Google Chrome, or name its program with " \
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
    static const char *const names[] = {"chromium", "chromium-browser", "google-chrome",
                                        "google-chrome-stable", "chrome"};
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

static bool logs_in_by_browser(const struct auth_settings *auth)
{
    VEC_EACH (identity, &auth->identities)
        if ((*identity)->login.in_browser)
            return true;
    return false;
}

static bool has_display(void)
{
    return str_of(getenv("DISPLAY")).len || str_of(getenv("WAYLAND_DISPLAY")).len;
}

bool browser_check(const struct settings *settings, struct error *error)
{
    bool logs_in = logs_in_by_browser(&settings->auth);
    if (!logs_in && !settings->browser.render)
        return true;
    struct buf path = {0};
    bool found = browser_locate(&settings->browser, &path, error);
    buf_release(&path);
    if (!found)
        return false;
    if (logs_in && !settings->browser.headless && !has_display())
        return fail_with(
            error, FAULT_USAGE,
            "--browser opens a window, and there is no display. Add --headless and -u NAME, or run "
            "`hallpass login URL --browser --save-cookies FILE` on a desktop and use --cookies FILE");
    if (geteuid() == 0)
        log_warning("the browser runs without its sandbox, which does not work for root");
    return true;
}
