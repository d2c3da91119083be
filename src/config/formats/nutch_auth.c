/* Nutch's httpclient-auth.xml. */
#include "config/formats/nutch.h"
#include "config/formats/xml.h"
#include "config/identity.h"

#define FORM_ATTRIBUTES \
    "authMethod loginUrl loginFormId loginRedirect origin sessionTimeout failureUrl failurePattern " \
    "username password"

struct auth_file {
    struct loader *loader;
    struct map scopes; /* to the element that last defined each */
};

static struct written attribute(const struct xml_element *element, const char *name)
{
    return (struct written){LAYER_IMPORTED, element->location, name, xml_attribute(element, name)};
}

/* A mistyped `realm` or `port` would widen the scope. */
static bool check_attributes(struct loader *loader, const struct xml_element *element, const char *known)
{
    VEC_EACH (found, &element->attributes) {
        if (str_is_one_of(found->name, known))
            continue;
        struct suggestion suggestion = {.typed = found->name};
        suggestion_offer_all(&suggestion, known);
        return refuse_at(
            loader, element->location, "<%s> has no attribute '%s'%s", element->name, found->name.ptr,
            advice_from(loader, &suggestion, arena_printf(loader->arena, "; it has: %s", known)));
    }
    return true;
}

static void warn_unknown(const struct xml_element *element, const char *expected)
{
    warn_at(element->location, "<%s> is ignored; expected %s", element->name, expected);
}

static bool read_server(struct loader *loader, const struct xml_element *scope, struct password_rule *rule)
{
    str host = str_trim(xml_attribute(scope, "host")), port = str_trim(xml_attribute(scope, "port"));
    if (!host.len)
        return refuse_at(loader, scope->location, "<authscope> needs a host; for any host, use <default/>");
    struct url url;
    size_t colon = str_find_last(host, ':');
    bool has_port = colon != STR_NONE && !str_ends(host, S("]"));
    if (has_port || strpbrk(host.ptr, "/@*?#") || !url_as_typed(loader, host, "http", &url, NULL))
        return refuse_at(loader, scope->location,
                         "host takes a host name alone, as host=\"example.org\" port=\"8080\"");
    rule->host = url_host(&url);
    uint64_t number = 0;
    if (port.len && (!str_to_u64(port, &number) || number == 0 || number > UINT16_MAX))
        return refuse_at(loader, scope->location, "port '%.*s' is not a number from 1 to 65535",
                         STR_ARG(port));
    if (!port.len)
        warn_at(scope->location, "<authscope> has no port, so it covers every port of %.*s",
                STR_ARG(rule->host));
    rule->port = (uint16_t)number;
    return true;
}

static void warn_if_repeated(struct auth_file *file, const struct xml_element *scope,
                             const struct password_rule *rule)
{
    const char *key = arena_printf(file->loader->arena, "%.*s %u %u %.*s", STR_ARG(rule->host), rule->port,
                                   rule->schemes, STR_ARG(rule->realm));
    struct map_slot *slot = map_put(&file->scopes, str_of(key));
    const struct xml_element *earlier = slot->value;
    if (earlier)
        warn_at(scope->location, "this scope is the same as that on line %u, and replaces it",
                earlier->location.line);
    slot->value = (void *)scope;
}

static bool add_scope(struct auth_file *file, const struct xml_element *scope, struct password_rule rule)
{
    struct loader *loader = file->loader;
    bool is_default = xml_is(scope, "default");
    if (!check_attributes(loader, scope, is_default ? "realm scheme" : "host port realm scheme") ||
        (!is_default && !read_server(loader, scope, &rule)))
        return false;
    struct written scheme = attribute(scope, "scheme");
    struct value schemes = {0};
    if (scheme.text.len && !value_parse(loader, OPTION_AUTH_SCHEME, scheme, &schemes))
        return false;
    rule.style = is_default ? RULE_NUTCH_DEFAULT : RULE_NUTCH_SCOPE;
    rule.location = scope->location;
    rule.realm = xml_attribute(scope, "realm");
    rule.schemes = (unsigned)schemes.number;
    warn_if_repeated(file, scope, &rule);
    VEC_PUSH_IN(loader->arena, &loader->settings->auth.rules, rule);
    return true;
}

static bool read_password(struct auth_file *file, const struct xml_element *credentials)
{
    struct loader *loader = file->loader;
    if (!check_attributes(loader, credentials, "username password authMethod"))
        return false;
    struct password_rule rule = {.user = xml_attribute(credentials, "username"),
                                 .password = secret_new(xml_attribute(credentials, "password"))};
    if (!rule.user.len || has_control_character(rule.user))
        return refuse_at(loader, credentials->location,
                         "<credentials> needs a username, without control characters");
    if (!credentials->children.count)
        warn_at(credentials->location,
                "these credentials are never used; give them an <authscope> or <default/>");
    VEC_EACH (child, &credentials->children) {
        if (!xml_is(*child, "default") && !xml_is(*child, "authscope"))
            warn_unknown(*child, "<authscope> or <default>");
        else if (!add_scope(file, *child, rule))
            return false;
    }
    return true;
}

