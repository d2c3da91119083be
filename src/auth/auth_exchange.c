/* What an auth exchange sends. auth_exchange_response.c handles what comes back. */
#include "auth/auth_exchange_private.h"

#include <assert.h>

#include "base/codec.h"

static const struct challenge basic = {.scheme = AUTH_BASIC};

void auth_exchange_adopt(struct auth_exchange *exchange, const struct password_rule *rule,
                         const struct challenge *challenge)
{
    handshake_release(&exchange->handshake);
    exchange->rule = rule;
    exchange->challenge = *challenge;
    exchange->stage = STAGE_NEEDS_TOKEN;
    exchange->account =
        rule && rule->style != RULE_WEBMIRROR
            ? keyring_account(exchange->auth->keyring, rule, auth_exchange_is_with_proxy(exchange))
            : NULL;
}

static const struct password_rule *unasked_rule(const struct auth_exchange *exchange)
{
    const struct password_rule *learned = exchange->auth->learned_line;
    if (learned && rule_fits_url(learned, exchange->url, exchange->origin_crawled))
        return learned;
    return rules_pick(&exchange->auth->rules, &exchange->question);
}

void auth_exchange_volunteer(struct auth_exchange *exchange)
{
    auth_exchange_adopt(exchange, unasked_rule(exchange), &basic);
    exchange->question.first_line = exchange->rule;
}

void auth_exchange_open(struct auth_exchange *exchange)
{
    struct origin_auth *auth = exchange->auth;
    if (!auth || !auth->rules.rules.count)
        return;
    exchange->question = (struct question){.url = exchange->url, .origin_crawled = exchange->origin_crawled};
    if (exchange->is_plain_login) {
        exchange->question.scheme = AUTH_BASIC;
        exchange->is_asked = true;
        auth_exchange_adopt(exchange, rules_pick(&auth->rules, &exchange->question), &basic);
        return;
    }
    if (exchange->is_check)
        return; /* it must see the challenge, or it would prove nothing */
    struct space *space = origin_auth_space_for(auth, exchange->url);
    if (space && rule_fits_url(space->rule, exchange->url, exchange->origin_crawled)) {
        exchange->space = space;
        exchange->rule = space->rule;
        exchange->account = space->account;
        exchange->challenge.scheme = space->challenge.scheme;
    } else {
        auth_exchange_volunteer(exchange);
    }
}

void auth_exchange_release(struct auth_exchange *exchange)
{
    handshake_release(&exchange->handshake);
    arena_release(&exchange->arena);
}

bool auth_exchange_is_bound(const struct auth_exchange *exchange)
{
    return exchange->rule && auth_scheme_binds_connection(exchange->challenge.scheme);
}

bool auth_exchange_needs_same_connection(const struct auth_exchange *exchange)
{
    return auth_exchange_is_bound(exchange) &&
           (exchange->stage == STAGE_CONNECTION_AUTHENTICATED || exchange->handshake.input.len);
}

void auth_exchange_bind(struct auth_exchange *exchange, const struct password_rule *rule)
{
    if (!auth_exchange_is_bound(exchange))
        return;
    /* Some servers want a token with each request. */
    const struct space *space = exchange->space;
    if (rule == exchange->rule && !exchange->is_asked && space && space->reuses >= space->failed_reuses) {
        exchange->stage = STAGE_CONNECTION_AUTHENTICATED;
    } else if (auth_exchange_needs_same_connection(exchange)) {
        handshake_release(&exchange->handshake);
        exchange->stage = STAGE_NEEDS_TOKEN;
    }
}

bool auth_exchange_needs_token(const struct auth_exchange *exchange)
{
    return auth_exchange_is_bound(exchange) && exchange->stage == STAGE_NEEDS_TOKEN;
}

void auth_exchange_prepare_handshake(struct auth_exchange *exchange)
{
    struct handshake *handshake = &exchange->handshake;
    const struct password_rule *rule = exchange->rule;
    const struct space *space = exchange->space;
    bool is_known_ntlm =
        space && space->challenge.scheme == AUTH_NEGOTIATE && !space->uses_kerberos && rule->password;
    if (!exchange->account->gss)
        exchange->account->gss = gss_login_new();
    handshake->login = exchange->account->gss;
    handshake->user = rule->user;
    handshake->domain = rule_ntlm_domain(&exchange->auth->rules, rule);
    handshake->password = rule->password;
    handshake->host = exchange->auth->host;
    handshake->tries_kerberos =
        exchange->challenge.scheme == AUTH_NEGOTIATE && !exchange->without_kerberos && !is_known_ntlm;
    handshake->binding.len = 0;
    buf_add(&handshake->binding, buf_str(&exchange->auth->channel_binding));
}

bool auth_exchange_has_token(const struct auth_exchange *exchange, enum handshake_result token)
{
    return auth_exchange_is_bound(exchange) && exchange->stage == STAGE_HAS_TOKEN &&
           exchange->handshake.result == token;
}

bool auth_exchange_bears_password(const struct auth_exchange *exchange)
{
    return exchange->account &&
           (!auth_exchange_is_bound(exchange) || auth_exchange_has_token(exchange, HANDSHAKE_PROOF));
}

void auth_exchange_write_header(struct auth_exchange *exchange, struct buf *out)
{
    if (!exchange->rule)
        return;
    if (auth_exchange_bears_password(exchange) && !exchange->account->is_proven) {
        assert(!exchange->holds_attempt);
        exchange->holds_attempt = true;
        exchange->account->attempts++;
    }
    if (exchange->is_plain_login)
        return;
    if (exchange->challenge.scheme == AUTH_BASIC) {
        basic_answer(out, exchange->rule);
    } else if (exchange->challenge.scheme == AUTH_DIGEST) {
        const struct challenge *challenge =
            exchange->is_asked ? &exchange->challenge : &exchange->space->challenge;
        struct digest_request request = {exchange->method, exchange->target, exchange->body};
        digest_answer(out, challenge, exchange->rule, &request,
                      nonce_counts_use(&exchange->auth->nonces, challenge->nonce));
    } else if (exchange->stage == STAGE_HAS_TOKEN) {
        buf_printf(out, "%s ", auth_scheme_name(exchange->challenge.scheme));
        base64_encode(out, buf_str(&exchange->handshake.output));
    }
}

struct account *auth_exchange_end_round(struct auth_exchange *exchange)
{
    if (!exchange->holds_attempt)
        return NULL;
    assert(exchange->account->attempts > 0);
    exchange->holds_attempt = false;
    exchange->account->attempts--;
    return exchange->account;
}
