/* Tells an endless circle of redirects from one that a cookie opens. */
#include "crawl/crawl_private.h"

enum {
    MAX_REDIRECTS = 20 /* in a row, as in browsers */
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

static void fetch_again(struct crawl *crawl, struct redirect *redirect)
{
    redirect->target = NULL;
    VEC_PUSH(&crawl->to_repeat, redirect->id);
}

static void repeat(struct crawl *crawl, struct redirect *redirect)
{
    redirect->was_repeated = true;
    fetch_again(crawl, redirect);
}

/* Sites send a visitor round once to set a cookie. A circle is endless only if it is there afterwards. */
bool task_redirects_endlessly(struct task *task, const struct url *target)
{
    struct crawl *crawl = task->crawl;
    struct redirect *own = seen_add_redirect(&crawl->seen, &task->entry, target);
    if (task->entry.discovery.redirects >= MAX_REDIRECTS)
        return true;
    if (!own || !leads_back(&crawl->seen, &task->entry.url, target))
        return false;
    struct redirect *next = seen_redirect(&crawl->seen, target);
    if (own->was_repeated || next->was_repeated)
        return true;
    repeat(crawl, next);
    if (next != own && !headers_get(&task_page(task)->call.response.headers, S("Set-Cookie")).ptr)
        repeat(crawl, own);
    return false;
}

/* The cookie that would have opened a circle ended with its process, so the whole circle is walked again. */
static void reopen_circle(struct crawl *crawl, struct redirect *redirect)
{
    while (redirect->target) {
        struct redirect *next = seen_redirect(&crawl->seen, redirect->target);
        fetch_again(crawl, redirect);
        redirect = next;
    }
}

static bool recall(void *context, const struct entry *entry, struct error *error)
{
    struct crawl *crawl = context;
    if (entry->state != STATE_REDIRECT || entry->pending == PENDING_FETCH || !entry->redirect)
        return true;
    struct arena arena = {0};
    struct entry target;
    bool ok = frontier_get(crawl->frontier, &entry->redirect, 1, &arena, &target, error);
    struct redirect *own = ok && target.id ? seen_add_redirect(&crawl->seen, entry, &target.url) : NULL;
    if (own && leads_back(&crawl->seen, &entry->url, &target.url))
        reopen_circle(crawl, own);
    arena_release(&arena);
    return ok;
}

bool redirects_recall(struct crawl *crawl, struct error *error)
{
    const struct run *run = &crawl->run;
    return !run->is_resumed || run->is_joined || run->is_finished || !crawl->tally.states[STATE_REDIRECT] ||
           frontier_scan(crawl->frontier, false, recall, crawl, error);
}
