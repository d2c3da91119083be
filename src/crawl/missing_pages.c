#include "crawl/missing_pages.h"

#include "crawl/task.h"
#include "extract/extract.h"
#include "keywords/secrets.h"
#include "model/route.h"
#include "request/internal_request.h"
#include "request/secrets/capture.h"

#define MADE_UP_ID S("918273645") /* a number, which nearly every kind of id may be */

enum {
    MAX_ROUTES = 10000,
    MAX_QUESTIONS = 100,
    MAX_WAITING = 32,
    MAX_NOTICE_SIZE = 64 << 10, /* of its Markdown */
    MAX_MORE_LINKS = 2,         /* than the notice has; more make it a list */
};

struct route_notice {
    uint32_t wording; /* of the first of its pages in this run */
    bool tells_apart; /* its pages differ, so it does not say the same for every id */
    struct question *question;
};

struct question {
    struct internal_request internal;
    struct sessions *sessions;
    bool is_answered;
    struct buf notice; /* the answer's Markdown; empty unless it was a success */
};

/* --- The made-up address. --- */

/*
 * The routes may not know yet that "fees" in /wiki/fees is an id. A name with an extension is a file's, and
 * one at the top may be the page that unknown paths fall back to.
 */
static uint32_t blanks_of(const struct entry *entry)
{
    struct buf route = {0};
    entry_route(&route, entry);
    bool has_id = str_find_char(buf_str(&route), '*') != STR_NONE;
    buf_release(&route);
    uint32_t last = 0, bit = 1;
    for (str path = str_skip(url_path(&entry->url), 1); path.len; bit <<= 1)
        last = str_next(&path, '/').len ? bit : last;
    return entry->discovery.blanks | (has_id || url_extension(&entry->url).len ? 0 : last & ~1U);
}

static void add_path(struct buf *out, const struct entry *entry)
{
    struct buf route = {0};
    route_pattern(&route, &entry->url, blanks_of(entry));
    for (str rest = buf_str(&route), path = str_next(&rest, '?'); path.len; path = str_skip(path, 1))
        buf_add(out, path.ptr[0] == '*' ? MADE_UP_ID : str_head(path, 1));
    buf_release(&route);
}

/* False if the address has no id. */
static bool make_up_address(struct arena *arena, const struct entry *entry, struct url *url)
{
    struct buf text = {0};
    buf_add(&text, url_origin(&entry->url));
    add_path(&text, entry);
    str separator = S("?"), name, value;
    for (str rest = url_query(&entry->url); url_query_next(&rest, &name, &value); separator = S("&")) {
        bool is_id =
            value.len && !route_keeps_value(name, value) && !name_is_session_id(name) && !name_is_token(name);
        buf_printf(&text, "%.*s%.*s=%.*s", STR_ARG(separator), STR_ARG(name),
                   STR_ARG(is_id ? MADE_UP_ID : value));
    }
    str address = arena_take_buf(arena, &text);
    return str_find(address, MADE_UP_ID) != STR_NONE && !str_eq(address, entry->url.href) &&
           url_parse(arena, address, NULL, url, NULL) == URL_OK;
}

/* --- Asking. --- */

static struct jar *choose_jar(struct internal_request *internal, const struct url *url)
{
    return sessions_jar(CONTAINER_OF(internal, struct question, internal)->sessions, url);
}

static void answered(struct internal_request *internal)
{
    struct question *question = CONTAINER_OF(internal, struct question, internal);
    struct page *page = &internal->page;
    page_mask_text(page, internal->network->settings);
    if (page_succeeded(page) && page->document.text.tree.markdown.len <= MAX_NOTICE_SIZE)
        buf_add(&question->notice, page->document.text.tree.markdown);
    question->is_answered = true;
    page_release(page);
}

static bool may_request(const struct missing_pages *missing, const struct task *task, const struct url *url)
{
    struct candidate candidate = task->ticket.candidate;
    candidate.url = url;
    struct verdict verdict = admission_judge_link(missing->admission, task->origin, &candidate);
    return verdict.ruling == RULING_ADMITTED && !verdict.is_respelled;
}

