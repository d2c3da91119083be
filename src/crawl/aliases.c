#include "crawl/aliases.h"

#include <endian.h>

#include "model/link_list.h"
#include "model/variant.h"
#include "output/sorter.h"

enum {
    SORTING_MEMORY = 8 << 20,
    MAX_PAGES_PER_KEY = 16, /* that are equal, and yet not one page */
    MAX_LISTED = 32,
    MAX_HOPS = 32,
    MAX_RANKED_LENGTH = 0xFFFF,
};

struct alias {
    url_id id, page;
};

/* Entries that may be one page share a key. Big-endian, so that it sorts as bytes. */
struct candidate_key {
    uint64_t key, rank, id;
};

struct merger {
    struct aliases *aliases;
    struct crawl_state *state;
    const struct file_owners *file_owners;
    struct sorter *sorter;
    struct buf scratch;
    VEC(bool) is_merged;   /* by id; a shared frontier shows amendments only after the commit */
    VEC(url_id) leftovers; /* aliases that still have a file here */

    struct arena arena;
    VEC(struct entry) pages; /* of the key at hand, the best first */
};

/* --- Finding the candidates. --- */

static bool is_refused(const struct entry *entry)
{
    return entry->status / 100 == 4 && entry->state != STATE_SKIPPED;
}

/* The lowest is the address that the page keeps. */
static uint64_t rank_of(const struct entry *entry)
{
    const bool flaws[] = {
        entry->state != STATE_STORED,        entry->version.canonical.len > 0,
        entry->discovery.role != ROLE_START, entry->version.is_view || entry->version.is_noindex,
        entry->change == CHANGE_NEW,
    };
    uint64_t rank = 0;
    for (size_t i = 0; i < COUNT_OF(flaws); i++)
        rank = rank << 1 | (flaws[i] ? 1U : 0U);
    return rank * (MAX_RANKED_LENGTH + 1) + MIN(entry->url.href.len, MAX_RANKED_LENGTH);
}

static bool add_key(struct merger *merger, const struct entry *entry, uint64_t key, struct error *error)
{
    struct candidate_key item = {key, htobe64(rank_of(entry)), htobe64(entry->id)};
    return sorter_add(merger->sorter, BYTES_OF(item), error);
}

static uint64_t hash_path(struct merger *merger, const struct url *url)
{
    str path = url_before_fields(url);
    char *lower = buf_reserve(&merger->scratch, path.len);
    for (size_t i = 0; i < path.len; i++)
        lower[i] = ascii_lower(path.ptr[i]);
    return hash64((str){lower, path.len}, 0);
}

static bool add_keys_at(struct merger *merger, const struct entry *entry, const struct url *url,
                        struct error *error)
{
    const uint64_t contents[] = {entry->version.hash.low, entry->version.gist, entry->version.text_hash};
    uint64_t path = hash_path(merger, url);
    for (size_t i = 0; i < COUNT_OF(contents); i++)
        if (contents[i] && !add_key(merger, entry, hash_join(path, contents[i]), error))
            return false;
    return true;
}

static bool has_file_here(const struct merger *merger, const struct entry *entry)
{
    return entry->version.formats & FORMAT_MIRROR && file_owners_is_ours(merger->file_owners, entry);
}

static bool survey(void *context, const struct entry *entry, struct error *error)
{
    struct merger *merger = context;
    if (entry_is_alias(entry)) {
        VEC_PUSH(&merger->aliases->list, (struct alias){entry->id, entry->redirect});
        if (has_file_here(merger, entry))
            VEC_PUSH(&merger->leftovers, entry->id);
    }
    bool is_stored = entry->state == STATE_STORED;
    if (!url_is_http(&entry->url) || entry->discovery.role == ROLE_SITEMAP ||
        !(is_stored || is_refused(entry)))
        return true;
    uint64_t subject = url_signed_subject(&entry->url);
    struct url canonical;
    return (!subject || add_key(merger, entry, subject, error)) &&
           (!is_stored || (add_keys_at(merger, entry, &entry->url, error) &&
                           (!url_from_href(entry->version.canonical, &canonical) ||
                            add_keys_at(merger, entry, &canonical, error))));
}

/* --- Merging. --- */

static bool is_same_page(const struct entry *page, const struct entry *entry)
{
    if (page->state != STATE_STORED || page->id == entry->id)
        return false;
    /* An expired signature is refused, and the address that was signed since takes its place. */
    if (entry->state != STATE_STORED)
        return url_signed_subject(&page->url) == url_signed_subject(&entry->url) &&
               str_eq(page->discovery.label, entry->discovery.label);
    enum kinship kinship = entries_kinship(page, entry);
    return kinship != KINSHIP_NONE && versions_agree(&page->version, &entry->version, kinship);
}

/* The file goes first: after a crash between the two steps, both are repeated. */
static bool store_alias(struct merger *merger, struct entry *entry, struct error *error)
{
    if (has_file_here(merger, entry)) {
        if (!output_remove_file(merger->state->output, entry, error))
            return false;
        entry->version.formats &= ~(unsigned)FORMAT_MIRROR;
    }
    merger->scratch.len = 0;
    link_list_add(&merger->scratch,
                  &(struct link_item){.id = entry->redirect, .role = entry->discovery.role});
    entry->links = buf_str(&merger->scratch);
    return frontier_amend(merger->state->frontier, &(const struct entry *){entry}, 1, error);
}

