/* How the login browser reaches the network, and what it may send there. */
#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/codec.h"
#include "base/file.h"
#include "fetch/browser/attempt.h"
#include "fetch/browser/tokens.h"

enum {
    PREDICT_NEVER = 2
};

static const struct proxy_rule *proxy_for_start(const struct login_attempt *attempt)
{
    const struct url *start = &attempt->start;
    VEC_EACH (rule, &attempt->options->settings->auth.proxies)
        if ((rule->schemes & (1U << start->scheme)) &&
            (!rule->url_pattern || regex_search(rule->url_pattern, start->href) == REGEX_MATCH))
            return rule;
    return NULL;
}

static void add_proxy_flags(struct arena *arena, const struct proxy_rule *rule, flag_list *flags)
{
    str address = str_of(rule->address);
    /* The browser always leaves names to a SOCKS proxy, and knows no socks5h scheme. */
    const char *scheme = str_take(&address, S("socks5h")) ? "socks5" : "";
    VEC_PUSH_IN(arena, flags, arena_printf(arena, "--proxy-server=%s%.*s", scheme, STR_ARG(address)));
    struct buf bypass = {0};
    buf_add(&bypass, S("--proxy-bypass-list=<-loopback>"));
    VEC_EACH (exception, &rule->exceptions) {
        str host = *exception;
        str_take(&host, S("."));
        buf_printf(&bypass, ";%.*s;*.%.*s", STR_ARG(host), STR_ARG(host));
    }
    VEC_PUSH_IN(arena, flags, arena_cstr(arena, buf_str(&bypass)));
    buf_release(&bypass);
}

/* In base64, as the browser's list of further authorities has them. */
static json_t *read_certificates(const char *path)
{
    json_t *certificates = json_array();
    BIO *file = BIO_new_file(path, "r");
    unsigned char *bytes = NULL;
    long size = 0;
    while (file && PEM_bytes_read_bio(&bytes, &size, NULL, PEM_STRING_X509, file, NULL, NULL)) {
        struct buf text = {0};
        base64_encode(&text, (str){(const char *)bytes, (size_t)size});
        json_array_append_new(certificates, json_from_text(buf_str(&text)));
        buf_release(&text);
        OPENSSL_free(bytes);
    }
    ERR_clear_error(); /* the end of the file, which libcurl would later take for its own error */
    BIO_free(file);
    return certificates;
}

/*
 * A sign-on comes back by a post from another site, which carries only cookies that are SameSite=None and
 * Secure. A site on plain http cannot set such, so its cookies go by the older rules, as in hallpass's jar.
 */
static json_t *hosts_with_older_cookies(struct login_attempt *attempt)
{
    if (attempt->start.scheme != SCHEME_HTTP)
        return json_object();
    const char *pattern = arena_printf(&attempt->arena, "%.*s,*", STR_ARG(url_host(&attempt->start)));
    return json_pack("{s{si}}", pattern, "setting", 1);
}

/* No offer to save the password, no look-up of it, no guessing at the next page. */
static bool write_preferences(struct login_attempt *attempt, const char *profile, struct error *error)
{
    const char *cacert = attempt->options->settings->network.cacert;
    json_t *profile_group =
        json_pack("{sb s{s{so}}}", "password_manager_leak_detection", 0, "content_settings", "exceptions",
                  "legacy_cookie_access", hosts_with_older_cookies(attempt));
    json_t *preferences = json_pack("{so sb}", "profile", profile_group, "credentials_enable_service", 0);
    json_object_set_new(preferences, "safebrowsing", json_pack("{sb}", "enabled", 0));
    json_object_set_new(preferences, "signin", json_pack("{sb}", "allowed_on_next_startup", 0));
    json_object_set_new(preferences, "net", json_pack("{si}", "network_prediction_options", PREDICT_NEVER));
    if (cacert)
        json_object_set_new(preferences, "certificates",
                            json_pack("{so}", "ca_certificates", read_certificates(cacert)));
    struct buf text = {0};
    json_append(&text, preferences);
    json_decref(preferences);
    const char *path = arena_printf(&attempt->arena, "%s/Default/Preferences", profile);
    bool ok = file_make_parents(path, error) && file_replace(path, buf_str(&text), 0600, error);
    buf_release(&text);
    return ok;
}

