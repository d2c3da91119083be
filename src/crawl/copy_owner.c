#include "crawl/copy_owner.h"

#include <inttypes.h>

static str user_for(const struct auth_settings *auth, const struct url *url)
{
    VEC_EACH (identity, &auth->identities)
        if ((*identity)->user.len && identity_covers(*identity, url))
            return (*identity)->user;
    VEC_EACH (rule, &auth->rules)
        if (rule->user.len && (!rule->within || identity_covers(rule->within, url)) &&
            (!rule->host.len || str_eq(rule->host, url_host(url))) &&
            (!rule->port || rule->port == url->port))
            return rule->user;
    return S("");
}

/* Without the scheme, since a site that moves to https has the same users. */
static str site_of(const struct url *url)
{
    str origin = url_origin(url);
    return str_skip(origin, str_find(origin, S("://")) + 3);
}

bool copy_owner_check(struct crawl_state *state, const struct settings *settings, str *record,
                      struct error *error)
{
    str before = {0};
    struct map users = {0}; /* by site */
    bool ok = state_read_metadata(state, META_ACCOUNTS, &before, error), has_changed = false;
    for (str line; str_next_line(&before, &line);) {
        str site = str_next(&line, ' ');
        map_put(&users, site)->value = arena_cstr(&users.keys, line);
    }
    VEC_EACH (root, &settings->scope.roots) {
        str user = user_for(&settings->auth, &root->url), site = site_of(&root->url);
        if (!user.len)
            continue;
        char *hash = arena_printf(&users.keys, "%016" PRIx64, hash64(user, hash64(site, 0)));
        struct map_slot *slot = map_put(&users, site);
        bool differs = slot->value && strcmp(slot->value, hash) != 0;
        if (ok && differs && !settings->output.accept_changes)
            ok = fail_with(error, FAULT_USAGE,
                           "%s holds what another user sees of %.*s; choose another folder with -o, or give "
                           "--accept-changes to replace that copy",
                           settings->output.dir, STR_ARG(site));
        has_changed |= differs || !slot->value;
        slot->value = hash;
    }
    struct buf lines = {0};
    for (struct map_slot *slot = NULL; has_changed && (slot = map_next(&users, slot));)
        buf_printf(&lines, "%.*s %s\n", STR_ARG(slot->key), (const char *)slot->value);
    *record = arena_take_buf(&state->arena, &lines);
    map_release(&users);
    return ok;
}
