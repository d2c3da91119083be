#include "crawl/outcome.h"

#include "auth/indicators.h"
#include "base/log.h"
#include "crawl/own_content.h"
#include "crawl/page_request.h"
#include "crawl/redirects.h"
#include "crawl/revision.h"
#include "crawl/trial.h"
#include "crawl/version.h"
#include "keywords/login.h"
#include "model/media.h"
#include "model/route.h"
#include "request/retry.h"

static const struct response *response_of(const struct task *task)
{
    return &task_page(task)->call.response;
}

static bool is_start(const struct task *task)
{
    return task->entry.discovery.depth == 1 && (task->role == ROLE_START || task->role == ROLE_PAGE);
}

static void set_state(struct task *task, enum state state, struct reason reason)
{
    struct entry *entry = &task->entry;
    bool was_current = entry_is_current(entry);
    entry->state = state;
    entry->version.is_withdrawn = state == STATE_FAILED && !was_current;
    entry->reason = (struct reason){reason.code, version_keep_text(task, reason.text)};
    entry->status = task->attempt ? response_of(task)->status : 0;
    if (state != STATE_FAILED) /* a failure keeps a redirect, as it keeps a version */
        entry->redirect = 0;
    if (was_current && !entry_is_current(entry))
        entry->change = CHANGE_GONE;
    if (state != STATE_STORED && task->lacks_file && !entry->version.file_owner)
        entry->version.formats &= ~(unsigned)FORMAT_MIRROR;
}

/* The summary counts the others. */
static bool is_first_failure_of_route(struct outcomes *outcomes, const struct entry *entry)
{
    uint64_t key = hash64(entry->reason.text, route_hash(&entry->url, entry->discovery.blanks));
    for (size_t i = 0; i < outcomes->failures_logged; i++)
        if (outcomes->failures[i] == key)
            return false;
    if (outcomes->failures_logged == MAX_LOGGED_FAILURES)
        return false;
    outcomes->failures[outcomes->failures_logged++] = key;
    return true;
}

enum task_state outcome_conclude(struct outcomes *outcomes, struct task *task, enum state state,
                                 struct reason reason)
{
    set_state(task, state, reason);
    if (state == STATE_FAILED && is_first_failure_of_route(outcomes, &task->entry))
        log_error("%s: %.*s", task->entry.url.href.ptr, STR_ARG(reason.text));
    /* In the archive, the error would hide the copy that is kept. */
    if (task->attempt && entry_is_current(&task->entry))
        task->attempt->is_captured = false;
    return task->attempt && task->attempt->is_captured ? TASK_WRITE : TASK_COMMIT;
}

enum task_state outcome_leave_unchecked(struct outcomes *outcomes, struct task *task, struct reason reason)
{
    if (reason.code != REASON_QUOTA)
        return TASK_COMMIT;
    if (!outcomes->has_told_of_quota)
        log_warning("the quota is used up, so the remaining copies are kept unchecked; a larger --quota "
                    "would recheck them");
    outcomes->has_told_of_quota = true;
    if (!task->entry.reason.code)
        task->entry.reason = REASON_OF(REASON_QUOTA, "not rechecked, since the quota was used up");
    return TASK_COMMIT;
}

static enum task_state conclude_by_status(struct outcomes *outcomes, struct task *task, enum state state)
{
    struct buf reason = {0};
    page_describe_failure(task_page(task), &reason);
    enum reason_code code =
        task_page(task)->call.response.result == TRANSFER_OK ? REASON_HTTP_STATUS : REASON_NETWORK;
    enum task_state next = outcome_conclude(outcomes, task, state, (struct reason){code, buf_str(&reason)});
    buf_release(&reason);
    return next;
}

