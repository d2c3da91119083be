#include "config/chains.h"

#include "config/roots.h"

enum views_choice {
    VIEWS_KEEP,
    VIEWS_SKIP,
};

enum assets_choice {
    ASSETS_SAME_ORIGIN,
    ASSETS_ALL,
    ASSETS_NONE,
};

#define START ROLE_BIT(ROLE_START)
#define SITEMAP ROLE_BIT(ROLE_SITEMAP)

static const struct {
    const char *remedy;
    unsigned exempt_roles;
} usual[] = {
    [FILTER_SCHEME] = {"--scheme", 0},
    [FILTER_DEPTH] = {"a higher --depth", SITEMAP},
    [FILTER_HOST_LIST] = {"--host or --host-limit", START | SITEMAP},
    [FILTER_NEVER_UP] = {"--allow-up", START | SITEMAP},
    [FILTER_PATTERNS] = {"an earlier rule that allows it", START | SITEMAP},
    [FILTER_ROBOTS] = {"--no-robots", 0},
    [FILTER_COMMAND] = {NULL, SITEMAP},
    [FILTER_HOST_LIMIT] = {"a higher --host-limit", SITEMAP},
    [FILTER_URL_LIMIT] = {"a higher --url-limit", SITEMAP},
};

struct filter filter_of_kind(enum filter_kind kind, const char *name, struct source_location location)
{
    return (struct filter){
        .kind = kind,
        .name = name,
        .location = location,
        .remedy = usual[kind].remedy,
        .exempt_roles = usual[kind].exempt_roles,
    };
}

void filter_add_pattern(struct loader *loader, struct filter *filter, const struct value *value, bool allows)
{
    struct pattern pattern = {value->regex, value->written.text.ptr, allows,
                              .location = value->written.location};
    VEC_PUSH_IN(loader->arena, &filter->patterns, pattern);
}

bool assets_come_from_anywhere(const struct loader *loader)
{
    return values_number(&loader->values, OPTION_ASSETS) == ASSETS_ALL;
}

static struct filter *append(struct loader *loader, struct chain *chain, struct filter filter)
{
    VEC_PUSH_IN(loader->arena, &chain->filters, filter);
    return VEC_LAST(&chain->filters);
}

static struct filter *append_for(struct loader *loader, struct chain *chain, enum filter_kind kind,
                                 const struct value *value)
{
    /* A YAML key goes by its option's name, so that workers can compare their scopes. */
    const struct written *written = &value->written;
    const char *name =
        written->layer == LAYER_YAML ? option_named(str_of(written->name))->long_form : written->name;
    struct filter filter = filter_of_kind(kind, name, written->location);
    filter.number = value->number;
    return append(loader, chain, filter);
}

static bool has_kind(const struct chain *chain, enum filter_kind kind)
{
    VEC_EACH (filter, &chain->filters)
        if (filter->kind == kind)
            return true;
    return false;
}

/* Whether an option replaces or lifts this filter of a Harvest chain. */
static bool is_overruled(const struct values *values, enum filter_kind kind)
{
    return (kind == FILTER_SCHEME && values_has(values, OPTION_SCHEME)) ||
           (kind == FILTER_DEPTH && values_has(values, OPTION_DEPTH)) ||
           (kind == FILTER_NEVER_UP && values_has(values, OPTION_ALLOW_UP)) ||
           (kind == FILTER_ROBOTS && values_has(values, OPTION_NO_ROBOTS)) ||
           (kind == FILTER_HOST_LIMIT && values_has(values, OPTION_HOST_LIMIT)) ||
           (kind == FILTER_URL_LIMIT && values_has(values, OPTION_URL_LIMIT));
}

static void add_origins_of(struct loader *loader, struct filter *filter, enum option_id id)
{
    filter->origins.capacity = filter->origins.count; /* chains may share the list so far */
    VALUE_EACH (value, &loader->values, id)
        VEC_PUSH_IN(loader->arena, &filter->origins, url_origin(&value->url));
}

static void add_schemes(struct loader *loader, struct chain *chain, const struct chain *own,
                        unsigned usual_schemes)
{
    const struct value *given = values_get(&loader->values, OPTION_SCHEME);
    if (given)
        append_for(loader, chain, FILTER_SCHEME, given)->exempt_roles = START;
    else if (!has_kind(own, FILTER_SCHEME))
        append(loader, chain, filter_of_kind(FILTER_SCHEME, "scheme", (struct source_location){0}))->number =
            usual_schemes;
}

static void add_default_scope(struct loader *loader, struct chain *chain)
{
    if (!values_has(&loader->values, OPTION_HOST_LIMIT))
        append(loader, chain, filter_of_kind(FILTER_HOST_LIST, "default scope", (struct source_location){0}))
            ->with_root_origins = true;
    if (!values_has(&loader->values, OPTION_ALLOW_UP)) {
        struct filter *filter = append(
            loader, chain, filter_of_kind(FILTER_NEVER_UP, "directory rule", (struct source_location){0}));
        filter->exempt_roles |= ASSET_ROLES;
        filter->exempts_documents = true;
    }
}

static void add_patterns(struct loader *loader, struct chain *chain, enum option_id id, unsigned exempt_roles)
{
    if (!values_has(&loader->values, id))
        return;
    struct filter *filter = append_for(loader, chain, FILTER_PATTERNS, &loader->values.of[id].all.items[0]);
    filter->exempt_roles = exempt_roles;
    filter->allows_by_default = id == OPTION_EXCLUDE;
    filter->remedy = id == OPTION_EXCLUDE ? "a narrower --exclude" : "another --include";
    VALUE_EACH (value, &loader->values, id)
        filter_add_pattern(loader, filter, value, id == OPTION_INCLUDE);
}

