#include "config/proxies.h"

#include "config/passwords.h"

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
    SOCKS_PORT = 1080,
};

static bool names_port(str address)
{
    size_t at = str_find_last(address, '@');
    str rest = str_skip(address, at == STR_NONE ? 0 : at);
    str host = str_next(&rest, '/');
    size_t colon = str_find_last(host, ':');
    uint64_t port = 0;
    return colon != STR_NONE && str_to_u64(str_skip(host, colon + 1), &port);
}

static bool parse_address(struct loader *loader, str text, unsigned usual_port, struct proxy_rule *rule)
{
    char *scheme = arena_cstr(loader->arena,
                              scheme_prefix(text).len ? str_head(text, str_find_char(text, ':')) : S("http"));
    for (char *c = scheme; *c; c++)
        *c = ascii_lower(*c);
    if (!str_is_one_of(str_of(scheme), "http https socks5 socks5h"))
        return refuse(
            loader,
            "a proxy's scheme is http, https, socks5 or socks5h, as in http://proxy.example.org:3128");
    str address = str_skip(text, scheme_prefix(text).len);
    struct url url;
    struct url_extras extras;
    if (!url_as_typed(loader, address, "http", &url, &extras))
        return refuse(loader,
                      "write a proxy as http://proxy.example.org:3128, and its login with --proxy-user");
    if (strcmp(scheme, "http") != 0)
        usual_port = strcmp(scheme, "https") == 0 ? HTTPS_PORT : SOCKS_PORT;
    rule->address = arena_printf(loader->arena, "%s://%.*s:%u", scheme, STR_ARG(url_host(&url)),
                                 names_port(address) ? url.port : usual_port);
    return password_from_userinfo(loader, &extras, &rule->login.user, &rule->login.password);
}

struct proxy_rule *proxies_add(struct loader *loader, const struct written *written, unsigned schemes,
                               unsigned usual_port)
{
    struct proxy_rule rule = {
        .location = written->location, .schemes = schemes, .login.location = written->location};
    if (!parse_address(loader, str_trim(written->text), usual_port, &rule)) {
        blame(loader, written);
        return NULL;
    }
    VEC_PUSH_IN(loader->arena, &loader->settings->auth.proxies, rule);
    return VEC_LAST(&loader->settings->auth.proxies);
}

void proxy_add_exceptions(struct loader *loader, struct proxy_rule *rule, str list)
{
    while (list.len) {
        str item = str_next(&list, ',');
        for (str host; (host = str_next_word(&item)).len;)
            VEC_PUSH_IN(loader->arena, &rule->exceptions, arena_str(loader->arena, host));
    }
}

/* The first of the space-separated `names` that has a value. */
static struct written variable_among(struct loader *loader, const char *names)
{
    struct written written = {.layer = LAYER_ENVIRONMENT};
    for (str rest = str_of(names); rest.len && !written.text.len;) {
        written.name = arena_cstr(loader->arena, str_next_word(&rest));
        written.text = str_trim(str_of(getenv(written.name)));
    }
    return written;
}

static bool add_from_environment(struct loader *loader)
{
    /* Not HTTP_PROXY: under CGI, any client can set that with a Proxy header. */
    static const struct {
        const char *names;
        unsigned schemes;
    } variables[] = {
        {"http_proxy", 1U << SCHEME_HTTP},
        {"https_proxy HTTPS_PROXY", 1U << SCHEME_HTTPS},
        {"ftp_proxy FTP_PROXY", FTP_SCHEMES},
        {"all_proxy ALL_PROXY", ALL_SCHEMES},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        struct written written = variable_among(loader, variables[i].names);
        if (!written.text.len)
            continue;
        struct proxy_rule *rule = proxies_add(loader, &written, variables[i].schemes, HTTP_PORT);
        if (!rule)
            return false;
        proxy_add_exceptions(loader, rule, variable_among(loader, "no_proxy NO_PROXY").text);
    }
    return true;
}

static bool complete_logins(struct loader *loader)
{
    const struct value *user = values_get(&loader->values, OPTION_PROXY_USER);
    const struct secret *password = NULL;
    str name = user ? password_split(user->written.text, &password) : S("");
    if (user && !loader->settings->auth.proxies.count)
        warn_at(user->written.location, "%s has no effect without --proxy or a proxy variable",
                user->written.name);
    VEC_EACH (rule, &loader->settings->auth.proxies) {
        if (name.len && !password &&
            !(password = password_ask(loader, name, str_of(rule->address), "write it as NAME:PASSWORD")))
            return blame(loader, &user->written);
        if (name.len) {
            rule->login.user = name;
            rule->login.password = password;
        } else if (rule->login.user.len && !rule->login.password) {
            rule->login.password = secret_new(S(""));
        }
        /* curl's way to ask for Kerberos is a proxy user of ":". */
        rule->login.from_ticket_cache =
            !rule->login.user.len && (user || values_flag(&loader->values, OPTION_NEGOTIATE));
    }
    return true;
}

bool proxies_complete(struct loader *loader)
{
    const struct value *proxy = values_get(&loader->values, OPTION_PROXY);
    if (proxy)
        loader->settings->auth.proxies.count = 0;
    if (proxy && proxy->written.text.len && !proxies_add(loader, &proxy->written, ALL_SCHEMES, HTTP_PORT))
        return false;
    if (!proxy && !loader->settings->auth.proxies.count && !add_from_environment(loader))
        return false;
    return complete_logins(loader);
}
