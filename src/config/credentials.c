#include "config/credentials.h"

#include "config/formats/netrc.h"
#include "config/identity.h"
#include "config/passwords.h"

/* An identity in the making. */
struct holder {
    struct identity *identity;
    const struct values *values;
};

struct holder_list {
    VEC(struct holder) all;
};

static void cover(struct loader *loader, struct identity *identity, const struct url *url, bool subdomains)
{
    origin_set_add(loader->arena, &identity->origins, url, subdomains);
    loader_name_origin(loader, url, subdomains);
}

static void cover_named(struct loader *loader, struct identity *identity, const struct values *values)
{
    VALUE_EACH (trusted, values, OPTION_TRUST)
        cover(loader, identity, &trusted->url, trusted->subdomains);
    VALUE_EACH (login, values, OPTION_LOGIN_URL)
        if (!identity_covers(identity, &login->url))
            cover(loader, identity, &login->url, false);
}

static bool cover_listed(struct loader *loader, struct identity *top)
{
    const struct values *values = &loader->values;
    if (!options_have_credentials(values)) {
        VEC_EACH (pattern, &loader->listed_origins)
            cover(loader, top, &pattern->origin, false);
        return true;
    }
    if (!loader->listed_origins.count || values_has(values, OPTION_TRUST))
        return true;
    const char *problem = "the list spans several domains, so none of them gets the credentials; name those "
                          "that should with --trust ORIGIN";
    if (values_has(values, OPTION_USER))
        return refuse_written(loader, &values_get(values, OPTION_INPUT)->written, "%s", problem);
    log_warning("--input: %s", problem);
    return true;
}

static bool cover_top(struct loader *loader, struct identity *top)
{
    VEC_EACH (pattern, &loader->start_origins)
        cover(loader, top, &pattern->origin, false);
    if (!cover_listed(loader, top))
        return false;
    cover_named(loader, top, &loader->values);
    OPTION_EACH (option)
        if ((option->traits & (CREDENTIAL | SECRET)) && (option->traits & PER_SITE) && !top->place.file &&
            values_has(&loader->values, option->id))
            top->place = values_get(&loader->values, option->id)->written.place;
    return true;
}

static bool is_about_password(enum option_id id)
{
    return id == OPTION_USER || id == OPTION_PASSWORD_FILE || id == OPTION_PASSWORD_ENV ||
           id == OPTION_PASSWORD_COMMAND;
}

static void inherit(const struct loader *loader, struct site_options *site, const struct identity *top)
{
    bool borrows = site->borrows && identity_covers(top, &site->origin);
    bool has_own_password = password_is_given(&site->values);
    bool trust_is_spare = !options_have_credentials(&loader->values);
    OPTION_EACH (option) {
        const struct value *own = values_get(&site->values, option->id);
        const struct value *general = values_get(&loader->values, option->id);
        if (!general || !(option->traits & PER_SITE) || (own && own->written.layer >= general->written.layer))
            continue;
        if ((own && option->id == OPTION_USER) || (has_own_password && is_about_password(option->id)))
            continue;
        if (borrows || (option->traits & SHARED) || (option->id == OPTION_TRUST && trust_is_spare && !own))
            site->values.of[option->id] = loader->values.of[option->id];
    }
}

/* The first identity that covers an origin is its own, so a site goes before those that merely trust it. */
static void insert_site(struct loader *loader, struct holder_list *holders, struct site_options *site)
{
    size_t at = 0;
    for (; at < holders->all.count; at++) {
        const struct identity *other = holders->all.items[at].identity;
        bool is_its_own = url_same_origin(&other->origins.items[0].origin, &site->origin);
        if (!is_its_own && identity_covers(other, &site->origin))
            break;
    }
    struct holder holder = {&site->given, &site->values};
    VEC_PUSH_IN(loader->arena, &holders->all, holder);
    memmove(holders->all.items + at + 1, holders->all.items + at,
            (holders->all.count - 1 - at) * sizeof holder);
    holders->all.items[at] = holder;
}

static bool has_site_options(const struct values *values)
{
    OPTION_EACH (option)
        if ((option->traits & PER_SITE) && option->id != OPTION_TRUST && option->id != OPTION_NETRC &&
            option->id != OPTION_NETRC_FILE && values_has(values, option->id))
            return true;
    return false;
}

static bool is_covered(const struct holder_list *holders, const struct origin_pattern *pattern)
{
    VEC_EACH (holder, &holders->all)
        VEC_EACH (other, &holder->identity->origins)
            if (other->subdomains == pattern->subdomains && url_same_origin(&other->origin, &pattern->origin))
                return true;
    return false;
}

static bool is_needed(const struct holder_list *holders, const struct identity *top)
{
    VEC_EACH (pattern, &top->origins)
        if (!is_covered(holders, pattern))
            return true;
    return false;
}