static bool add_field(struct loader *loader, const struct xml_element *field, struct login_settings *login)
{
    str name = xml_attribute(field, "name"), value = xml_attribute(field, "value");
    if (!name.len)
        return true;
    if (xml_is(field->parent, "loginPostData")) {
        VEC_PUSH_IN(loader->arena, &login->fields, (struct secret_field){name, secret_new(value)});
    } else if (xml_is(field->parent, "removedFormFields")) {
        VEC_PUSH_IN(loader->arena, &login->removed_fields, name);
    } else {
        struct written written = {LAYER_IMPORTED, field->location, "field",
                                  str_of(arena_printf(loader->arena, "%s: %s", name.ptr, value.ptr))};
        struct value header;
        if (!value_parse(loader, OPTION_HEADER, written, &header))
            return false;
        VEC_PUSH_IN(loader->arena, &login->headers, header_field(&header));
    }
    return true;
}

static bool read_fields(struct loader *loader, const struct xml_element *credentials,
                        struct login_settings *login)
{
    VEC_EACH (list, &credentials->children) {
        if (xml_is(*list, "loginCookie"))
            warn_unused(loader, (*list)->location, S("loginCookie"));
        else if (!str_is_one_of(str_of((*list)->name),
                                "loginPostData additionalPostHeaders removedFormFields"))
            warn_unknown(*list, "<loginPostData>, <additionalPostHeaders> or <removedFormFields>");
        else
            VEC_EACH (field, &(*list)->children)
                if (!check_attributes(loader, *field, "name value") || !add_field(loader, *field, login))
                    return false;
    }
    return login->fields.count ||
           refuse_at(loader, credentials->location, "formAuth needs <loginPostData> with the fields to post");
}

/* Without a form to read, the fields are the whole body. */
static bool post_directly(struct loader *loader, struct site_options *site)
{
    struct login_settings *login = &site->given.login;
    struct buf body = {0};
    VEC_EACH (field, &login->fields) {
        if (body.len)
            buf_add_char(&body, '&');
        url_form_encode(&body, field->name);
        buf_add_char(&body, '=');
        url_form_encode(&body, secret_reveal(field->value));
    }
    login->fields.count = 0;
    struct written data = {LAYER_IMPORTED, site->given.location, "loginPostData", buf_str(&body)};
    bool ok = values_set(loader, &site->values, OPTION_LOGIN_DATA, data);
    buf_release(&body);
    return ok;
}

static bool read_form_options(struct loader *loader, const struct xml_element *credentials,
                              struct values *values)
{
    static const struct {
        const char *name;
        enum option_id option;
    } equivalents[] = {
        {"loginUrl", OPTION_LOGIN_URL},
        {"loginFormId", OPTION_LOGIN_FORM},
        {"sessionTimeout", OPTION_SESSION_TIMEOUT},
        {"failureUrl", OPTION_LOGGED_OUT_URL},
        {"failurePattern", OPTION_LOGGED_OUT_TEXT},
    };
    for (size_t i = 0; i < COUNT_OF(equivalents); i++) {
        struct written written = attribute(credentials, equivalents[i].name);
        if (written.text.len && !values_set(loader, values, equivalents[i].option, written))
            return false;
    }
    return values_has(values, OPTION_LOGIN_URL) ||
           refuse_at(loader, credentials->location, "formAuth needs a loginUrl");
}

static bool read_form(struct loader *loader, const struct xml_element *credentials)
{
    struct values values = {0};
    if (!check_attributes(loader, credentials, FORM_ATTRIBUTES) ||
        !read_form_options(loader, credentials, &values))
        return false;
    if (str_eq_nocase(xml_attribute(credentials, "loginRedirect"), S("false")))
        warn_unused(loader, credentials->location, S("loginRedirect"));
    struct value origin = *values_get(&values, OPTION_LOGIN_URL);
    struct written named = attribute(credentials, "origin");
    if (named.text.len && !value_parse(loader, OPTION_HOST, named, &origin))
        return false;
    struct site_options *site = loader_add_site(loader, &origin.url, credentials->location);
    if (!site)
        return false;
    site->values = values;
    site->borrows = true;
    return read_fields(loader, credentials, &site->given.login) &&
           (values_has(&values, OPTION_LOGIN_FORM) || post_directly(loader, site));
}

static bool read_entry(struct auth_file *file, const struct xml_element *entry)
{
    str method = xml_attribute(entry, "authMethod");
    if (!xml_is(entry, "credentials")) {
        warn_unknown(entry, "<credentials>");
        return true;
    }
    if (method.len && !str_eq_nocase(method, S("formAuth")))
        return refuse_at(file->loader, entry->location,
                         "authMethod can only be formAuth; leave it out for Basic, Digest and NTLM");
    return method.len ? read_form(file->loader, entry) : read_password(file, entry);
}

bool nutch_auth_read(struct loader *loader, const struct written *file)
{
    const struct xml_element *root = xml_read(loader, file->text.ptr, file, "auth-configuration");
    if (!root)
        return false;
    struct auth_file reading = {.loader = loader};
    bool ok = true;
    VEC_EACH (entry, &root->children)
        ok = ok && read_entry(&reading, *entry);
    map_release(&reading.scopes);
    return ok;
}