static enum task_state store_content(struct outcomes *outcomes, struct task *task)
{
    struct attempt *attempt = task->attempt;
    struct entry *entry = &task->entry;
    version_replace(outcomes->linker, task);
    set_state(task, STATE_STORED, version_shortfall(&attempt->visit.page));
    if (entry->reason.code == REASON_INCOMPLETE)
        log_warning("%s: %s", entry->url.href.ptr, entry->reason.text.ptr);
    if (!entry->reason.code && entry->version.is_noindex)
        entry->reason = REASON_OF(REASON_NOINDEX, "it is marked noindex; to have its text, use --no-robots");
    if (!task->origin->session && attempt->visit.page.indicators & INDICATOR_LOGIN_FORM)
        log_warning("%s has a login form, and was fetched logged out; -u NAME logs in", entry->url.href.ptr);
    struct examples *with_keys = &outcomes->summary->pages_with_keys;
    if (attempt->visit.page.findings.shows_key && with_keys->count++ < MAX_EXAMPLES)
        with_keys->urls[with_keys->count - 1] = arena_str(&outcomes->summary->stats.arena, entry->url.href);
    outcomes->budget->quota_used += entry->version.size;
    if (attempt->visit.page.document.looks_empty && !attempt->visit.page.is_rendered)
        outcomes->summary->empty_pages++;
    if (is_start(task))
        redirects_settle_start(outcomes->roots, outcomes->linker->refill, task);
    if (entry->discovery.redirects)
        redirects_return_by_refresh(outcomes->linker->seen, outcomes->linker->refill, task);
    attempt->outlinks.is_nofollow = version_obeys_nofollow(outcomes->linker, task);
    links_observe_page(outcomes->linker, task);
    return TASK_LINKS;
}

static enum task_state conclude_missing(struct outcomes *outcomes, struct task *task)
{
    task->entry.version.wording = task->attempt->wording.hash | WORDING_MISSING;
    task->attempt->is_captured = false;
    return outcome_conclude(
        outcomes, task, STATE_GONE,
        REASON_OF(REASON_SAYS_MISSING, "it says what the site says of a page that does not exist"));
}

static enum task_state keep_version(struct task *task)
{
    bool was_stored = task->entry.state == STATE_STORED;
    int status = was_stored ? task->entry.status : 200;
    set_state(task, STATE_STORED,
              was_stored && task->entry.reason.code != REASON_QUOTA ? task->entry.reason : NO_REASON);
    task->entry.status = status;
    task->entry.version.doubted_since = 0;
    return TASK_WRITE;
}

static const char *describe_refused(const struct revision *revision)
{
    if (revision->kind == REVISION_EMPTY)
        return "it is empty now";
    if (revision->is_loop)
        return "it redirects to itself";
    if (revision->kind == REVISION_REDIRECT || revision->kind == REVISION_REFUSAL)
        return "the site stopped serving its pages during the update";
    return revision->is_on_probation ? "what it shows now may be an error or a notice"
                                     : "it shows an error or a notice";
}

static enum task_state keep_copy(struct outcomes *outcomes, struct task *task)
{
    struct stored_version *copy = &task->entry.version;
    const char *term = "";
    if (task->revision->is_on_probation) {
        term = arena_printf(&task->arena, " until it has shown that for %d days", PROBATION_DAYS);
        copy->doubted_since = copy->doubted_since ? copy->doubted_since : response_of(task)->time;
    }
    const char *text = arena_printf(&task->arena, "%s, so its copy is kept%s; --accept-changes takes it",
                                    describe_refused(task->revision), term);
    task->attempt->is_captured = false;
    return outcome_conclude(outcomes, task, STATE_FAILED, (struct reason){REASON_NOT_ITSELF, str_of(text)});
}

static enum task_state lock_out(struct outcomes *outcomes, struct task *task, str reason)
{
    if (is_start(task))
        outcomes->summary->starts_locked_out++;
    task->attempt->is_captured = false;
    return outcome_conclude(outcomes, task, STATE_FAILED, (struct reason){REASON_LOGIN_NEEDED, reason});
}

