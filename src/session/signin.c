#include "session/signin.h"

#include "extract/extract.h"
#include "session/browser_login.h"

static void advance(struct signin *signin);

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
    if (was_posting && account->waiting.first && !network_is_stopping(signin->internal.network))
        advance(CONTAINER_OF(list_shift(&account->waiting), struct signin, node));
}

static void answered(struct internal_request *internal)
{
    struct signin *signin = CONTAINER_OF(internal, struct signin, internal);
    struct call *call = &internal->page.call;
    signin->was_challenged |= call->access != ACCESS_OPEN;
    signin->was_granted |= call->access == ACCESS_GRANTED;
    secrets_read_login_step(&internal->page, internal->network->settings, &signin->plan.start);
    vault_add(&internal->network->vault, &internal->page.findings);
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
        internal_request_start(&signin->internal, step->wait);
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
    if (page->login->in_browser) {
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
