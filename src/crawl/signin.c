#include "crawl/signin.h"

#include "crawl/browser_login.h"
#include "extract/extract.h"

static void take_step(struct signin *signin);

static void finish(struct signin *signin, const struct login_step *step)
{
    struct account *account = signin->account;
    account->has_worked |= step && step->outcome == LOGIN_WORKED;
    if (account->posting == signin)
        account->posting = NULL;
    signin->done(signin, step);
    struct list waiting = list_take(&account->waiting);
    for (struct list_node *node; (node = list_shift(&waiting));)
        take_step(CONTAINER_OF(node, struct signin, node));
}

static void answered(struct errand *errand)
{
    struct signin *signin = CONTAINER_OF(errand, struct signin, errand);
    struct page *page = &errand->page;
    const struct response *response = &page->call.response;
    signin->was_challenged |= page->call.access != ACCESS_OPEN;
    signin->was_granted |= page->call.access == ACCESS_GRANTED;
    page->call.public_only |= response->from_public_address;
    if (response->result != TRANSFER_OK) {
        finish(signin, NULL);
        return;
    }
    struct url url = url_copy(&page->arena, &page->call.request.url); /* the machine may free its own */
    struct answer answer = {&url, response, &page->document, buf_str(&page->content->memory)};
    signin->step = login_advance(signin->machine, &answer);
    take_step(signin);
}

static bool must_wait_to_post(struct signin *signin)
{
    struct account *account = signin->account;
    if (!signin->step->request.method || account->has_worked)
        return false;
    if (!account->posting)
        account->posting = signin;
    return account->posting != signin;
}

static void take_step(struct signin *signin)
{
    const struct login_step *step = signin->step;
    if (step->outcome != LOGIN_CONTINUES) {
        finish(signin, step);
    } else if (must_wait_to_post(signin)) {
        list_append(&signin->account->waiting, &signin->node);
    } else {
        signin->has_posted |= step->request.method != NULL;
        signin->errand.page.call.request = step->request;
        errand_start(&signin->errand, step->wait);
    }
}

void signin_start(struct signin *signin)
{
    struct page *page = &signin->errand.page;
    struct login *earlier = signin->machine; /* the plan may point into it */
    page->wants = EXTRACT_FORMS | EXTRACT_TEXT | EXTRACT_PRINT;
    page->login = &signin->plan.identity->login;
    page->call.pages_only = page->call.origin_crawled = true;
    page->call.public_only = false;
    signin->errand.done = answered;
    signin->was_challenged = signin->was_granted = signin->has_posted = false;
    if (page->login->in_browser) {
        browser_login_start(signin);
        return;
    }
    signin->plan.memory = &signin->account->memory;
    signin->machine = login_new(&signin->plan);
    if (earlier)
        login_free(earlier);
    signin->step = login_begin(signin->machine);
    take_step(signin);
}

void signin_release(struct signin *signin)
{
    errand_release(&signin->errand);
    if (signin->machine)
        login_free(signin->machine);
}
