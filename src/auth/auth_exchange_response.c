/* How an auth exchange handles each response and each token. */
#include "auth/auth_exchange_private.h"
#include "auth/denial.h"
#include "base/codec.h"

enum {
    MAX_STALE_NONCES = 8
};

static enum auth_exchange_result denied(const struct auth_exchange *exchange)
{
    return auth_exchange_is_with_proxy(exchange) && !exchange->auth->has_let_through ? AUTH_EXCHANGE_LOCKED
                                                                                     : AUTH_EXCHANGE_DENIED;
}

enum auth_exchange_result auth_exchange_give_up(struct auth_exchange *exchange)
{
    deny_account(exchange);
    /* If a --preemptive password fails, pages may silently be the anonymous ones, so the crawl stops. */
    return exchange->account->is_lost || exchange->rule->preemptive ? AUTH_EXCHANGE_LOCKED : denied(exchange);
}

static unsigned strength_of(const struct challenge *candidate)
{
    unsigned within_scheme = candidate->scheme == AUTH_DIGEST ? digest_strength(candidate) : 1;
    return candidate->scheme && within_scheme ? 8 * (AUTH_ANY - candidate->scheme) + within_scheme : 0;
}

static const struct password_rule *rule_for(struct auth_exchange *exchange, const struct challenge *candidate)
{
    struct origin_auth *auth = exchange->auth;
    exchange->question.scheme = candidate->scheme;
    exchange->question.realm = candidate->realm;
    exchange->question.without_tickets = exchange->without_kerberos;
    const struct password_rule *rule =
        candidate->scheme & exchange->failed_schemes ? NULL : rules_pick(&auth->rules, &exchange->question);
    if (!rule || rule->style == RULE_WEBMIRROR)
        return rule;
    struct account *account = keyring_account(auth->keyring, rule, auth_exchange_is_with_proxy(exchange));
    return scheme_history_allows(origin_auth_schemes(auth, account), candidate->scheme) ? rule : NULL;
}

/* Answers the strongest challenge that there are credentials for. */
static enum auth_exchange_result answer_challenges(struct auth_exchange *exchange)
{
    const struct challenge *best = NULL;
    const struct password_rule *best_rule = NULL;
    VEC_EACH (candidate, &exchange->challenges) {
        const struct password_rule *rule =
            strength_of(candidate) > (best ? strength_of(best) : 0) ? rule_for(exchange, candidate) : NULL;
        if (rule) {
            best = candidate;
            best_rule = rule;
        }
    }
    if (!best) {
        deny_unanswerable(exchange);
        return denied(exchange);
    }
    auth_exchange_adopt(exchange, best_rule, best);
    exchange->is_asked = true;
    if (best_rule->style == RULE_WEBMIRROR)
        exchange->question.latest_line = best_rule;
    else if (account_state(exchange->account) >= ACCOUNT_SPENT)
        return auth_exchange_give_up(exchange);
    trace_credential(exchange, "is sent");
    return AUTH_EXCHANGE_GOES_ON;
}

/* The challenge that continues the scheme and realm in use, or NULL. */
static const struct challenge *follow_up(const struct auth_exchange *exchange)
{
    const struct challenge *own = &exchange->challenge;
    VEC_EACH (candidate, &exchange->challenges)
        if (candidate->scheme == own->scheme &&
            (auth_exchange_is_bound(exchange)
                 ? candidate->token.len > 0
                 : str_eq(candidate->realm, own->realm) && strength_of(candidate) == strength_of(own)))
            return candidate;
    return NULL;
}

enum auth_exchange_result auth_exchange_resume(struct auth_exchange *exchange)
{
    if (exchange->account->is_lost)
        return auth_exchange_give_up(exchange);
    if (exchange->has_second_try && !exchange->had_second_try &&
        account_state(exchange->account) != ACCOUNT_SPENT) {
        exchange->had_second_try = true;
        return AUTH_EXCHANGE_GOES_ON;
    }
    origin_auth_schemes(exchange->auth, exchange->account)->refused |= exchange->challenge.scheme;
    deny_refused(exchange);
    return denied(exchange);
}

