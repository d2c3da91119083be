#include "config/credentials.h"

#include "config/formats/netrc.h"
#include "config/identity.h"
#include "config/passwords.h"

/* An identity in the making. */
struct account {
    struct identity *identity;
    const struct values *values;
};

struct account_list {
    VEC(struct account) all;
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
        if ((option->traits & (CREDENTIAL | SECRET)) && (option->traits & PER_SITE) && !top->location.file &&
            values_has(&loader->values, option->id))
            top->location = values_get(&loader->values, option->id)->written.location;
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
static void insert_site(struct loader *loader, struct account_list *accounts, struct site_options *site)
{
    size_t at = 0;
    for (; at < accounts->all.count; at++) {
        const struct identity *other = accounts->all.items[at].identity;
        bool is_its_own = url_same_origin(&other->origins.items[0].origin, &site->origin);
        if (!is_its_own && identity_covers(other, &site->origin))
            break;
    }
    struct account account = {&site->given, &site->values};
    VEC_PUSH_IN(loader->arena, &accounts->all, account);
    memmove(accounts->all.items + at + 1, accounts->all.items + at,
            (accounts->all.count - 1 - at) * sizeof account);
    accounts->all.items[at] = account;
}

static bool has_site_options(const struct values *values)
{
    OPTION_EACH (option)
        if ((option->traits & PER_SITE) && option->id != OPTION_TRUST && option->id != OPTION_NETRC &&
            option->id != OPTION_NETRC_FILE && values_has(values, option->id))
            return true;
    return false;
}

static bool is_covered(const struct account_list *accounts, const struct origin_pattern *pattern)
{
    VEC_EACH (account, &accounts->all)
        VEC_EACH (other, &account->identity->origins)
            if (other->subdomains == pattern->subdomains && url_same_origin(&other->origin, &pattern->origin))
                return true;
    return false;
}

static bool is_needed(const struct account_list *accounts, const struct identity *top)
{
    VEC_EACH (pattern, &top->origins)
        if (!is_covered(accounts, pattern))
            return true;
    return false;
}

static bool gather(struct loader *loader, struct account_list *accounts)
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
            insert_site(loader, accounts, site);
    }
    if (has_site_options(&loader->values) && is_needed(accounts, top))
        VEC_PUSH_IN(loader->arena, &accounts->all, (struct account){top, &loader->values});
    return true;
}

/* The password variable is for the top-level user, or else for the only site that lacks a password. */
static bool takes_password_variable(const struct loader *loader, const struct account_list *accounts,
                                    const struct account *account)
{
    const struct value *top_user = values_get(&loader->values, OPTION_USER);
    if (top_user)
        return values_get(account->values, OPTION_USER) == top_user;
    VEC_EACH (other, &accounts->all)
        if (other != account && values_has(other->values, OPTION_USER) && !password_is_given(other->values))
            return false;
    return true;
}

static void add_rules(struct loader *loader, const struct account *account)
{
    const struct identity *identity = account->identity;
    struct password_rule rule = {.style = RULE_NATIVE, .location = identity->location, .within = identity};
    if (values_flag(account->values, OPTION_NEGOTIATE)) {
        struct password_rule ticket = rule;
        ticket.schemes = AUTH_NEGOTIATE;
        ticket.from_ticket_cache = true;
        VEC_PUSH_IN(loader->arena, &loader->settings->auth.rules, ticket);
    }
    if (identity->password && !identity->oauth2_token_url.href.len) {
        rule.location = values_get(account->values, OPTION_USER)->written.location;
        rule.user = identity->user;
        rule.password = identity->password;
        rule.realm = str_of(values_text(account->values, OPTION_REALM));
        rule.schemes = (unsigned)values_number(account->values, OPTION_AUTH_SCHEME);
        rule.preemptive = values_flag(account->values, OPTION_PREEMPTIVE);
        VEC_PUSH_IN(loader->arena, &loader->settings->auth.rules, rule);
    }
}

static bool add_identity(struct loader *loader, const struct account_list *accounts,
                         const struct account *account)
{
    struct identity *identity = account->identity;
    const struct values *values = account->values;
    /* curl wants a user of ":" beside --negotiate, which names nobody. */
    if (values_has(values, OPTION_USER) && strcmp(values_text(values, OPTION_USER), ":") != 0) {
        bool from_environment =
            password_is_given(values) || takes_password_variable(loader, accounts, account);
        str origin = url_origin(&identity->origins.items[0].origin);
        if (!(identity->password = password_find(loader, values, from_environment, origin)))
            return false;
    }
    const struct value *login_url = values_get(values, OPTION_LOGIN_URL);
    bool has_credentials = options_have_credentials(values) || identity_can_log_in(identity);
    if (login_url && !has_credentials)
        warn_at(login_url->written.location, "%s has no effect without --user or --login-field",
                login_url->written.name);
    loader->settings->has_credentials |= has_credentials;
    VEC_PUSH_IN(loader->arena, &loader->settings->auth.identities, identity);
    add_rules(loader, account);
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
    struct account_list accounts = {0};
    if (!gather(loader, &accounts))
        return false;
    /* Everything is validated before the first password prompt. */
    VEC_EACH (account, &accounts.all)
        if (!identity_fill(loader, account->identity, account->values))
            return false;

    const struct auth_settings imported = *auth;
    memset(&auth->rules, 0, sizeof auth->rules);
    VEC_EACH (account, &accounts.all)
        if (!add_identity(loader, &accounts, account))
            return false;
    VEC_EACH (rule, &imported.rules) {
        VEC_PUSH_IN(loader->arena, &auth->rules, *rule);
        loader->settings->has_credentials |= rule->password != NULL;
        if (rule->style == RULE_NUTCH_DEFAULT)
            note_start_domains(loader->settings);
    }
    return true;
}