static enum task_state lead_on(struct outcomes *outcomes, struct task *task, struct link *link)
{
    bool stays_start = is_start(task) && redirects_move_start(outcomes->roots, task, &link->url);
    if (!is_start(task))
        redirects_admit_detour(outcomes->roots, task, &link->url);
    /* In an update, any page may be the first to tell that the site has moved. */
    if (!is_start(task) && entry_is_current(&task->entry) && !url_same_origin(&task->entry.url, &link->url) &&
        str_eq(url_path(&task->entry.url), url_path(&link->url)))
        roots_move(outcomes->roots, task->root, &task->entry.url, &link->url);
    link->role = (uint8_t)(task->role == ROLE_START && !stays_start ? ROLE_PAGE : task->role);
    set_state(task, STATE_REDIRECT, NO_REASON);
    link->flags = (task->entry.discovery.is_vouched ? LINK_VOUCHED : 0) |
                  (task->entry.discovery.is_download ? LINK_DOWNLOADS : 0);
    links_prepare(outcomes->linker, task, link, 1);
    return TASK_LINKS;
}

static const struct url *asked_url(const struct task *task)
{
    const struct page *page = task_page(task);
    return page->storage_url.href.len ? &page->storage_url : &task->entry.url;
}

bool outcome_follow_to_storage(struct outcomes *outcomes, struct task *task)
{
    struct page *page = task_page(task);
    struct url location;
    if (response_of(task)->result != TRANSFER_OK || !response_is_redirect(response_of(task)) ||
        response_location(response_of(task), asked_url(task), &page->arena, &location) != URL_OK ||
        !own_content_follow(outcomes->roots->scope, task, &location))
        return false;
    vault_add(outcomes->vault, &page->findings);
    return true;
}

static enum task_state follow_redirect(struct outcomes *outcomes, struct task *task)
{
    struct page *page = task_page(task);
    struct link *link = ARENA_NEW(&page->arena, struct link);
    const struct url *asked = asked_url(task);
    enum url_result result = response_location(response_of(task), asked, &page->arena, &link->url);
    /* A site that sends a page to itself over http does not serve it over https. */
    if (result == URL_OK && !str_eq(url_target(&link->url), url_target(asked)))
        own_content_upgrade(outcomes->roots->scope, task, link, 1);
    if (result == URL_OK)
        secrets_mask_redirect(page, outcomes->settings, &link->url);
    vault_add(outcomes->vault, &page->findings);
    if (result == URL_OTHER_SCHEME)
        return outcome_conclude(
            outcomes, task, STATE_REDIRECT,
            REASON_OF(REASON_BAD_REDIRECT, "it leads to a kind of URL that cannot be fetched"));
    if (result != URL_OK)
        return outcome_conclude(outcomes, task, STATE_FAILED,
                                REASON_OF(REASON_BAD_REDIRECT, "it redirects to an invalid URL"));
    if (is_start(task) && !outcomes->settings->has_credentials && url_means_login(&link->url) &&
        !url_means_login(&task->entry.url)) {
        return lock_out(outcomes, task,
                        S("it redirects to a login page; give -u NAME, --cookies FILE or --browser"));
    } else if (redirects_are_endless(outcomes->linker->seen, outcomes->linker->refill, task, &link->url))
        return outcome_conclude(outcomes, task, STATE_FAILED,
                                REASON_OF(REASON_BAD_REDIRECT, "its redirects have no end"));
    return lead_on(outcomes, task, link);
}

/* Assets go after the pages, and one may be signed for a session that has ended since. Its page has a new
 * address. */
static bool may_be_signed_for_old_session(const struct task *task)
{
    int status = response_of(task)->status;
    return ticket_is_for_asset(&task->ticket) && url_query(&task->entry.url).len &&
           task->entry.discovery.referrer &&
           (status == 400 || status == 403 || status == 410 || status == 412) &&
           session_status(task->origin->session).was_renewed;
}

