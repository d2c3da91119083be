#include "crawl/links.h"

#include "base/mask.h"
#include "base/utf8.h"
#include "crawl/redirects.h"

enum {
    WINDOW = 4096, /* links that are followed at once */
    PREFETCH_DISTANCE = 8,
    MAX_HOPS = 8,
    MAX_LABEL_LENGTH = 48,
};

static bool rewrites_links(const struct linker *linker)
{
    return (linker->formats & FORMAT_MIRROR) && !linker->no_rewrite;
}

static size_t window_size(const struct outlinks *out)
{
    return MIN(out->page.count - out->done, WINDOW);
}

static void make_keys(const struct seen_cache *seen, struct outlinks *out)
{
    for (size_t i = 0; i < window_size(out); i++)
        out->keys[i] = seen_key(seen, &out->page.links[out->done + i].url);
}

static void pack_window(struct outlinks *out)
{
    buf_reserve(&out->list, 4 * (out->done - out->packed));
    for (; out->packed < out->done; out->packed++)
        link_list_add(&out->list, &out->items[out->packed % WINDOW]);
}

void links_prepare(const struct linker *linker, struct task *task, const struct link *links, size_t count)
{
    struct outlinks *out = &task->attempt->outlinks;
    struct arena *arena = &task_page(task)->arena;
    out->page = (struct page_links){.arena = arena, .url = &task->entry.url, .links = links, .count = count};
    out->keys = arena_alloc(arena, window_size(out) * sizeof *out->keys);
    out->items = arena_alloc(arena, window_size(out) * sizeof *out->items);
    bool rewrites = rewrites_links(linker) && page_succeeded(task_page(task)) &&
                    document_is_rewritable(&task_page(task)->document);
    out->targets = rewrites ? arena_alloc(arena, count * sizeof *out->targets) : NULL;
    make_keys(linker->seen, out);
}

/* What the link itself shows. Its label is not read again where the URL is good enough to be fetched. */
static enum notice notice_for_link(const struct scope *scope, struct outlinks *out, size_t index,
                                   bool is_copied)
{
    const struct link *link = &out->page.links[index];
    if (!scope_guards_actions(scope))
        return NOTICE_NONE;
    if (link->flags & LINK_SUBMITS_FORM)
        return NOTICE_FORM;
    bool is_action =
        out->items[index % WINDOW].role == ROLE_ACTION || link->flags & LINK_SCRIPTED_METHOD ||
        (!is_copied && link->role == ROLE_PAGE && actions_judge_link(&out->page, index) == PURPOSE_ACTION);
    return is_action ? NOTICE_ACTION : NOTICE_NONE;
}

