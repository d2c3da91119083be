#include "auth/denial.h"

#include "auth/auth_exchange_private.h"

#define FORMAT(exchange, ...) str_of(arena_printf(&(exchange)->arena, __VA_ARGS__))
#define DENY(exchange, ...) ((exchange)->denial = FORMAT(exchange, __VA_ARGS__))

static const char *party(const struct auth_exchange *exchange)
{
    return auth_exchange_is_with_proxy(exchange) ? "the proxy" : "the server";
}

static const char *describe_challenges(struct auth_exchange *exchange)
{
    if (exchange->is_plain_login)
        return "asks for a login";
    if (!exchange->challenges.count)
        return arena_printf(&exchange->arena, "answered %d without a challenge that can be read",
                            auth_exchange_is_with_proxy(exchange) ? 407 : 401);
    struct buf text = {0};
    buf_add(&text, S("asks for "));
    challenges_describe(&text, &exchange->challenges);
    return arena_take_buf(&exchange->arena, &text).ptr;
}

static bool offers_known_scheme(const struct auth_exchange *exchange)
{
    VEC_EACH (candidate, &exchange->challenges)
        if (candidate->scheme && (candidate->scheme != AUTH_DIGEST || digest_strength(candidate)))
            return true;
    return exchange->is_plain_login;
}

static bool has_refused_before(const struct origin_auth *auth)
{
    VEC_EACH (history, &auth->histories)
        if (history->refused)
            return true;
    return false;
}

static const char *way_out(const struct auth_exchange *exchange)
{
    const struct rule_set *set = &exchange->auth->rules;
    if (!offers_known_scheme(exchange))
        return set->is_proxy ? "hallpass answers Basic, Digest, NTLM and Negotiate"
                             : "no password answers that; a valid token goes with --bearer or -H, and a "
                               "browser's session with --cookies";
    if (exchange->failed_schemes)
        return "it broke off the handshake; --auth-scheme chooses another scheme, and --negotiate a Kerberos "
               "ticket";
    if (exchange->without_kerberos)
        return "it refused the Kerberos ticket; check it with klist, and that the URL has the host's real "
               "name";
    if (has_refused_before(exchange->auth))
        return "a weaker scheme is never tried after a refusal; check the password, or choose with "
               "--auth-scheme";
    if (set->is_proxy)
        return "give a login with --proxy-user NAME:PASSWORD";
    if (set->withholds_default)
        return "Nutch's default credentials go to such an origin only if --trust names it";
    if (!set->rules.count)
        return "give a login with -u NAME, and name any origin but a start URL's with --trust";
    if (set->rules.items[0]->style != RULE_NATIVE)
        return "no credentials that fit this URL, realm and scheme are left; `hallpass explain` shows them";
    return "the credentials do not answer that; check -u, --auth-scheme and --realm";
}

void deny_unanswerable(struct auth_exchange *exchange)
{
    if (exchange->obstacle.len)
        DENY(exchange, "%s %s, but %s", party(exchange), describe_challenges(exchange),
             exchange->obstacle.ptr);
    else
        DENY(exchange, "%s %s; %s", party(exchange), describe_challenges(exchange), way_out(exchange));
}

static const char *describe_credential(struct auth_exchange *exchange)
{
    struct buf text = {0};
    rule_describe(&text, exchange->rule);
    if (!exchange->is_plain_login)
        buf_printf(&text, " for %s", auth_scheme_name(exchange->challenge.scheme));
    if (exchange->challenge.realm.len)
        buf_printf(&text, " (realm \"%.*s\")", STR_ARG(str_head(exchange->challenge.realm, 80)));
    return arena_take_buf(&exchange->arena, &text).ptr;
}

static const char *password_advice(const struct auth_exchange *exchange)
{
    if (auth_exchange_is_with_proxy(exchange))
        return "check --proxy-user";
    if (exchange->rule->style != RULE_NATIVE)
        return "check the name and the password";
    if (auth_exchange_is_bound(exchange) && str_find_char(exchange->rule->user, '\\') == STR_NONE &&
        str_find_char(exchange->rule->user, '@') == STR_NONE)
        return "check the password, and whether it wants -u 'DOMAIN\\name'";
    return "check the name (-u) and the password";
}

void deny_refused(struct auth_exchange *exchange)
{
    DENY(exchange, "%s refused %s; %s", party(exchange), describe_credential(exchange),
         exchange->account->has_worked ? "it opens other pages, so this one is closed to that user"
                                       : password_advice(exchange));
}

void deny_account(struct auth_exchange *exchange)
{
    if (exchange->account->is_lost)
        DENY(exchange,
             "%s worked before, and %s now refuses it; if it was changed, the same command with "
             "the new one resumes",
             describe_credential(exchange), party(exchange));
    else
        DENY(exchange, "%s was refused %d times, and more tries could lock the account; %s",
             describe_credential(exchange), ACCOUNT_TRIES, password_advice(exchange));
}

void trace_challenges(struct auth_exchange *exchange)
{
    if (exchange->trace)
        exchange->trace(exchange->context, FORMAT(exchange, "%s: %s %s", exchange->url->href.ptr,
                                                  party(exchange), describe_challenges(exchange)));
}

void trace_credential(struct auth_exchange *exchange, const char *event)
{
    if (exchange->trace)
        exchange->trace(exchange->context,
                        FORMAT(exchange, "%s %s %s", party(exchange), event, describe_credential(exchange)));
}
