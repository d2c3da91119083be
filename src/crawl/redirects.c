#include "crawl/redirects.h"

#include "auth/indicators.h"
#include "keywords/forms.h"
#include "keywords/login.h"

enum {
    MAX_REDIRECTS = 20, /* in a row, as in browsers */
    MAX_REPEATS = 3,    /* of one address, while cookies are being set */
    MAX_OUTSIDERS = 100000,
};

static bool leads_back(const struct seen_cache *seen, const struct url *from, const struct url *to)
{
    for (unsigned hops = 0; hops < MAX_REDIRECTS; hops++) {
        if (str_eq(to->href, from->href))
            return true;
        const struct redirect *next = seen_redirect(seen, to);
        if (!next || !next->target)
            return false;
        to = next->target;
    }
    return false;
}

static void fetch_again(struct refill *refill, struct redirect *redirect)
{
    redirect->target = NULL;
    refill_repeat(refill, redirect->id);
}

static void repeat(struct refill *refill, struct redirect *redirect)
{
    redirect->repeats++;
    fetch_again(refill, redirect);
}

/* Sites send a visitor round a loop to set cookies. It is endless only if it is still there afterwards. */
bool redirects_are_endless(struct seen_cache *seen, struct refill *refill, const struct task *task,
                           const struct url *target)
{
    struct redirect *own = seen_add_redirect(seen, &task->entry, target);
    if (task->entry.discovery.redirects >= MAX_REDIRECTS)
        return true;
    if (!own || !leads_back(seen, &task->entry.url, target))
        return false;
    struct redirect *next = seen_redirect(seen, target);
    bool sets_cookie = headers_get(&task_page(task)->call.response.headers, S("Set-Cookie")).ptr;
    if (next->repeats >= (sets_cookie ? MAX_REPEATS : 1))
        return true;
    repeat(refill, next);
    if (next != own && !sets_cookie)
        repeat(refill, own);
    return false;
}

/* Whether a parameter of `target` names `from`, as the place to come back to. */
static bool promises_return(const struct url *from, const struct url *target)
{
    struct buf back = {0};
    bool promises = false;
    for (str rest = url_query(target), name, value; !promises && url_query_next(&rest, &name, &value);) {
        back.len = 0;
        url_percent_decode(&back, value);
        str address = buf_str(&back);
        str_take(&address, url_origin(from));
        promises = str_eq(str_next(&address, '?'), url_path(from));
    }
    buf_release(&back);
    return promises;
}

void redirects_admit_detour(struct roots *roots, const struct task *task, const struct url *target)
{
    const struct url *from = &task->entry.url;
    if (url_same_origin(from, target) && !str_eq(from->href, target->href) && !url_means_login(target) &&
        promises_return(from, target))
        roots_move(roots, task->root, from, target);
}

void redirects_return_by_refresh(struct seen_cache *seen, struct refill *refill, const struct task *task)
{
    VEC_EACH (link, &task_page(task)->document.links) {
        struct redirect *first =
            link->flags & LINK_OPENS_PAGE && link->url.href.len ? seen_redirect(seen, &link->url) : NULL;
        if (first && first->target && !first->repeats && leads_back(seen, &task->entry.url, &link->url))
            repeat(refill, first);
    }
}

bool redirects_move_start(struct roots *roots, const struct task *task, const struct url *target)
{
    const struct url *from = &task->entry.url;
    if (!url_same_origin(from, target))
        return task->role == ROLE_START && roots_move(roots, task->root, from, target);
    if (!str_eq(from->href, target->href))
        roots_move(roots, task->root, from, target);
    return false;
}

void redirects_settle_start(struct roots *roots, struct refill *refill, const struct task *task)
{
    const struct document *document = &task_page(task)->document;
    const struct url *end = &task->entry.url;
    VEC_EACH (link, &document->links)
        if (link->flags & LINK_OPENS_PAGE && link->url.href.len && end == &task->entry.url &&
            url_same_origin(end, &link->url) && !url_is_part_of_login(&link->url) &&
            indicators_is_sparse(document))
            end = &link->url;
    redirects_move_start(roots, task, end);
    if (!roots_move(roots, task->root, end, end))
        return;
    roots->has_settled = true;
    VEC_EACH (id, &roots->outsiders)
        refill_repeat(refill, *id);
    roots->outsiders.count = 0;
}

void redirects_note_outsider(struct roots *roots, struct refill *refill, url_id id)
{
    if (roots->has_settled) /* perhaps only since the URL was judged */
        refill_repeat(refill, id);
    else if (roots->outsiders.count < MAX_OUTSIDERS)
        VEC_PUSH(&roots->outsiders, id);
}

/* The cookie that would have opened a loop ended with its process, so the whole loop is walked again. */
static void reopen_loop(const struct seen_cache *seen, struct refill *refill, struct redirect *redirect)
{
    while (redirect->target) {
        struct redirect *next = seen_redirect(seen, redirect->target);
        fetch_again(refill, redirect);
        redirect = next;
    }
}

struct loader {
    struct seen_cache *seen;
    struct refill *refill;
    struct frontier *frontier;
};

static bool load(void *context, const struct entry *entry, struct error *error)
{
    struct loader *loader = context;
    struct seen_cache *seen = loader->seen;
    if (entry->state != STATE_REDIRECT || entry->pending == PENDING_FETCH || !entry->redirect)
        return true;
    struct arena arena = {0};
    struct entry target;
    bool ok = frontier_get(loader->frontier, &entry->redirect, 1, &arena, &target, error);
    struct redirect *own = ok && target.id ? seen_add_redirect(seen, entry, &target.url) : NULL;
    if (own && leads_back(seen, &entry->url, &target.url))
        reopen_loop(seen, loader->refill, own);
    arena_release(&arena);
    return ok;
}

bool redirects_load(struct seen_cache *seen, struct refill *refill, struct frontier *frontier,
                    struct error *error)
{
    return frontier_scan(frontier, false, load, &(struct loader){seen, refill, frontier}, error);
}
