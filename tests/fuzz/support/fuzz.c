#include "support/fuzz.h"

void fuzz_run(str input)
{
    struct arena arena = {0};
    fuzz(&arena, input);
    arena_release(&arena);
}

void fuzz_fail(const char *file, int line, const char *property)
{
    fprintf(stderr, "%s:%d: property failed: %s\n", file, line, property);
    abort();
}

str fuzz_keep(struct arena *arena, struct buf *buf)
{
    str text = arena_str(arena, buf_str(buf));
    buf_release(buf);
    return text;
}

bool fuzz_has_any(str text, str characters)
{
    for (size_t i = 0; i < characters.len; i++)
        if (str_find_char(text, characters.ptr[i]) != STR_NONE)
            return true;
    return false;
}

bool fuzz_is_one_line(str text)
{
    return !fuzz_has_any(text, S("\r\n\0"));
}

struct url fuzz_url(struct arena *arena, str text)
{
    struct url url;
    REQUIRE(url_parse(arena, text, NULL, &url, NULL) == URL_OK);
    return url;
}

static bool is_same_url(const struct url *a, const struct url *b)
{
    return str_eq(a->href, b->href) && a->host_end == b->host_end && a->path_start == b->path_start &&
           a->query_start == b->query_start && a->port == b->port && a->scheme == b->scheme;
}

void require_normal_url(struct arena *arena, const struct url *url)
{
    str href = url->href;
    REQUIRE(href.len <= URL_LENGTH_LIMIT && href.ptr[href.len] == '\0');
    for (size_t i = 0; i < href.len; i++)
        REQUIRE(href.ptr[i] > ' ' && href.ptr[i] <= '~' && href.ptr[i] != '#');
    REQUIRE(url_host(url).len && str_starts(url_path(url), S("/")));

    struct url again = fuzz_url(arena, href);
    REQUIRE(is_same_url(url, &again));
    REQUIRE(url_from_href(href, &again) && is_same_url(url, &again));
}
