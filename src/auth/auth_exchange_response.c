/* What a dialogue makes of each response and each token. */
#include "auth/auth_exchange_private.h"
#include "auth/denial.h"
#include "base/codec.h"

enum {
    MAX_STALE_NONCES = 8
};

static enum auth_exchange_result denied(const struct auth_exchange *auth_exchange)
{
    return auth_exchange_is_with_proxy(auth_exchange) && !auth_exchange->guard->has_let_through
               ? AUTH_EXCHANGE_LOCKED
               : AUTH_EXCHANGE_DENIED;
}

enum auth_exchange_result auth_exchange_give_up(struct auth_exchange *auth_exchange)
{
    deny_account(auth_exchange);
    /* Without a --preemptive password, no page can be trusted to be the one that its user sees. */
    return auth_exchange->account->is_lost || auth_exchange->rule->preemptive ? AUTH_EXCHANGE_LOCKED
                                                                              : denied(auth_exchange);
}

static unsigned strength_of(const struct challenge *offer)
{
    unsigned within_scheme = offer->scheme == AUTH_DIGEST ? digest_strength(offer) : 1;
    return offer->scheme && within_scheme ? 8 * (AUTH_ANY - offer->scheme) + within_scheme : 0;
}

static const struct password_rule *rule_for(struct auth_exchange *auth_exchange,
                                            const struct challenge *offer)
{
    struct guard *guard = auth_exchange->guard;
    auth_exchange->question.scheme = offer->scheme;
    auth_exchange->question.realm = offer->realm;
    auth_exchange->question.without_tickets = auth_exchange->without_kerberos;
    const struct password_rule *rule = offer->scheme & auth_exchange->failed_schemes
                                           ? NULL
                                           : rules_pick(&guard->rules, &auth_exchange->question);
    if (!rule || rule->style == RULE_WEBMIRROR)
        return rule;
    struct account *account =
        keyring_account(guard->keyring, rule, auth_exchange_is_with_proxy(auth_exchange));
    return standing_allows(guard_standing(guard, account), offer->scheme) ? rule : NULL;
}

/* Answers the strongest challenge that there are credentials for. */
static enum auth_exchange_result answer_offers(struct auth_exchange *auth_exchange)
{
    const struct challenge *best = NULL;
    const struct password_rule *best_rule = NULL;
    VEC_EACH (offer, &auth_exchange->offers) {
        const struct password_rule *rule =
            strength_of(offer) > (best ? strength_of(best) : 0) ? rule_for(auth_exchange, offer) : NULL;
        if (rule) {
            best = offer;
            best_rule = rule;
        }
    }
    if (!best) {
        deny_unanswerable(auth_exchange);
        return denied(auth_exchange);
    }
    auth_exchange_adopt(auth_exchange, best_rule, best);
    auth_exchange->is_asked = true;
    if (best_rule->style == RULE_WEBMIRROR)
        auth_exchange->question.latest_line = best_rule;
    else if (account_state(auth_exchange->account) >= ACCOUNT_SPENT)
        return auth_exchange_give_up(auth_exchange);
    trace_credential(auth_exchange, "is sent");
    return AUTH_EXCHANGE_GOES_ON;
}

/* The offer that carries on the scheme and realm in use, or NULL. */
static const struct challenge *follow_up(const struct auth_exchange *auth_exchange)
{
    const struct challenge *own = &auth_exchange->challenge;
    VEC_EACH (offer, &auth_exchange->offers)
        if (offer->scheme == own->scheme &&
            (auth_exchange_is_bound(auth_exchange)
                 ? offer->token.len > 0
                 : str_eq(offer->realm, own->realm) && strength_of(offer) == strength_of(own)))
            return offer;
    return NULL;
}

enum auth_exchange_result auth_exchange_resume(struct auth_exchange *auth_exchange)
{
    if (auth_exchange->account->is_lost)
        return auth_exchange_give_up(auth_exchange);
    if (auth_exchange->has_second_try && !auth_exchange->had_second_try &&
        account_state(auth_exchange->account) != ACCOUNT_SPENT) {
        auth_exchange->had_second_try = true;
        return AUTH_EXCHANGE_GOES_ON;
    }
    guard_standing(auth_exchange->guard, auth_exchange->account)->refused |= auth_exchange->challenge.scheme;
    deny_refused(auth_exchange);
    return denied(auth_exchange);
}

