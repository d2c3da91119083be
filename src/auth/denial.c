#include "auth/denial.h"

#include "auth/dialogue_private.h"

static const char *party(const struct dialogue *dialogue)
{
    return dialogue_is_with_proxy(dialogue) ? "the proxy" : "the server";
}

static void keep_denial(struct dialogue *dialogue, struct buf *text)
{
    dialogue->denial = arena_str(&dialogue->arena, buf_str(text));
    buf_release(text);
}

static void describe_offers(const struct dialogue *dialogue, struct buf *out)
{
    buf_printf(out, "%s ", party(dialogue));
    if (dialogue->is_plain_login) {
        buf_add(out, S("asks for a login"));
    } else if (!dialogue->offers.count) {
        buf_printf(out, "answered %d without a challenge that can be read",
                   dialogue_is_with_proxy(dialogue) ? 407 : 401);
    } else {
        buf_add(out, S("asks for "));
        challenges_describe(out, &dialogue->offers);
    }
}

static bool offers_known_scheme(const struct dialogue *dialogue)
{
    VEC_EACH (offer, &dialogue->offers)
        if (offer->scheme && (offer->scheme != AUTH_DIGEST || digest_strength(offer)))
            return true;
    return dialogue->is_plain_login;
}

static bool has_refused_before(const struct guard *guard)
{
    VEC_EACH (standing, &guard->standings)
        if (standing->refused)
            return true;
    return false;
}

static const char *way_out(const struct dialogue *dialogue)
{
    const struct rule_set *set = &dialogue->guard->rules;
    if (!offers_known_scheme(dialogue))
        return set->is_proxy ? "hallpass answers Basic, Digest, NTLM and Negotiate"
                             : "no password answers that; a valid token goes with --bearer or -H, and a "
                               "browser's session with --cookies";
    if (dialogue->failed_schemes)
        return "it broke off the handshake; --auth-scheme chooses another scheme, and --negotiate a Kerberos "
               "ticket";
    if (dialogue->without_kerberos)
        return "it refused the Kerberos ticket; check it with klist, and that the URL has the host's real "
               "name";
    if (has_refused_before(dialogue->guard))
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

void deny_unanswerable(struct dialogue *dialogue)
{
    struct buf text = {0};
    describe_offers(dialogue, &text);
    if (dialogue->obstacle.len)
        buf_printf(&text, ", but %.*s", STR_ARG(dialogue->obstacle));
    else
        buf_printf(&text, "; %s", way_out(dialogue));
    keep_denial(dialogue, &text);
}

static void describe_credential(const struct dialogue *dialogue, struct buf *out)
{
    rule_describe(out, dialogue->rule);
    if (dialogue->is_plain_login)
        return;
    buf_printf(out, " for %s", auth_scheme_name(dialogue->challenge.scheme));
    if (dialogue->challenge.realm.len)
        buf_printf(out, " (realm \"%.*s\")", STR_ARG(str_head(dialogue->challenge.realm, 80)));
}

static const char *password_advice(const struct dialogue *dialogue)
{
    if (dialogue_is_with_proxy(dialogue))
        return "check --proxy-user";
    if (dialogue->rule->style != RULE_NATIVE)
        return "check the name and the password";
    if (dialogue_is_bound(dialogue) && str_find_char(dialogue->rule->user, '\\') == STR_NONE)
        return "check the password, and whether it wants -u 'DOMAIN\\name'";
    return "check the name (-u) and the password";
}

void deny_refused(struct dialogue *dialogue)
{
    struct buf text = {0};
    buf_printf(&text, "%s refused ", party(dialogue));
    describe_credential(dialogue, &text);
    buf_printf(&text, "; %s",
               dialogue->account->has_worked ? "it opens other pages, so this one is closed to that user"
                                             : password_advice(dialogue));
    keep_denial(dialogue, &text);
}

void deny_account(struct dialogue *dialogue)
{
    struct buf text = {0};
    describe_credential(dialogue, &text);
    if (dialogue->account->is_lost)
        buf_printf(&text,
                   " worked before, and %s now refuses it; if it was changed, the same command with "
                   "the new one resumes",
                   party(dialogue));
    else
        buf_printf(&text, " was refused %d times, and more tries could lock the account; %s", ACCOUNT_TRIES,
                   password_advice(dialogue));
    keep_denial(dialogue, &text);
}

void narrate_offers(const struct dialogue *dialogue)
{
    if (!dialogue->narrate)
        return;
    struct buf line = {0};
    buf_printf(&line, "%s: ", dialogue->url->href.ptr);
    describe_offers(dialogue, &line);
    dialogue->narrate(dialogue->context, buf_str(&line));
    buf_release(&line);
}

void narrate_credential(const struct dialogue *dialogue, const char *event)
{
    if (!dialogue->narrate)
        return;
    struct buf line = {0};
    buf_printf(&line, "%s %s ", party(dialogue), event);
    describe_credential(dialogue, &line);
    dialogue->narrate(dialogue->context, buf_str(&line));
    buf_release(&line);
}
