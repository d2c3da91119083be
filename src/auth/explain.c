/* Says which credentials a URL would get, by asking the function that picks them. */
#include "auth/auth.h"
#include "auth/challenge.h"
#include "auth/rules.h"

/* A realm that no rule names. */
#define OTHER_REALM S("\1")

static void add_line(struct buf *out, const char *text, struct source_location place)
{
    buf_add(out, str_of(text));
    source_location_describe(out, place);
    buf_add_char(out, '\n');
}

static void explain_identity(const struct identity *identity, struct buf *out)
{
    const struct login_settings *login = &identity->login;
    VEC_EACH (header, &identity->headers) {
        buf_printf(out, "the header %.*s", STR_ARG(header->name));
        add_line(out, "", identity->location);
    }
    if (identity->bearer)
        add_line(out, "a bearer token", identity->location);
    if (identity->oauth2_token_url.href.len) {
        buf_printf(out, "an OAuth2 token for %.*s from ", STR_ARG(identity->user));
        add_line(out, identity->oauth2_token_url.href.ptr, identity->location);
    }
    if (identity->cookies.count)
        add_line(out, "the imported cookies that fit it", identity->location);
    if (identity->certificate.file) {
        buf_add(out, S("the client certificate "));
        add_line(out, identity->certificate.file, identity->location);
    }
    if (login->url.href.len) {
        buf_add(out, S("the session of a login at "));
        add_line(out, login->url.href.ptr, identity->location);
    } else if (identity_can_log_in(identity)) {
        add_line(out, "the session of a login form, if the site shows one", identity->location);
    }
}

/* The schemes in which the rule would win a challenge for its own realm. */
static unsigned schemes_won(const struct rule_set *set, const struct password_rule *rule,
                            struct question question)
{
    unsigned won = 0;
    for (question.scheme = 1; question.scheme & AUTH_ANY; question.scheme <<= 1) {
        bool has_realm = !auth_scheme_binds_connection(question.scheme);
        question.realm = !has_realm ? S("") : rule->realm.len ? rule->realm : OTHER_REALM;
        question.without_tickets = rule->password;
        if (rules_pick(set, &question) == rule)
            won |= question.scheme;
    }
    return won;
}

static void explain_answers(const struct rule_set *set, const struct password_rule *rule,
                            const struct question *question, struct buf *out)
{
    unsigned schemes = schemes_won(set, rule, *question);
    if (!schemes)
        return;
    rule_describe(out, rule);
    if (!url_is_http(question->url)) {
        buf_add(out, S(", for the FTP login\n"));
        return;
    }
    const char *separator = ", if asked for ";
    for (unsigned scheme = 1; scheme & AUTH_ANY; scheme <<= 1) {
        if (schemes & scheme) {
            buf_printf(out, "%s%s", separator, auth_scheme_name(scheme));
            separator = " or ";
        }
    }
    if (rule->realm.len)
        buf_printf(out, " with the realm \"%.*s\"", STR_ARG(rule->realm));
    buf_add_char(out, '\n');
}

static void explain_rules(const struct rule_set *set, const struct question *question, struct buf *out)
{
    const struct password_rule *unasked = url_is_http(question->url) ? rules_pick(set, question) : NULL;
    if (unasked) {
        rule_describe(out, unasked);
        buf_add(out, S(", as Basic without being asked\n"));
    }
    VEC_EACH (each, &set->rules) {
        const struct password_rule *rule = *each;
        if (rule->style != RULE_WEBMIRROR) {
            explain_answers(set, rule, question, out);
        } else if (rule != unasked && rule->password && rule_fits_url(rule, question->url, true)) {
            rule_describe(out, rule);
            buf_add(out, S(", after a 401 whose realm fits\n"));
        }
    }
}

void auth_explain(const struct settings *settings, const struct url *url, bool origin_crawled,
                  struct buf *out)
{
    struct arena arena = {0};
    size_t start = out->len;
    const struct identity *identity = auth_identity_for(&settings->auth, url);
    const struct proxy_rule *proxy = auth_proxy_for(&settings->auth, url);
    struct rule_set set = rules_for_origin(&arena, settings, url);
    if (url->scheme != SCHEME_GOPHER)
        explain_rules(&set, &(struct question){.url = url, .origin_crawled = origin_crawled}, out);
    if (identity && url_is_http(url))
        explain_identity(identity, out);
    if (out->len == start)
        buf_add(out, set.withholds_default
                         ? S("none: Nutch's default goes to this origin only if --trust names it\n")
                         : S("none\n"));
    if (proxy && rules_for_proxy(&arena, proxy).rules.count) {
        rule_describe(out, &proxy->login);
        buf_printf(out, ", for the proxy %s alone", proxy->address);
        add_line(out, "", proxy->location);
    }
    arena_release(&arena);
}