bool traffic_configure(struct login_attempt *attempt, const char *profile, flag_list *flags,
                       struct error *error)
{
    struct arena *arena = &attempt->arena;
    const struct network_settings *network = &attempt->options->settings->network;
    const struct proxy_rule *proxy = proxy_for_start(attempt);
    VEC_PUSH_IN(arena, flags, arena_printf(arena, "--user-agent=%s", network->user_agent));
    if (network->insecure)
        VEC_PUSH_IN(arena, flags, "--ignore-certificate-errors");
    if (proxy)
        add_proxy_flags(arena, proxy, flags);
    else
        VEC_PUSH_IN(arena, flags, "--no-proxy-server");
    return write_preferences(attempt, profile, error);
}

void traffic_watch(struct login_attempt *attempt)
{
    const struct proxy_rule *proxy = proxy_for_start(attempt);
    devtools_send(attempt->devtools, attempt->session, "Network.enable", NULL);
    /* A page from the cache would show the session as it once was. */
    devtools_send(attempt->devtools, attempt->session, "Network.setCacheDisabled",
                  json_pack("{sb}", "cacheDisabled", 1));
    if (attempt->options->identity->password || (proxy && proxy->login.password) ||
        attempt->attendance != ATTENDED)
        devtools_send(attempt->devtools, attempt->session, "Fetch.enable",
                      json_pack("{sb}", "handleAuthRequests", 1));
}

bool traffic_holds_password(str text, str password)
{
    struct buf decoded = {0}, quoted = {0};
    url_form_decode(&decoded, text);
    json_t *value = json_from_text(password);
    json_append(&quoted, value);
    json_decref(value);
    bool holds = str_find(text, password) != STR_NONE || str_find(buf_str(&decoded), password) != STR_NONE ||
                 str_find(text, (str){quoted.data + 1, quoted.len - 2}) != STR_NONE;
    buf_release(&decoded);
    buf_release(&quoted);
    return holds;
}

/* A form on a trusted page, or a redirect of its post, may still lead elsewhere. */
static bool would_leak(struct login_attempt *attempt, const json_t *request, const struct url *url)
{
    const struct identity *identity = attempt->options->identity;
    str password = secret_reveal(identity->password);
    if (!attempt->outcome.progress.sent_password || !password.len || identity_covers(identity, url))
        return false;
    return traffic_holds_password(json_text_at(request, "postData"), password) ||
           traffic_holds_password(url_query(url), password);
}

static void request_paused(struct login_attempt *attempt, json_t *params, const struct url *url)
{
    json_t *reply = json_pack("{sO}", "requestId", json_object_get(params, "requestId"));
    if (!url->href.len || !would_leak(attempt, json_object_get(params, "request"), url)) {
        devtools_send(attempt->devtools, attempt->session, "Fetch.continueRequest", reply);
        return;
    }
    json_object_set_new(reply, "errorReason", json_string("Aborted"));
    devtools_send(attempt->devtools, attempt->session, "Fetch.failRequest", reply);
    attempt_stall(attempt, "the login sends the password to %.*s, which gets it only with --trust %.*s",
                  STR_ARG(url_origin(url)), STR_ARG(url_origin(url)));
}

/* The rule of -u, if it is meant for this challenge. */
static const struct password_rule *rule_for_site(const struct login_attempt *attempt, const json_t *challenge,
                                                 const struct url *url)
{
    static const char *const names[] = {"negotiate", "ntlm", "digest",
                                        "basic"}; /* as enum auth_scheme's bits */
    const struct identity *identity = attempt->options->identity;
    unsigned scheme = 0;
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        scheme |= (unsigned)str_eq_nocase(json_text_at(challenge, "scheme"), str_of(names[i])) << i;
    VEC_EACH (rule, &attempt->options->settings->auth.rules)
        if (rule->within == identity && rule->password == identity->password && url->href.len &&
            identity_covers(identity, url) && (!rule->schemes || (rule->schemes & scheme)) &&
            (!rule->realm.len || str_eq(rule->realm, json_text_at(challenge, "realm"))))
            return rule;
    return NULL;
}