static enum task_state judge_error(struct outcomes *outcomes, struct task *task)
{
    const struct call *call = &task_page(task)->call;
    int status = call->response.status;
    bool has_session = session_status(task->origin->session).is_logged_in;
    bool is_logged_in = call->access == ACCESS_GRANTED || has_session;
    if (may_be_signed_for_old_session(task))
        refill_repeat_once(outcomes->linker->refill, task->entry.discovery.referrer);
    /* The site still offers the file, so the storage's refusal does not withdraw it. */
    if (task_page(task)->storage_url.href.len && entry_is_current(&task->entry))
        return conclude_by_status(outcomes, task, STATE_FAILED);
    if (status == 401 && has_session && !is_start(task) &&
        !headers_get(&call->response.headers, S("WWW-Authenticate")).ptr)
        return conclude_by_status(outcomes, task, STATE_FORBIDDEN);
    if (status == 401)
        return lock_out(outcomes, task, call->denial.len ? call->denial : S("the server answered 401"));
    if ((status == 405 || status == 406) && is_logged_in && !is_start(task))
        return outcome_conclude(
            outcomes, task, STATE_SKIPPED,
            REASON_OF(REASON_ACTION, "it is for forms or scripts: the server answered 405 or 406"));
    if (status == 404 || status == 410 ||
        (status == 400 && !is_start(task) && !entry_is_current(&task->entry)))
        return conclude_by_status(outcomes, task, STATE_GONE);
    /* Over FTP a 403 is a matter of the file's mode, and not of the login. */
    if (status == 403 && !url_is_http(&task->entry.url))
        return conclude_by_status(outcomes, task,
                                  entry_is_current(&task->entry) ? STATE_FAILED : STATE_FORBIDDEN);
    if (status == 403 && !is_logged_in && is_start(task) && outcomes->settings->has_credentials)
        return lock_out(outcomes, task, S("the server answered 403, and took none of the credentials"));
    if (status == 403 && is_logged_in)
        return conclude_by_status(outcomes, task, STATE_FORBIDDEN);
    if (!entry_is_view(&task->entry))
        return conclude_by_status(outcomes, task, STATE_FAILED);
    return entry_is_current(&task->entry) ? keep_version(task)
                                          : conclude_by_status(outcomes, task, STATE_GONE);
}

/* What was taken for one of the site's files is another site's page. */
static bool is_foreign_page(const struct page *page)
{
    str disposition = headers_get(&page->call.response.headers, S("Content-Disposition"));
    return page->storage_url.href.len && media_type_is_html(page->content_type) && !disposition.len &&
           !media_type_is_html(media_type_of_url(&page->storage_url));
}

static enum task_state lead_to_foreign_page(struct outcomes *outcomes, struct task *task)
{
    struct page *page = task_page(task);
    struct url url = page->storage_url;
    task->attempt->is_captured = false;
    if (entry_is_current(&task->entry) && !media_type_is_html(task->entry.version.content_type) &&
        !outcomes->settings->output.accept_changes)
        return outcome_conclude(
            outcomes, task, STATE_FAILED,
            REASON_OF(
                REASON_NOT_ITSELF,
                "its storage shows a page in its place, so its copy is kept; --accept-changes takes it"));
    secrets_mask_redirect(page, outcomes->settings, &url);
    return outcome_replace(outcomes, task, &url);
}

/* RFC 9110, 15.3.3: a 202 tells how the request is getting on, and is not what was asked for. */
static bool is_pending(const struct outcomes *outcomes, const struct task *task)
{
    const struct page *page = task_page(task);
    const struct stored_version *copy = &task->entry.version;
    return page->call.response.status == 202 && copy->formats && !hash128_eq(page->hash, copy->hash) &&
           !outcomes->settings->output.accept_changes;
}

static bool is_conditional(const struct request *request)
{
    return headers_get(&request->headers, S("If-None-Match")).ptr ||
           headers_get(&request->headers, S("If-Modified-Since")).ptr;
}

/* The last page of a list may gain a next one, and keep its bytes. It is then asked for in full. */
static enum task_state judge_unchanged(struct task *task)
{
    struct stored_version *copy = &task->entry.version;
    if (!task_page(task)->document.has_next_header || !(copy->etag.len || copy->last_modified.len))
        return keep_version(task);
    copy->etag = copy->last_modified = (str){0};
    return TASK_QUEUED;
}

