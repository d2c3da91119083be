/* Passes a task's links on: to the frontier if they bring it news, and to the mirror as targets. */
#include "crawl/crawl_private.h"
#include "model/media.h"

enum {
    WINDOW = 4096, /* links that are followed at once */
    PREFETCH_DISTANCE = 8,
    MOST_HOPS = 8,
};

static bool is_rewritable(enum document_kind kind)
{
    return kind == DOCUMENT_HTML || kind == DOCUMENT_CSS;
}

static size_t window_size(const struct outlinks *out)
{
    return MIN(out->count - out->done, WINDOW);
}

static void make_keys(const struct known *known, struct outlinks *out)
{
    for (size_t i = 0; i < window_size(out); i++)
        out->keys[i] = known_key(known, &out->links[out->done + i].url);
}

/* On any thread. */
void outlinks_pack(struct outlinks *out)
{
    buf_reserve(&out->list, 4 * (out->done - out->packed));
    for (; out->packed < out->done; out->packed++)
        link_list_add(&out->list, &out->items[out->packed % WINDOW]);
}

/* On any thread. */
void task_prepare_links(struct task *task, const struct link *links, size_t count)
{
    const struct crawl *crawl = task->crawl;
    struct outlinks *out = &task->attempt->outlinks;
    struct arena *arena = &task_page(task)->arena;
    out->links = links;
    out->count = count;
    out->page = (struct page_links){.arena = arena, .url = &task->entry.url, .links = links, .count = count};
    out->keys = arena_alloc(arena, window_size(out) * sizeof *out->keys);
    out->items = arena_alloc(arena, window_size(out) * sizeof *out->items);
    bool rewrites = (crawl->formats & FORMAT_MIRROR) && !crawl->settings->output.no_rewrite &&
                    page_succeeded(task_page(task)) && is_rewritable(task_page(task)->document.kind);
    out->targets = rewrites ? arena_alloc(arena, count * sizeof *out->targets) : NULL;
    make_keys(&crawl->known, out);
}

/* What the link itself shows. Its label is not read again where the URL is good enough to be fetched. */
static enum notice notice_for_link(const struct scope *scope, struct outlinks *out, size_t index,
                                   bool is_copied)
{
    const struct link *link = &out->links[index];
    if (!scope_guards_actions(scope))
        return NOTICE_NONE;
    if (link->flags & LINK_SUBMITS_FORM)
        return NOTICE_FORM;
    bool is_action =
        out->items[index % WINDOW].role == ROLE_ACTION || link->flags & LINK_SCRIPTED_METHOD ||
        (!is_copied && link->role == ROLE_PAGE && actions_judge_link(&out->page, index) == PURPOSE_ACTION);
    return is_action ? NOTICE_ACTION : NOTICE_NONE;
}

/* The file that a link should open, past the known redirects. It is a guess, which mending corrects. */
static void aim(const struct crawl *crawl, const struct cached_url *found, struct outlinks *out, size_t index)
{
    const struct known *known = &crawl->known;
    const struct link *link = &out->links[index];
    struct link_item *item = &out->items[index % WINDOW];
    const struct url *url = &link->url;
    for (unsigned hops = 0; found && found->fate == FATE_REDIRECT && hops < MOST_HOPS; hops++) {
        const struct redirect *redirect = known_redirect(known, url);
        if (!redirect || !redirect->target)
            break;
        url = redirect->target;
        found = known_get(known, known_key(known, url));
    }
    bool is_copied = found && (found->fate == FATE_MIRRORED || found->fate == FATE_AWAITED);
    uint8_t notice = (uint8_t)notice_for_link(crawl->scope, out, index, is_copied);
    if (!notice && found && found->is_action)
        notice = NOTICE_ACTION;
    if (is_copied && notice != NOTICE_FORM) {
        item->written = (struct destination){found->id, found->suffix, notice};
        out->targets[index] = (struct link_target){.url = url, .is_local = true, .suffix = found->suffix};
    } else {
        item->written = (struct destination){.notice = notice};
        out->targets[index] = (struct link_target){.url = &link->url, .notice = notice};
    }
}

