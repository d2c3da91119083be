#include "crawl/redirects.h"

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

static void fetch_again(struct refill *refill, struct redirect *redirect)
{
    redirect->target = NULL;
    refill_repeat(refill, redirect->id);
}

static void repeat(struct refill *refill, struct redirect *redirect)
{
    redirect->was_repeated = true;
    fetch_again(refill, redirect);
}

/* Sites redirect a visitor in a loop once to set a cookie. A loop is endless only if it is there afterwards.
 */
bool redirects_are_endless(struct seen_cache *seen, struct refill *refill, const struct task *task,
                           const struct url *target)
{
    struct redirect *own = seen_add_redirect(seen, &task->entry, target);
    if (task->entry.discovery.redirects >= MAX_REDIRECTS)
        return true;
    if (!own || !leads_back(seen, &task->entry.url, target))
        return false;
    struct redirect *next = seen_redirect(seen, target);
    if (own->was_repeated || next->was_repeated)
        return true;
    repeat(refill, next);
    if (next != own && !headers_get(&task_page(task)->call.response.headers, S("Set-Cookie")).ptr)
        repeat(refill, own);
    return false;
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