/* NULL if the route cannot be asked. */
static struct question *ask(struct missing_pages *missing, const struct task *task)
{
    struct question *question = mem_zeroed(1, sizeof *question);
    struct internal_request *internal = &question->internal;
    struct call *call = &internal->page.call;
    if (!make_up_address(&internal->locations, &task->entry, &call->request.url) ||
        !may_request(missing, task, &call->request.url)) {
        internal_request_release(internal);
        free(question);
        return NULL;
    }
    question->sessions = missing->admission->origins->sessions;
    internal->network = missing->admission->network;
    internal->choose_jar = choose_jar;
    internal->done = answered;
    internal->renders = task_page(task)->is_rendered;
    internal->page.wants = EXTRACT_TEXT | EXTRACT_CONTENT;
    internal->page.selectors = task_page(task)->selectors;
    call->origin_crawled = call->is_never_stored = true;
    call->public_only = task->entry.discovery.from_public;
    missing->questions++;
    internal_request_start(internal, 0);
    return question;
}

/* --- Judging. --- */

/* NULL once there are too many. */
static struct route_notice *route_of(struct missing_pages *missing, const struct entry *entry)
{
    uint64_t hash = route_hash(&entry->url, blanks_of(entry));
    str key = BYTES_OF(hash);
    struct route_notice *route = map_get(&missing->routes, key);
    if (!route && missing->routes.count < MAX_ROUTES)
        route = map_put(&missing->routes, key)->value = mem_zeroed(1, sizeof *route);
    return route;
}

bool missing_pages_suspect(struct missing_pages *missing, struct task *task)
{
    const struct page *page = task_page(task);
    uint32_t before = task->entry.version.wording;
    uint32_t now = page->call.response.status == 304 ? before : task->attempt->wording.hash;
    task->attempt->is_missing = now && before == (now | WORDING_MISSING) && page_succeeded(page);
    struct route_notice *route = before && now ? route_of(missing, &task->entry) : NULL;
    if (!route)
        return false;
    route->tells_apart |= route->wording && route->wording != now;
    route->wording = now;
    if (now == before || now == WORDING_UNFIT || task->attempt->is_missing || task->role != ROLE_PAGE)
        return false;
    if (!route->question && missing->questions < MAX_QUESTIONS)
        route->question = ask(missing, task);
    return route->question;
}

void missing_pages_wait(struct missing_pages *missing, struct task *task)
{
    list_append(&missing->waiting, &task->job.node);
}

/* False while it must wait: for the answer, or for another page of its route to say something else. */
static bool decide(struct missing_pages *missing, struct task *task)
{
    const struct route_notice *route = route_of(missing, &task->entry);
    if (!route->question->is_answered)
        return false;
    struct wording notice = wording_of(buf_str(&route->question->notice), &task->entry.url);
    struct wording own = task->attempt->wording;
    bool says_the_same = own.hash == notice.hash && own.links <= notice.links + MAX_MORE_LINKS;
    task->attempt->is_missing = says_the_same && route->tells_apart;
    /* A page that holds the memory for parsing must not wait for pages that need it. */
    return !says_the_same || route->tells_apart || missing->waiting.count >= MAX_WAITING ||
           task->attempt->visit.blocks_others ||
           !(task->origin->may_have_work || task->origin->is_low ||
             tasks_between(&task->origin->tasks, TASK_LEASED, TASK_CONFIRM));
}

void missing_pages_poll(struct missing_pages *missing)
{
    for (size_t left = missing->waiting.count; left > 0; left--) {
        struct task *task = task_at(list_shift(&missing->waiting));
        decide(missing, task) ? missing->resume(task) : missing_pages_wait(missing, task);
    }
}

void missing_pages_release(struct missing_pages *missing)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&missing->routes, slot));) {
        struct route_notice *route = slot->value;
        if (route->question) {
            internal_request_release(&route->question->internal);
            buf_release(&route->question->notice);
        }
        free(route->question);
        free(route);
    }
    map_release(&missing->routes);
}