static void record(struct task *task, size_t index, const struct cached_url *found)
{
    struct outlinks *out = &task->attempt->outlinks;
    out->items[index % WINDOW].id = found->id;
    if (out->targets)
        aim(task->crawl, found, out, index);
}

static enum role role_of(const struct outlinks *out, const struct link *link)
{
    if (link->role != ROLE_PAGE)
        return link->role;
    return out->is_nofollow ? ROLE_MENTION : ROLE_PAGE;
}

static struct claim claim_of(const struct task *task, enum role role)
{
    const struct claim *own = &task->entry.claim;
    bool is_redirect = task->entry.state == STATE_REDIRECT;
    bool is_level = is_redirect || role == ROLE_SITEMAP;
    return (struct claim){
        .root = task->crawl->roots.ids[task->root],
        .referrer = task->entry.id,
        .depth = is_level ? own->depth : scope_link_depth(task->crawl->scope, task->root, own->depth, role),
        .role = (uint8_t)role,
        .redirects = is_redirect ? own->redirects + 1 : 0,
        .from_public = task->attempt->outlinks.from_public,
    };
}

static bool is_no_news(const struct crawl *crawl, const struct cached_url *found, const struct claim *claim)
{
    if (!found || claim->role == ROLE_MENTION)
        return found != NULL;
    bool may_take_over = found->is_skipped && crawl->roots.differ && found->root != (uint32_t)claim->root;
    return claim->depth >= found->depth && claim->role >= found->role && !may_take_over;
}

static void make_offer(struct task *task, size_t index, const struct claim *claim)
{
    struct crawl *crawl = task->crawl;
    struct outlinks *out = &task->attempt->outlinks;
    const struct url *url = &out->links[index].url;
    struct offer offer = {
        .url = *url, .claim = *claim, .state = STATE_MENTIONED, .other_rules = crawl->roots.differ};
    if (claim->role != ROLE_MENTION) {
        bool is_at_home = str_eq(url_origin(url), task->origin->name);
        struct candidate candidate = {.url = url,
                                      .root = task->root,
                                      .depth = claim->depth,
                                      .role = claim->role,
                                      .is_vouched = claim->is_vouched};
        struct verdict verdict = admit(crawl, is_at_home ? task->origin : NULL, &candidate);
        offer.state = verdict.ruling == RULING_REFUSED ? STATE_SKIPPED : STATE_QUEUED;
        offer.reason = verdict.reason;
        if (offer.state == STATE_QUEUED)
            supply_expect_work(is_at_home ? task->origin : origin_named(crawl, url_origin(url)));
    }
    VEC_PUSH_IN(&task_page(task)->arena, &out->offers, (struct link_offer){offer, index});
}

static void judge_purpose(struct task *task, size_t index, struct claim *claim)
{
    /* What a site lists in its sitemap is a page. */
    enum link_purpose purpose = task->role == ROLE_SITEMAP
                                    ? PURPOSE_VOUCHED
                                    : actions_judge_link(&task->attempt->outlinks.page, index);
    if (purpose == PURPOSE_ACTION && claim->role == ROLE_PAGE)
        *claim = claim_of(task, ROLE_ACTION);
    claim->is_vouched = purpose == PURPOSE_VOUCHED;
}

static void follow_link(struct task *task, size_t index, struct claim *claim)
{
    struct crawl *crawl = task->crawl;
    struct outlinks *out = &task->attempt->outlinks;
    const struct link *link = &out->links[index];
    enum role role = role_of(out, link);
    if (role != claim->role)
        *claim = claim_of(task, role);
    const struct cached_url *found = known_get(&crawl->known, out->keys[index % WINDOW]);
    claim->is_vouched = false;
    /* Judging a link is left until it can matter, which for most links is never. */
    if (scope_guards_actions(crawl->scope) && role != ROLE_MENTION && !is_no_news(crawl, found, claim))
        judge_purpose(task, index, claim);
    out->items[index % WINDOW].role = claim->role;
    if (is_no_news(crawl, found, claim))
        record(task, index, found);
    else
        make_offer(task, index, claim);
}