static void add_number(struct loader *loader, struct chain *chain, enum filter_kind kind, enum option_id id)
{
    const struct value *value = values_get(&loader->values, id);
    if (value)
        append_for(loader, chain, kind, value);
}

static void add_narrowing_options(struct loader *loader, struct chain *chain)
{
    const struct value *assets = values_get(&loader->values, OPTION_ASSETS);
    if (assets->number == ASSETS_NONE) {
        struct filter *filter = append_for(loader, chain, FILTER_REFUSE, assets);
        filter->name = "--assets none";
        filter->remedy = "--assets same-origin";
        filter->exempt_roles = ~ASSET_ROLES;
    }
    add_patterns(loader, chain, OPTION_EXCLUDE, START);
    add_patterns(loader, chain, OPTION_INCLUDE, START | SITEMAP | ASSET_ROLES);
    add_number(loader, chain, FILTER_DEPTH, OPTION_DEPTH);
}

/* Sitemaps pass the other host filters, so this one keeps a robots.txt from sending the crawl anywhere. */
static void add_sitemap_origins(struct loader *loader, struct chain *chain)
{
    struct filter *filter =
        append(loader, chain, filter_of_kind(FILTER_HOST_LIST, "sitemap rule", (struct source_location){0}));
    filter->remedy = "--sitemap";
    filter->exempt_roles = ~SITEMAP;
    filter->with_root_origins = true;
    add_origins_of(loader, filter, OPTION_SITEMAP);
}

/* Filters that need a request, the filter command or a limit counter come last. */
static void add_costly_options(struct loader *loader, struct chain *chain, bool obeys_robots)
{
    if (obeys_robots)
        append(loader, chain, filter_of_kind(FILTER_ROBOTS, "robots.txt", (struct source_location){0}));
    VALUE_EACH (command, &loader->values, OPTION_FILTER_COMMAND)
        append_for(loader, chain, FILTER_COMMAND, command)->command = command->written.text.ptr;
    add_number(loader, chain, FILTER_HOST_LIMIT, OPTION_HOST_LIMIT);
    add_number(loader, chain, FILTER_URL_LIMIT, OPTION_URL_LIMIT);
}

static void widen_host_filters(struct loader *loader, struct chain *chain)
{
    VEC_EACH (filter, &chain->filters) {
        if (filter->kind != FILTER_HOST_LIST && filter->kind != FILTER_HOST_LIMIT)
            continue;
        add_origins_of(loader, filter, OPTION_HOST);
        if (assets_come_from_anywhere(loader))
            filter->exempt_roles |= ASSET_ROLES;
    }
}

static struct chain completed(struct loader *loader, const struct chain *own, bool is_shared,
                              unsigned schemes)
{
    struct chain chain = {.assets_add_depth = own->assets_add_depth};
    add_schemes(loader, &chain, own, schemes);
    if (is_shared && !loader->replaces_default_scope)
        add_default_scope(loader, &chain);
    add_sitemap_origins(loader, &chain);
    VEC_EACH (filter, &own->filters)
        if (!is_overruled(&loader->values, filter->kind))
            append(loader, &chain, *filter);
    VEC_EACH (filter, &loader->imported.filters)
        append(loader, &chain, *filter);
    add_narrowing_options(loader, &chain);
    add_costly_options(loader, &chain, is_shared && !values_has(&loader->values, OPTION_NO_ROBOTS));
    widen_host_filters(loader, &chain);
    return chain;
}

void chains_complete(struct loader *loader)
{
    struct scope_settings *scope = &loader->settings->scope;
    unsigned schemes = 1U << SCHEME_HTTP | 1U << SCHEME_HTTPS;
    VEC_EACH (root, &scope->roots)
        schemes |= 1U << root->url.scheme;
    VEC_EACH (chain, &scope->chains)
        *chain = completed(loader, chain, chain == &scope->chains.items[SHARED_CHAIN], schemes);

    VALUE_EACH (host, &loader->values, OPTION_HOST)
        loader_name_origin(loader, &host->url, false);
    VALUE_EACH (sitemap, &loader->values, OPTION_SITEMAP) {
        VEC_PUSH_IN(loader->arena, &scope->sitemaps, sitemap->url);
        loader_name_origin(loader, &sitemap->url, false);
    }
    VALUE_EACH (action, &loader->values, OPTION_ALLOW_ACTION)
        VEC_PUSH_IN(loader->arena, &scope->allowed_actions, action->regex);
    scope->no_robots = values_flag(&loader->values, OPTION_NO_ROBOTS);
    uint64_t formats = values_number(&loader->values, OPTION_FORMAT);
    bool has_copy = formats & (FORMAT_MIRROR | FORMAT_WARC | FORMAT_WACZ);
    const struct value *views = values_get(&loader->values, OPTION_VIEWS);
    scope->skips_views = views ? views->number == VIEWS_SKIP : !has_copy;
    scope->skips_assets = !has_copy && !(formats & FORMAT_SOIF) && scope->skips_views;
    scope->no_trap_limits = values_flag(&loader->values, OPTION_NO_TRAP_LIMITS);
}
