#include "config/formats/harvest.h"

#include "config/chains.h"
#include "config/formats/harvest_syntax.h"
#include "config/proxies.h"
#include "config/roots.h"

#define PREFILTERS "Depth HostLimit URLLimit NeverUp RobotsTxt Scheme HostList URLregex Visited Command"
#define SETTINGS "Delay TimeOut HttpProxy FtpProxy NoIms"
#define UNUSED_SECTIONS "Database Summarisers Summarizers FileTypes Encoding Postfilters"

enum {
    PROXY_PORT = 80,
    PREFILTER_LIMIT = 100, /* in one RootNode; each of its URLs gets a copy of them all */
};

struct root_node {
    struct written_list urls;
    struct chain chain;
};

/* Calls `read` on each pair in `source`. */
static bool read_pairs(struct loader *loader, struct source source, void *context,
                       bool (*read)(struct loader *loader, struct pair *pair, void *context))
{
    struct pair pair;
    enum pair_result result;
    while ((result = pair_next(loader, &source, &pair)) == PAIR_FOUND)
        if (!read(loader, &pair, context))
            return false;
    return result == PAIR_END;
}

static bool refuse_unknown(struct loader *loader, const struct pair *pair, const char *what,
                           const char *known)
{
    struct suggestion suggestion = {.typed = str_of(pair->tag)};
    suggestion_offer_all(&suggestion, known);
    return refuse_at(
        loader, pair->location, "'%s' is no %s, and ignoring it could widen the crawl%s", pair->tag, what,
        advice_from(loader, &suggestion, arena_printf(loader->arena, "; expected one of: %s", known)));
}

static struct filter *add_filter(struct loader *loader, struct chain *chain, enum filter_kind kind,
                                 const char *name, const struct pair *pair)
{
    VEC_PUSH_IN(loader->arena, &chain->filters, filter_of_kind(kind, name, pair->location));
    return VEC_LAST(&chain->filters);
}

/* A list's key may repeat, and then adds to the list. */
static struct filter *list_filter(struct loader *loader, struct chain *chain, enum filter_kind kind,
                                  const char *name, const struct pair *pair)
{
    VEC_EACH (filter, &chain->filters)
        if (filter->kind == kind)
            return filter;
    return add_filter(loader, chain, kind, name, pair);
}

static bool read_list(struct loader *loader, const struct pair *pair, struct chain *chain)
{
    bool is_hosts = pair_is(pair, "HostList");
    struct filter *filter = list_filter(loader, chain, is_hosts ? FILTER_HOST_LIST : FILTER_SCHEME,
                                        is_hosts ? "HostList" : "Scheme", pair);
    struct written_list items = pair_items(loader, pair, true);
    VEC_EACH (item, &items.all) {
        struct value value;
        if (!is_hosts && str_is_one_of(item->text, "news nntp file wais telnet mailto")) {
            warn_unused(loader, item->location, item->text);
        } else if (!value_parse(loader, is_hosts ? OPTION_HOST : OPTION_SCHEME, *item, &value)) {
            return false;
        } else if (is_hosts) {
            VEC_PUSH_IN(loader->arena, &filter->origins, url_origin(&value.url));
            loader_name_origin(loader, &value.url, false);
        } else {
            filter->number |= value.number;
        }
    }
    filter->remedy = is_hosts ? "--host" : filter->remedy;
    return items.all.count ||
           refuse_at(loader, pair->location, "%s needs a list, with commas between", pair->tag);
}

static bool read_regex_rule(struct loader *loader, struct pair *pair, void *context)
{
    struct filter *filter = context;
    if (!pair_is(pair, "Allow Deny Default"))
        return refuse_unknown(loader, pair, "URLregex rule", "Allow Deny Default");
    if (!pair_load(loader, pair))
        return false;
    struct written_list items = pair_items(loader, pair, false);
    VEC_EACH (item, &items.all) {
        struct value value;
        if (!pair_is(pair, "Default")) {
            if (!value_parse(loader, OPTION_INCLUDE, *item, &value))
                return false;
            filter_add_pattern(loader, filter, &value, pair_is(pair, "Allow"));
        } else if (str_is_one_of(item->text, "Allow Deny")) {
            filter->allows_by_default = str_eq_nocase(item->text, S("Allow"));
        } else {
            return refuse_written(loader, item, "can only be Allow or Deny");
        }
    }
    return items.all.count || refuse_at(loader, pair->location, "%s needs a value", pair->tag);
}

static bool read_regex(struct loader *loader, const struct pair *pair, struct chain *chain)
{
    struct filter *filter = add_filter(loader, chain, FILTER_PATTERNS, "URLregex", pair);
    filter->allows_by_default = filter->ignores_query = true;
    return read_pairs(loader, pair->value, filter, read_regex_rule);
}

static bool read_command(struct loader *loader, const struct pair *pair, struct chain *chain)
{
    struct written command;
    if (!values_flag(&loader->values, OPTION_ALLOW_COMMANDS))
        return refuse_at(loader, pair->location,
                         "Command would run a program; if you trust this file, add --allow-commands");
    if (!pair_single(loader, pair, &command))
        return false;
    add_filter(loader, chain, FILTER_COMMAND, "Command", pair)->command =
        arena_cstr(loader->arena, command.text);
    return true;
}

