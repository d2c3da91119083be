#include "crawl/roots.h"

size_t roots_find(const struct roots *roots, url_id id)
{
    if (id == roots->ids[0])
        return 0;
    const url_id *place = map_get(&roots->by_id, BYTES_OF(id));
    return place ? (size_t)(place - roots->ids) : STR_NONE;
}

static bool add_all(struct frontier *frontier, struct add_request *additions, size_t count,
                    struct error *error)
{
    VEC(struct add_request *) batch = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&batch, &additions[i]);
    bool ok = !count || frontier_add(frontier, batch.items, count, error);
    VEC_RELEASE(&batch);
    return ok;
}

static bool add_start_urls(struct roots *roots, struct frontier *frontier, struct error *error)
{
    const struct scope_settings *settings = roots->settings;
    size_t count = settings->roots.count;
    struct add_request *additions = mem_zeroed(count, sizeof *additions);
    for (size_t i = 0; i < count; i++)
        additions[i] = (struct add_request){.url = settings->roots.items[i].url,
                                            .discovery = {.depth = 1, .role = ROLE_START}};
    bool ok = add_all(frontier, additions, count, error);
    roots->ids = mem_zeroed(count, sizeof *roots->ids);
    for (size_t i = count; i-- > 0;) {
        roots->ids[i] = additions[i].seen.id;
        map_put(&roots->by_id, BYTES_OF(roots->ids[i]))->value = &roots->ids[i];
    }
    free(additions);
    return ok;
}

struct add_request roots_sitemap_request(const struct roots *roots, size_t root, const struct url *url)
{
    url_id id = roots->ids[root];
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

static bool add_sitemaps(struct roots *roots, struct frontier *frontier, struct error *error)
{
    const struct scope_settings *settings = roots->settings;
    VEC(struct add_request) additions = {0};
    VEC_EACH (url, &settings->sitemaps)
        VEC_PUSH(&additions, roots_sitemap_request(roots, root_on_origin_of(settings, url), url));
    bool ok = add_all(frontier, additions.items, additions.count, error);
    VEC_RELEASE(&additions);
    return ok;
}

static void remember_move(struct roots *roots, size_t root, const struct url *from, const struct url *to)
{
    struct buf *moves = &roots->moves;
    size_t start = moves->len;
    buf_printf(moves, "%llu %s %s\n", (unsigned long long)roots->ids[root], from->href.ptr, to->href.ptr);
    struct map_slot *slot = map_put(&roots->known_moves, str_skip(buf_str(moves), start));
    if (slot->value)
        moves->len = start;
    slot->value = roots;
}

bool roots_move(struct roots *roots, size_t root, const struct url *from, const struct url *to)
{
    if (!scope_move_root(roots->scope, root, from, to))
        return false;
    remember_move(roots, root, from, to);
    return true;
}

void roots_repeat_moves(struct roots *roots, str moves)
{
    for (str line; str_next_line(&moves, &line);) {
        url_id id = 0;
        struct url from, to;
        size_t root = str_to_u64(str_next_word(&line), &id) ? roots_find(roots, id) : STR_NONE;
        if (root != STR_NONE && url_from_href(arena_str(&roots->arena, str_next_word(&line)), &from) &&
            url_from_href(arena_str(&roots->arena, str_next_word(&line)), &to)) {
            scope_move_root(roots->scope, root, &from, &to);
            remember_move(roots, root, &from, &to);
        }
    }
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

bool roots_add_to_frontier(struct roots *roots, struct frontier *frontier, struct error *error)
{
    roots->differ = roots_differ(roots->settings);
    return add_start_urls(roots, frontier, error) && add_sitemaps(roots, frontier, error);
}

void roots_release(struct roots *roots)
{
    free(roots->ids);
    VEC_RELEASE(&roots->outsiders);
    arena_release(&roots->arena);
    map_release(&roots->by_id);
    buf_release(&roots->moves);
    map_release(&roots->known_moves);
}
