/* `hallpass crawl` and `hallpass preview`, and the signals that stop them. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/closing.h"
#include "cli/commands.h"
#include "cli/display.h"
#include "push/push.h"

enum {
    GRACE_MICROSECONDS = 700 * 1000 /* and the rest of a second to leave */
};

/* A signal handler has no other way to reach them. */
static struct crawl *_Atomic running;
static atomic_int exit_code;

/* Exiting at once is as safe as a kill; a clean stop only saves the uncommitted work. */
static void leave_now(int signal_number)
{
    static const char message[] = "hallpass: interrupted; the same command resumes\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(exit_code);
}

static void stop_soon(int signal_number)
{
    struct crawl *crawl = running;
    enum fault fault = signal_number == SIGINT ? FAULT_INTERRUPTED : FAULT_TERMINATED;
    if (atomic_exchange(&exit_code, fault) || !crawl)
        leave_now(signal_number);
    int interrupted_errno = errno;
    crawl_interrupt(crawl, fault);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = GRACE_MICROSECONDS}, NULL);
    errno = interrupted_errno;
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = leave_now, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    action.sa_handler = stop_soon;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static enum fault judge_result(const struct summary *summary)
{
    uint64_t failed = summary->tally.states[STATE_FAILED];
    if (summary->starts_locked_out) {
        log_error("no login was possible for a start URL; 'hallpass login URL' shows each step");
        return FAULT_LOGIN;
    }
    if (!summary->stats.has_content && summary->is_start_told)
        log_error("nothing could be stored");
    else if (!summary->stats.has_content && summary->start_problem.len)
        log_error("nothing could be stored; %s", summary->start_problem.ptr);
    else if (!summary->stats.has_content)
        log_error("nothing could be stored; 'hallpass list DIR' gives the reason for each URL");
    else if (failed)
        log_error("%llu of the URLs failed; the same command tries them again", (unsigned long long)failed);
    return failed || !summary->stats.has_content ? FAULT_INCOMPLETE : FAULT_NONE;
}

static enum fault report_stop(const struct error *error)
{
    if (error->fault == FAULT_USAGE)
        return report_error(error);
    log_error("%s", error->text);
    log_info("Nothing is lost: the same command %s.", error->fault == FAULT_SITE ? "tries again" : "resumes");
    return error->fault;
}

/* NULL if it could not begin. Freeing it unlocks the folder. `*is_complete` is what crawl_run() returns. */
static struct crawl *run_crawl(const struct settings *settings, struct summary *summary, bool *is_complete,
                               struct error *error)
{
    struct display display;
    display_init(&display);
    catch_signals();
    struct crawl *crawl = crawl_new(settings, display_show, &display, error);
    if (!crawl)
        return NULL;
    running = crawl;
    *is_complete = crawl_run(crawl, summary, error);
    running = NULL;
    display_release(&display);
    return crawl;
}

static enum fault push_text(const struct settings *settings)
{
    struct error error;
    if (!settings->push.engine_url || push_run(settings, &error))
        return FAULT_NONE;
    log_error("%s", error.text);
    log_info("The copy is kept, and the next run makes up for this push.");
    return error.fault;
}

enum fault command_crawl(const struct config *config)
{
    struct summary summary = {0};
    struct error error;
    bool is_complete = false;
    struct crawl *crawl = run_crawl(&config->settings, &summary, &is_complete, &error);
    if (!crawl)
        return report_error(&error);
    log_summary(&config->settings, &summary, is_complete);
    enum fault fault = is_complete ? judge_result(&summary) : report_stop(&error);
    if (summary.without_login.len)
        log_warning("no login was found at %s, so the copy holds only what anonymous visitors see; name the "
                    "login's page with --login-url, or log in with --browser",
                    summary.without_login.ptr);
    enum fault push_fault = is_complete ? push_text(&config->settings) : FAULT_NONE;
    crawl_free(crawl);
    statistics_release(&summary.stats);
    return fault ? fault : push_fault;
}

/* A crawl of samples into `folder`, whatever outputs and state the options name. */
static struct config preview_config(const struct config *config, const char *folder)
{
    struct config preview = *config;
    preview.settings.output = (struct output_settings){.dir = folder, .formats = FORMAT_JSONL};
    preview.settings.state = (struct state_settings){0};
    preview.settings.scope.is_preview = true;
    return preview;
}

static enum fault preview_in(const struct config *config)
{
    struct summary summary = {0};
    struct error error;
    bool is_complete = false;
    crawl_free(run_crawl(&config->settings, &summary, &is_complete, &error));
    enum fault fault = is_complete ? FAULT_NONE : report_error(&error);
    if (is_complete && (summary.starts_locked_out || !summary.stats.has_content))
        fault = judge_result(&summary);
    statistics_release(&summary.stats);
    return fault ? fault : command_routes(config);
}

enum fault command_preview(const struct config *config)
{
    char folder[PATH_MAX];
    struct error error;
    if (!file_make_temporary_folder(folder, sizeof folder, "hallpass-preview", &error))
        return report_error(&error);
    struct config preview = preview_config(config, folder);
    enum fault fault = preview_in(&preview);
    file_remove_tree(folder);
    return fault;
}