/* The file that a link should open, past the known redirects. It is a guess, which link_fixup.c corrects. */
static void choose_target(const struct linker *linker, const struct cached_url *found, struct outlinks *out,
                          size_t index)
{
    const struct seen_cache *seen = linker->seen;
    const struct link *link = &out->page.links[index];
    struct link_item *item = &out->items[index % WINDOW];
    const struct url *url = &link->url;
    for (unsigned hops = 0; found && found->target_state == TARGET_REDIRECT && hops < MAX_HOPS; hops++) {
        const struct redirect *redirect = seen_redirect(seen, url);
        if (!redirect || !redirect->target)
            break;
        url = redirect->target;
        found = seen_get(seen, seen_key(seen, url));
    }
    bool is_copied =
        found && (found->target_state == TARGET_MIRRORED || found->target_state == TARGET_AWAITED);
    uint8_t notice = (uint8_t)notice_for_link(linker->roots->scope, out, index, is_copied);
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

static void record(struct linker *linker, struct task *task, size_t index, const struct cached_url *found)
{
    struct outlinks *out = &task->attempt->outlinks;
    out->items[index % WINDOW].id = found->id;
    if (out->targets)
        choose_target(linker, found, out, index);
}

static enum role role_of(const struct outlinks *out, const struct link *link)
{
    if (link->role != ROLE_PAGE)
        return link->role;
    return out->is_nofollow ? ROLE_MENTION : ROLE_PAGE;
}

static struct discovery discovery_of(const struct linker *linker, const struct task *task, enum role role)
{
    const struct discovery *own = &task->entry.discovery;
    bool is_redirect = task->entry.state == STATE_REDIRECT;
    bool is_level = is_redirect || role == ROLE_SITEMAP;
    return (struct discovery){
        .root = linker->roots->ids[task->root],
        .referrer = task->entry.id,
        .depth = is_level ? own->depth : scope_link_depth(linker->roots->scope, task->root, own->depth, role),
        .role = (uint8_t)role,
        .standing = STANDING_CONTROL, /* which improves on none */
        .redirects = is_redirect ? own->redirects + 1 : 0,
        .from_public = task->attempt->outlinks.from_public,
    };
}

static bool is_known(const struct linker *linker, const struct cached_url *found,
                     const struct discovery *discovery)
{
    if (!found || discovery->role == ROLE_MENTION)
        return found != NULL;
    bool may_take_over =
        found->is_skipped && linker->roots->differ && found->root != (uint32_t)discovery->root;
    return discovery->depth >= found->depth && discovery->role >= found->role &&
           discovery->standing >= found->standing && !may_take_over;
}

/* Whether a file that another site serves, as with --assets all, points back into a site that is crawled. */
static bool points_into_site(const struct linker *linker, const struct task *task, const struct url *url)
{
    const struct scope *scope = linker->roots->scope;
    return role_is_embedded(task->role) && !scope_names_origin(scope, task->root, &task->entry.url) &&
           scope_names_origin(scope, task->root, url);
}

static void make_addition(struct linker *linker, struct task *task, size_t index,
                          const struct discovery *discovery)
{
    struct outlinks *out = &task->attempt->outlinks;
    const struct url *url = &out->page.links[index].url;
    struct add_request addition = {
        .url = *url, .discovery = *discovery, .state = STATE_MENTIONED, .other_rules = linker->roots->differ};
    if (discovery->role != ROLE_MENTION) {
        bool is_same_origin = str_eq(url_origin(url), task->origin->name);
        struct candidate candidate = {.url = url,
                                      .root = task->root,
                                      .depth = discovery->depth,
                                      .role = discovery->role,
                                      .is_vouched = discovery->is_vouched};
        struct verdict verdict =
            admission_judge_link(linker->admission, is_same_origin ? task->origin : NULL, &candidate);
        addition.state = verdict.ruling == RULING_REFUSED ? STATE_SKIPPED : STATE_QUEUED;
        addition.reason = verdict.reason;
        addition.is_from_stranger =
            scope_guards_actions(linker->roots->scope) && points_into_site(linker, task, url);
        addition.discovery.is_foreign =
            !is_same_origin || (task->entry.state == STATE_REDIRECT && task->entry.discovery.is_foreign);
        if (addition.state == STATE_QUEUED)
            refill_expect_work(linker->refill,
                               is_same_origin ? task->origin
                                              : origins_get(linker->refill->origins, url_origin(url)),
                               priority_of(discovery->role, discovery->standing));
    }
    VEC_PUSH_IN(&task_page(task)->arena, &out->additions, (struct link_addition){addition, index});
}

static void judge_purpose(const struct linker *linker, struct task *task, size_t index,
                          struct discovery *discovery)
{
    struct page_links *page = &task->attempt->outlinks.page;
    const struct link *link = &page->links[index];
    bool is_from_stranger = points_into_site(linker, task, &link->url);
    if (role_is_embedded(link->role) && (link->flags & LINK_UNPROVEN || is_from_stranger) &&
        actions_doubt_asset(&link->url, page->url) &&
        !scope_allows_action(linker->roots->scope, &link->url)) {
        discovery->role = ROLE_ACTION;
        return;
    }
    /* What a site lists in its sitemap is a page. */
    enum link_purpose purpose =
        task->role == ROLE_SITEMAP ? PURPOSE_VOUCHED : actions_judge_link(page, index);
    if (purpose == PURPOSE_ACTION && discovery->role == ROLE_PAGE)
        discovery->role = ROLE_ACTION;
    discovery->is_vouched = purpose == PURPOSE_VOUCHED && !is_from_stranger;
}

static bool is_new(const struct cached_url *found)
{
    return !found || found->role == ROLE_MENTION;
}

static void survey_window(struct linker *linker, struct outlinks *out)
{
    out->survey.readings.count = out->next_reading = 0;
    for (size_t i = 0, size = out->is_nofollow ? 0 : window_size(out); i < size; i++) {
        seen_prefetch(linker->seen, out->keys[MIN(i + PREFETCH_DISTANCE, size - 1)]);
        const struct cached_url *found = seen_get(linker->seen, out->keys[i]);
        bool may_improve = is_new(found) || found->standing > STANDING_ONWARD;
        if (may_improve && out->page.links[out->done + i].url.href.len)
            routes_note_link(linker->routes, &out->survey, out->done + i, is_new(found));
    }
    routes_compare_links(linker->routes, &out->survey);
}

void links_observe_page(struct linker *linker, struct task *task)
{
    struct attempt *attempt = task->attempt;
    struct outlinks *out = &attempt->outlinks;
    struct page *page = task_page(task);
    out->survey = (struct survey){
        .arena = &page->arena, .page = &task->entry, .links = out->page.links, .link_count = out->page.count};
    if (document_has_anchors(&page->document))
        survey_window(linker, out);
    routes_observe(linker->routes, &out->survey, &task->entry.version, &attempt->previous, &page->document,
                   task->wants_fingerprint);
}

static str keep_label(struct arena *arena, str label)
{
    struct buf masked = {0}, kept = {0};
    mask_text(&masked, label, MASK_TOKEN);
    utf8_add_repaired(&kept, str_head(buf_str(&masked), MAX_LABEL_LENGTH));
    buf_release(&masked);
    return arena_take_buf(arena, &kept);
}

static const struct link_reading *take_reading(struct outlinks *out, size_t index)
{
    bool is_next = out->next_reading < out->survey.readings.count &&
                   out->survey.readings.items[out->next_reading].index == index;
    return is_next ? &out->survey.readings.items[out->next_reading++] : NULL;
}

/* Gives the discovery the link's standing, wherever that may be news. */
static void describe_link(const struct linker *linker, struct task *task, size_t index,
                          const struct cached_url *found, struct discovery *discovery)
{
    struct outlinks *out = &task->attempt->outlinks;
    const struct link *link = &out->page.links[index];
    const struct link_reading *reading = take_reading(out, index);
    discovery->standing = STANDING_CONTROL;
    if (task->entry.state == STATE_REDIRECT && task->entry.pending != PENDING_RELINK) {
        routes_describe_redirect(&task->entry, &link->url, discovery);
    } else if (out->survey.page && (reading || is_new(found) || found->standing == STANDING_SERIES)) {
        routes_describe_link(linker->routes, &out->survey, link, reading, discovery);
        discovery->label = link->label.len ? keep_label(&out->labels, link->label) : (str){0};
    }
}

static void follow_link(struct linker *linker, struct task *task, size_t index, struct discovery *discovery)
{
    struct outlinks *out = &task->attempt->outlinks;
    const struct link *link = &out->page.links[index];
    enum role role = role_of(out, link);
    if (role != discovery->role)
        *discovery = discovery_of(linker, task, role);
    const struct cached_url *found = seen_get(linker->seen, out->keys[index % WINDOW]);
    discovery->is_vouched = false;
    discovery->is_download = link->flags & LINK_DOWNLOADS;
    describe_link(linker, task, index, found, discovery);
    /* Judging a link is left until it can matter, which for most links is never. */
    if (scope_guards_actions(linker->roots->scope) && role != ROLE_MENTION &&
        !is_known(linker, found, discovery))
        judge_purpose(linker, task, index, discovery);
    out->items[index % WINDOW].role = discovery->role;
    if (is_known(linker, found, discovery))
        record(linker, task, index, found);
    else
        make_addition(linker, task, index, discovery);
}

void links_take_ids(struct linker *linker, struct task *task)
{
    struct outlinks *out = &task->attempt->outlinks;
    VEC_EACH (made, &out->additions) {
        const struct add_request *addition = &made->request;
        struct cached_url *slot = seen_put(linker->seen, out->keys[made->link % WINDOW]);
        slot->id = addition->seen.id & SEEN_ID_MASK;
        slot->root = (uint32_t)addition->seen.root;
        slot->depth = addition->seen.state == STATE_MENTIONED ? UINT32_MAX : addition->seen.depth;
        slot->role = addition->seen.role & 7;
        slot->standing = addition->seen.standing & 7;
        /* The frontier learns of a finished task only with the next commit. */
        if (!slot->is_settled || addition->novelty == ADD_IMPROVED)
            seen_set_target(slot, addition->seen.state, addition->seen.pending, addition->seen.formats,
                            addition->seen.suffix);
        if (slot->target_state == TARGET_AWAITED && rewrites_links(linker))
            guesses_apply(&linker->guesses, &out->page.links[made->link], addition->discovery.blanks, slot);
        else if (slot->target_state == TARGET_LIVE && (linker->formats & FORMAT_MIRROR))
            slot->is_action |= scope_is_action(linker->roots->scope, &addition->url, addition->seen.role);
        if (addition->novelty == ADD_IMPROVED && addition->seen.pending != PENDING_NONE)
            refill_expect_work(linker->refill,
                               origins_get(linker->refill->origins, url_origin(&addition->url)),
                               priority_of(addition->seen.role, addition->seen.standing));
        if (task->role == ROLE_SITEMAP && addition->reason.code == REASON_DIRECTORY)
            redirects_note_outsider(linker->roots, linker->refill, addition->seen.id);
        record(linker, task, made->link, slot);
    }
    out->additions.count = 0;
}

static void follow_window(struct linker *linker, struct task *task)
{
    struct outlinks *out = &task->attempt->outlinks;
    struct discovery discovery = discovery_of(linker, task, ROLE_PAGE);
    if (out->done) {
        pack_window(out);
        make_keys(linker->seen, out);
        arena_release(&out->labels);
        if (out->survey.page && document_has_anchors(&task_page(task)->document)) {
            body_shed(task_page(task)->content); /* labels point into it, so reading them loads it again */
            survey_window(linker, out);
        }
    }
    for (size_t i = 0, size = window_size(out); i < size; i++) {
        size_t index = out->done++;
        seen_prefetch(linker->seen, out->keys[MIN(i + PREFETCH_DISTANCE, size - 1)]);
        out->items[i] = (struct link_item){.role = ROLE_MENTION};
        if (out->targets)
            out->targets[index] = (struct link_target){0};
        if (out->page.links[index].url.href.len)
            follow_link(linker, task, index, &discovery);
    }
}

bool links_follow(struct linker *linker, struct task *task, struct batch *batch)
{
    struct outlinks *out = &task->attempt->outlinks;
    while (out->done < out->page.count && !out->additions.count)
        follow_window(linker, task);
    VEC_EACH (made, &out->additions)
        BATCH_ADD(batch, additions, &made->request);
    return out->additions.count == 0;
}

void links_prepare_stored(const struct linker *linker, struct task *task)
{
    struct outlinks *out = &task->attempt->outlinks;
    struct link *links = arena_zeroed(&task_page(task)->arena, out->page.count, sizeof *links);
    for (size_t i = 0; i < out->page.count; i++) {
        links[i].url = out->old_targets[i].url;
        links[i].role = (uint8_t)out->items[i].role;
        links[i].flags = out->old_targets[i].discovery.is_vouched ? LINK_VOUCHED : 0;
        out->from_public |= out->old_targets[i].discovery.from_public;
    }
    links_prepare(linker, task, links, out->page.count);
}

void links_look_up_stored(struct task *task, struct batch *batch)
{
    struct outlinks *out = &task->attempt->outlinks;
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
    out->page.count = items.count;
    out->old_targets = arena_zeroed(arena, ids.count, sizeof *out->old_targets);
    BATCH_ADD(batch, lookups, (struct lookup){ids.items, ids.count, arena, out->old_targets});
}

/* The mirror's file and the list must agree, so a file that is kept keeps its list. */
void links_pack(struct task *task)
{
    struct attempt *attempt = task->attempt;
    struct outlinks *out = &attempt->outlinks;
    bool keeps_file = (task->entry.version.formats & FORMAT_MIRROR) && !(attempt->formats & FORMAT_MIRROR);
    if (task->entry.state == STATE_REDIRECT)
        task->entry.redirect = out->page.count ? out->items[0].id : 0;
    else if (task->entry.state != STATE_STORED || keeps_file || !page_succeeded(task_page(task)))
        return;
    pack_window(out);
    task->entry.links = arena_str(&task->arena, buf_str(&out->list));
    buf_release(&out->list);
}

void links_note_finished(struct linker *linker, const struct entry *entry)
{
    struct cached_url *slot = seen_get(linker->seen, seen_key(linker->seen, &entry->url));
    if (rewrites_links(linker))
        guesses_note_answer(&linker->guesses, entry);
    if (slot) {
        seen_set_target(slot, entry->state, PENDING_NONE, entry->version.formats, entry->version.suffix);
        slot->is_settled = true;
        slot->is_action |= entry_was_found_to_act(entry);
    }
}