/* The browser remembers a password that works, so a second challenge means that it was refused. */
static json_t *answer_challenge(struct login_attempt *attempt, const json_t *challenge, const struct url *url)
{
    const struct proxy_rule *proxy = proxy_for_start(attempt);
    bool is_proxy = proxy && str_eq(json_text_at(challenge, "source"), S("Proxy"));
    const struct password_rule *rule = is_proxy ? &proxy->login : rule_for_site(attempt, challenge, url);
    bool *has_answered = is_proxy ? &attempt->answered_proxy : &attempt->answered_site;
    if (rule && rule->password && !*has_answered) {
        *has_answered = true;
        return json_pack("{ss so so}", "response", "ProvideCredentials", "username",
                         json_from_text(rule->user), "password",
                         json_from_text(secret_reveal(rule->password)));
    }
    attempt_stall(attempt, "%s %s; check %s", json_text_at(challenge, "origin").ptr,
                  *has_answered ? "refused the password" : "asks for a password",
                  is_proxy ? "--proxy-user" : "-u and --trust");
    return json_pack("{ss}", "response", attempt->attendance == ATTENDED ? "Default" : "CancelAuth");
}

static void challenged(struct login_attempt *attempt, json_t *params, const struct url *url)
{
    json_t *answer = answer_challenge(attempt, json_object_get(params, "authChallenge"), url);
    json_t *reply = json_pack("{sO so}", "requestId", json_object_get(params, "requestId"),
                              "authChallengeResponse", answer);
    devtools_send(attempt->devtools, attempt->session, "Fetch.continueWithAuth", reply);
}

static void load_began(struct login_attempt *attempt, json_t *params, const struct url *url)
{
    (void)url;
    str from = json_text_at(json_object_get(params, "redirectResponse"), "url");
    attempt->start_redirects |= str_eq(from, attempt->start.href);
    str password = secret_reveal(attempt->options->identity->password);
    if (password.len &&
        traffic_holds_password(json_text_at(json_object_get(params, "request"), "postData"), password))
        devtools_copy_id(attempt->password_request, params, "requestId");
    /* A worker's script has no loader, and its end is reported to the worker. */
    if (str_is_one_of(json_text_at(params, "type"), "Document XHR Fetch Script") &&
        json_text_at(params, "loaderId").len)
        json_object_set_new(attempt->loads, json_text_at(params, "requestId").ptr, json_null());
}

static void load_ended(struct login_attempt *attempt, json_t *params, const struct url *url)
{
    (void)url;
    json_object_del(attempt->loads, json_text_at(params, "requestId").ptr);
}

static void answer_arrived(void *context, json_t *result)
{
    (void)context;
    tokens_mask_received(json_text_at(result, "body"), true);
}

/* The page may keep its token under any name, but the site's answer says what it is. */
static void load_finished(struct login_attempt *attempt, json_t *params, const struct url *url)
{
    (void)url;
    if (str_eq(json_text_at(params, "requestId"), str_of(attempt->password_request)))
        devtools_call(attempt->devtools, attempt->session, "Network.getResponseBody",
                      json_pack("{ss}", "requestId", attempt->password_request), answer_arrived, attempt);
}

/* The requests of the page before are never reported to have ended. */
static void frame_navigated(struct login_attempt *attempt, json_t *params, const struct url *url)
{
    (void)url;
    if (!json_object_get(json_object_get(params, "frame"), "parentId"))
        json_object_clear(attempt->loads);
}

void traffic_handle_event(struct login_attempt *attempt, str method, json_t *params)
{
    static const struct {
        const char *methods;
        void (*handle)(struct login_attempt *attempt, json_t *params, const struct url *url);
    } handlers[] = {
        {"Fetch.requestPaused", request_paused},
        {"Fetch.authRequired", challenged},
        {"Network.requestWillBeSent", load_began},
        {"Network.responseReceived Network.loadingFailed", load_ended},
        {"Network.loadingFinished", load_finished},
        {"Page.frameNavigated", frame_navigated},
    };
    struct arena arena = {0};
    struct url url = {0};
    url_parse(&arena, json_text_at(json_object_get(params, "request"), "url"), NULL, &url, NULL);
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (str_is_one_of(method, handlers[i].methods))
            handlers[i].handle(attempt, params, &url);
    arena_release(&arena);
}
