/* What a dialogue sends. What it hears is in dialogue_hearing.c. */
#include "auth/dialogue_private.h"
#include "base/codec.h"

static const struct challenge basic = {.scheme = AUTH_BASIC};

void dialogue_adopt(struct dialogue *dialogue, const struct password_rule *rule,
                    const struct challenge *challenge)
{
    handshake_release(&dialogue->handshake);
    dialogue->rule = rule;
    dialogue->challenge = *challenge;
    dialogue->stage = STAGE_NEEDS_TOKEN;
    dialogue->account =
        rule && rule->style != RULE_WEBMIRROR
            ? keyring_account(dialogue->guard->keyring, rule, dialogue_is_with_proxy(dialogue))
            : NULL;
}

static const struct password_rule *unasked_rule(const struct dialogue *dialogue)
{
    const struct password_rule *learned = dialogue->guard->learned_line;
    if (learned && rule_fits_url(learned, dialogue->url, dialogue->origin_crawled))
        return learned;
    return rules_pick(&dialogue->guard->rules, &dialogue->question);
}

void dialogue_volunteer(struct dialogue *dialogue)
{
    dialogue_adopt(dialogue, unasked_rule(dialogue), &basic);
    dialogue->question.first_line = dialogue->rule;
}

void dialogue_open(struct dialogue *dialogue)
{
    struct guard *guard = dialogue->guard;
    if (!guard || !guard->rules.rules.count)
        return;
    dialogue->question = (struct question){.url = dialogue->url, .origin_crawled = dialogue->origin_crawled};
    if (dialogue->is_plain_login) {
        dialogue->question.scheme = AUTH_BASIC;
        dialogue->is_asked = true;
        dialogue_adopt(dialogue, rules_pick(&guard->rules, &dialogue->question), &basic);
        return;
    }
    if (dialogue->is_check)
        return; /* it must see the challenge, or it would prove nothing */
    struct space *space = guard_space_for(guard, dialogue->url);
    if (space && rule_fits_url(space->rule, dialogue->url, dialogue->origin_crawled)) {
        dialogue->space = space;
        dialogue->rule = space->rule;
        dialogue->account = space->account;
        dialogue->challenge.scheme = space->challenge.scheme;
    } else {
        dialogue_volunteer(dialogue);
    }
}

void dialogue_release(struct dialogue *dialogue)
{
    handshake_release(&dialogue->handshake);
    arena_release(&dialogue->arena);
}

bool dialogue_is_bound(const struct dialogue *dialogue)
{
    return dialogue->rule && auth_scheme_binds_connection(dialogue->challenge.scheme);
}

bool dialogue_needs_same_connection(const struct dialogue *dialogue)
{
    return dialogue_is_bound(dialogue) && (dialogue->stage == STAGE_RIDING || dialogue->handshake.input.len);
}

void dialogue_board(struct dialogue *dialogue, const struct password_rule *rule)
{
    if (!dialogue_is_bound(dialogue))
        return;
    /* Some servers want a token with each request. */
    const struct space *space = dialogue->space;
    if (rule == dialogue->rule && !dialogue->is_asked && space && space->rides >= space->failed_rides) {
        dialogue->stage = STAGE_RIDING;
    } else if (dialogue_needs_same_connection(dialogue)) {
        handshake_release(&dialogue->handshake);
        dialogue->stage = STAGE_NEEDS_TOKEN;
    }
}

bool dialogue_needs_token(const struct dialogue *dialogue)
{
    return dialogue_is_bound(dialogue) && dialogue->stage == STAGE_NEEDS_TOKEN;
}

void dialogue_prepare_handshake(struct dialogue *dialogue)
{
    struct handshake *handshake = &dialogue->handshake;
    const struct password_rule *rule = dialogue->rule;
    const struct space *space = dialogue->space;
    bool is_known_ntlm =
        space && space->challenge.scheme == AUTH_NEGOTIATE && !space->uses_kerberos && rule->password;
    if (!dialogue->account->gss)
        dialogue->account->gss = gss_login_new();
    handshake->login = dialogue->account->gss;
    handshake->user = rule->user;
    handshake->domain = rule_ntlm_domain(&dialogue->guard->rules, rule);
    handshake->password = rule->password;
    handshake->host = dialogue->guard->host;
    handshake->tries_kerberos =
        dialogue->challenge.scheme == AUTH_NEGOTIATE && !dialogue->without_kerberos && !is_known_ntlm;
    handshake->binding.len = 0;
    buf_add(&handshake->binding, buf_str(&dialogue->guard->channel_binding));
}

bool dialogue_has_token(const struct dialogue *dialogue, enum handshake_result token)
{
    return dialogue_is_bound(dialogue) && dialogue->stage == STAGE_HAS_TOKEN &&
           dialogue->handshake.result == token;
}

bool dialogue_bears_password(const struct dialogue *dialogue)
{
    return dialogue->account &&
           (!dialogue_is_bound(dialogue) || dialogue_has_token(dialogue, HANDSHAKE_PROOF));
}

void dialogue_speak(struct dialogue *dialogue, struct buf *out)
{
    if (!dialogue->rule)
        return;
    if (dialogue_bears_password(dialogue) && !dialogue->account->is_proven) {
        dialogue->holds_trial = true;
        dialogue->account->trials++;
    }
    if (dialogue->is_plain_login)
        return;
    if (dialogue->challenge.scheme == AUTH_BASIC) {
        basic_answer(out, dialogue->rule);
    } else if (dialogue->challenge.scheme == AUTH_DIGEST) {
        const struct challenge *challenge =
            dialogue->is_asked ? &dialogue->challenge : &dialogue->space->challenge;
        struct digest_request request = {dialogue->method, dialogue->target, dialogue->body};
        digest_answer(out, challenge, dialogue->rule, &request,
                      nonce_ledger_use(&dialogue->guard->nonces, challenge->nonce));
    } else if (dialogue->stage == STAGE_HAS_TOKEN) {
        buf_printf(out, "%s ", auth_scheme_name(dialogue->challenge.scheme));
        base64_encode(out, buf_str(&dialogue->handshake.output));
    }
}

struct account *dialogue_end_round(struct dialogue *dialogue)
{
    if (!dialogue->holds_trial)
        return NULL;
    dialogue->holds_trial = false;
    dialogue->account->trials--;
    return dialogue->account;
}
