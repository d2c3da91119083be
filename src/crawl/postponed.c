/*
 * URLs with a placeholder whose live value is not known, as after a resume. Each is tried again once some
 * page has shown the value. When all else is done, the page that linked to it is fetched again for that.
 */
#include "crawl/crawl_private.h"

static bool can_reveal(struct crawl *crawl, struct url url)
{
    struct arena arena = {0};
    bool is_known = vault_reveal(&crawl->network.vault, &arena, &url);
    arena_release(&arena);
    return is_known;
}

bool task_postpone(struct task *task)
{
    const struct entry *entry = &task->entry;
    struct map *postponed = &task->crawl->postponed;
    if (!task->crawl->settings->has_credentials || can_reveal(task->crawl, entry->url))
        return false;
    struct map_slot *slot = map_put(postponed, entry->url.href);
    if (!slot->value) {
        slot->value = ARENA_NEW(&postponed->keys, struct postponed);
        *(struct postponed *)slot->value = (struct postponed){entry->id, entry->discovery.referrer};
    }
    if (entry_is_current(entry))
        task_finish(task); /* not having looked is no reason to withdraw a page */
    else
        task_conclude(task, STATE_SKIPPED, S("its address held a secret, which no page shows any more"));
    return true;
}

void postponed_repeat(struct crawl *crawl)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&crawl->postponed, slot));) {
        struct postponed *postponed = slot->value;
        struct url url;
        if (!postponed->id || !url_from_href(slot->key, &url))
            continue;
        url_id *next = can_reveal(crawl, url) ? &postponed->id : &postponed->referrer;
        if (*next)
            VEC_PUSH(&crawl->to_repeat, *next);
        *next = 0;
    }
}