static enum auth_exchange_result hear_refusal(struct auth_exchange *auth_exchange)
{
    const struct challenge *again =
        auth_exchange->challenge.scheme == AUTH_DIGEST ? follow_up(auth_exchange) : NULL;
    if (again && again->stale && ++auth_exchange->stale_nonces <= MAX_STALE_NONCES) {
        auth_exchange->challenge = *again;
        return AUTH_EXCHANGE_GOES_ON;
    }
    trace_credential(auth_exchange, "refuses");
    auth_exchange->has_second_try = again && !str_eq(again->nonce, auth_exchange->challenge.nonce);
    if (auth_exchange->has_second_try)
        auth_exchange->challenge = *again;
    if (!auth_exchange->account->has_worked)
        guard_standing(auth_exchange->guard, auth_exchange->account)->refused |=
            auth_exchange->challenge.scheme;
    if (auth_exchange->is_check)
        return auth_exchange_resume(auth_exchange);
    account_refuse(auth_exchange->account);
    return auth_exchange->account->is_doubted ? AUTH_EXCHANGE_DOUBTS : auth_exchange_resume(auth_exchange);
}

enum auth_exchange_result auth_exchange_take_token(struct auth_exchange *auth_exchange)
{
    struct handshake *handshake = &auth_exchange->handshake;
    if (handshake->result == HANDSHAKE_WRONG_PASSWORD) {
        auth_exchange->account->is_lost |= auth_exchange->space && auth_exchange->space->uses_kerberos;
        auth_exchange->account->refusals += !auth_exchange->account->has_worked;
        return auth_exchange_resume(auth_exchange);
    }
    if (handshake->result != HANDSHAKE_IMPOSSIBLE) {
        auth_exchange->stage = STAGE_HAS_TOKEN;
        return AUTH_EXCHANGE_GOES_ON;
    }
    auth_exchange->obstacle = arena_str(&auth_exchange->arena, buf_str(&handshake->output));
    if (auth_exchange->rule->password)
        auth_exchange->failed_schemes |= auth_exchange->challenge.scheme;
    else
        auth_exchange->without_kerberos = true;
    if (!auth_exchange->offers.count) {
        auth_exchange_adopt(auth_exchange, NULL,
                            &(struct challenge){0}); /* to learn what else the guard offers */
        return AUTH_EXCHANGE_GOES_ON;
    }
    bool tickets_ran_out =
        !auth_exchange->rule->password && auth_exchange->space && auth_exchange->space->uses_kerberos;
    enum auth_exchange_result turn = answer_offers(auth_exchange);
    return turn == AUTH_EXCHANGE_DENIED && tickets_ran_out ? AUTH_EXCHANGE_LOCKED : turn;
}

/* A challenge to a round of NTLM or Negotiate that bore no password. */
static enum auth_exchange_result hear_handshake(struct auth_exchange *auth_exchange)
{
    const struct challenge *next =
        auth_exchange_has_token(auth_exchange, HANDSHAKE_OPENING) ? follow_up(auth_exchange) : NULL;
    if (next && !auth_exchange->handshake.input.len &&
        base64_decode(&auth_exchange->handshake.input, next->token)) {
        auth_exchange->stage = STAGE_NEEDS_TOKEN;
        return AUTH_EXCHANGE_GOES_ON;
    }
    if (auth_exchange->stage == STAGE_CONNECTION_AUTHENTICATED)
        auth_exchange->was_turned_off_connection = true;
    else if (auth_exchange->is_asked && auth_exchange_has_token(auth_exchange, HANDSHAKE_TICKET))
        auth_exchange->without_kerberos = true;
    else if (auth_exchange->is_asked)
        auth_exchange->failed_schemes |= auth_exchange->challenge.scheme;
    return answer_offers(auth_exchange);
}

static void read_offers(struct auth_exchange *auth_exchange, const struct response *response)
{
    str name = auth_exchange_is_with_proxy(auth_exchange) ? S("Proxy-Authenticate") : S("WWW-Authenticate");
    challenge_list offers = {0};
    VEC_EACH (header, &response->headers)
        if (str_eq_nocase(header->name, name))
            challenges_parse(&auth_exchange->arena, arena_str(&auth_exchange->arena, header->value), &offers);
    auth_exchange->offers = offers;
}

/* A --preemptive password that has opened no page which asked for it may be wrong, so it goes only once. */
static bool repeats_unproven_basic(const struct auth_exchange *auth_exchange)
{
    if (!auth_exchange->account || auth_exchange->account->known_good_url_is_private ||
        auth_exchange->challenge.scheme != AUTH_BASIC)
        return false;
    VEC_EACH (offer, &auth_exchange->offers)
        if (offer->scheme != AUTH_BASIC)
            return false;
    return true;
}

static enum auth_exchange_result hear_challenge(struct auth_exchange *auth_exchange,
                                                const struct response *response)
{
    read_offers(auth_exchange, response);
    bool was_answer = auth_exchange->is_asked || auth_exchange_is_bound(auth_exchange) ||
                      repeats_unproven_basic(auth_exchange);
    if (auth_exchange_bears_password(auth_exchange) && was_answer)
        return hear_refusal(auth_exchange);
    if (auth_exchange_is_bound(auth_exchange))
        return hear_handshake(auth_exchange);
    if (auth_exchange->account && !auth_exchange->account->has_worked)
        account_refuse(auth_exchange->account); /* no refusal, but a try */
    trace_offers(auth_exchange);
    return answer_offers(auth_exchange);
}

