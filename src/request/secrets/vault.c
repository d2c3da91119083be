/* The live values that replace placeholders in requests. */
#include "request/secrets/secrets_private.h"

enum {
    MAX_RECENT_SIZE = 2 << 20, /* bytes; a value that goes unused for twice as many is forgotten */
};

bool url_has_placeholder(const struct url *url)
{
    return placeholder_find(url_target(url)) != STR_NONE;
}

static const char *put(struct vault *vault, str key, str value)
{
    struct map_slot *slot = map_put(&vault->recent, key);
    if (!slot->value || !str_eq(str_of(slot->value), value))
        slot->value = arena_cstr(&vault->recent.keys, value);
    return slot->value;
}

static const char *get(struct vault *vault, str key)
{
    const char *value = map_get(&vault->recent, key);
    if (value)
        return value;
    value = map_get(&vault->older, key);
    return value ? put(vault, key, str_of(value)) : NULL;
}

void vault_add(struct vault *vault, const struct findings *findings)
{
    if (vault->recent.keys.size > MAX_RECENT_SIZE) {
        map_release(&vault->older);
        vault->older = vault->recent;
        vault->recent = (struct map){0};
    }
    VEC_EACH (binding, &findings->bindings)
        if (binding->is_current || !get(vault, binding->key))
            put(vault, binding->key, binding->value);
}

bool vault_reveal(struct vault *vault, struct arena *arena, struct url *url)
{
    if (!url_has_placeholder(url))
        return true;
    struct buf href = {0};
    str rest = url_target(url);
    const char *value = "";
    buf_add(&href, url_origin(url));
    for (size_t at; value && (at = placeholder_find(rest)) != STR_NONE;) {
        value = get(vault, binding_key(arena, url, str_head(str_skip(rest, at), PLACEHOLDER_LENGTH)));
        buf_add(&href, str_head(rest, at));
        buf_add(&href, str_of(value));
        rest = str_skip(rest, at + PLACEHOLDER_LENGTH);
    }
    buf_add(&href, rest);
    bool is_known = value && url_from_href(arena_str(arena, buf_str(&href)), url);
    buf_release(&href);
    return is_known;
}

void vault_release(struct vault *vault)
{
    map_release(&vault->recent);
    map_release(&vault->older);
}
