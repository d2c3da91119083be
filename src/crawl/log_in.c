/* `hallpass login`: opens one session as a crawl would, and proves that it lets us in. */
#include "base/file.h"
#include "crawl/crawl.h"
#include "extract/extract.h"
#include "fetch/browser/locate.h"
#include "session/probe.h"

enum {
    MAX_REDIRECTS = 20
};

struct login_command {
    const struct url *url;
    struct network network;
    struct sessions *sessions;
    struct session *session;
    struct internal_request internal;
    bool is_open;
    bool was_granted, showed_authenticated; /* of the answer to the credentials */
    void (*trace)(void *context, str line);
    void *context;
};

static void finish(struct login_command *command)
{
    command->network.is_finished = true;
    scheduler_request_poll(&command->network.scheduler);
}

static PRINTF_LIKE(2, 3) void succeed(struct login_command *command, const char *format, ...)
{
    struct buf line = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&line, format, arguments);
    va_end(arguments);
    command->trace(command->context, buf_str(&line));
    buf_release(&line);
    finish(command);
}

static void anonymous_answered(struct internal_request *internal)
{
    struct login_command *command = CONTAINER_OF(internal, struct login_command, internal);
    const struct page *page = &internal->page;
    const char *url = command->url->href.ptr;
    bool is_open = page_succeeded(page) && !(page->indicators & INDICATORS_ANONYMOUS);
    if (is_open && page_shows_authenticated(page) == command->showed_authenticated)
        succeed(
            command,
            "%s answers an anonymous visitor as it answers these credentials; try a page that needs them.",
            url);
    else if (command->was_granted)
        succeed(command, "Logged in: %s accepted the credentials.", url);
    else
        succeed(command, "Logged in: %s shows the signs of it.", url);
}

/* A public page accepts any credentials, and may show a logout link to all. */
static void fetch_as_anonymous(struct login_command *command)
{
    struct internal_request *internal = &command->internal;
    command->was_granted = internal->page.call.access == ACCESS_GRANTED;
    command->showed_authenticated = page_shows_authenticated(&internal->page);
    internal->page.call.request = (struct request){.url = *command->url};
    internal->page.call.anonymous = true;
    internal->redirects = MAX_REDIRECTS;
    internal->done = anonymous_answered;
    internal_request_start(internal, 0);
}

static void page_fetched(struct internal_request *internal)
{
    struct login_command *command = CONTAINER_OF(internal, struct login_command, internal);
    const struct page *page = &internal->page;
    const char *url = page->call.request.url.href.ptr;
    bool has_credentials = session_status(command->session).has_credentials;
    struct buf problem = {0};
    page_describe_failure(page, &problem);
    if (!page_succeeded(page))
        network_stop_with(&command->network,
                          page->call.response.result == TRANSFER_OK ? FAULT_LOGIN : FAULT_INCOMPLETE,
                          "%s: %s", url, buf_cstr(&problem));
    else if (page->indicators & INDICATORS_ANONYMOUS)
        network_stop_with(&command->network, FAULT_LOGIN,
                          "%s asks for a login; give -u NAME, fresh cookies or --browser", url);
    else if (page->call.access == ACCESS_GRANTED || (page_shows_authenticated(page) && has_credentials))
        fetch_as_anonymous(command);
    else if (has_credentials)
        succeed(command, "%s answers %d to these credentials, and does not ask for a login.", url,
                page->call.response.status);
    else
        network_stop_with(&command->network, FAULT_LOGIN,
                          "%s asks for no login; try a page that does, or name the form with --login-url",
                          url);
    buf_release(&problem);
}

static struct jar *choose_jar(struct internal_request *internal, const struct url *url)
{
    return sessions_jar(CONTAINER_OF(internal, struct login_command, internal)->sessions, url);
}

static void fetch_page(struct login_command *command)
{
    struct internal_request *internal = &command->internal;
    internal->network = &command->network;
    internal->redirects = MAX_REDIRECTS;
    internal->choose_jar = choose_jar;
    internal->done = page_fetched;
    internal->page.call.request.url = *command->url;
    internal->page.call.pages_only = internal->page.call.origin_crawled =
        internal->page.call.is_never_stored = true;
    internal->page.wants = EXTRACT_FORMS;
    internal->page.login = session_login_settings(command->session);
    internal_request_start(internal, 0);
}

static void opened(void *context, struct origin_queue *queue, str problem)
{
    (void)queue;
    struct login_command *command = context;
    if (problem.len)
        network_stop_with(&command->network, FAULT_INCOMPLETE, "%s: %.*s", command->url->href.ptr,
                          STR_ARG(problem));
    command->is_open = true;
    scheduler_request_poll(&command->network.scheduler);
}

static void work(void *context)
{
    struct login_command *command = context;
    if (command->is_open && session_status(command->session).has_sent_login)
        finish(command); /* the login has already reported how it went */
    else if (command->is_open && !command->internal.network)
        fetch_page(command);
    scheduler_dispatch(&command->network.scheduler, false);
}

static void pass_on(void *context, str line)
{
    struct login_command *command = context;
    command->trace(command->context, line);
}

static bool run(struct login_command *command, struct error *error)
{
    struct network *network = &command->network;
    const char *cookie_file = network->settings->auth.save_cookies;
    struct session_hooks hooks = {.context = command, .opened = opened, .trace = pass_on};
    command->sessions = sessions_new(network, &hooks);
    struct origin_queue *queue = scheduler_queue(&network->scheduler, url_origin(command->url));
    command->session = session_open(command->sessions, queue, command->url);
    network_run(network);
    *error = network->failure;
    return !network_is_stopping(network) &&
           (!cookie_file || sessions_save_cookies(command->sessions, cookie_file, error));
}

bool crawl_log_in(const struct settings *settings, void (*trace)(void *context, str line), void *context,
                  struct error *error)
{
    if (!browser_check(settings, error))
        return false;
    char spool[PATH_MAX];
    if (!file_make_temporary_folder(spool, sizeof spool, "hallpass", error))
        return false;
    struct login_command command = {
        .url = &settings->scope.roots.items[0].url, .trace = trace, .context = context};
    struct network_hooks hooks = {.work = work, .trace = pass_on, .context = &command};
    bool ok = network_init(&command.network, settings, spool, hooks, error) && run(&command, error);
    internal_request_release(&command.internal);
    sessions_free(command.sessions);
    network_release(&command.network);
    file_remove_tree(spool);
    return ok;
}
