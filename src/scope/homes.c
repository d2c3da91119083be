#include "scope/homes.h"

#include "keywords/forms.h"
#include "keywords/login.h"

struct home {
    struct map directories; /* canonical */
    size_t longest;         /* of them */
    bool is_whole;          /* "/" is one of them */
    bool is_twin;
};

static struct home *home_of(struct homes *homes, const struct url *url, bool is_twin)
{
    struct map_slot *slot = map_put(&homes->origins, url_origin(url));
    if (!slot->value) {
        struct home *home = slot->value = ARENA_NEW(&homes->arena, struct home);
        home->is_twin = is_twin;
    }
    return slot->value;
}

static str canonical(struct homes *homes, str path)
{
    homes->path.len = 0;
    url_percent_normalize(&homes->path, path);
    return buf_str(&homes->path);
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

void homes_add(struct homes *homes, const struct url *root, bool logs_in)
{
    str directory = logs_in && url_means_login(root) ? directory_served_by(root) : url_directory(root);
    add_directory(home_of(homes, root, false), canonical(homes, directory));
}

void homes_add_twin(struct homes *homes, const struct url *from, const struct url *to)
{
    const struct home *original = home_of(homes, from, true);
    struct home *twin = home_of(homes, to, true);
    twin->is_whole |= original->is_whole;
    for (struct map_slot *slot = NULL; (slot = map_next(&original->directories, slot));)
        if (!map_get(&twin->directories, slot->key))
            add_directory(twin, slot->key);
    /* It may move sideways too, but a bounce to the front page must not take in the whole site. */
    if (!str_starts(url_path(from), url_directory(to)))
        add_directory(twin, canonical(homes, url_directory(to)));
}

void homes_release(struct homes *homes)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&homes->origins, slot));)
        map_release(&((struct home *)slot->value)->directories);
    map_release(&homes->origins);
    arena_release(&homes->arena);
    buf_release(&homes->path);
}

bool homes_have_origin(const struct homes *homes, const struct url *url)
{
    return map_get(&homes->origins, url_origin(url));
}

bool homes_have_twin(const struct homes *homes, const struct url *url)
{
    const struct home *home = map_get(&homes->origins, url_origin(url));
    return home && home->is_twin;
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

bool homes_is_outside(struct homes *homes, const struct url *url)
{
    const struct home *home = map_get(&homes->origins, url_origin(url));
    if (!home || home->is_whole)
        return false;
    str path = canonical(homes, url_path(url));
    for (size_t end = 2; end <= MIN(path.len, home->longest); end++)
        if (path.ptr[end - 1] == '/' && map_get(&home->directories, str_head(path, end)))
            return climbs(str_skip(path, end));
    return true;
}
