/* What a confirmed answer means for its URL. */
#include "auth/indicators.h"
#include "base/log.h"
#include "crawl/crawl_private.h"
#include "keywords/login.h"
#include "model/media.h"

enum {
    MAX_VALIDATOR = 256,
    MAX_FAILURES_TOLD = 100, /* the summary and the report have the rest */
};

static const struct response *response_of(const struct task *task)
{
    return &task_page(task)->call.response;
}

static bool is_start(const struct task *task)
{
    return task->entry.discovery.depth == 1 && (task->role == ROLE_START || task->role == ROLE_PAGE);
}

/* For the state, which keeps some of what a server says. */
static str keep_masked(struct task *task, str text)
{
    struct buf masked = {0};
    mask_text(&masked, text, MASK_TOKEN);
    text = text.len ? arena_str(&task->arena, buf_str(&masked)) : (str){0};
    buf_release(&masked);
    return text;
}

static void set_state(struct task *task, enum state state, str reason)
{
    struct entry *entry = &task->entry;
    bool was_current = entry_is_current(entry);
    entry->state = state;
    entry->version.is_withdrawn = state == STATE_FAILED && !was_current;
    entry->reason = keep_masked(task, reason);
    entry->status = task->attempt ? response_of(task)->status : 0;
    if (state != STATE_FAILED) /* a failure keeps a redirect, as it keeps a copy */
        entry->redirect = 0;
    if (was_current && !entry_is_current(entry))
        entry->change = CHANGE_GONE;
    if (state != STATE_STORED && task->lacks_file && !entry->version.file_owner)
        entry->version.formats &= ~(unsigned)FORMAT_MIRROR;
}

void task_conclude(struct task *task, enum state state, str reason)
{
    set_state(task, state, reason);
    if (state == STATE_FAILED && task->crawl->failures_told++ < MAX_FAILURES_TOLD)
        log_error("%s: %.*s", task->entry.url.href.ptr, STR_ARG(reason));
    if (task->attempt && task->attempt->is_captured)
        task_write(task);
    else
        task_finish(task);
}

static void conclude_by_status(struct task *task, enum state state)
{
    struct buf reason = {0};
    page_describe_failure(task_page(task), &reason);
    task_conclude(task, state, buf_str(&reason));
    buf_release(&reason);
}

static void forget_answer(struct task *task)
{
    task_pass_turn(task);
    page_release(task_page(task));
    task_count_read_memory(task, 0);
    task->attempt->visit.blocks_others = false;
    task->attempt->outlinks = (struct outlinks){0};
    task->attempt->is_captured = false;
}

static void rested(struct nap *nap)
{
    task_queue(CONTAINER_OF(nap, struct task, nap), true);
}

static void retry(struct task *task)
{
    double wait = retry_back_off(response_of(task), ++task->retries);
    forget_answer(task);
    task_enter(task, LEG_RESTING);
    if (wait > 0)
        scheduler_nap(&task->crawl->network.scheduler, &task->nap, wait, rested);
    else
        rested(&task->nap);
}

static str keep_header(struct task *task, str name)
{
    str value = headers_get(&response_of(task)->headers, name);
    return value.len <= MAX_VALIDATOR ? keep_masked(task, value) : (str){0};
}

static bool obeys_nofollow(const struct task *task)
{
    return task_page(task)->document.nofollow && !task->crawl->settings->has_credentials &&
           scope_obeys_robots(task->crawl->scope, task->root);
}

static uint64_t text_hash_of(const struct page *page)
{
    const struct page_text *text = &page->document.text;
    return text->markdown.len ? hash64(text->markdown, hash64(text->title, 0)) : 0;
}

static struct stored_version copy_of(struct task *task)
{
    const struct page *page = task_page(task);
    struct stored_version copy = {
        .formats = task->crawl->formats,
        .suffix = media_suffix(&task->entry.url, page->content_type),
        .size = page->content->size,
        .fetched_at = response_of(task)->time,
        .hash = page->hash,
        .text_hash = text_hash_of(page),
        .is_anonymous = !task->crawl->settings->has_credentials,
        .content_type = arena_str(&task->arena, str_head(page->content_type, MAX_VALIDATOR)),
    };
    /* A later run needs the page again for the links that this one does not follow, or for their secrets. */
    if (!obeys_nofollow(task) && !page->render_job && !page->findings.has_secret_links) {
        copy.etag = keep_header(task, S("ETag"));
        copy.last_modified = keep_header(task, S("Last-Modified"));
    }
    return copy;
}

