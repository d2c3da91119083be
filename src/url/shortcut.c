#include "url/shortcut.h"

enum {
    PLAIN = 1, /* stands for itself in a path, a query and a fragment alike */
    COLON = 2, /* may end a scheme */
    DOT = 4,   /* may begin a dot segment */
    SLASH = DOT << 1,
};

#define TWO(first) [first] = PLAIN, [(first) + 1] = PLAIN
#define TEN(first) TWO(first), TWO((first) + 2), TWO((first) + 4), TWO((first) + 6), TWO((first) + 8)
#define ALPHABET(a) TEN(a), TEN((a) + 10), TWO((a) + 20), TWO((a) + 22), TWO((a) + 24)

/* clang-format off */
static const uint8_t classes[256] = {
    TEN('0'), ALPHABET('a'), ALPHABET('A'),
    ['!'] = PLAIN, ['$'] = PLAIN, ['&'] = PLAIN, ['('] = PLAIN, [')'] = PLAIN, ['*'] = PLAIN, ['+'] = PLAIN,
    [','] = PLAIN, ['-'] = PLAIN, [';'] = PLAIN, ['='] = PLAIN, ['@'] = PLAIN, ['['] = PLAIN, [']'] = PLAIN,
    ['_'] = PLAIN, ['|'] = PLAIN, ['~'] = PLAIN,
    ['.'] = PLAIN | DOT, ['%'] = PLAIN | DOT, ['/'] = PLAIN | SLASH, [':'] = PLAIN | COLON,
};
/* clang-format on */

/* Skips the plain characters at `at`. Adds DOT to `*doubts` if a segment begins with one, and COLON. */
static inline const char *skip_plain(const char *at, const char *end, unsigned *doubts)
{
    for (unsigned previous = SLASH; at < end && classes[(unsigned char)*at]; at++) {
        unsigned class = classes[(unsigned char)*at];
        *doubts |= class & (COLON | (previous >> 1 & DOT));
        previous = class;
    }
    return at;
}

/* Skips the part that `mark` opens at `at`, if there is one, for as long as it is plain. */
static inline const char *skip_part(const char *at, const char *end, char mark)
{
    unsigned ignored = 0;
    return at < end && *at == mark ? skip_plain(at + 1, end, &ignored) : at;
}

static inline size_t directory_end(const struct url *base, size_t end)
{
    return str_find_last(str_head(base->href, end), '/') + 1;
}

/* How many bytes of `base` go before `*link`, from which it takes the part that says so. */
static inline size_t take_prefix(str *link, const struct url *base)
{
    size_t origin = base->path_start;
    if (!link->len || link->ptr[0] == '#')
        return base->href.len;
    if (link->ptr[0] == '?')
        return base->query_start;
    if (link->ptr[0] == '/')
        return origin;
    if (link->len > origin && link->ptr[origin] == '/' && str_take(link, url_origin(base)))
        return origin;
    size_t kept = directory_end(base, base->query_start);
    for (; str_starts(*link, S("../")); *link = str_skip(*link, 3))
        kept = kept > origin + 1 ? directory_end(base, kept - 1) : kept;
    if (str_starts(*link, S("./")))
        *link = str_skip(*link, 2);
    return kept;
}

bool shortcut_resolve(struct arena *arena, str link, const struct url *base, struct url *url,
                      struct url_extras *extras)
{
    if (str_starts(link, S("//")))
        return false;
    size_t kept = take_prefix(&link, base);
    const char *end = link.ptr + link.len;
    unsigned doubts = 0;
    const char *query = skip_plain(link.ptr, end, &doubts);
    const char *fragment = skip_part(query, end, '?');
    if ((doubts & DOT) || ((doubts & COLON) && kept != base->path_start))
        return false;
    if (fragment < end && (*fragment != '#' || (extras && skip_part(fragment, end, '#') < end)))
        return false;
    size_t length = kept + (size_t)(fragment - link.ptr);
    if (length > URL_LENGTH_LIMIT)
        return false;

    size_t fragment_length = extras ? (size_t)(end - fragment) : 0;
    char *href = arena_alloc(arena, length + 1 + fragment_length);
    memcpy(href, base->href.ptr, kept);
    memcpy(href + kept, link.ptr, length - kept);
    href[length] = '\0';
    if (extras)
        *extras = (struct url_extras){.fragment = {href + length + 1, fragment_length}};
    if (fragment_length)
        memcpy(href + length + 1, fragment, fragment_length);
    size_t query_start = MIN(kept, base->query_start) + (size_t)(query - link.ptr);
    *url = *base;
    url->href = (str){href, length};
    url->query_start = (uint16_t)query_start;
    return true;
}