static bool check_no_value(struct loader *loader, const struct pair *pair)
{
    return !pair_items(loader, pair, false).all.count ||
           refuse_at(loader, pair->location, "%s takes no value; write one filter a line", pair->tag);
}

static bool read_prefilter(struct loader *loader, struct pair *pair, void *context)
{
    static const struct {
        const char *name;
        enum filter_kind kind;
        bool has_number;
    } plain[] = {
        {"Depth", FILTER_DEPTH, true},        {"HostLimit", FILTER_HOST_LIMIT, true},
        {"URLLimit", FILTER_URL_LIMIT, true}, {"NeverUp", FILTER_NEVER_UP, false},
        {"RobotsTxt", FILTER_ROBOTS, false},
    };
    struct chain *chain = context;
    if (!pair_is(pair, PREFILTERS))
        return refuse_unknown(loader, pair, "prefilter", PREFILTERS);
    if (chain->filters.count >= PREFILTER_LIMIT)
        return refuse_at(loader, pair->location,
                         "over the limit of %d prefilters; put rules in one <URLregex>", PREFILTER_LIMIT);
    if (!pair_load(loader, pair))
        return false;
    if (pair_is(pair, "Scheme HostList"))
        return read_list(loader, pair, chain);
    if (pair_is(pair, "URLregex"))
        return read_regex(loader, pair, chain);
    if (pair_is(pair, "Command"))
        return read_command(loader, pair, chain);
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (!pair_is(pair, plain[i].name))
            continue;
        struct written text;
        struct value count = {0};
        if (plain[i].has_number
                ? !pair_single(loader, pair, &text) || !value_parse(loader, OPTION_DEPTH, text, &count)
                : !check_no_value(loader, pair))
            return false;
        add_filter(loader, chain, plain[i].kind, plain[i].name, pair)->number = count.number;
        return true;
    }
    return check_no_value(loader, pair); /* Visited, which always holds */
}

static bool read_setting(struct loader *loader, struct pair *pair)
{
    struct written written;
    if (!pair_load(loader, pair))
        return false;
    if (pair_is(pair, "NoIms")) {
        str value = str_trim(pair->value.rest);
        loader->settings->network.no_conditional = !value.len || !str_is_one_of(value, "0 no false off");
        return true;
    }
    if (!pair_single(loader, pair, &written))
        return false;
    if (pair_is(pair, "Delay TimeOut"))
        return values_set(loader, &loader->values, pair_is(pair, "Delay") ? OPTION_DELAY : OPTION_TIMEOUT,
                          written);
    return proxies_add(loader, &written, pair_is(pair, "HttpProxy") ? WEB_SCHEMES : FTP_SCHEMES,
                       PROXY_PORT) != NULL;
}

static bool read_in_root_node(struct loader *loader, struct pair *pair, void *context)
{
    struct root_node *node = context;
    if (pair_is(pair, SETTINGS))
        return read_setting(loader, pair);
    if (pair_is(pair, UNUSED_SECTIONS)) {
        warn_unused(loader, pair->location, str_of(pair->tag));
        return true;
    }
    if (pair_is(pair, PREFILTERS))
        return refuse_at(loader, pair->location, "%s belongs inside <Prefilters>", pair->tag);
    if (!pair_is(pair, "Url Prefilters"))
        return refuse_unknown(loader, pair, "part of a RootNode", "Url Prefilters Postfilters");
    if (!pair_load(loader, pair))
        return false;
    if (pair_is(pair, "Prefilters"))
        return read_pairs(loader, pair->value, &node->chain, read_prefilter);
    struct written_list urls = pair_items(loader, pair, true);
    VEC_EACH (url, &urls.all)
        VEC_PUSH_IN(loader->arena, &node->urls.all, *url);
    return true;
}

/* Each URL gets a chain of its own, since NeverUp means its own directory. */
static bool read_root_node(struct loader *loader, struct pair *pair)
{
    struct scope_settings *scope = &loader->settings->scope;
    struct root_node node = {.chain.assets_add_depth = true};
    if (!pair_load(loader, pair) || !read_pairs(loader, pair->value, &node, read_in_root_node))
        return false;
    VEC_EACH (url, &node.urls.all) {
        VEC_PUSH_IN(loader->arena, &scope->chains, node.chain);
        if (!roots_add(loader, *url, scope->chains.count - 1))
            return false;
    }
    return node.urls.all.count || refuse_at(loader, pair->location, "this RootNode has no Url; add one");
}

static bool read_at_top(struct loader *loader, struct pair *pair, void *context)
{
    (void)context;
    if (pair_is(pair, "RootNode"))
        return read_root_node(loader, pair);
    if (pair_is(pair, SETTINGS))
        return read_setting(loader, pair);
    if (pair_is(pair, "Url Prefilters " PREFILTERS))
        return refuse_at(loader, pair->location, "%s belongs inside a <RootNode>", pair->tag);
    struct suggestion suggestion = {.typed = str_of(pair->tag)};
    suggestion_offer_all(&suggestion, "RootNode " SETTINGS);
    if (suggestion.nearest.len)
        warn_at(pair->location, "the unknown tag '%s' is ignored%s", pair->tag,
                advice_from(loader, &suggestion, ""));
    else
        warn_unused(loader, pair->location, suggestion.typed);
    return true;
}

bool harvest_read(struct loader *loader, const struct written *file)
{
    struct source source;
    return source_open(loader, file->text.ptr, file, &source) &&
           read_pairs(loader, source, NULL, read_at_top);
}
