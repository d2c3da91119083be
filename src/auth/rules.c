#include "auth/rules.h"

#include "auth/auth.h"

static bool is_nutch(const struct password_rule *rule)
{
    return rule->style == RULE_NUTCH_SCOPE || rule->style == RULE_NUTCH_DEFAULT;
}

static bool is_noauth(const struct password_rule *rule)
{
    return rule->style == RULE_WEBMIRROR && !rule->password;
}

static bool fits_origin(const struct password_rule *rule, const struct url *url)
{
    return (url_is_http(url) || rule->style == RULE_NATIVE) && (!rule->port || rule->port == url->port) &&
           (!rule->host.len || str_eq(rule->host, url_host(url))) &&
           (!rule->within || identity_covers(rule->within, url));
}

static bool is_familiar(const struct settings *settings, const struct url *url)
{
    return auth_origin_is_named(&settings->auth, url) ||
           map_get(&settings->auth.start_domains, url_registrable_domain(url));
}

struct rule_set rules_for_origin(struct arena *arena, const struct settings *settings, const struct url *url)
{
    struct rule_set set = {0};
    const struct identity *own = auth_identity_for(&settings->auth, url);
    bool has_scope = false;
    VEC_EACH (rule, &settings->auth.rules) {
        bool is_outranked = rule->style == RULE_NATIVE && rule->within && rule->within != own;
        if (rule->style == RULE_NUTCH_DEFAULT || is_outranked || !fits_origin(rule, url))
            continue;
        has_scope |= rule->style == RULE_NUTCH_SCOPE;
        VEC_PUSH_IN(arena, &set.rules, rule);
    }
    VEC_EACH (rule, &settings->auth.rules) {
        if (has_scope || rule->style != RULE_NUTCH_DEFAULT || !url_is_http(url))
            continue;
        if (is_familiar(settings, url))
            VEC_PUSH_IN(arena, &set.rules, rule);
        else
            set.withholds_default = true;
    }
    return set;
}

struct rule_set rules_for_proxy(struct arena *arena, const struct proxy_rule *proxy)
{
    struct rule_set set = {.is_proxy = true};
    if (proxy->login.password || proxy->login.from_ticket_cache)
        VEC_PUSH_IN(arena, &set.rules, &proxy->login);
    return set;
}

bool rule_fits_url(const struct password_rule *rule, const struct url *url, bool origin_crawled)
{
    return (origin_crawled || rule->style != RULE_NUTCH_DEFAULT) &&
           (!rule->url_pattern || regex_search(rule->url_pattern, url->href) == REGEX_MATCH);
}

static bool realm_is_domain(const struct rule_set *set, const struct password_rule *rule, unsigned scheme)
{
    return set->is_proxy || (is_nutch(rule) && (scheme & (AUTH_NTLM | AUTH_NEGOTIATE)));
}

str rule_ntlm_domain(const struct rule_set *set, const struct password_rule *rule)
{
    return realm_is_domain(set, rule, AUTH_NTLM) ? rule->realm : S("");
}

static unsigned schemes_of(const struct password_rule *rule)
{
    if (rule->style == RULE_WEBMIRROR)
        return AUTH_BASIC;
    if (rule->from_ticket_cache && !rule->password)
        return AUTH_NEGOTIATE;
    if (rule->schemes && rule->schemes != AUTH_ANY)
        return rule->schemes;
    return is_nutch(rule) ? AUTH_ANY & ~AUTH_NEGOTIATE : AUTH_ANY;
}

static bool answers(const struct rule_set *set, const struct password_rule *rule,
                    const struct question *question)
{
    if (!url_is_http(question->url) && !set->is_proxy)
        return rule->password; /* an FTP login has neither scheme nor realm */
    str realm = question->realm.ptr ? question->realm : S("");
    bool realm_fits =
        !rule->realm.len || realm_is_domain(set, rule, question->scheme) || str_eq(rule->realm, realm);
    return (schemes_of(rule) & question->scheme) && realm_fits &&
           (rule->password || (rule->from_ticket_cache && !question->without_tickets)) &&
           rule_fits_url(rule, question->url, question->origin_crawled) &&
           (!rule->realm_pattern || regex_search(rule->realm_pattern, realm) == REGEX_MATCH);
}

/* A host outranks a port, a port a realm, and a realm a scheme. */
static int nutch_score(const struct rule_set *set, const struct password_rule *rule, unsigned scheme)
{
    bool has_realm = rule->realm.len && !realm_is_domain(set, rule, scheme);
    bool has_scheme = rule->schemes && rule->schemes != AUTH_ANY;
    return (rule->host.len ? 8 : 0) | (rule->port > 0 ? 4 : 0) | (has_realm ? 2 : 0) | (has_scheme ? 1 : 0);
}

static const struct password_rule *pick_unasked(const struct rule_set *set, const struct question *question)
{
    const struct password_rule *first_line = NULL;
    VEC_EACH (each, &set->rules) {
        const struct password_rule *rule = *each;
        if (rule->preemptive && rule->password && (schemes_of(rule) & AUTH_BASIC))
            return rule;
        bool could_decide = rule->style == RULE_WEBMIRROR && (is_noauth(rule) || !first_line);
        if (!could_decide || !rule_fits_url(rule, question->url, question->origin_crawled))
            continue;
        if (is_noauth(rule))
            return NULL;
        first_line = rule;
    }
    return first_line;
}

const struct password_rule *rules_pick(const struct rule_set *set, const struct question *question)
{
    if (!question->scheme)
        return pick_unasked(set, question);
    const struct password_rule *best_scope = NULL, *next_line = NULL;
    VEC_EACH (each, &set->rules) {
        const struct password_rule *rule = *each;
        if (!answers(set, rule, question))
            continue;
        if (rule->style == RULE_NATIVE)
            return rule;
        if (is_nutch(rule)) {
            if (!best_scope ||
                nutch_score(set, rule, question->scheme) >= nutch_score(set, best_scope, question->scheme))
                best_scope = rule;
        } else if (!next_line && rule != question->first_line &&
                   (!question->latest_line || rule > question->latest_line)) {
            next_line = rule;
        }
    }
    return best_scope ? best_scope : next_line;
}

void rule_describe(struct buf *out, const struct password_rule *rule)
{
    if (rule->style == RULE_WEBMIRROR)
        buf_add(out, S("the string of an auth line"));
    else if (rule->password)
        buf_printf(out, "the password of %.*s", STR_ARG(rule->user));
    else
        buf_add(out, S("your Kerberos ticket"));
    source_location_describe(out, rule->location);
}