static void offers_answered(struct job *job)
{
    struct task *task = task_of(job);
    struct outlinks *out = &task->attempt->outlinks;
    VEC_EACH (made, &out->offers) {
        const struct offer *offer = &made->offer;
        struct cached_url *slot = known_put(&task->crawl->known, out->keys[made->link % WINDOW]);
        slot->id = offer->known.id & KNOWN_ID_MASK;
        slot->root = (uint32_t)offer->known.root;
        slot->depth = offer->known.state == STATE_MENTIONED ? UINT32_MAX : offer->known.depth;
        slot->role = offer->known.role & 7;
        /* The frontier hears of a finished task only with the next commit. */
        if (!slot->is_settled || offer->novelty == OFFER_IMPROVED)
            known_set_fate(slot, offer->known.state, offer->known.duty, offer->known.formats,
                           offer->known.suffix);
        if (slot->fate == FATE_AWAITED)
            slot->suffix = media_guess_suffix(&out->links[made->link]);
        else if (slot->fate == FATE_LIVE && (task->crawl->formats & FORMAT_MIRROR))
            slot->is_action |= scope_is_action(task->crawl->scope, &offer->url, offer->known.role);
        if (offer->novelty == OFFER_IMPROVED && offer->known.duty != DUTY_NONE)
            supply_expect_work(origin_named(task->crawl, url_origin(&offer->url)));
        record(task, made->link, slot);
    }
    out->offers.count = 0;
    task_follow_links(task);
}

static void follow_window(struct task *task)
{
    struct crawl *crawl = task->crawl;
    struct outlinks *out = &task->attempt->outlinks;
    struct claim claim = claim_of(task, ROLE_PAGE);
    if (out->done) {
        outlinks_pack(out);
        make_keys(&crawl->known, out);
    }
    for (size_t i = 0, size = window_size(out); i < size; i++) {
        size_t index = out->done++;
        known_prefetch(&crawl->known, out->keys[MIN(i + PREFETCH_DISTANCE, size - 1)]);
        out->items[i] = (struct link_item){.role = ROLE_MENTION};
        if (out->targets)
            out->targets[index] = (struct link_target){0};
        if (out->links[index].url.href.len)
            follow_link(task, index, &claim);
    }
}

void task_follow_links(struct task *task)
{
    struct crawl *crawl = task->crawl;
    struct outlinks *out = &task->attempt->outlinks;
    while (out->done < out->count && !out->offers.count)
        follow_window(task);
    VEC_EACH (made, &out->offers)
        ROUND_ADD(&crawl->store.next, offers, &made->offer);
    if (out->offers.count)
        store_wait(&crawl->store, &task->job, offers_answered);
    else if (task->entry.duty == DUTY_RELINK)
        task_finish(task);
    else
        task_write(task);
}

static void old_links_found(struct job *job)
{
    struct task *task = task_of(job);
    struct outlinks *out = &task->attempt->outlinks;
    struct link *links = arena_zeroed(&task_page(task)->arena, out->count, sizeof *links);
    for (size_t i = 0; i < out->count; i++) {
        links[i].url = task->looked_up[i].url;
        links[i].role = (uint8_t)out->items[i].role;
        links[i].flags = task->looked_up[i].claim.is_vouched ? LINK_VOUCHED : 0;
        out->from_public |= task->looked_up[i].claim.from_public;
    }
    task_prepare_links(task, links, out->count);
    task_follow_links(task);
}

/* A page has become shallower. Its stored links are offered again, and it need not be fetched. */
void task_relink(struct task *task)
{
    struct outlinks *out = &task_attempt(task)->outlinks;
    struct arena *arena = &task_page(task)->arena;
    VEC(url_id) ids = {0};
    VEC(struct link_item) items = {0};
    struct link_item item;
    for (str rest = task->entry.links; link_list_next(&rest, &item);) {
        if (item.id && item.role != ROLE_MENTION) {
            VEC_PUSH_IN(arena, &ids, item.id);
            VEC_PUSH_IN(arena, &items, item);
        }
    }
    out->items = items.items;
    out->count = items.count;
    task->looked_up = arena_zeroed(arena, ids.count, sizeof *task->looked_up);
    task_enter(task, LEG_WORKING);
    ROUND_ADD(&task->crawl->store.next, lookups,
              (struct lookup){ids.items, ids.count, arena, task->looked_up});
    store_wait(&task->crawl->store, &task->job, old_links_found);
}
