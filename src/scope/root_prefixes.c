#include "scope/root_prefixes.h"

#include "keywords/forms.h"
#include "keywords/login.h"

struct home {
    struct map directories; /* canonical */
    size_t longest;         /* of them */
    bool is_whole;          /* "/" is one of them */
    bool is_alias;
};

static struct home *home_of(struct root_prefixes *root_prefixes, const struct url *url, bool is_alias)
{
    struct map_slot *slot = map_put(&root_prefixes->origins, url_origin(url));
    if (!slot->value) {
        struct home *home = slot->value = ARENA_NEW(&root_prefixes->arena, struct home);
        home->is_alias = is_alias;
    }
    return slot->value;
}

static str canonical(struct root_prefixes *root_prefixes, str path)
{
    root_prefixes->path.len = 0;
    url_percent_normalize(&root_prefixes->path, path);
    return buf_str(&root_prefixes->path);
}

static void add_directory(struct home *home, str directory)
{
    home->is_whole |= directory.len <= 1;
    home->longest = MAX(home->longest, directory.len);
    if (!home->is_whole)
        map_put(&home->directories, directory)->value = home;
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

void root_prefixes_add(struct root_prefixes *root_prefixes, const struct url *root, bool logs_in)
{
    str directory = logs_in && url_means_login(root) ? directory_served_by(root) : url_directory(root);
    add_directory(home_of(root_prefixes, root, false), canonical(root_prefixes, directory));
}

void root_prefixes_add_alias(struct root_prefixes *root_prefixes, const struct url *from,
                             const struct url *to)
{
    const struct home *original = home_of(root_prefixes, from, true);
    struct home *alias = home_of(root_prefixes, to, true);
    alias->is_whole |= original->is_whole;
    for (struct map_slot *slot = NULL; (slot = map_next(&original->directories, slot));)
        if (!map_get(&alias->directories, slot->key))
            add_directory(alias, slot->key);
    /* It may move sideways too, but a bounce to the front page must not take in the whole site. */
    if (!str_starts(url_path(from), url_directory(to)))
        add_directory(alias, canonical(root_prefixes, url_directory(to)));
}

void root_prefixes_release(struct root_prefixes *root_prefixes)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&root_prefixes->origins, slot));)
        map_release(&((struct home *)slot->value)->directories);
    map_release(&root_prefixes->origins);
    arena_release(&root_prefixes->arena);
    buf_release(&root_prefixes->path);
}

bool root_prefixes_have_origin(const struct root_prefixes *root_prefixes, const struct url *url)
{
    return map_get(&root_prefixes->origins, url_origin(url));
}

bool root_prefixes_have_alias(const struct root_prefixes *root_prefixes, const struct url *url)
{
    const struct home *home = map_get(&root_prefixes->origins, url_origin(url));
    return home && home->is_alias;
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
        if (!str_eq(name, S("..")))
            level += name.len && !str_eq(name, S("."));
        else if (level-- == 0)
            return true;
    }
    return false;
}

bool root_prefixes_is_outside(struct root_prefixes *root_prefixes, const struct url *url)
{
    const struct home *home = map_get(&root_prefixes->origins, url_origin(url));
    if (!home || home->is_whole)
        return false;
    str path = canonical(root_prefixes, url_path(url));
    for (size_t end = 2; end <= MIN(path.len, home->longest); end++)
        if (path.ptr[end - 1] == '/' && map_get(&home->directories, str_head(path, end)))
            return climbs(str_skip(path, end));
    return true;
}
