/* Where a crawl starts: its start URLs, the origins that they have moved to, and sitemaps. */
#include "crawl/crawl_private.h"

static str key_of(const url_id *id)
{
    return (str){(const char *)id, sizeof *id};
}

size_t roots_find(const struct roots *roots, url_id id)
{
    if (id == roots->ids[0])
        return 0;
    const url_id *place = map_get(&roots->by_id, key_of(&id));
    return place ? (size_t)(place - roots->ids) : STR_NONE;
}

static bool add_all(struct crawl *crawl, struct add_request *additions, size_t count, struct error *error)
{
    VEC(struct add_request *) batch = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&batch, &additions[i]);
    bool ok = !count || frontier_add(crawl->frontier, batch.items, count, error);
    VEC_RELEASE(&batch);
    return ok;
}

static bool add_start_urls(struct crawl *crawl, struct error *error)
{
    const struct scope_settings *settings = &crawl->settings->scope;
    struct roots *roots = &crawl->roots;
    size_t count = settings->roots.count;
    struct add_request *additions = mem_zeroed(count, sizeof *additions);
    for (size_t i = 0; i < count; i++)
        additions[i] = (struct add_request){.url = settings->roots.items[i].url,
                                            .discovery = {.depth = 1, .role = ROLE_START}};
    bool ok = add_all(crawl, additions, count, error);
    roots->ids = mem_zeroed(count, sizeof *roots->ids);
    for (size_t i = count; i-- > 0;) {
        roots->ids[i] = additions[i].seen.id;
        map_put(&roots->by_id, key_of(&roots->ids[i]))->value = &roots->ids[i];
    }
    free(additions);
    return ok;
}

static struct add_request sitemap_addition_of(const struct crawl *crawl, size_t root, const struct url *url)
{
    url_id id = crawl->roots.ids[root];
    return (struct add_request){.url = *url,
                                .discovery = {.root = id, .referrer = id, .depth = 1, .role = ROLE_SITEMAP}};
}

static size_t root_on_origin_of(const struct scope_settings *settings, const struct url *url)
{
    for (size_t i = 0; i < settings->roots.count; i++)
        if (url_same_origin(&settings->roots.items[i].url, url))
            return i;
    return 0;
}

static bool add_sitemaps(struct crawl *crawl, struct error *error)
{
    const struct scope_settings *settings = &crawl->settings->scope;
    VEC(struct add_request) additions = {0};
    VEC_EACH (url, &settings->sitemaps)
        VEC_PUSH(&additions, sitemap_addition_of(crawl, root_on_origin_of(settings, url), url));
    bool ok = add_all(crawl, additions.items, additions.count, error);
    VEC_RELEASE(&additions);
    return ok;
}

void roots_addition_sitemap(struct crawl *crawl, size_t root, const struct url *url, bool from_public)
{
    struct batch *batch = &crawl->batcher.next;
    struct url copy = url_copy(&batch->arena, url);
    struct add_request *addition = ARENA_NEW(&batch->arena, struct add_request);
    *addition = sitemap_addition_of(crawl, root, &copy);
    addition->discovery.from_public = from_public;
    BATCH_ADD(batch, additions, addition);
    refill_expect_work(origin_named(crawl, url_origin(url)));
}

static void remember_move(struct roots *roots, size_t root, const struct url *from, const struct url *to)
{
    struct buf *moves = &roots->moves;
    size_t seen = moves->len;
    buf_printf(moves, "%llu %s %s\n", (unsigned long long)roots->ids[root], from->href.ptr, to->href.ptr);
    struct map_slot *slot = map_put(&roots->known_moves, str_skip(buf_str(moves), seen));
    if (slot->value)
        moves->len = seen;
    slot->value = roots;
}

bool roots_move(struct crawl *crawl, size_t root, const struct url *from, const struct url *to)
{
    if (!scope_move_root(crawl->scope, root, from, to))
        return false;
    remember_move(&crawl->roots, root, from, to);
    return true;
}

void roots_repeat_moves(struct crawl *crawl, str moves)
{
    for (str line; str_next_line(&moves, &line);) {
        url_id id = 0;
        struct url from, to;
        size_t root = str_to_u64(str_next_word(&line), &id) ? roots_find(&crawl->roots, id) : STR_NONE;
        if (root != STR_NONE && url_from_href(arena_str(&crawl->arena, str_next_word(&line)), &from) &&
            url_from_href(arena_str(&crawl->arena, str_next_word(&line)), &to)) {
            scope_move_root(crawl->scope, root, &from, &to);
            remember_move(&crawl->roots, root, &from, &to);
        }
    }
}

static bool repeat_moves(struct crawl *crawl, struct error *error)
{
    struct buf moves = {0};
    bool ok = frontier_read_metadata(crawl->frontier, S(META_MOVES), &moves, error);
    roots_repeat_moves(crawl, buf_str(&moves));
    buf_release(&moves);
    return ok;
}

static bool roots_differ(const struct scope_settings *settings)
{
    if (settings->roots.count < 2)
        return false;
    VEC_EACH (filter, &settings->chains.items[0].filters)
        if (filter->kind == FILTER_HOST_LIMIT || filter->kind == FILTER_URL_LIMIT)
            return true;
    return settings->chains.count > 1;
}

bool roots_plant(struct crawl *crawl, struct error *error)
{
    crawl->roots.differ = roots_differ(&crawl->settings->scope);
    return add_start_urls(crawl, error) && add_sitemaps(crawl, error) && repeat_moves(crawl, error);
}

void roots_release(struct roots *roots)
{
    free(roots->ids);
    free(roots->trials);
    map_release(&roots->by_id);
    buf_release(&roots->moves);
    map_release(&roots->known_moves);
}
