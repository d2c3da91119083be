/* What a dialogue makes of each response and each token. */
#include "auth/denial.h"
#include "auth/dialogue_private.h"
#include "base/codec.h"

enum {
    MOST_STALE_NONCES = 8
};

static enum dialogue_turn denied(const struct dialogue *dialogue)
{
    return dialogue_is_with_proxy(dialogue) && !dialogue->guard->has_let_through ? DIALOGUE_LOCKED
                                                                                 : DIALOGUE_DENIED;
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
    struct account *account = keyring_account(guard->keyring, rule, dialogue_is_with_proxy(dialogue));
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
    dialogue_adopt(dialogue, best_rule, best);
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
        dialogue_adopt(dialogue, NULL, &(struct challenge){0}); /* to learn what else the guard offers */
        return DIALOGUE_GOES_ON;
    }
    bool tickets_ran_out = !dialogue->rule->password && dialogue->space && dialogue->space->uses_kerberos;
    enum dialogue_turn turn = answer_offers(dialogue);
    return turn == DIALOGUE_DENIED && tickets_ran_out ? DIALOGUE_LOCKED : turn;
}

/* A challenge to a round of NTLM or Negotiate that bore no password. */
static enum dialogue_turn hear_handshake(struct dialogue *dialogue)
{
    const struct challenge *next =
        dialogue_has_token(dialogue, HANDSHAKE_OPENING) ? follow_up(dialogue) : NULL;
    if (next && !dialogue->handshake.input.len && base64_decode(&dialogue->handshake.input, next->token)) {
        dialogue->stage = STAGE_NEEDS_TOKEN;
        return DIALOGUE_GOES_ON;
    }
    if (dialogue->stage == STAGE_RIDING)
        dialogue->was_turned_off_connection = true;
    else if (dialogue->is_asked && dialogue_has_token(dialogue, HANDSHAKE_TICKET))
        dialogue->without_kerberos = true;
    else if (dialogue->is_asked)
        dialogue->failed_schemes |= dialogue->challenge.scheme;
    return answer_offers(dialogue);
}

static void read_offers(struct dialogue *dialogue, const struct response *response)
{
    str name = dialogue_is_with_proxy(dialogue) ? S("Proxy-Authenticate") : S("WWW-Authenticate");
    challenge_list offers = {0};
    VEC_EACH (header, &response->headers)
        if (str_eq_nocase(header->name, name))
            challenges_parse(&dialogue->arena, arena_str(&dialogue->arena, header->value), &offers);
    dialogue->offers = offers;
}

/* A --preemptive password that has opened no page which asked for it may be wrong, so it goes only once. */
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
    str info_name =
        dialogue_is_with_proxy(dialogue) ? S("Proxy-Authentication-Info") : S("Authentication-Info");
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
        space->uses_kerberos = dialogue_has_token(dialogue, HANDSHAKE_TICKET);
    space->rides += dialogue->stage == STAGE_RIDING;
    space->failed_rides += dialogue->was_turned_off_connection;
    dialogue->stage = STAGE_RIDING;
}

static bool is_robots_txt(const struct dialogue *dialogue)
{
    return str_eq(url_path(dialogue->url), S("/robots.txt"));
}

/* A server's error may have come before it looked at the password, and an open page never looks. */
static bool proves_password(const struct dialogue *dialogue, const struct response *response)
{
    if (dialogue->is_asked)
        return response->status < 500 && response->status != 429;
    return !dialogue->account->is_proven && response->status < 300 && !is_robots_txt(dialogue);
}

/* Some servers answer a wrong password with 403, and count it. */
static bool may_hide_refusal(const struct dialogue *dialogue, const struct response *response)
{
    return response->status == 403 && dialogue->is_asked && !dialogue->account->has_worked &&
           dialogue->rule->password && !dialogue_is_with_proxy(dialogue);
}

static void hear_answer(struct dialogue *dialogue, const struct response *response)
{
    if (!dialogue->rule || dialogue_has_token(dialogue, HANDSHAKE_OPENING))
        return;
    dialogue->is_granted = true;
    if (!dialogue->account) {
        if (dialogue->guard->learns && response->status < 500)
            dialogue->guard->learned_line = dialogue->rule;
        return;
    }
    if (may_hide_refusal(dialogue, response)) {
        if (!is_robots_txt(dialogue))
            account_refuse(dialogue->account);
        return;
    }
    if (proves_password(dialogue, response)) {
        if (dialogue->is_asked || !dialogue->account->has_worked)
            narrate_credential(dialogue, "accepts");
        account_accept(dialogue->account, dialogue->is_repeatable ? dialogue->url : NULL, dialogue->is_asked);
        guard_standing(dialogue->guard, dialogue->account)->accepted |= dialogue->challenge.scheme;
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
    if (response->status != (dialogue_is_with_proxy(dialogue) ? 407 : 401)) {
        dialogue->guard->has_let_through = true;
        hear_answer(dialogue, response);
        return DIALOGUE_OVER;
    }
    dialogue->guard->channel_binding.len = 0;
    buf_add(&dialogue->guard->channel_binding, channel_binding);
    return hear_challenge(dialogue, response);
}
