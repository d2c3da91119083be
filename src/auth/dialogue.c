#include "auth/dialogue.h"

#include "auth/denial.h"
#include "base/codec.h"

enum {
    MOST_STALE_NONCES = 8
};

static const struct challenge basic = {.scheme = AUTH_BASIC};

static bool is_proxy(const struct dialogue *dialogue)
{
    return dialogue->guard->rules.is_proxy;
}

static void adopt(struct dialogue *dialogue, const struct password_rule *rule,
                  const struct challenge *challenge)
{
    handshake_release(&dialogue->handshake);
    dialogue->rule = rule;
    dialogue->challenge = *challenge;
    dialogue->stage = STAGE_NEEDS_TOKEN;
    dialogue->account = rule && rule->style != RULE_WEBMIRROR
                            ? keyring_account(dialogue->guard->keyring, rule, is_proxy(dialogue))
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
    adopt(dialogue, unasked_rule(dialogue), &basic);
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
        adopt(dialogue, rules_pick(&guard->rules, &dialogue->question), &basic);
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

static bool bears(const struct dialogue *dialogue, enum handshake_result token)
{
    return dialogue_is_bound(dialogue) && dialogue->stage == STAGE_HAS_TOKEN &&
           dialogue->handshake.result == token;
}

bool dialogue_bears_password(const struct dialogue *dialogue)
{
    return dialogue->account && (!dialogue_is_bound(dialogue) || bears(dialogue, HANDSHAKE_PROOF));
}

void dialogue_speak(struct dialogue *dialogue, struct buf *out)
{
    if (!dialogue->rule)
        return;
    if (dialogue_bears_password(dialogue) && !dialogue->account->has_worked)
        dialogue->holds_trial = dialogue->account->is_on_trial = true;
    if (dialogue->is_plain_login)
        return;
    if (dialogue->challenge.scheme == AUTH_BASIC) {
        basic_answer(out, dialogue->rule);
    } else if (dialogue->challenge.scheme == AUTH_DIGEST) {
        const struct challenge *challenge =
            dialogue->is_asked ? &dialogue->challenge : &dialogue->space->challenge;
        digest_answer(out, challenge, dialogue->rule, dialogue->method, dialogue->target,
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
    dialogue->holds_trial = dialogue->account->is_on_trial = false;
    return dialogue->account;
}

/* Nothing gets past a proxy that has accepted no login. */
static enum dialogue_turn denied(const struct dialogue *dialogue)
{
    bool has_let_in = dialogue->account && dialogue->account->has_worked;
    return is_proxy(dialogue) && !has_let_in ? DIALOGUE_LOCKED : DIALOGUE_DENIED;
}

enum dialogue_turn dialogue_give_up(struct dialogue *dialogue)
{
    deny_account(dialogue);
    /* Without a --preemptive password, no page can be trusted to be the one that its user sees. */
    return dialogue->account->is_lost || dialogue->rule->preemptive ? DIALOGUE_LOCKED : denied(dialogue);
}

static unsigned strength_of(const struct challenge *offer)
{
    unsigned within_scheme = offer->scheme == AUTH_DIGEST ? digest_strength(offer) : 1;
    return offer->scheme && within_scheme ? 8 * (AUTH_ANY - offer->scheme) + within_scheme : 0;
}

static const struct password_rule *rule_for(struct dialogue *dialogue, const struct challenge *offer)
{
    struct guard *guard = dialogue->guard;
    dialogue->question.scheme = offer->scheme;
    dialogue->question.realm = offer->realm;
    dialogue->question.without_tickets = dialogue->without_kerberos;
    const struct password_rule *rule =
        offer->scheme & dialogue->failed_schemes ? NULL : rules_pick(&guard->rules, &dialogue->question);
    if (!rule || rule->style == RULE_WEBMIRROR)
        return rule;
    struct account *account = keyring_account(guard->keyring, rule, is_proxy(dialogue));
    return standing_allows(guard_standing(guard, account), offer->scheme) ? rule : NULL;
}

/* Answers the strongest challenge that there are credentials for. */
static enum dialogue_turn answer_offers(struct dialogue *dialogue)
{
    const struct challenge *best = NULL;
    const struct password_rule *best_rule = NULL;
    VEC_EACH (offer, &dialogue->offers) {
        const struct password_rule *rule =
            strength_of(offer) > (best ? strength_of(best) : 0) ? rule_for(dialogue, offer) : NULL;
        if (rule) {
            best = offer;
            best_rule = rule;
        }
    }
    if (!best) {
        deny_unanswerable(dialogue);
        return denied(dialogue);
    }
    adopt(dialogue, best_rule, best);
    dialogue->is_asked = true;
    if (best_rule->style == RULE_WEBMIRROR)
        dialogue->question.latest_line = best_rule;
    else if (account_state(dialogue->account) >= ACCOUNT_SPENT)
        return dialogue_give_up(dialogue);
    narrate_credential(dialogue, "is sent");
    return DIALOGUE_GOES_ON;
}

/* The offer that carries on the scheme and realm in use, or NULL. */
static const struct challenge *follow_up(const struct dialogue *dialogue)
{
    const struct challenge *own = &dialogue->challenge;
    VEC_EACH (offer, &dialogue->offers)
        if (offer->scheme == own->scheme &&
            (dialogue_is_bound(dialogue)
                 ? offer->token.len > 0
                 : str_eq(offer->realm, own->realm) && strength_of(offer) == strength_of(own)))
            return offer;
    return NULL;
}

enum dialogue_turn dialogue_resume(struct dialogue *dialogue)
{
    if (dialogue->account->is_lost)
        return dialogue_give_up(dialogue);
    if (dialogue->has_second_try && !dialogue->had_second_try &&
        account_state(dialogue->account) != ACCOUNT_SPENT) {
        dialogue->had_second_try = true;
        return DIALOGUE_GOES_ON;
    }
    guard_standing(dialogue->guard, dialogue->account)->refused |= dialogue->challenge.scheme;
    deny_refused(dialogue);
    return denied(dialogue);
}

static enum dialogue_turn hear_refusal(struct dialogue *dialogue)
{
    const struct challenge *again = dialogue->challenge.scheme == AUTH_DIGEST ? follow_up(dialogue) : NULL;
    if (again && again->stale && ++dialogue->stale_nonces <= MOST_STALE_NONCES) {
        dialogue->challenge = *again;
        return DIALOGUE_GOES_ON;
    }
    narrate_credential(dialogue, "refuses");
    dialogue->has_second_try = again && !str_eq(again->nonce, dialogue->challenge.nonce);
    if (dialogue->has_second_try)
        dialogue->challenge = *again;
    if (!dialogue->account->has_worked)
        guard_standing(dialogue->guard, dialogue->account)->refused |= dialogue->challenge.scheme;
    if (dialogue->is_check)
        return dialogue_resume(dialogue);
    account_refuse(dialogue->account);
    return dialogue->account->is_doubted ? DIALOGUE_DOUBTS : dialogue_resume(dialogue);
}

enum dialogue_turn dialogue_take_token(struct dialogue *dialogue)
{
    struct handshake *handshake = &dialogue->handshake;
    if (handshake->result == HANDSHAKE_WRONG_PASSWORD) {
        dialogue->account->is_lost |= dialogue->space && dialogue->space->uses_kerberos;
        dialogue->account->refusals += !dialogue->account->has_worked;
        return dialogue_resume(dialogue);
    }
    if (handshake->result != HANDSHAKE_IMPOSSIBLE) {
        dialogue->stage = STAGE_HAS_TOKEN;
        return DIALOGUE_GOES_ON;
    }
    dialogue->obstacle = arena_str(&dialogue->arena, buf_str(&handshake->output));
    if (dialogue->rule->password)
        dialogue->failed_schemes |= dialogue->challenge.scheme;
    else
        dialogue->without_kerberos = true;
    if (!dialogue->offers.count) {
        adopt(dialogue, NULL, &(struct challenge){0}); /* to learn what else the guard offers */
        return DIALOGUE_GOES_ON;
    }
    bool tickets_ran_out = !dialogue->rule->password && dialogue->space && dialogue->space->uses_kerberos;
    enum dialogue_turn turn = answer_offers(dialogue);
    return turn == DIALOGUE_DENIED && tickets_ran_out ? DIALOGUE_LOCKED : turn;
}

/* A challenge to a round of NTLM or Negotiate that bore no password. */
static enum dialogue_turn hear_handshake(struct dialogue *dialogue)
{
    const struct challenge *next = bears(dialogue, HANDSHAKE_OPENING) ? follow_up(dialogue) : NULL;
    if (next && !dialogue->handshake.input.len && base64_decode(&dialogue->handshake.input, next->token)) {
        dialogue->stage = STAGE_NEEDS_TOKEN;
        return DIALOGUE_GOES_ON;
    }
    if (dialogue->stage == STAGE_RIDING)
        dialogue->was_turned_off_connection = true;
    else if (dialogue->is_asked && bears(dialogue, HANDSHAKE_TICKET))
        dialogue->without_kerberos = true;
    else if (dialogue->is_asked)
        dialogue->failed_schemes |= dialogue->challenge.scheme;
    return answer_offers(dialogue);
}

static void read_offers(struct dialogue *dialogue, const struct response *response)
{
    str name = is_proxy(dialogue) ? S("Proxy-Authenticate") : S("WWW-Authenticate");
    challenge_list offers = {0};
    VEC_EACH (header, &response->headers)
        if (str_eq_nocase(header->name, name))
            challenges_parse(&dialogue->arena, arena_str(&dialogue->arena, header->value), &offers);
    dialogue->offers = offers;
}

/* A --preemptive password that has opened no page which asked for it may be wrong, so it is not sent twice.
 */
static bool repeats_unproven_basic(const struct dialogue *dialogue)
{
    if (!dialogue->account || dialogue->account->witness_is_private ||
        dialogue->challenge.scheme != AUTH_BASIC)
        return false;
    VEC_EACH (offer, &dialogue->offers)
        if (offer->scheme != AUTH_BASIC)
            return false;
    return true;
}

static enum dialogue_turn hear_challenge(struct dialogue *dialogue, const struct response *response)
{
    read_offers(dialogue, response);
    bool was_answer = dialogue->is_asked || dialogue_is_bound(dialogue) || repeats_unproven_basic(dialogue);
    if (dialogue_bears_password(dialogue) && was_answer)
        return hear_refusal(dialogue);
    if (dialogue_is_bound(dialogue))
        return hear_handshake(dialogue);
    if (dialogue->account && !dialogue->account->has_worked)
        account_refuse(dialogue->account); /* no refusal, but a try */
    narrate_offers(dialogue);
    return answer_offers(dialogue);
}

static void learn_space(struct dialogue *dialogue, const struct response *response)
{
    bool has_next = dialogue->challenge.scheme == AUTH_DIGEST;
    str info_name = is_proxy(dialogue) ? S("Proxy-Authentication-Info") : S("Authentication-Info");
    str next = has_next ? auth_parameter(&dialogue->arena, headers_get(&response->headers, info_name),
                                         S("nextnonce"))
                        : S("");
    if (dialogue->is_asked || next.len) {
        struct challenge challenge = dialogue->is_asked ? dialogue->challenge : dialogue->space->challenge;
        challenge.nonce = next.len ? next : challenge.nonce;
        dialogue->space = guard_learn(dialogue->guard, dialogue->url, dialogue->rule, &challenge);
    }
    struct space *space = dialogue->space;
    if (!space || !dialogue_is_bound(dialogue))
        return;
    if (dialogue->stage == STAGE_HAS_TOKEN)
        space->uses_kerberos = bears(dialogue, HANDSHAKE_TICKET);
    space->rides += dialogue->stage == STAGE_RIDING;
    space->failed_rides += dialogue->was_turned_off_connection;
    dialogue->stage = STAGE_RIDING;
}

/* A server's error may have come before it looked at the password, and an open page never looks. */
static bool proves_password(const struct dialogue *dialogue, const struct response *response)
{
    if (dialogue->is_asked)
        return response->status < 500 && response->status != 429;
    return !dialogue->account->has_worked && response->status < 300 &&
           !str_eq(url_path(dialogue->url), S("/robots.txt"));
}

static void hear_answer(struct dialogue *dialogue, const struct response *response)
{
    if (!dialogue->rule || bears(dialogue, HANDSHAKE_OPENING))
        return;
    dialogue->is_granted = true;
    if (!dialogue->account) {
        if (dialogue->guard->learns && response->status < 500)
            dialogue->guard->learned_line = dialogue->rule;
        return;
    }
    if (proves_password(dialogue, response)) {
        account_accept(dialogue->account, dialogue->is_repeatable ? dialogue->url : NULL, dialogue->is_asked);
        guard_standing(dialogue->guard, dialogue->account)->accepted |= dialogue->challenge.scheme;
        narrate_credential(dialogue, "accepts");
    }
    dialogue->is_granted = dialogue->account->has_worked;
    if (dialogue->is_granted && !dialogue->is_plain_login) {
        learn_space(dialogue, response);
        dialogue->is_asked &= !dialogue->space; /* a proxy hears further rounds */
    }
}

enum dialogue_turn dialogue_hear(struct dialogue *dialogue, const struct response *response,
                                 str channel_binding)
{
    if (!dialogue->guard)
        return DIALOGUE_OVER;
    dialogue->is_granted = false;
    if (response->status != (is_proxy(dialogue) ? 407 : 401)) {
        hear_answer(dialogue, response);
        return DIALOGUE_OVER;
    }
    dialogue->guard->channel_binding.len = 0;
    buf_add(&dialogue->guard->channel_binding, channel_binding);
    return hear_challenge(dialogue, response);
}
