/* The conf folder, and its nutch-site.xml. */
#include "config/formats/nutch.h"

#include <unistd.h>

#include "config/formats/xml.h"
#include "config/proxies.h"

enum {
    PROXY_PORT = 8080
};

struct conf {
    struct loader *loader;
    const struct written *folder;
    const struct xml_element *site; /* NULL without a nutch-site.xml */
};

/* The last one of that name. Its text is empty if it is not set. */
static struct written property(const struct conf *conf, const char *name)
{
    struct written found = {.layer = LAYER_IMPORTED, .name = name, .text = S("")};
    if (!conf->site)
        return found;
    VEC_EACH (element, &conf->site->children) {
        if (xml_is(*element, "property") && str_eq_nocase(xml_child_text(*element, "name"), str_of(name))) {
            found.text = xml_child_text(*element, "value");
            found.location = (*element)->location;
        }
    }
    return found;
}

static bool set_option(const struct conf *conf, enum option_id id, struct written written)
{
    return !written.text.len || values_set(conf->loader, &conf->loader->values, id, written);
}

static const char *path_in(const struct conf *conf, str name)
{
    if (str_starts(name, S("/")))
        return arena_cstr(conf->loader->arena, name);
    return arena_printf(conf->loader->arena, "%s/%.*s", conf->folder->text.ptr, STR_ARG(name));
}

/* A file that a property names must be there; the usual one need not. */
static bool set_file(const struct conf *conf, enum option_id id, const char *name, str usual)
{
    struct written file = property(conf, name);
    bool is_named = file.text.len > 0;
    file.text = str_of(path_in(conf, is_named ? file.text : usual));
    return (!is_named && access(file.text.ptr, F_OK) != 0) || set_option(conf, id, file);
}

static bool set_limits(const struct conf *conf)
{
    struct written timeout = property(conf, "http.timeout"), limit = property(conf, "http.content.limit");
    uint64_t milliseconds = 0;
    if (timeout.text.len && !str_to_u64(timeout.text, &milliseconds))
        return refuse_written(conf->loader, &timeout, "'%.*s' is not a number of milliseconds",
                              STR_ARG(timeout.text));
    timeout.text =
        milliseconds ? str_of(arena_printf(conf->loader->arena, "%.3f", (double)milliseconds / 1000)) : S("");
    return set_option(conf, OPTION_TIMEOUT, timeout) &&
           (str_starts(limit.text, S("-")) || set_option(conf, OPTION_MAX_SIZE, limit)) &&
           set_option(conf, OPTION_DELAY, property(conf, "fetcher.server.delay"));
}

static bool add_proxy(const struct conf *conf)
{
    struct written address = property(conf, "http.proxy.host"), port = property(conf, "http.proxy.port");
    if (!address.text.len)
        return true;
    uint64_t number = PROXY_PORT;
    if (port.text.len && (!str_to_u64(port.text, &number) || number == 0 || number > UINT16_MAX))
        return refuse_written(conf->loader, &port, "'%.*s' is not a port number", STR_ARG(port.text));
    struct proxy_rule *rule = proxies_add(conf->loader, &address, WEB_SCHEMES, (unsigned)number);
    if (!rule)
        return false;
    proxy_add_exceptions(conf->loader, rule, property(conf, "http.proxy.exception.list").text);
    str user = property(conf, "http.proxy.username").text;
    if (user.len) {
        rule->login.user = user;
        rule->login.password = secret_new(property(conf, "http.proxy.password").text);
        rule->login.realm = property(conf, "http.proxy.realm").text;
        rule->login.style = RULE_NUTCH_SCOPE; /* by which the realm is NTLM's domain */
    }
    return true;
}

static bool read_conf(struct loader *loader, const struct written *folder)
{
    struct conf conf = {.loader = loader, .folder = folder};
    const char *site_path = path_in(&conf, S("nutch-site.xml"));
    if (access(site_path, F_OK) == 0 && !(conf.site = xml_read(loader, site_path, folder, "configuration")))
        return false;
    if (!set_file(&conf, OPTION_NUTCH_AUTH, "http.auth.file", S("httpclient-auth.xml")) ||
        !set_file(&conf, OPTION_NUTCH_URLFILTER, "urlfilter.regex.file", S("regex-urlfilter.txt")))
        return false;
    if (!conf.site && !values_has(&loader->values, OPTION_NUTCH_AUTH) &&
        !values_has(&loader->values, OPTION_NUTCH_URLFILTER))
        return refuse_written(loader, folder,
                              "%s holds no nutch-site.xml, httpclient-auth.xml or regex-urlfilter.txt; name "
                              "Nutch's conf folder",
                              folder->text.ptr);
    str workstation = property(&conf, "http.agent.host").text;
    loader->settings->auth.ntlm_workstation = workstation.len ? workstation.ptr : NULL;
    str agent = property(&conf, "http.agent.name").text;
    if (agent.len)
        loader->settings->network.robots_name = arena_cstr(loader->arena, agent);
    return set_option(&conf, OPTION_USER_AGENT, property(&conf, "http.agent.name")) && set_limits(&conf) &&
           add_proxy(&conf);
}

bool nutch_read(struct loader *loader)
{
    return values_read_file(loader, OPTION_NUTCH_CONF, read_conf) &&
           values_read_file(loader, OPTION_NUTCH_URLFILTER, nutch_filter_read) &&
           values_read_file(loader, OPTION_NUTCH_AUTH, nutch_auth_read);
}