static enum auth_exchange_result handle_refusal(struct auth_exchange *exchange)
{
    const struct challenge *again = exchange->challenge.scheme == AUTH_DIGEST ? follow_up(exchange) : NULL;
    if (again && again->stale && ++exchange->stale_nonces <= MAX_STALE_NONCES) {
        exchange->challenge = *again;
        return AUTH_EXCHANGE_GOES_ON;
    }
    trace_credential(exchange, "refuses");
    exchange->has_second_try = again && !str_eq(again->nonce, exchange->challenge.nonce);
    if (exchange->has_second_try)
        exchange->challenge = *again;
    if (!exchange->account->has_worked)
        origin_auth_schemes(exchange->auth, exchange->account)->refused |= exchange->challenge.scheme;
    if (exchange->is_check)
        return auth_exchange_resume(exchange);
    account_refuse(exchange->account);
    return exchange->account->needs_check ? AUTH_EXCHANGE_NEEDS_CHECK : auth_exchange_resume(exchange);
}

enum auth_exchange_result auth_exchange_take_token(struct auth_exchange *exchange)
{
    struct handshake *handshake = &exchange->handshake;
    if (handshake->result == HANDSHAKE_WRONG_PASSWORD) {
        exchange->account->is_lost |= exchange->space && exchange->space->uses_kerberos;
        if (!exchange->account->has_worked)
            exchange->account->refusals++;
        return auth_exchange_resume(exchange);
    }
    if (handshake->result != HANDSHAKE_IMPOSSIBLE) {
        exchange->stage = STAGE_HAS_TOKEN;
        return AUTH_EXCHANGE_GOES_ON;
    }
    exchange->obstacle = arena_str(&exchange->arena, buf_str(&handshake->output));
    if (exchange->rule->password)
        exchange->failed_schemes |= exchange->challenge.scheme;
    else
        exchange->without_kerberos = true;
    if (!exchange->challenges.count) {
        auth_exchange_adopt(exchange, NULL, &(struct challenge){0}); /* to learn the other challenges */
        return AUTH_EXCHANGE_GOES_ON;
    }
    bool tickets_ran_out = !exchange->rule->password && exchange->space && exchange->space->uses_kerberos;
    enum auth_exchange_result result = answer_challenges(exchange);
    return result == AUTH_EXCHANGE_DENIED && tickets_ran_out ? AUTH_EXCHANGE_LOCKED : result;
}

/* A challenge to a round of NTLM or Negotiate that bore no password. */
static enum auth_exchange_result handle_handshake(struct auth_exchange *exchange)
{
    const struct challenge *next =
        auth_exchange_has_token(exchange, HANDSHAKE_OPENING) ? follow_up(exchange) : NULL;
    if (next && !exchange->handshake.input.len && base64_decode(&exchange->handshake.input, next->token)) {
        exchange->stage = STAGE_NEEDS_TOKEN;
        return AUTH_EXCHANGE_GOES_ON;
    }
    if (exchange->stage == STAGE_CONNECTION_AUTHENTICATED)
        exchange->reuse_failed = true;
    else if (exchange->is_asked && auth_exchange_has_token(exchange, HANDSHAKE_TICKET))
        exchange->without_kerberos = true;
    else if (exchange->is_asked)
        exchange->failed_schemes |= exchange->challenge.scheme;
    return answer_challenges(exchange);
}

static void read_challenges(struct auth_exchange *exchange, const struct response *response)
{
    str name = auth_exchange_is_with_proxy(exchange) ? S("Proxy-Authenticate") : S("WWW-Authenticate");
    challenge_list challenges = {0};
    VEC_EACH (header, &response->headers)
        if (str_eq_nocase(header->name, name))
            challenges_parse(&exchange->arena, arena_str(&exchange->arena, header->value), &challenges);
    exchange->challenges = challenges;
}

/* A --preemptive password that has opened no page which asked for it may be wrong, so it goes only once. */
static bool repeats_unproven_basic(const struct auth_exchange *exchange)
{
    if (!exchange->account || exchange->account->known_good_url_is_private ||
        exchange->challenge.scheme != AUTH_BASIC)
        return false;
    VEC_EACH (candidate, &exchange->challenges)
        if (candidate->scheme != AUTH_BASIC)
            return false;
    return true;
}

