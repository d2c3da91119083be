#include "config/loader.h"

void warn_at(struct source_location location, const char *format, ...)
{
    struct buf text = {0};
    if (location.file)
        buf_printf(&text, "%s:%u: ", location.file, location.line);
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    log_warning("%s", buf_cstr(&text));
    buf_release(&text);
}

void warn_unused(struct loader *loader, struct source_location location, str name)
{
    if (set_add(&loader->warned, name))
        warn_at(location, "hallpass has no use for '%.*s', and ignores it", STR_ARG(name));
}

const char *advice_from(struct loader *loader, const struct suggestion *suggestion, const char *otherwise)
{
    if (!suggestion->nearest.len)
        return otherwise;
    return arena_printf(loader->arena, "; did you mean '%.*s'?", STR_ARG(suggestion->nearest));
}

bool set_add(struct map *set, str key)
{
    struct map_slot *slot = map_put(set, key);
    bool is_new = !slot->value;
    slot->value = set;
    return is_new;
}

const char *path_beside(struct loader *loader, const char *neighbour, str path)
{
    const char *home = getenv("HOME");
    if (home && str_take(&path, S("~/")))
        return arena_printf(loader->arena, "%s/%.*s", home, STR_ARG(path));
    size_t slash = str_find_last(str_of(neighbour), '/');
    str folder = slash == STR_NONE || str_starts(path, S("/")) ? S("") : (str){neighbour, slash + 1};
    return arena_printf(loader->arena, "%.*s%.*s", STR_ARG(folder), STR_ARG(path));
}

void loader_name_origin(struct loader *loader, const struct url *url, bool subdomains)
{
    origin_set_add(loader->arena, &loader->settings->auth.named, url, subdomains);
}

struct site_options *loader_add_site(struct loader *loader, const struct url *origin,
                                     struct source_location location)
{
    struct map_slot *slot = map_put(&loader->site_origins, url_origin(origin));
    if (slot->value) {
        (void)refuse_at(loader, location, "%.*s has a login already; keep one for each origin",
                        STR_ARG(url_origin(origin)));
        return NULL;
    }
    struct site_options *site = ARENA_NEW(loader->arena, struct site_options);
    site->origin = *origin;
    site->given.location = location;
    slot->value = site;
    VEC_PUSH_IN(loader->arena, &loader->sites, site);
    return site;
}