static bool make_alias(struct merger *merger, struct entry *entry, url_id page, struct error *error)
{
    if (entry_is_current(entry))
        entry->change = entry->change == CHANGE_NEW ? CHANGE_NONE : CHANGE_GONE;
    entry->state = STATE_REDIRECT;
    entry->reason = ALIAS_REASON;
    entry->redirect = page;
    while (merger->is_merged.count <= entry->id)
        VEC_PUSH(&merger->is_merged, false);
    merger->is_merged.items[entry->id] = true;
    VEC_PUSH(&merger->aliases->list, (struct alias){entry->id, page});
    return store_alias(merger, entry, error);
}

static bool place_entry(struct merger *merger, url_id id, struct error *error)
{
    if (id < merger->is_merged.count && merger->is_merged.items[id])
        return true;
    struct arena arena = {0};
    struct entry entry;
    bool ok = frontier_get(merger->state->frontier, &id, 1, &arena, &entry, error);
    url_id found = 0;
    VEC_EACH (page, &merger->pages)
        if (ok && !found && is_same_page(page, &entry))
            found = page->id;
    if (found)
        ok = make_alias(merger, &entry, found, error);
    else if (ok && merger->pages.count < MAX_PAGES_PER_KEY)
        VEC_PUSH_IN(&merger->arena, &merger->pages, entry_copy(&merger->arena, &entry));
    arena_release(&arena);
    return ok;
}

static void forget_pages(struct merger *merger)
{
    arena_release(&merger->arena);
    memset(&merger->pages, 0, sizeof merger->pages);
}

/* Most keys have one entry, which is never read again. */
static bool merge_candidates(struct merger *merger, struct error *error)
{
    struct candidate_key last = {0}, next;
    bool is_last_placed = false;
    for (str item; sorter_next(merger->sorter, &item, error); last = next) {
        if (!item.ptr)
            return true;
        memcpy(&next, item.ptr, sizeof next);
        if (next.key != last.key) {
            forget_pages(merger);
            is_last_placed = false;
        } else if (next.id != last.id) {
            if ((!is_last_placed && !place_entry(merger, be64toh(last.id), error)) ||
                !place_entry(merger, be64toh(next.id), error))
                return false;
            is_last_placed = true;
        }
    }
    return false;
}

static bool remove_leftovers(struct merger *merger, struct error *error)
{
    VEC_EACH (id, &merger->leftovers) {
        struct entry entry;
        forget_pages(merger);
        if (!frontier_get(merger->state->frontier, id, 1, &merger->arena, &entry, error) ||
            !store_alias(merger, &entry, error))
            return false;
    }
    return true;
}

/* --- The list. --- */

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(((const struct alias *)a)->id, ((const struct alias *)b)->id);
}

static int compare_pages(const void *a, const void *b)
{
    const struct alias *left = a, *right = b;
    return left->page != right->page ? COMPARE(left->page, right->page) : compare_ids(a, b);
}

/* A page that an alias leads to may have become an alias itself. */
static void order_by_page(struct aliases *aliases)
{
    struct alias *items = aliases->list.items;
    size_t count = aliases->list.count;
    if (!count)
        return;
    qsort(items, count, sizeof *items, compare_ids);
    VEC_EACH (alias, &aliases->list) {
        for (unsigned hops = 0; hops < MAX_HOPS; hops++) {
            const struct alias *next =
                bsearch(&(struct alias){.id = alias->page}, items, count, sizeof *items, compare_ids);
            if (!next)
                break;
            alias->page = next->page;
        }
    }
    qsort(items, count, sizeof *items, compare_pages);
}

bool aliases_merge(struct aliases *aliases, struct crawl_state *state, const struct file_owners *file_owners,
                   struct error *error)
{
    struct merger merger = {
        .aliases = aliases,
        .state = state,
        .file_owners = file_owners,
        .sorter =
            sorter_new(arena_printf(&state->arena, "%s/aliases.sort", state->folder.spool), SORTING_MEMORY),
    };
    bool ok = frontier_scan(state->frontier, false, survey, &merger, error) &&
              merge_candidates(&merger, error) && remove_leftovers(&merger, error);
    if (ok && aliases->list.count)
        ok = frontier_commit(state->frontier, error) && frontier_tally(state->frontier, &state->tally, error);
    order_by_page(aliases);
    sorter_free(merger.sorter);
    buf_release(&merger.scratch);
    VEC_RELEASE(&merger.is_merged);
    VEC_RELEASE(&merger.leftovers);
    arena_release(&merger.arena);
    return ok;
}

static size_t find_first(const struct aliases *aliases, url_id page)
{
    size_t low = 0;
    for (size_t high = aliases->list.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (aliases->list.items[middle].page < page)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool aliases_list(const struct aliases *aliases, struct frontier *frontier, url_id page, struct buf *out,
                  struct error *error)
{
    url_id ids[MAX_LISTED];
    size_t count = 0;
    for (size_t i = find_first(aliases, page);
         i < aliases->list.count && aliases->list.items[i].page == page && count < MAX_LISTED; i++)
        ids[count++] = aliases->list.items[i].id;
    if (!count)
        return true;
    struct arena arena = {0};
    struct entry *entries = arena_zeroed(&arena, count, sizeof *entries);
    bool ok = frontier_get(frontier, ids, count, &arena, entries, error);
    for (size_t i = 0; ok && i < count; i++)
        buf_printf(out, "%s ", entries[i].url.href.ptr);
    arena_release(&arena);
    return ok;
}

void aliases_release(struct aliases *aliases)
{
    VEC_RELEASE(&aliases->list);
}