static enum task_state judge(struct outcomes *outcomes, struct task *task)
{
    const struct page *page = task_page(task);
    const struct response *response = response_of(task);
    task->attempt->is_captured = response->result == TRANSFER_OK;
    vault_add(outcomes->vault, &page->findings);
    task->attempt->previous = task->entry.version;
    task->attempt->outlinks.from_public = response->from_public_address;
    if (retry_is_allowed(&page->call, task->retries, &outcomes->settings->network))
        return TASK_RETRY_WAIT;
    if (response->result != TRANSFER_OK)
        return conclude_by_status(outcomes, task,
                                  response->result == TRANSFER_OFF_LIMITS ? STATE_SKIPPED : STATE_FAILED);
    if (task->keeps_copy && response->status != 304)
        return keep_copy(outcomes, task);
    if (is_pending(outcomes, task))
        return outcome_conclude(
            outcomes, task, STATE_FAILED,
            REASON_OF(REASON_NOT_ITSELF,
                      "it is not ready (status 202), so its copy is kept; --accept-changes takes it"));
    if (page_succeeded(page) && is_foreign_page(page))
        return lead_to_foreign_page(outcomes, task);
    if (page_succeeded(page) && response->status != 206)
        return task->attempt->is_missing ? conclude_missing(outcomes, task) : store_content(outcomes, task);
    if (response->status == 304 && is_conditional(&page->call.request))
        return judge_unchanged(task);
    routes_observe_nothing(outcomes->linker->routes, &task->entry);
    if (response_is_redirect(response))
        return follow_redirect(outcomes, task);
    return judge_error(outcomes, task);
}

enum task_state outcome_replace(struct outcomes *outcomes, struct task *task, const struct url *url)
{
    struct link *link = ARENA_NEW(&task_page(task)->arena, struct link);
    link->url = *url;
    return lead_on(outcomes, task, link);
}

enum task_state outcome_alias(struct outcomes *outcomes, struct task *task, const struct url *page)
{
    struct url own_copy = url_copy(&task->arena, page);
    enum task_state next = outcome_replace(outcomes, task, &own_copy);
    task->entry.reason = ALIAS_REASON;
    return next;
}

/* A start URL that shows the login to logged-in users too stands for the page that the login led to. */
static enum task_state judge_login_page(struct outcomes *outcomes, struct task *task)
{
    const struct url *landing = session_status(task->origin->session).landing;
    /* Without cookies, a start URL lacks the session's id, and always gets what anonymous users get. */
    bool needs_session_id =
        is_start(task) && landing && url_has_placeholder(landing) && !url_has_placeholder(&task->entry.url);
    if (response_is_redirect(response_of(task)) && !needs_session_id)
        return outcome_conclude(
            outcomes, task, STATE_FORBIDDEN,
            REASON_OF(REASON_LOGIN_PAGE, "it redirects to the login page, though the login works"));
    if (is_start(task) && landing && !str_eq(landing->href, task->entry.url.href))
        return outcome_replace(outcomes, task, landing);
    return outcome_conclude(
        outcomes, task, STATE_SKIPPED,
        REASON_OF(REASON_LOGIN_PAGE, "it is a login page, or what the site shows to strangers"));
}

/* One that redirects stays a redirect, so that its link in the mirror leads where it does on the site. */
static enum task_state judge_switch(struct outcomes *outcomes, struct task *task, struct reason reason)
{
    if (!response_is_redirect(response_of(task)))
        return outcome_conclude(outcomes, task, STATE_SKIPPED, reason);
    enum task_state next = judge(outcomes, task);
    task->entry.reason = reason;
    return next;
}

enum task_state outcome_judge(struct outcomes *outcomes, struct task *task)
{
    switch (task->attempt->confirmation) {
    case VISIT_INVALIDATED:
        return TASK_QUEUED;
    case VISIT_LOGIN_PAGE:
        return task->keeps_copy ? keep_copy(outcomes, task) : judge_login_page(outcomes, task);
    case VISIT_ENDS_SESSION:
        log_warning("%s ends the session each time, and is skipped", task->entry.url.href.ptr);
        return outcome_conclude(outcomes, task, STATE_SKIPPED,
                                REASON_OF(REASON_ENDS_SESSION,
                                          "it ends the session each time that it is requested; "
                                          "--allow-action would try it again"));
    case VISIT_CONFIRMED:
        break;
    }
    struct reason switched = trial_conclude(outcomes->linker->routes, task);
    return switched.code ? judge_switch(outcomes, task, switched) : judge(outcomes, task);
}
