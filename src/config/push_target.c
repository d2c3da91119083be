#include "config/push_target.h"

#include "base/codec.h"
#include "config/passwords.h"

static bool parse_engine(str name, enum push_engine *engine)
{
    *engine = str_is_one_of(name, "meilisearch") ? PUSH_MEILISEARCH : PUSH_OPENSEARCH;
    return str_is_one_of(name, "meilisearch opensearch elasticsearch");
}

static bool parse_target(struct loader *loader, str text, struct url_extras *extras)
{
    struct push_settings *push = &loader->settings->push;
    struct url url = {0};
    bool is_valid = parse_engine(str_next(&text, '+'), &push->engine) &&
                    url_parse(loader->arena, text, NULL, &url, extras) == URL_OK && url_is_http(&url) &&
                    url.query_start == url.href.len && !extras->fragment.len;
    str href = str_ends(url.href, S("/")) ? str_head(url.href, url.href.len - 1) : url.href;
    if (!is_valid || href.len == url.path_start || str_ends(href, S("/")))
        return refuse(loader,
                      "write it as ENGINE+URL/INDEX, as in opensearch+https://search.example.org:9200/wiki; "
                      "the engines are opensearch, elasticsearch and meilisearch");
    size_t index_start = str_find_last(href, '/') + 1;
    push->engine_url = arena_cstr(loader->arena, str_head(href, index_start));
    push->index = arena_cstr(loader->arena, str_skip(href, index_start));
    return true;
}

static const struct secret *authorization_of(struct loader *loader, str user, str key)
{
    struct buf header = {0};
    if (loader->settings->push.engine == PUSH_MEILISEARCH) {
        buf_printf(&header, "Bearer %.*s", STR_ARG(key));
    } else if (user.len) {
        buf_add(&header, S("Basic "));
        base64_encode(&header, str_of(arena_printf(loader->arena, "%.*s:%.*s", STR_ARG(user), STR_ARG(key))));
    } else {
        buf_printf(&header, "%s%.*s", str_starts(key, S("Bearer ")) ? "" : "ApiKey ", STR_ARG(key));
    }
    const struct secret *authorization = secret_new(buf_str(&header));
    buf_release(&header);
    return authorization;
}

static bool fill_key(struct loader *loader, const struct url_extras *extras)
{
    struct push_settings *push = &loader->settings->push;
    str user = {0}, given = str_of(values_text(&loader->values, OPTION_PUSH_KEY));
    const struct secret *key = NULL;
    if (!password_from_userinfo(loader, extras, &user, &key))
        return false;
    if (!key && given.len) {
        if (!user.len && push->engine == PUSH_OPENSEARCH && str_find_char(given, ':') != STR_NONE)
            user = str_next(&given, ':');
        key = secret_new(given);
    } else if (!key && user.len) {
        key = secret_new(user);
        user = S("");
    }
    if (key)
        push->authorization = authorization_of(loader, user, secret_reveal(key));
    return true;
}

bool push_target_complete(struct loader *loader)
{
    const struct value *target = values_get(&loader->values, OPTION_PUSH);
    struct url_extras extras = {0};
    if (!target)
        return true;
    /* A page may move to another worker, and the one that lost it would delete it from the index. */
    if (loader->settings->state.database)
        return refuse_written(loader, &target->written,
                              "does not work with --state; feed the index from the workers' journal.jsonl");
    loader->settings->output.formats |= FORMAT_JSONL;
    return (parse_target(loader, str_trim(target->written.text), &extras) && fill_key(loader, &extras)) ||
           blame(loader, &target->written);
}
