#include "scope/root_prefixes.h"

#include "keywords/forms.h"
#include "keywords/login.h"

struct origin_prefixes {
    struct map directories; /* canonical */
    struct map folded;      /* those in lower case, to their text */
    struct map stops;       /* single paths that may be detours */
    size_t max_length;      /* of them */
    bool is_whole;          /* "/" is one of them */
    bool is_alias;
};

static struct origin_prefixes *prefixes_of(struct root_prefixes *prefixes, const struct url *url,
                                           bool is_alias)
{
    struct map_slot *slot = map_put(&prefixes->origins, url_origin(url));
    if (!slot->value) {
        struct origin_prefixes *origin = slot->value = ARENA_NEW(&prefixes->arena, struct origin_prefixes);
        origin->is_alias = is_alias;
    }
    return slot->value;
}

static void add_folded(struct origin_prefixes *origin, str directory)
{
    str *text = ARENA_NEW(&origin->folded.keys, str);
    *text = arena_str(&origin->folded.keys, directory);
    struct buf folded = {0};
    for (size_t i = 0; i < directory.len; i++)
        buf_add_char(&folded, ascii_lower(directory.ptr[i]));
    map_put(&origin->folded, buf_str(&folded))->value = text;
    buf_release(&folded);
}

static void add_directory(struct origin_prefixes *origin, str directory)
{
    struct buf scratch = {0};
    directory = url_percent_normalized(&scratch, directory);
    origin->is_whole |= directory.len <= 1;
    origin->max_length = MAX(origin->max_length, directory.len);
    if (!origin->is_whole) {
        map_put(&origin->directories, directory)->value = origin;
        add_folded(origin, directory);
    }
    buf_release(&scratch);
}

/* /shop/ for /shop/account/login/. */
static str directory_served_by(const struct url *login)
{
    str directory = url_directory(login);
    while (directory.len > 1) {
        size_t start = str_find_last(str_head(directory, directory.len - 1), '/') + 1;
        str name = str_skip(str_head(directory, directory.len - 1), start);
        if (!name_is_among(name, WORDS_ACCOUNT_FOLDER) && !label_means_login(name))
            break;
        directory.len = start;
    }
    return directory;
}

void root_prefixes_add(struct root_prefixes *prefixes, const struct url *root, bool logs_in)
{
    str directory = logs_in && url_means_login(root) ? directory_served_by(root) : url_directory(root);
    add_directory(prefixes_of(prefixes, root, false), directory);
}

void root_prefixes_add_alias(struct root_prefixes *prefixes, const struct url *from, const struct url *to)
{
    const struct origin_prefixes *original = prefixes_of(prefixes, from, true);
    struct origin_prefixes *alias = prefixes_of(prefixes, to, true);
    alias->is_whole |= original->is_whole;
    for (struct map_slot *slot = NULL; (slot = map_next(&original->directories, slot));)
        if (!map_get(&alias->directories, slot->key))
            add_directory(alias, slot->key);
    /* The redirect may name another directory, but one to the front page must not admit the whole site. */
    if (!str_starts(url_path(from), url_directory(to)))
        add_directory(alias, url_directory(to));
}

void root_prefixes_add_stop(struct root_prefixes *prefixes, const struct url *url)
{
    struct origin_prefixes *origin = prefixes_of(prefixes, url, false);
    map_put(&origin->stops, url_path(url))->value = origin;
}

bool root_prefixes_have_stop(const struct root_prefixes *prefixes, const struct url *url)
{
    const struct origin_prefixes *origin = map_get(&prefixes->origins, url_origin(url));
    return origin && map_get(&origin->stops, url_path(url));
}

void root_prefixes_settle(struct root_prefixes *prefixes, const struct url *root, const struct url *page)
{
    struct origin_prefixes *origin = prefixes_of(prefixes, page, false);
    if (!str_starts(url_path(root), url_directory(page))) {
        add_directory(origin, url_directory(page));
    } else if (!str_ends(url_path(page), S("/")) && !url_extension(page).len) {
        /* A directory above the start URL's would admit far more than was asked for. */
        add_directory(origin, str_of(arena_printf(&prefixes->arena, "%.*s/", STR_ARG(url_path(page)))));
    }
}

void root_prefixes_release(struct root_prefixes *prefixes)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&prefixes->origins, slot));) {
        struct origin_prefixes *origin = slot->value;
        map_release(&origin->directories);
        map_release(&origin->folded);
        map_release(&origin->stops);
    }
    map_release(&prefixes->origins);
    arena_release(&prefixes->arena);
}

bool root_prefixes_have_origin(const struct root_prefixes *prefixes, const struct url *url)
{
    return map_get(&prefixes->origins, url_origin(url));
}

bool root_prefixes_have_alias(const struct root_prefixes *prefixes, const struct url *url)
{
    const struct origin_prefixes *origin = map_get(&prefixes->origins, url_origin(url));
    return origin && origin->is_alias;
}

/* Takes a segment as the most lenient server would, which splits at an encoded slash or backslash too. */
static str next_lenient_segment(str *rest)
{
    for (size_t end = 0; end < rest->len; end++) {
        str segment = str_head(*rest, end), after = str_skip(*rest, end);
        if (str_take(&after, S("/")) || str_take(&after, S("%2F")) || str_take(&after, S("%5C"))) {
            *rest = after;
            return segment;
        }
    }
    return str_next(rest, '/');
}

/* Whether a server could take the canonical relative path to lead above its start, as "..%2F" or "..;/". */
static bool climbs(str path)
{
    if (str_find(path, S("..")) == STR_NONE)
        return false;
    size_t level = 0;
    while (path.len) {
        str segment = next_lenient_segment(&path);
        str name = str_next(&segment, ';');
        if (str_eq(name, S(".."))) {
            if (level-- == 0)
                return true;
        } else if (name.len && !str_eq(name, S("."))) {
            level++;
        }
    }
    return false;
}

bool root_prefixes_is_outside(const struct root_prefixes *prefixes, const struct url *url)
{
    const struct origin_prefixes *origin = map_get(&prefixes->origins, url_origin(url));
    if (!origin || origin->is_whole || map_get(&origin->stops, url_path(url)))
        return false;
    struct buf scratch = {0};
    str path = url_percent_normalized(&scratch, url_path(url));
    size_t end = 2, max_end = MIN(path.len, origin->max_length);
    while (end <= max_end &&
           !(path.ptr[end - 1] == '/' && map_get(&origin->directories, str_head(path, end))))
        end++;
    bool is_outside = end > max_end || climbs(str_skip(path, end));
    buf_release(&scratch);
    return is_outside;
}

bool root_prefixes_respell(const struct root_prefixes *prefixes, const struct url *url, struct buf *href)
{
    const struct origin_prefixes *origin = map_get(&prefixes->origins, url_origin(url));
    str path = url_path(url);
    const str *directory = NULL;
    struct buf folded = {0};
    for (size_t i = 0; origin && !directory && i < MIN(path.len, origin->max_length); i++) {
        buf_add_char(&folded, ascii_lower(path.ptr[i]));
        directory = path.ptr[i] == '/' ? map_get(&origin->folded, buf_str(&folded)) : NULL;
    }
    buf_release(&folded);
    if (!directory || str_starts(path, *directory))
        return false;
    buf_printf(href, "%.*s%.*s%.*s", STR_ARG(url_origin(url)), STR_ARG(*directory),
               STR_ARG(str_skip(url_target(url), directory->len)));
    return true;
}
