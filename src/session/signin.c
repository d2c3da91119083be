#include "session/signin.h"

#include "base/log.h"
#include "extract/extract.h"
#include "request/rendered_sites.h"
#include "session/browser_login.h"

static void advance(struct signin *signin);

static void pass_turn(struct signin *signin)
{
    struct form_account *account = signin->account;
    if (account->waiting.first && !network_is_stopping(signin->internal.network))
        advance(CONTAINER_OF(list_shift(&account->waiting), struct signin, node));
}

static void finish(struct signin *signin, const struct login_step *step)
{
    struct form_account *account = signin->account;
    bool was_posting = account->posting == signin;
    if (was_posting)
        account->posting = NULL;
    signin->is_over = true;
    signin->done(signin, step);
    if (signin->is_over) /* and `done` has not begun the next */
        page_release(&signin->internal.page);
    if (was_posting)
        pass_turn(signin);
}

static void answered(struct internal_request *internal)
{
    struct signin *signin = CONTAINER_OF(internal, struct signin, internal);
    struct call *call = &internal->page.call;
    signin->was_challenged |= call->access != ACCESS_OPEN;
    signin->was_granted |= call->access == ACCESS_GRANTED;
    secrets_read_login_step(&internal->page, internal->network->settings, &signin->plan.start);
    vault_add(&internal->network->vault, &internal->page.findings);
    signin->met_shell |= page_succeeded(&internal->page) && internal->page.document.is_shell;
    call->public_only |= call->response.from_public_address;
    if (call->response.result == TRANSFER_OK)
        advance(signin);
    else
        finish(signin, NULL);
}

static const struct login_step *next_step(struct signin *signin)
{
    struct page *page = &signin->internal.page;
    if (!page->content)
        return login_begin(signin->machine);
    struct url url = url_copy(&page->arena, &page->call.request.url); /* the machine may free its own */
    struct answer answer = {&url, &page->call.response, &page->document, buf_str(&page->content->memory)};
    return login_advance(signin->machine, &answer);
}

/* No form was found, and a script may make one. A shell behind an accepted challenge needs none. */
static bool needs_browser(const struct signin *signin, const struct login_step *step)
{
    return (step->outcome == LOGIN_NOT_FOUND || step->outcome == LOGIN_FAILED) && signin->met_shell &&
           !signin->has_posted && !signin->was_granted && signin->plan.identity->password &&
           !signin->internal.network->settings->browser.no_render;
}

static void go_on_in_browser(struct signin *signin)
{
    struct network *network = signin->internal.network;
    struct error error;
    if (!shell_find_browser(network->settings, &signin->plan.start, &error)) {
        network_stop(network, &error);
        return;
    }
    log_info("Scripts build %.*s, so the login goes on in a headless browser.",
             STR_ARG(url_without_query(&signin->plan.start)));
    signin->uses_browser = true;
    browser_login_start(signin);
    if (signin->account->posting == signin) {
        signin->account->posting = NULL;
        pass_turn(signin);
    }
}

static void advance(struct signin *signin)
{
    struct form_account *account = signin->account;
    const struct page *page = &signin->internal.page;
    bool may_post = page->document.forms.count || page->login->data;
    if (may_post && account->posting && account->posting != signin) {
        list_append(&account->waiting, &signin->node);
        return;
    }
    if (may_post)
        account->posting = signin;
    const struct login_step *step = next_step(signin);
    if (step->outcome == LOGIN_CONTINUES) {
        signin->internal.page.call.request = step->request;
        signin->internal.page.call.anonymous = step->as_anonymous;
        signin->has_posted |= step->request.method != NULL;
        internal_request_start(&signin->internal, step->wait);
    } else if (needs_browser(signin, step)) {
        go_on_in_browser(signin);
    } else {
        finish(signin, step);
    }
}

void signin_start(struct signin *signin)
{
    struct page *page = &signin->internal.page;
    struct login *earlier = signin->machine; /* the plan may point into it */
    page->wants = EXTRACT_FORMS | EXTRACT_TEXT | EXTRACT_FINGERPRINT;
    page->login = &signin->plan.identity->login;
    page->call.pages_only = page->call.origin_crawled = page->call.is_never_stored = true;
    page->call.public_only = page->call.anonymous = false;
    signin->internal.done = answered;
    signin->is_over = signin->was_challenged = signin->was_granted = false;
    signin->met_shell = signin->has_posted = false;
    if (page->login->in_browser || signin->uses_browser) {
        browser_login_start(signin);
        return;
    }
    signin->plan.memory = &signin->account->memory;
    signin->machine = login_new(&signin->plan);
    if (earlier)
        login_free(earlier);
    page_release(page);
    advance(signin);
}

void signin_release(struct signin *signin)
{
    internal_request_release(&signin->internal);
    if (signin->machine)
        login_free(signin->machine);
}