static enum auth_exchange_result handle_challenge(struct auth_exchange *exchange,
                                                  const struct response *response)
{
    read_challenges(exchange, response);
    bool was_answer =
        exchange->is_asked || auth_exchange_is_bound(exchange) || repeats_unproven_basic(exchange);
    if (auth_exchange_bears_password(exchange) && was_answer)
        return handle_refusal(exchange);
    if (auth_exchange_is_bound(exchange))
        return handle_handshake(exchange);
    if (exchange->account && !exchange->account->has_worked)
        account_refuse(exchange->account); /* the server may have counted it as an attempt */
    trace_challenges(exchange);
    return answer_challenges(exchange);
}

static void learn_space(struct auth_exchange *exchange, const struct response *response)
{
    bool has_next = exchange->challenge.scheme == AUTH_DIGEST;
    str info_name =
        auth_exchange_is_with_proxy(exchange) ? S("Proxy-Authentication-Info") : S("Authentication-Info");
    str next = has_next ? auth_parameter(&exchange->arena, headers_get(&response->headers, info_name),
                                         S("nextnonce"))
                        : S("");
    if (exchange->is_asked || next.len) {
        struct challenge challenge = exchange->is_asked ? exchange->challenge : exchange->space->challenge;
        challenge.nonce = next.len ? next : challenge.nonce;
        exchange->space = origin_auth_learn(exchange->auth, exchange->url, exchange->rule, &challenge);
    }
    struct space *space = exchange->space;
    if (!space || !auth_exchange_is_bound(exchange))
        return;
    if (exchange->stage == STAGE_HAS_TOKEN)
        space->uses_kerberos = auth_exchange_has_token(exchange, HANDSHAKE_TICKET);
    if (exchange->stage == STAGE_CONNECTION_AUTHENTICATED)
        space->reuses++;
    if (exchange->reuse_failed)
        space->failed_reuses++;
    exchange->stage = STAGE_CONNECTION_AUTHENTICATED;
}

static bool is_robots_txt(const struct auth_exchange *exchange)
{
    return str_eq(url_path(exchange->url), S("/robots.txt"));
}

/* A server's error may have come before it looked at the password, and an open page never looks. */
static bool proves_password(const struct auth_exchange *exchange, const struct response *response)
{
    if (exchange->is_asked)
        return response->status < 500 && response->status != 429;
    return !exchange->account->is_proven && response->status < 300 && !is_robots_txt(exchange);
}

/* Some servers answer a wrong password with 403, and count it. */
static bool may_hide_refusal(const struct auth_exchange *exchange, const struct response *response)
{
    return response->status == 403 && exchange->is_asked && !exchange->account->has_worked &&
           exchange->rule->password && !auth_exchange_is_with_proxy(exchange);
}

static void handle_answer(struct auth_exchange *exchange, const struct response *response)
{
    if (!exchange->rule || auth_exchange_has_token(exchange, HANDSHAKE_OPENING))
        return;
    exchange->is_granted = true;
    if (!exchange->account) {
        if (exchange->auth->learns && response->status < 500)
            exchange->auth->learned_line = exchange->rule;
        return;
    }
    if (may_hide_refusal(exchange, response)) {
        if (!is_robots_txt(exchange))
            account_refuse(exchange->account);
        return;
    }
    if (proves_password(exchange, response)) {
        if (exchange->is_asked || !exchange->account->has_worked)
            trace_credential(exchange, "accepts");
        account_accept(exchange->account, exchange->is_repeatable ? exchange->url : NULL, exchange->is_asked);
        origin_auth_schemes(exchange->auth, exchange->account)->accepted |= exchange->challenge.scheme;
    }
    exchange->is_granted = exchange->account->has_worked;
    if (exchange->is_granted && !exchange->is_plain_login) {
        learn_space(exchange, response);
        exchange->is_asked &= !exchange->space; /* further rounds pass the same proxy */
    }
}

enum auth_exchange_result auth_exchange_handle_response(struct auth_exchange *exchange,
                                                        const struct response *response, str channel_binding)
{
    if (!exchange->auth)
        return AUTH_EXCHANGE_OVER;
    exchange->is_granted = false;
    if (response->status != (auth_exchange_is_with_proxy(exchange) ? 407 : 401)) {
        exchange->auth->has_let_through = true;
        handle_answer(exchange, response);
        return AUTH_EXCHANGE_OVER;
    }
    exchange->auth->channel_binding.len = 0;
    buf_add(&exchange->auth->channel_binding, channel_binding);
    return handle_challenge(exchange, response);
}
