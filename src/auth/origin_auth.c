#include "auth/origin_auth.h"

enum {
    MAX_SPACES = 256 /* a server that invents realms without end is asked each time */
};

void guard_release(struct guard *guard)
{
    VEC_EACH (space, &guard->spaces) {
        arena_release(&(*space)->arena);
        free(*space);
    }
    VEC_RELEASE(&guard->spaces);
    VEC_RELEASE(&guard->standings);
    VEC_RELEASE(&guard->nonces);
    map_release(&guard->directories);
    buf_release(&guard->channel_binding);
}

static str directory_of(const struct guard *guard, const struct url *url)
{
    return guard->rules.is_proxy ? S("/") : url_directory(url);
}

/* Up to and with the last '/'; empty if there is none. */
static str whole_segments(str path)
{
    return str_head(path, str_find_last(path, '/') + 1);
}

struct space *guard_space_for(const struct guard *guard, const struct url *url)
{
    if (!guard->directories.count)
        return NULL;
    for (str path = directory_of(guard, url); path.len; path = whole_segments(str_head(path, path.len - 1))) {
        struct space *space = map_get(&guard->directories, path);
        if (space)
            return space;
    }
    return NULL;
}

static struct space *find_space(const struct guard *guard, const struct password_rule *rule,
                                const struct challenge *challenge)
{
    VEC_EACH (space, &guard->spaces)
        if ((*space)->rule == rule && (*space)->challenge.scheme == challenge->scheme &&
            str_eq((*space)->challenge.realm, challenge->realm))
            return *space;
    return NULL;
}

static str common_directory(str a, str b)
{
    size_t length = 0;
    while (length < a.len && length < b.len && a.ptr[length] == b.ptr[length])
        length++;
    return whole_segments(str_head(a, length));
}

static void claim_directory(struct guard *guard, struct space *space, const struct url *url)
{
    if (guard_space_for(guard, url) == space)
        return;
    struct map_slot *own = map_put(&guard->directories, directory_of(guard, url));
    own->value = space;
    if (!space->first_directory.len)
        space->first_directory = own->key;
    /* A realm seen in two directories is assumed in all between them, though not for Nutch or --realm. */
    if (space->rule->style == RULE_NATIVE && !space->rule->realm.len) {
        struct map_slot *common =
            map_put(&guard->directories, common_directory(space->first_directory, own->key));
        if (!common->value)
            common->value = space;
    }
}

struct space *guard_learn(struct guard *guard, const struct url *url, const struct password_rule *rule,
                          const struct challenge *challenge)
{
    struct space *space = find_space(guard, rule, challenge);
    if (!space && guard->spaces.count == MAX_SPACES)
        return NULL;
    if (!space) {
        space = mem_alloc(sizeof *space);
        *space = (struct space){.rule = rule,
                                .account = keyring_account(guard->keyring, rule, guard->rules.is_proxy)};
        VEC_PUSH(&guard->spaces, space);
    }
    struct arena arena = {0};
    space->challenge = challenge_copy(&arena, challenge);
    arena_release(&space->arena);
    space->arena = arena;
    claim_directory(guard, space, url);
    return space;
}

struct standing *guard_standing(struct guard *guard, const struct account *account)
{
    VEC_EACH (standing, &guard->standings)
        if (standing->account == account)
            return standing;
    VEC_PUSH(&guard->standings, (struct standing){.account = account});
    return VEC_LAST(&guard->standings);
}

bool standing_allows(const struct standing *standing, unsigned scheme)
{
    unsigned stronger = scheme - 1;
    return !(standing->refused & stronger) || (standing->accepted & scheme);
}