static void learn_space(struct auth_exchange *auth_exchange, const struct response *response)
{
    bool has_next = auth_exchange->challenge.scheme == AUTH_DIGEST;
    str info_name = auth_exchange_is_with_proxy(auth_exchange) ? S("Proxy-Authentication-Info")
                                                               : S("Authentication-Info");
    str next = has_next ? auth_parameter(&auth_exchange->arena, headers_get(&response->headers, info_name),
                                         S("nextnonce"))
                        : S("");
    if (auth_exchange->is_asked || next.len) {
        struct challenge challenge =
            auth_exchange->is_asked ? auth_exchange->challenge : auth_exchange->space->challenge;
        challenge.nonce = next.len ? next : challenge.nonce;
        auth_exchange->space =
            guard_learn(auth_exchange->guard, auth_exchange->url, auth_exchange->rule, &challenge);
    }
    struct space *space = auth_exchange->space;
    if (!space || !auth_exchange_is_bound(auth_exchange))
        return;
    if (auth_exchange->stage == STAGE_HAS_TOKEN)
        space->uses_kerberos = auth_exchange_has_token(auth_exchange, HANDSHAKE_TICKET);
    space->rides += auth_exchange->stage == STAGE_CONNECTION_AUTHENTICATED;
    space->failed_rides += auth_exchange->was_turned_off_connection;
    auth_exchange->stage = STAGE_CONNECTION_AUTHENTICATED;
}

static bool is_robots_txt(const struct auth_exchange *auth_exchange)
{
    return str_eq(url_path(auth_exchange->url), S("/robots.txt"));
}

/* A server's error may have come before it looked at the password, and an open page never looks. */
static bool proves_password(const struct auth_exchange *auth_exchange, const struct response *response)
{
    if (auth_exchange->is_asked)
        return response->status < 500 && response->status != 429;
    return !auth_exchange->account->is_proven && response->status < 300 && !is_robots_txt(auth_exchange);
}

/* Some servers answer a wrong password with 403, and count it. */
static bool may_hide_refusal(const struct auth_exchange *auth_exchange, const struct response *response)
{
    return response->status == 403 && auth_exchange->is_asked && !auth_exchange->account->has_worked &&
           auth_exchange->rule->password && !auth_exchange_is_with_proxy(auth_exchange);
}

static void hear_answer(struct auth_exchange *auth_exchange, const struct response *response)
{
    if (!auth_exchange->rule || auth_exchange_has_token(auth_exchange, HANDSHAKE_OPENING))
        return;
    auth_exchange->is_granted = true;
    if (!auth_exchange->account) {
        if (auth_exchange->guard->learns && response->status < 500)
            auth_exchange->guard->learned_line = auth_exchange->rule;
        return;
    }
    if (may_hide_refusal(auth_exchange, response)) {
        if (!is_robots_txt(auth_exchange))
            account_refuse(auth_exchange->account);
        return;
    }
    if (proves_password(auth_exchange, response)) {
        if (auth_exchange->is_asked || !auth_exchange->account->has_worked)
            trace_credential(auth_exchange, "accepts");
        account_accept(auth_exchange->account, auth_exchange->is_repeatable ? auth_exchange->url : NULL,
                       auth_exchange->is_asked);
        guard_standing(auth_exchange->guard, auth_exchange->account)->accepted |=
            auth_exchange->challenge.scheme;
    }
    auth_exchange->is_granted = auth_exchange->account->has_worked;
    if (auth_exchange->is_granted && !auth_exchange->is_plain_login) {
        learn_space(auth_exchange, response);
        auth_exchange->is_asked &= !auth_exchange->space; /* a proxy hears further rounds */
    }
}

enum auth_exchange_result auth_exchange_handle_response(struct auth_exchange *auth_exchange,
                                                        const struct response *response, str channel_binding)
{
    if (!auth_exchange->guard)
        return AUTH_EXCHANGE_OVER;
    auth_exchange->is_granted = false;
    if (response->status != (auth_exchange_is_with_proxy(auth_exchange) ? 407 : 401)) {
        auth_exchange->guard->has_let_through = true;
        hear_answer(auth_exchange, response);
        return AUTH_EXCHANGE_OVER;
    }
    auth_exchange->guard->channel_binding.len = 0;
    buf_add(&auth_exchange->guard->channel_binding, channel_binding);
    return hear_challenge(auth_exchange, response);
}
