/* Routes in the fragment. */
#include "url/url.h"

bool fragment_is_route(str fragment)
{
    bool has_bang = str_take(&fragment, S("#!"));
    bool has_slash = str_take(&fragment, has_bang ? S("/") : S("#/"));
    return (has_bang || has_slash) && fragment.len;
}

str url_route(const struct url *url)
{
    str rest = str_skip(url->href, url->query_start);
    return str_skip(rest, str_find_char(rest, '#'));
}

struct url url_with_route(struct arena *arena, const struct url *url, str fragment)
{
    struct url joined = *url;
    if (url->href.len && fragment_is_route(fragment) && url->href.len + fragment.len <= URL_LENGTH_LIMIT)
        joined.href = str_of(arena_printf(arena, "%s%.*s", url->href.ptr, STR_ARG(fragment)));
    return joined;
}

struct url url_without_route(struct arena *arena, const struct url *url)
{
    struct url plain = *url;
    size_t length = url_route(url).len;
    if (length)
        plain.href = arena_str(arena, str_head(url->href, url->href.len - length));
    return plain;
}

struct url url_route_as_path(struct arena *arena, const struct url *url)
{
    str route = url_route(url), page = url_without_query(url);
    if (!str_take(&route, S("#")))
        return *url;
    str_take(&route, S("!"));
    str_take(&route, S("/"));
    const char *joined =
        arena_printf(arena, "%.*s%s%.*s", STR_ARG(page), str_ends(page, S("/")) ? "" : "/", STR_ARG(route));
    struct url flat;
    return url_parse(arena, str_of(joined), NULL, &flat, NULL) == URL_OK ? flat : *url;
}
