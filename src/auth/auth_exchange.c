/* What a dialogue sends. What it hears is in auth_exchange_hearing.c. */
#include "auth/auth_exchange_private.h"
#include "base/codec.h"

static const struct challenge basic = {.scheme = AUTH_BASIC};

void auth_exchange_adopt(struct auth_exchange *auth_exchange, const struct password_rule *rule,
                         const struct challenge *challenge)
{
    handshake_release(&auth_exchange->handshake);
    auth_exchange->rule = rule;
    auth_exchange->challenge = *challenge;
    auth_exchange->stage = STAGE_NEEDS_TOKEN;
    auth_exchange->account =
        rule && rule->style != RULE_WEBMIRROR
            ? keyring_account(auth_exchange->guard->keyring, rule, auth_exchange_is_with_proxy(auth_exchange))
            : NULL;
}

static const struct password_rule *unasked_rule(const struct auth_exchange *auth_exchange)
{
    const struct password_rule *learned = auth_exchange->guard->learned_line;
    if (learned && rule_fits_url(learned, auth_exchange->url, auth_exchange->origin_crawled))
        return learned;
    return rules_pick(&auth_exchange->guard->rules, &auth_exchange->question);
}

void auth_exchange_volunteer(struct auth_exchange *auth_exchange)
{
    auth_exchange_adopt(auth_exchange, unasked_rule(auth_exchange), &basic);
    auth_exchange->question.first_line = auth_exchange->rule;
}

void auth_exchange_open(struct auth_exchange *auth_exchange)
{
    struct guard *guard = auth_exchange->guard;
    if (!guard || !guard->rules.rules.count)
        return;
    auth_exchange->question =
        (struct question){.url = auth_exchange->url, .origin_crawled = auth_exchange->origin_crawled};
    if (auth_exchange->is_plain_login) {
        auth_exchange->question.scheme = AUTH_BASIC;
        auth_exchange->is_asked = true;
        auth_exchange_adopt(auth_exchange, rules_pick(&guard->rules, &auth_exchange->question), &basic);
        return;
    }
    if (auth_exchange->is_check)
        return; /* it must see the challenge, or it would prove nothing */
    struct space *space = guard_space_for(guard, auth_exchange->url);
    if (space && rule_fits_url(space->rule, auth_exchange->url, auth_exchange->origin_crawled)) {
        auth_exchange->space = space;
        auth_exchange->rule = space->rule;
        auth_exchange->account = space->account;
        auth_exchange->challenge.scheme = space->challenge.scheme;
    } else {
        auth_exchange_volunteer(auth_exchange);
    }
}

void auth_exchange_release(struct auth_exchange *auth_exchange)
{
    handshake_release(&auth_exchange->handshake);
    arena_release(&auth_exchange->arena);
}

bool auth_exchange_is_bound(const struct auth_exchange *auth_exchange)
{
    return auth_exchange->rule && auth_scheme_binds_connection(auth_exchange->challenge.scheme);
}

bool auth_exchange_needs_same_connection(const struct auth_exchange *auth_exchange)
{
    return auth_exchange_is_bound(auth_exchange) &&
           (auth_exchange->stage == STAGE_CONNECTION_AUTHENTICATED || auth_exchange->handshake.input.len);
}

void auth_exchange_bind(struct auth_exchange *auth_exchange, const struct password_rule *rule)
{
    if (!auth_exchange_is_bound(auth_exchange))
        return;
    /* Some servers want a token with each request. */
    const struct space *space = auth_exchange->space;
    if (rule == auth_exchange->rule && !auth_exchange->is_asked && space &&
        space->rides >= space->failed_rides) {
        auth_exchange->stage = STAGE_CONNECTION_AUTHENTICATED;
    } else if (auth_exchange_needs_same_connection(auth_exchange)) {
        handshake_release(&auth_exchange->handshake);
        auth_exchange->stage = STAGE_NEEDS_TOKEN;
    }
}

bool auth_exchange_needs_token(const struct auth_exchange *auth_exchange)
{
    return auth_exchange_is_bound(auth_exchange) && auth_exchange->stage == STAGE_NEEDS_TOKEN;
}

void auth_exchange_prepare_handshake(struct auth_exchange *auth_exchange)
{
    struct handshake *handshake = &auth_exchange->handshake;
    const struct password_rule *rule = auth_exchange->rule;
    const struct space *space = auth_exchange->space;
    bool is_known_ntlm =
        space && space->challenge.scheme == AUTH_NEGOTIATE && !space->uses_kerberos && rule->password;
    if (!auth_exchange->account->gss)
        auth_exchange->account->gss = gss_login_new();
    handshake->login = auth_exchange->account->gss;
    handshake->user = rule->user;
    handshake->domain = rule_ntlm_domain(&auth_exchange->guard->rules, rule);
    handshake->password = rule->password;
    handshake->host = auth_exchange->guard->host;
    handshake->tries_kerberos = auth_exchange->challenge.scheme == AUTH_NEGOTIATE &&
                                !auth_exchange->without_kerberos && !is_known_ntlm;
    handshake->binding.len = 0;
    buf_add(&handshake->binding, buf_str(&auth_exchange->guard->channel_binding));
}

bool auth_exchange_has_token(const struct auth_exchange *auth_exchange, enum handshake_result token)
{
    return auth_exchange_is_bound(auth_exchange) && auth_exchange->stage == STAGE_HAS_TOKEN &&
           auth_exchange->handshake.result == token;
}

bool auth_exchange_bears_password(const struct auth_exchange *auth_exchange)
{
    return auth_exchange->account && (!auth_exchange_is_bound(auth_exchange) ||
                                      auth_exchange_has_token(auth_exchange, HANDSHAKE_PROOF));
}

void auth_exchange_write_header(struct auth_exchange *auth_exchange, struct buf *out)
{
    if (!auth_exchange->rule)
        return;
    if (auth_exchange_bears_password(auth_exchange) && !auth_exchange->account->is_proven) {
        auth_exchange->holds_trial = true;
        auth_exchange->account->trials++;
    }
    if (auth_exchange->is_plain_login)
        return;
    if (auth_exchange->challenge.scheme == AUTH_BASIC) {
        basic_answer(out, auth_exchange->rule);
    } else if (auth_exchange->challenge.scheme == AUTH_DIGEST) {
        const struct challenge *challenge =
            auth_exchange->is_asked ? &auth_exchange->challenge : &auth_exchange->space->challenge;
        struct digest_request request = {auth_exchange->method, auth_exchange->target, auth_exchange->body};
        digest_answer(out, challenge, auth_exchange->rule, &request,
                      nonce_ledger_use(&auth_exchange->guard->nonces, challenge->nonce));
    } else if (auth_exchange->stage == STAGE_HAS_TOKEN) {
        buf_printf(out, "%s ", auth_scheme_name(auth_exchange->challenge.scheme));
        base64_encode(out, buf_str(&auth_exchange->handshake.output));
    }
}

struct account *auth_exchange_end_round(struct auth_exchange *auth_exchange)
{
    if (!auth_exchange->holds_trial)
        return NULL;
    auth_exchange->holds_trial = false;
    auth_exchange->account->trials--;
    return auth_exchange->account;
}