static bool gather(struct loader *loader, struct holder_list *holders)
{
    struct identity *top = ARENA_NEW(loader->arena, struct identity);
    if (!cover_top(loader, top))
        return false;
    VEC_EACH (site, &loader->sites)
        inherit(loader, *site, top);
    size_t inherited = loader->sites.count;
    if (!netrc_apply(loader, top))
        return false;
    for (size_t i = 0; i < loader->sites.count; i++) {
        struct site_options *site = loader->sites.items[i];
        if (i >= inherited)
            inherit(loader, site, top);
        cover(loader, &site->given, &site->origin, false);
        cover_named(loader, &site->given, &site->values);
        if (has_site_options(&site->values))
            insert_site(loader, holders, site);
    }
    if (has_site_options(&loader->values) && is_needed(holders, top))
        VEC_PUSH_IN(loader->arena, &holders->all, (struct holder){top, &loader->values});
    return true;
}

/* The variable is the top level's. Where that has no user, it serves a site only if no other can be meant. */
static bool takes_password_variable(const struct loader *loader, const struct holder_list *holders,
                                    const struct holder *holder)
{
    const struct value *top_user = values_get(&loader->values, OPTION_USER);
    if (top_user)
        return values_get(holder->values, OPTION_USER) == top_user;
    VEC_EACH (other, &holders->all)
        if (other != holder && values_has(other->values, OPTION_USER) && !password_is_given(other->values))
            return false;
    return true;
}

static void add_rules(struct loader *loader, const struct holder *holder)
{
    const struct identity *identity = holder->identity;
    struct password_rule rule = {.style = RULE_NATIVE, .place = identity->place, .within = identity};
    if (values_flag(holder->values, OPTION_NEGOTIATE)) {
        struct password_rule ticket = rule;
        ticket.schemes = AUTH_NEGOTIATE;
        ticket.from_ticket_cache = true;
        VEC_PUSH_IN(loader->arena, &loader->settings->auth.rules, ticket);
    }
    if (identity->password && !identity->oauth2_token_url.href.len) {
        rule.place = values_get(holder->values, OPTION_USER)->written.place;
        rule.user = identity->user;
        rule.password = identity->password;
        rule.realm = str_of(values_text(holder->values, OPTION_REALM));
        rule.schemes = (unsigned)values_number(holder->values, OPTION_AUTH_SCHEME);
        rule.preemptive = values_flag(holder->values, OPTION_PREEMPTIVE);
        VEC_PUSH_IN(loader->arena, &loader->settings->auth.rules, rule);
    }
}

static bool enrol(struct loader *loader, const struct holder_list *holders, const struct holder *holder)
{
    struct identity *identity = holder->identity;
    const struct values *values = holder->values;
    /* curl wants a user of ":" beside --negotiate, which names nobody. */
    if (values_has(values, OPTION_USER) && strcmp(values_text(values, OPTION_USER), ":") != 0) {
        bool from_environment = password_is_given(values) || takes_password_variable(loader, holders, holder);
        str origin = url_origin(&identity->origins.items[0].origin);
        if (!(identity->password = password_find(loader, values, from_environment, origin)))
            return false;
    }
    const struct value *login_url = values_get(values, OPTION_LOGIN_URL);
    bool has_credentials = options_have_credentials(values) || identity_can_log_in(identity);
    if (login_url && !has_credentials)
        warn_at(login_url->written.place, "%s has no effect without --user or --login-field",
                login_url->written.name);
    loader->settings->has_credentials |= has_credentials;
    VEC_PUSH_IN(loader->arena, &loader->settings->auth.identities, identity);
    add_rules(loader, holder);
    return true;
}

static void note_start_domains(struct settings *settings)
{
    if (!settings->auth.start_domains.count)
        VEC_EACH (root, &settings->scope.roots)
            set_add(&settings->auth.start_domains, url_registrable_domain(&root->url));
}

bool credentials_complete(struct loader *loader)
{
    struct auth_settings *auth = &loader->settings->auth;
    struct holder_list holders = {0};
    if (!gather(loader, &holders))
        return false;
    /* Every mistake is found before anyone is asked for a password. */
    VEC_EACH (holder, &holders.all)
        if (!identity_fill(loader, holder->identity, holder->values))
            return false;

    const struct auth_settings imported = *auth;
    memset(&auth->rules, 0, sizeof auth->rules);
    VEC_EACH (holder, &holders.all)
        if (!enrol(loader, &holders, holder))
            return false;
    VEC_EACH (rule, &imported.rules) {
        VEC_PUSH_IN(loader->arena, &auth->rules, *rule);
        loader->settings->has_credentials |= rule->password != NULL;
        if (rule->style == RULE_NUTCH_DEFAULT)
            note_start_domains(loader->settings);
    }
    return true;
}