static str shortfall_of(const struct document *document)
{
    if (document->has_too_many_links)
        return S("it has too many links, and the last ones are neither followed nor rewritten");
    if (document->is_damaged)
        return S("it is a damaged sitemap, or none, and any URLs past the damage are missing");
    if (document->has_too_much_text && document->text.markdown.len)
        return S("it has too much text, and the end is left out of pages.jsonl and objects.soif");
    return S("");
}

static void store_content(struct task *task)
{
    struct crawl *crawl = task->crawl;
    struct attempt *attempt = task->attempt;
    struct entry *entry = &task->entry;
    struct stored_version copy = copy_of(task);
    /* A mirror that is being made anew in another shape has left its entries without a format. */
    bool was_current = entry_is_current(entry) || entry->state == STATE_STORED;
    bool says_the_same = was_current && copy.text_hash && copy.text_hash == entry->version.text_hash;
    bool is_same = was_current && hash128_eq(copy.hash, entry->version.hash) &&
                   str_eq(copy.content_type, entry->version.content_type);
    unsigned kept = is_same && !entry->version.file_owner
                        ? entry->version.formats & ~(task->lacks_file ? FORMAT_MIRROR : 0U)
                        : 0;
    attempt->formats = crawl->formats & ~kept;
    copy.formats |= kept;
    if (is_same)
        copy.fetched_at = entry->version.fetched_at;
    else if (!says_the_same)
        entry->change = was_current && entry->change != CHANGE_NEW ? CHANGE_CHANGED : CHANGE_NEW;
    entry->version = copy;
    set_state(task, STATE_STORED, shortfall_of(&attempt->visit.page.document));
    if (entry->reason.len)
        log_warning("%s: %s", entry->url.href.ptr, entry->reason.ptr);
    if (!task->origin->session && attempt->visit.page.indicators & INDICATOR_LOGIN_FORM)
        log_warning("%s has a login form, and was fetched logged out; -u NAME logs in", entry->url.href.ptr);
    if (task->is_trap_judged)
        traps_observe(crawl->traps, entry, &attempt->visit.page.document);
    if (attempt->visit.page.findings.shows_key && crawl->pages_with_keys.count++ < MAX_EXAMPLES)
        crawl->pages_with_keys.urls[crawl->pages_with_keys.count - 1] =
            arena_str(&crawl->arena, entry->url.href);
    crawl->quota_used += copy.size;
    crawl->empty_pages += attempt->visit.page.document.looks_empty;
    attempt->outlinks.is_nofollow = obeys_nofollow(task);
    task_follow_links(task);
}

static void keep_copy(struct task *task)
{
    bool was_stored = task->entry.state == STATE_STORED;
    int status = was_stored ? task->entry.status : 200;
    set_state(task, STATE_STORED, was_stored ? task->entry.reason : S(""));
    task->entry.status = status;
    task_write(task);
}

static void lock_out(struct task *task, str reason)
{
    task->crawl->starts_locked_out += is_start(task);
    task->attempt->is_captured = false;
    task_conclude(task, STATE_FAILED, reason);
}

static void lead_on(struct task *task, struct link *link)
{
    bool stays_start =
        task->role == ROLE_START && roots_move(task->crawl, task->root, &task->entry.url, &link->url);
    link->role = (uint8_t)(task->role == ROLE_START && !stays_start ? ROLE_PAGE : task->role);
    set_state(task, STATE_REDIRECT, S(""));
    link->flags = task->entry.discovery.is_vouched ? LINK_VOUCHED : 0;
    task_prepare_links(task, link, 1);
    task_follow_links(task);
}

