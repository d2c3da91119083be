#include "fetch/browser/browser.h"

#include <signal.h>
#include <unistd.h>

#include "fetch/browser/locate.h"

enum {
    QUIT_LIMIT_MS = 2000,
    COMPLAINT_LIMIT = 400,
};

struct browser {
    struct devtools devtools;
    struct profile *profile;
    void (*ended)(void *context, const struct error *failure);
    struct buf program;

    uv_process_t process;
    uv_pipe_t commands, replies, messages;
    uv_timer_t killer;
    unsigned open_handles;
    bool is_running, has_answered, is_freed;
    struct buf complaints; /* what it wrote to stderr before it first answered */
    char input[64 * KIB];
};

struct outgoing {
    uv_write_t write;
    struct buf message;
};

typedef VEC(char *) string_list;

/* No background traffic: no updates, reports, prompts or key rings. Its services get a dead address. */
static const char *const QUIET_FLAGS[] = {
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-pings",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-quic",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    "--metrics-recording-only",
    "--password-store=basic",
    "--gaia-url=http://127.0.0.1:0",
    "--gcm-checkin-url=http://127.0.0.1:0",
    "--component-updater=url-source=http://127.0.0.1:0",
    NULL,
};

/* The first four make each navigation build a new frame or process, and the fifth takes frames out of reach
 * of their page's guards. The rest send data or draw a toolbar. */
#define DISABLED_FEATURES \
    "--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance," \
    "SpareRendererForSitePerProcess,IsolateSandboxedIframes,AutofillServerCommunication," \
    "NetworkTimeServiceQuerying," \
    "OptimizationHints," \
    "MediaRouter,Translate,AimEnabled,PreconnectToSearch,WebUIOmniboxPopup,WebUIOmniboxAimPopup"

static void add_all(struct arena *arena, string_list *list, const char *const *strings)
{
    for (; *strings; strings++)
        VEC_PUSH_IN(arena, list, (char *)*strings);
}

static char **make_arguments(struct arena *arena, const char *program, const struct browser_launch *launch)
{
    string_list list = {0};
    VEC_PUSH_IN(arena, &list, (char *)program);
    VEC_PUSH_IN(arena, &list, arena_printf(arena, "--user-data-dir=%s", profile_folder(launch->profile)));
    VEC_PUSH_IN(arena, &list, DISABLED_FEATURES);
    add_all(arena, &list, QUIET_FLAGS);
    add_all(arena, &list, launch->flags);
    if (launch->headless)
        VEC_PUSH_IN(arena, &list, "--headless");
    if (geteuid() == 0)
        VEC_PUSH_IN(arena, &list, "--no-sandbox");
    VEC_PUSH_IN(arena, &list, NULL);
    return list.items;
}

/* Without hallpass's secrets, and with temporary files and crash dumps inside the profile. */
static char **make_environment(struct arena *arena, const char *folder)
{
    string_list list = {0};
    /* Relative, because a socket goes there, and a socket's path must be short. */
    VEC_PUSH_IN(arena, &list, "TMPDIR=.");
    VEC_PUSH_IN(arena, &list, arena_printf(arena, "CHROME_CONFIG_HOME=%s", folder));
    for (char **variable = environ; *variable; variable++) {
        str rest = str_of(*variable);
        str name = str_next(&rest, '=');
        if (!str_starts(name, S("HALLPASS_")) && !str_is_one_of(name, "TMPDIR CHROME_CONFIG_HOME"))
            VEC_PUSH_IN(arena, &list, *variable);
    }
    VEC_PUSH_IN(arena, &list, NULL);
    return list.items;
}

static void message_written(uv_write_t *write, int status)
{
    (void)status; /* a broken pipe shows as the end of the process */
    struct outgoing *outgoing = CONTAINER_OF(write, struct outgoing, write);
    buf_release(&outgoing->message);
    free(outgoing);
}

static void write_message(struct devtools *devtools, struct buf message)
{
    struct browser *browser = CONTAINER_OF(devtools, struct browser, devtools);
    struct outgoing *outgoing = mem_alloc(sizeof *outgoing);
    outgoing->message = message;
    uv_buf_t bytes = {.base = message.data, .len = message.len};
    int result = uv_write(&outgoing->write, (uv_stream_t *)&browser->commands, &bytes, 1, message_written);
    if (result < 0)
        message_written(&outgoing->write, result);
}

static void kill_processes(struct browser *browser)
{
    if (browser->is_running)
        kill(-browser->process.pid, SIGKILL);
}

static void time_limit_reached(uv_timer_t *timer)
{
    kill_processes(timer->data);
}

static void lend_input(uv_handle_t *pipe, size_t wanted, uv_buf_t *room)
{
    (void)wanted;
    struct browser *browser = pipe->data;
    *room = uv_buf_init(browser->input, sizeof browser->input);
}

static void replies_arrived(uv_stream_t *pipe, ssize_t count, const uv_buf_t *bytes)
{
    struct browser *browser = pipe->data;
    if (count < 0) {
        uv_read_stop(pipe);
        uv_timer_start(&browser->killer, time_limit_reached, QUIT_LIMIT_MS, 0);
    } else if (count > 0 && !browser->devtools.is_muted) {
        browser->has_answered = true;
        uv_timer_stop(&browser->killer);
        devtools_receive(&browser->devtools, (str){bytes->base, (size_t)count});
    }
}

/* Such a browser says so, and then runs on without ever answering. */
static bool is_forbidden_by_policy(const struct browser *browser)
{
    return str_find(buf_str(&browser->complaints), S("remote debugging is disallowed")) != STR_NONE;
}

