#include "crawl/trial.h"

#include "base/log.h"
#include "base/mask.h"
#include "extract/extract.h"

enum {
    MIN_NEW_LINKS = 3, /* of a page of its own; a switched one gains the link that switches back */
    MAX_UNREAD = 8,    /* answers that wait for the parser, while the model may yet spare a request */
};

static bool is_doubtful(const struct routes *routes, const struct task *task)
{
    return task->origin->session && routes_is_doubtful(routes, &task->entry);
}

static bool is_quiet(const struct origin *origin)
{
    return !tasks_between(&origin->tasks, TASK_FETCH, TASK_RENDER);
}

static bool awaits_samples(struct routes *routes, const struct task *task)
{
    return !task->is_judged && routes_awaits_samples(routes, &task->entry);
}

static bool awaits_answer(struct routes *routes, const struct task *task)
{
    const struct origin *origin = task->origin;
    if (origin->trial)
        return true;
    if (tasks_between(&origin->tasks, TASK_PARSE, TASK_PARSE_ALONE) >= MAX_UNREAD &&
        routes_may_spare(&task->entry))
        return true;
    return !is_quiet(origin) && (is_doubtful(routes, task) || awaits_samples(routes, task));
}

bool trial_allows(struct routes *routes, const struct task *task)
{
    struct origin *origin = task->origin;
    origin->awaits_answer = awaits_answer(routes, task);
    if (origin->awaits_answer)
        return false;
    /* A sample teaches nothing while it is held for a sign of the login, or waits for its variant. */
    bool has_held = origin->session && origin->tasks.in[TASK_CONFIRM];
    if (!(has_held || origin->tasks.in[TASK_WAIT_VARIANT]) || !awaits_samples(routes, task))
        return true;
    if (has_held)
        session_await_confirmations(origin->session);
    origin->awaits_answer = true;
    return false;
}

void trial_begin(const struct routes *routes, struct task *task)
{
    task->attempt->is_switch = false;
    if (task->origin->session && task->role == ROLE_START)
        task_page(task)->wants |= EXTRACT_TEXT; /* to learn the template's alerts */
    if (!is_doubtful(routes, task))
        return;
    task->origin->trial = task;
    task_page(task)->wants |= EXTRACT_FINGERPRINT | EXTRACT_TEXT;
    session_remember_cookies(task->origin->session);
}

/* A long value is a token, which a page with a form may well be the first to set. */
static bool sets_new_cookie(struct routes *routes, const struct task *task)
{
    bool is_new = false;
    VEC_EACH (header, &task_page(task)->call.response.headers) {
        if (!str_eq_nocase(header->name, S("Set-Cookie")))
            continue;
        str rest = header->value, value = str_next(&rest, ';'), name = str_next(&value, '=');
        bool is_ordinary = routes_note_sign(routes, &task->entry.url, name, task->origin->trial != task);
        is_new |= !is_ordinary && value.len < MIN_TOKEN_LENGTH;
    }
    return is_new;
}

/* A template may have alerts of its own, such as "JavaScript is off". */
static void note_ordinary_alerts(struct routes *routes, const struct task *task)
{
    VEC_EACH (alert, &task_page(task)->document.alerts)
        routes_note_sign(routes, &task->entry.url, *alert, true);
}

static bool shows_new_alert(struct routes *routes, const struct task *task)
{
    VEC_EACH (alert, &task_page(task)->document.alerts)
        if (!routes_note_sign(routes, &task->entry.url, *alert, false))
            return true;
    return false;
}

static bool is_known_page(const struct linker *linker, const struct task *task, const struct url *url)
{
    const struct cached_url *found = seen_get(linker->seen, seen_key(linker->seen, url));
    if (found)
        return found->role < ROLE_ACTION && !found->is_skipped;
    return str_eq(url->href, linker->roots->settings->roots.items[task->root].url.href);
}

/* A browser remembers such a redirect and never asks again, so no switch answers with it. */
static bool is_permanent(const struct response *response)
{
    return response->status == 301 || response->status == 308;
}

static bool leads_back(const struct linker *linker, const struct task *task)
{
    struct page *page = task_page(task);
    const struct url *url = &task->entry.url;
    struct url target;
    return response_location(&page->call.response, url, &page->arena, &target) == URL_OK &&
           !str_starts(target.href, url->href) && is_known_page(linker, task, &target);
}

static bool has_new_links(const struct seen_cache *seen, const struct document *document)
{
    size_t count = 0;
    VEC_EACH (link, &document->links)
        if (link->role == ROLE_PAGE && link->url.href.len && !seen_get(seen, seen_key(seen, &link->url)) &&
            ++count == MIN_NEW_LINKS)
            return true;
    return false;
}

static bool has_new_image(const struct seen_cache *seen, const struct document *document)
{
    VEC_EACH (link, &document->links)
        if (link->role == ROLE_IMAGE && link->url.href.len && !seen_get(seen, seen_key(seen, &link->url)))
            return true;
    return false;
}

static bool shows_switch(const struct linker *linker, const struct task *task, bool sets_cookie)
{
    const struct page *page = task_page(task);
    const struct document *document = &page->document;
    if (page->call.response.result == TRANSFER_OK && response_is_redirect(&page->call.response))
        return (sets_cookie || !is_permanent(&page->call.response)) && leads_back(linker, task);
    if (!page_succeeded(page) || url_route(&task->entry.url).len) /* the server never sees a route */
        return false;
    if (!page->content->size)
        return true;
    if (document->kind != DOCUMENT_HTML || has_new_links(linker->seen, document))
        return false;
    /* An application draws its own notes as alerts, such as "No entries", whatever the server has done. */
    bool has_alert = !page->is_rendered && shows_new_alert(linker->routes, task);
    enum text_news news = routes_peek_text(linker->routes, &task->entry, document);
    return (news == TEXT_KNOWN && !document->looks_empty && !entry_is_named(&task->entry) &&
            !task->entry.discovery.trail.is_known_to_read && !has_new_image(linker->seen, document)) ||
           (news < TEXT_NEW && sets_cookie) || (news < TEXT_TABLE && has_alert);
}

void trial_read_answer(const struct linker *linker, struct task *task)
{
    struct origin *origin = task->origin;
    bool sets_cookie = origin->session && sets_new_cookie(linker->routes, task);
    if (origin->trial == task) {
        origin->trial = NULL;
        task->attempt->is_switch = shows_switch(linker, task, sets_cookie);
        if (task->attempt->is_switch)
            session_discard(origin->session);
        else
            routes_end_trial(linker->routes, &task->entry, false);
    }
    if (origin->session && !task->attempt->is_switch)
        note_ordinary_alerts(linker->routes, task);
    if (origin->awaits_answer)
        scheduler_wake(origin->queue);
}

struct reason trial_conclude(struct routes *routes, const struct task *task)
{
    if (!task->attempt->is_switch)
        return NO_REASON;
    log_info("%s may have switched something in the session, so the crawl goes on in a fresh one.",
             task->entry.url.href.ptr);
    struct reason reason = routes_end_trial(routes, &task->entry, true);
    /* A record may well set a cookie that says it was the last one seen. */
    bool is_record = entry_is_named(&task->entry) && task_page(task)->document.kind == DOCUMENT_HTML &&
                     page_succeeded(task_page(task));
    return is_record ? NO_REASON : reason;
}
