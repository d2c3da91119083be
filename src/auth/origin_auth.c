#include "auth/origin_auth.h"

enum {
    MAX_SPACES = 256 /* a server that invents realms without end is asked each time */
};

void origin_auth_release(struct origin_auth *auth)
{
    VEC_EACH (space, &auth->spaces) {
        arena_release(&(*space)->arena);
        free(*space);
    }
    VEC_RELEASE(&auth->spaces);
    VEC_RELEASE(&auth->histories);
    VEC_RELEASE(&auth->nonces);
    map_release(&auth->directories);
    buf_release(&auth->channel_binding);
}

static str directory_of(const struct origin_auth *auth, const struct url *url)
{
    return auth->rules.is_proxy ? S("/") : url_directory(url);
}

/* Up to and with the last '/'; empty if there is none. */
static str whole_segments(str path)
{
    return str_head(path, str_find_last(path, '/') + 1);
}

struct space *origin_auth_space_for(const struct origin_auth *auth, const struct url *url)
{
    if (!auth->directories.count)
        return NULL;
    for (str path = directory_of(auth, url); path.len; path = whole_segments(str_head(path, path.len - 1))) {
        struct space *space = map_get(&auth->directories, path);
        if (space)
            return space;
    }
    return NULL;
}

static struct space *find_space(const struct origin_auth *auth, const struct password_rule *rule,
                                const struct challenge *challenge)
{
    VEC_EACH (space, &auth->spaces)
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

static void claim_directory(struct origin_auth *auth, struct space *space, const struct url *url)
{
    if (origin_auth_space_for(auth, url) == space)
        return;
    struct map_slot *own = map_put(&auth->directories, directory_of(auth, url));
    own->value = space;
    if (!space->first_directory.len)
        space->first_directory = own->key;
    /* A realm seen in two directories is assumed in all between them, though not for Nutch or --realm. */
    if (space->rule->style == RULE_NATIVE && !space->rule->realm.len) {
        struct map_slot *common =
            map_put(&auth->directories, common_directory(space->first_directory, own->key));
        if (!common->value)
            common->value = space;
    }
}

struct space *origin_auth_learn(struct origin_auth *auth, const struct url *url,
                                const struct password_rule *rule, const struct challenge *challenge)
{
    struct space *space = find_space(auth, rule, challenge);
    if (!space && auth->spaces.count == MAX_SPACES)
        return NULL;
    if (!space) {
        space = mem_alloc(sizeof *space);
        *space = (struct space){.rule = rule,
                                .account = keyring_account(auth->keyring, rule, auth->rules.is_proxy)};
        VEC_PUSH(&auth->spaces, space);
    }
    struct arena arena = {0};
    space->challenge = challenge_copy(&arena, challenge);
    arena_release(&space->arena);
    space->arena = arena;
    claim_directory(auth, space, url);
    return space;
}

struct scheme_history *origin_auth_schemes(struct origin_auth *auth, const struct account *account)
{
    VEC_EACH (history, &auth->histories)
        if (history->account == account)
            return history;
    VEC_PUSH(&auth->histories, (struct scheme_history){.account = account});
    return VEC_LAST(&auth->histories);
}

bool scheme_history_allows(const struct scheme_history *history, unsigned scheme)
{
    unsigned stronger = scheme - 1;
    return !(history->refused & stronger) || (history->accepted & scheme);
}