static void messages_arrived(uv_stream_t *pipe, ssize_t count, const uv_buf_t *bytes)
{
    struct browser *browser = pipe->data;
    if (count < 0)
        uv_read_stop(pipe);
    else if (!browser->has_answered && browser->complaints.len < sizeof browser->input)
        buf_add(&browser->complaints, (str){bytes->base, (size_t)count});
    if (!browser->has_answered && is_forbidden_by_policy(browser))
        kill_processes(browser);
}

static void handle_closed(uv_handle_t *handle)
{
    struct browser *browser = handle->data;
    if (--browser->open_handles > 0)
        return;
    devtools_release(&browser->devtools);
    buf_release(&browser->complaints);
    buf_release(&browser->program);
    free(browser);
}

static void report_end(struct browser *browser)
{
    str said = str_trim(buf_str(&browser->complaints));
    said = said.len ? str_skip(said, said.len - MIN(said.len, COMPLAINT_LIMIT)) : S("nothing");
    struct error failure;
    if (is_forbidden_by_policy(browser))
        error_format(
            &failure, FAULT_LOCAL,
            "a policy forbids DevTools in the browser %s, so hallpass cannot drive it. " POLICY_ADVICE,
            buf_cstr(&browser->program));
    else
        error_format(
            &failure, FAULT_LOCAL,
            "the browser %s did not start; --browser-path names another Chromium or Chrome. It said: %.*s",
            buf_cstr(&browser->program), STR_ARG(said));
    devtools_mute(&browser->devtools);
    profile_set_user(browser->profile, 0);
    browser->ended(browser->devtools.context, browser->has_answered ? NULL : &failure);
}

static void process_ended(uv_process_t *process, int64_t status, int signal_number)
{
    (void)status, (void)signal_number;
    struct browser *browser = process->data;
    kill_processes(browser); /* its helpers */
    browser->is_running = false;
    uv_close((uv_handle_t *)process, handle_closed);
    if (!browser->is_freed)
        report_end(browser);
}

static uv_stdio_container_t open_pipe(struct browser *browser, uv_loop_t *loop, uv_pipe_t *pipe,
                                      int direction)
{
    uv_pipe_init(loop, pipe, 0);
    pipe->data = browser;
    return (uv_stdio_container_t){UV_CREATE_PIPE | direction, {.stream = (uv_stream_t *)pipe}};
}

static int spawn(struct browser *browser, uv_loop_t *loop, const struct browser_launch *launch)
{
    struct arena arena = {0};
    uv_stdio_container_t descriptors[] = {
        [2] = open_pipe(browser, loop, &browser->messages, UV_WRITABLE_PIPE),
        [3] = open_pipe(browser, loop, &browser->commands, UV_READABLE_PIPE),
        [4] = open_pipe(browser, loop, &browser->replies, UV_WRITABLE_PIPE),
    };
    uv_process_options_t options = {
        .file = buf_cstr(&browser->program),
        .args = make_arguments(&arena, buf_cstr(&browser->program), launch),
        .env = make_environment(&arena, profile_folder(launch->profile)),
        .cwd = profile_folder(launch->profile),
        .flags = UV_PROCESS_DETACHED, /* a process group of its own, to be killed as one */
        .stdio = descriptors,
        .stdio_count = COUNT_OF(descriptors),
        .exit_cb = process_ended,
    };
    uv_timer_init(loop, &browser->killer);
    browser->process.data = browser->killer.data = browser;
    browser->open_handles = 5;
    int result = uv_spawn(loop, &browser->process, &options);
    arena_release(&arena);
    return result;
}

struct browser *browser_new(uv_loop_t *loop, const struct browser_launch *launch, struct error *error)
{
    struct buf program = {0};
    if (!browser_locate(&launch->settings->browser, &program, error)) {
        buf_release(&program);
        return NULL;
    }
    struct browser *browser = mem_zeroed(1, sizeof *browser);
    browser->devtools =
        (struct devtools){.write = write_message, .event = launch->event, .context = launch->context};
    browser->profile = launch->profile;
    browser->ended = launch->ended;
    browser->program = program;
    int result = spawn(browser, loop, launch);
    if (result < 0) {
        error_format(error, FAULT_LOCAL, "cannot start the browser %s: %s", program.data,
                     uv_strerror(result));
        uv_close((uv_handle_t *)&browser->process, handle_closed);
        browser_free(browser);
        return NULL;
    }
    browser->is_running = true;
    profile_set_user(browser->profile, browser->process.pid);
    uv_read_start((uv_stream_t *)&browser->replies, lend_input, replies_arrived);
    uv_read_start((uv_stream_t *)&browser->messages, lend_input, messages_arrived);
    uv_timer_start(&browser->killer, time_limit_reached, BROWSER_START_LIMIT_MS, 0);
    return browser;
}

void browser_free(struct browser *browser)
{
    if (!browser)
        return;
    browser->is_freed = true;
    devtools_mute(&browser->devtools);
    kill_processes(browser);
    profile_set_user(browser->profile, 0);
    uv_close((uv_handle_t *)&browser->commands, handle_closed);
    uv_close((uv_handle_t *)&browser->replies, handle_closed);
    uv_close((uv_handle_t *)&browser->messages, handle_closed);
    uv_close((uv_handle_t *)&browser->killer, handle_closed);
}

struct devtools *browser_devtools(struct browser *browser)
{
    return &browser->devtools;
}

void browser_quit(struct browser *browser)
{
    devtools_send(&browser->devtools, NULL, "Browser.close", NULL);
    devtools_mute(&browser->devtools);
    uv_timer_start(&browser->killer, time_limit_reached, QUIT_LIMIT_MS, 0);
}
