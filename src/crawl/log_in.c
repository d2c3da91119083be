/* `hallpass login`: opens one session as a crawl would, and proves that it lets us in. */
#include "base/file.h"
#include "crawl/crawl.h"
#include "extract/extract.h"
#include "fetch/browser/locate.h"
#include "session/probe.h"

enum {
    MAX_REDIRECTS = 20
};

struct trial {
    const struct url *url;
    struct network network;
    struct sessions *sessions;
    struct session *session;
    struct internal_request internal;
    bool is_open, is_over;
    bool was_granted, showed_member; /* of the answer to the credentials */
    void (*trace)(void *context, str line);
    void *context;
};

static void end_trial(struct trial *trial)
{
    trial->is_over = true;
    scheduler_request_turn(&trial->network.scheduler);
}

static PRINTF_LIKE(2, 3) void succeed(struct trial *trial, const char *format, ...)
{
    struct buf line = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&line, format, arguments);
    va_end(arguments);
    trial->trace(trial->context, buf_str(&line));
    buf_release(&line);
    end_trial(trial);
}

static void anonymous_answered(struct internal_request *internal)
{
    struct trial *trial = CONTAINER_OF(internal, struct trial, internal);
    const struct page *page = &internal->page;
    const char *url = trial->url->href.ptr;
    bool is_open = page_succeeded(page) && !(page->indicators & INDICATORS_ANONYMOUS);
    if (is_open && page_shows_authenticated(page) == trial->showed_member)
        succeed(trial, "%s answers a stranger as it answers these credentials; try a page that needs them.",
                url);
    else if (trial->was_granted)
        succeed(trial, "Logged in: %s accepted the credentials.", url);
    else
        succeed(trial, "Logged in: %s shows the signs of it.", url);
}

/* A public page accepts any credentials, and may show a logout link to all. */
static void fetch_as_anonymous(struct trial *trial)
{
    struct internal_request *internal = &trial->internal;
    trial->was_granted = internal->page.call.access == ACCESS_GRANTED;
    trial->showed_member = page_shows_authenticated(&internal->page);
    internal->page.call.request = (struct request){.url = *trial->url};
    internal->page.call.anonymous = true;
    internal->redirects = MAX_REDIRECTS;
    internal->done = anonymous_answered;
    internal_request_start(internal, 0);
}

static void page_fetched(struct internal_request *internal)
{
    struct trial *trial = CONTAINER_OF(internal, struct trial, internal);
    const struct page *page = &internal->page;
    const char *url = page->call.request.url.href.ptr;
    bool has_credentials =
        session_has_static_credentials(trial->session) || session_has_used_form(trial->session);
    struct buf problem = {0};
    page_describe_failure(page, &problem);
    if (!page_succeeded(page))
        network_stop_with(&trial->network,
                          page->call.response.result == TRANSFER_OK ? FAULT_LOGIN : FAULT_INCOMPLETE,
                          "%s: %s", url, buf_cstr(&problem));
    else if (page->indicators & INDICATORS_ANONYMOUS)
        network_stop_with(&trial->network, FAULT_LOGIN,
                          "%s asks for a login; give -u NAME, fresh cookies or --browser", url);
    else if (page->call.access == ACCESS_GRANTED || (page_shows_authenticated(page) && has_credentials))
        fetch_as_anonymous(trial);
    else if (has_credentials)
        succeed(trial, "%s answers %d to these credentials, and does not ask for a login.", url,
                page->call.response.status);
    else
        network_stop_with(&trial->network, FAULT_LOGIN,
                          "%s asks for no login; try a page that does, or name the form with --login-url",
                          url);
    buf_release(&problem);
}

static struct jar *choose_jar(struct internal_request *internal, const struct url *url)
{
    return sessions_jar(CONTAINER_OF(internal, struct trial, internal)->sessions, url);
}

static void fetch_page(struct trial *trial)
{
    struct internal_request *internal = &trial->internal;
    internal->network = &trial->network;
    internal->redirects = MAX_REDIRECTS;
    internal->choose_jar = choose_jar;
    internal->done = page_fetched;
    internal->page.call.request.url = *trial->url;
    internal->page.call.pages_only = internal->page.call.origin_crawled =
        internal->page.call.is_never_stored = true;
    internal->page.wants = EXTRACT_FORMS;
    internal->page.login = session_login_settings(trial->session);
    internal_request_start(internal, 0);
}

static void opened(void *context, struct origin_queue *queue, str problem)
{
    (void)queue;
    struct trial *trial = context;
    if (problem.len)
        network_stop_with(&trial->network, FAULT_INCOMPLETE, "%s: %.*s", trial->url->href.ptr,
                          STR_ARG(problem));
    trial->is_open = true;
    scheduler_request_turn(&trial->network.scheduler);
}

static void take_turn(void *context)
{
    struct trial *trial = context;
    struct network *network = &trial->network;
    if (trial->is_over || network_is_stopping(network)) {
        if (network_is_quiet(network))
            uv_stop(&network->loop);
        return;
    }
    if (trial->is_open && session_has_sent_login(trial->session))
        end_trial(trial); /* the login has told its own evidence */
    else if (trial->is_open && !trial->internal.network)
        fetch_page(trial);
    scheduler_dispatch(&network->scheduler, false);
}

static void pass_on(void *context, str line)
{
    struct trial *trial = context;
    trial->trace(trial->context, line);
}

static bool run_trial(struct trial *trial, struct error *error)
{
    struct network *network = &trial->network;
    const char *cookie_file = network->settings->auth.save_cookies;
    struct session_hooks hooks = {.context = trial, .opened = opened, .trace = pass_on};
    trial->sessions = sessions_new(network, &hooks);
    struct origin_queue *queue = scheduler_queue(&network->scheduler, url_origin(trial->url));
    trial->session = session_open(trial->sessions, queue, trial->url);
    uv_run(&network->loop, UV_RUN_DEFAULT);
    *error = network->failure;
    return !network_is_stopping(network) &&
           (!cookie_file || sessions_save_cookies(trial->sessions, cookie_file, error));
}

bool crawl_log_in(const struct settings *settings, void (*trace)(void *context, str line), void *context,
                  struct error *error)
{
    if (!browser_check(settings, error))
        return false;
    char spool[PATH_MAX];
    if (!file_make_temporary_folder(spool, sizeof spool, "hallpass", error))
        return false;
    struct trial trial = {
        .url = &settings->scope.roots.items[0].url,
        .network = {.settings = settings,
                    .spool = spool,
                    .scheduler = {.context = &trial, .take_turn = take_turn}},
        .trace = trace,
        .context = context,
    };
    bool ok = network_init(&trial.network, trace, context, error) && run_trial(&trial, error);
    internal_request_release(&trial.internal);
    sessions_free(trial.sessions);
    network_release(&trial.network);
    file_remove_tree(spool);
    return ok;
}