static void follow_redirect(struct task *task)
{
    struct page *page = task_page(task);
    struct link *link = ARENA_NEW(&page->arena, struct link);
    enum url_result result = response_location(response_of(task), &task->entry.url, &page->arena, &link->url);
    if (result == URL_OK)
        secrets_mask_redirect(page, task->crawl->settings, &link->url);
    vault_add(&task->crawl->network.vault, &page->findings);
    if (result == URL_OTHER_SCHEME) {
        task_conclude(task, STATE_REDIRECT, S("it leads to a kind of URL that cannot be fetched"));
    } else if (result != URL_OK) {
        task_conclude(task, STATE_FAILED, S("it redirects to an invalid URL"));
    } else if (is_start(task) && !task->crawl->settings->has_credentials && url_means_login(&link->url) &&
               !url_means_login(&task->entry.url)) {
        lock_out(task, S("it redirects to a login page; give -u NAME, --cookies FILE or --browser"));
    } else if (task_redirects_endlessly(task, &link->url)) {
        task_conclude(task, STATE_FAILED, S("its redirects have no end"));
    } else {
        lead_on(task, link);
    }
}

static void judge_error(struct task *task)
{
    const struct call *call = &task_page(task)->call;
    int status = call->response.status;
    bool is_logged_in = call->access == ACCESS_GRANTED || session_is_logged_in(task->origin->session);
    if (status == 401)
        lock_out(task, call->denial.len ? call->denial : S("the server answered 401"));
    else if ((status == 405 || status == 406) && is_logged_in && !is_start(task))
        task_conclude(task, STATE_SKIPPED, S("it is for forms or scripts: the server answered 405 or 406"));
    else if (status == 404 || status == 410)
        conclude_by_status(task, STATE_GONE);
    else if (status == 403 && !is_logged_in && is_start(task) && task->crawl->settings->has_credentials)
        lock_out(task, S("the server answered 403, and took none of the credentials"));
    else
        conclude_by_status(task, status == 403 && is_logged_in ? STATE_FORBIDDEN : STATE_FAILED);
}

static void judge(struct task *task)
{
    const struct page *page = task_page(task);
    const struct response *response = response_of(task);
    task->attempt->is_captured = response->result == TRANSFER_OK;
    vault_add(&task->crawl->network.vault, &page->findings);
    task->attempt->previous = task->entry.version;
    task->attempt->outlinks.from_public = response->from_public_address;
    if (response_is_worth_retrying(response) && task->retries < task->crawl->settings->network.retries)
        retry(task);
    else if (response->result != TRANSFER_OK)
        conclude_by_status(task, response->result == TRANSFER_OFF_LIMITS ? STATE_SKIPPED : STATE_FAILED);
    else if (page_succeeded(page) && response->status != 206)
        store_content(task);
    else if (response->status == 304 && page->call.request.headers.count)
        keep_copy(task);
    else if (response_is_redirect(response))
        follow_redirect(task);
    else
        judge_error(task);
}

/* A start URL that shows the login to members too stands for the page that the login led to. */
static void judge_login_page(struct task *task)
{
    const struct url *landing = session_landing(task->origin->session);
    /* Without cookies, a start URL lacks the session's id, and always gets what strangers get. */
    bool needs_session_id =
        is_start(task) && landing && url_has_placeholder(landing) && !url_has_placeholder(&task->entry.url);
    if (response_is_redirect(response_of(task)) && !needs_session_id) {
        task_conclude(task, STATE_FORBIDDEN, S("it redirects to the login page, though the login works"));
    } else if (is_start(task) && landing && !str_eq(landing->href, task->entry.url.href)) {
        struct link *link = ARENA_NEW(&task_page(task)->arena, struct link);
        link->url = *landing;
        lead_on(task, link);
    } else {
        task_conclude(task, STATE_SKIPPED, S("it is a login page, or what the site shows to strangers"));
    }
}

void task_settled(struct visit *visit, enum visit_result result)
{
    struct task *task = CONTAINER_OF(visit, struct attempt, visit)->task;
    task->crawl->quota_awaited -= task->attempt->quota_awaited;
    task_enter(task, LEG_WORKING);
    switch (result) {
    case VISIT_CONFIRMED:
        judge(task);
        break;
    case VISIT_SPOILED:
        forget_answer(task);
        task_queue(task, true);
        break;
    case VISIT_LOGIN_PAGE:
        judge_login_page(task);
        break;
    case VISIT_ENDS_SESSION:
        log_warning("%s ends the session each time, and is skipped", task->entry.url.href.ptr);
        task_conclude(task, STATE_SKIPPED, S(REASON_ENDS_SESSION));
        break;
    }
}
