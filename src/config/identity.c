#include "config/identity.h"

#include "config/formats/cookies.h"

static const struct {
    enum option_id given, needed;
} dependencies[] = {
    {OPTION_PASSWORD_FILE, OPTION_USER},
    {OPTION_PASSWORD_ENV, OPTION_USER},
    {OPTION_PASSWORD_COMMAND, OPTION_USER},
    {OPTION_OAUTH2_TOKEN_URL, OPTION_USER},
    {OPTION_LOGIN_DATA, OPTION_LOGIN_URL},
    {OPTION_KEY, OPTION_CERT},
    {OPTION_OAUTH2_SCOPE, OPTION_OAUTH2_TOKEN_URL},
};

/* Whether the header is more than a preference such as Accept-Language. */
static bool header_is_credential(str name)
{
    return !str_starts_nocase(name, S("Sec-")) && !str_starts_nocase(name, S("Accept")) &&
           !str_is_one_of(name,
                          "User-Agent Referer Origin From Host DNT Cache-Control Pragma Priority Connection "
                          "Content-Type Upgrade-Insecure-Requests X-Requested-With");
}

struct secret_field header_field(const struct value *header)
{
    if (!header_is_credential(header->name))
        return (struct secret_field){header->name, secret_new_unmasked(header->content)};
    size_t space = str_find_last(header->content, ' ');
    if (space != STR_NONE && str_ends_nocase(header->name, S("Authorization")))
        secret_new(str_skip(header->content, space + 1)); /* a server may echo the token without its scheme */
    return (struct secret_field){header->name, secret_new(header->content)};
}

bool options_have_credentials(const struct values *values)
{
    OPTION_EACH (option)
        if ((option->traits & CREDENTIAL) && values_has(values, option->id))
            return true;
    VALUE_EACH (header, values, OPTION_HEADER)
        if (header_is_credential(header->name))
            return true;
    return false;
}

static const struct secret *secret_of(const struct values *values, enum option_id id)
{
    const struct value *value = values_get(values, id);
    return value ? secret_new(value->written.text) : NULL;
}

static struct url url_of(const struct values *values, enum option_id id)
{
    const struct value *value = values_get(values, id);
    return value ? value->url : (struct url){0};
}

static bool add_headers(struct loader *loader, struct identity *identity, const struct values *values)
{
    VALUE_EACH (header, values, OPTION_HEADER) {
        if (header->url.href.len && !identity_covers(identity, &header->url))
            return refuse_written(
                loader, &header->written,
                "the request was copied from %.*s, which is not among the origins that get these "
                "credentials; copy one from the start URL's site, or name it with --trust",
                STR_ARG(url_origin(&header->url)));
        if (!str_eq_nocase(header->name, S("Cookie"))) {
            VEC_PUSH_IN(loader->arena, &identity->headers, header_field(header));
            identity->headers_are_credentials |= header_is_credential(header->name);
        } else if (!cookies_from_header(loader, identity, header)) {
            return false;
        }
    }
    return true;
}

static void fill_login(struct loader *loader, struct login_settings *login, const struct values *values)
{
    login->url = url_of(values, OPTION_LOGIN_URL);
    login->form = str_of(values_text(values, OPTION_LOGIN_FORM));
    VALUE_EACH (field, values, OPTION_LOGIN_FIELD)
        VEC_PUSH_IN(loader->arena, &login->fields,
                    (struct secret_field){field->name, secret_new(field->content)});
    login->data = secret_of(values, OPTION_LOGIN_DATA);
    if (secret_of(values, OPTION_TOTP_SECRET)) {
        login->totp_key = secret_new(values_get(values, OPTION_TOTP_SECRET)->content);
        login->totp_format = values_get(values, OPTION_TOTP_SECRET)->totp_format;
    }
    login->session_timeout = values_seconds(values, OPTION_SESSION_TIMEOUT);
    login->logged_out_url = values_regex(values, OPTION_LOGGED_OUT_URL);
    login->logged_out_text = values_regex(values, OPTION_LOGGED_OUT_TEXT);
    login->logged_in_text = values_regex(values, OPTION_LOGGED_IN_TEXT);
    login->password_in_url = values_flag(values, OPTION_PASSWORD_IN_URL);
    login->every_request = values_flag(values, OPTION_LOGIN_EVERY_REQUEST);
    login->profile = values_text(values, OPTION_PROFILE);
    login->in_browser = values_flag(values, OPTION_BROWSER) || login->profile;
}

static bool check_dependencies(struct loader *loader, const struct values *values)
{
    for (size_t i = 0; i < COUNT_OF(dependencies); i++) {
        const struct value *given = values_get(values, dependencies[i].given);
        const struct option *needed = &options[dependencies[i].needed];
        if (given && !values_has(values, needed->id))
            return refuse_written(loader, &given->written, "needs %s too",
                                  given->written.location.file ? needed->name : needed->long_form);
    }
    return true;
}

bool identity_fill(struct loader *loader, struct identity *identity, const struct values *values)
{
    if (!check_dependencies(loader, values))
        return false;
    str user = str_of(values_text(values, OPTION_USER));
    identity->user = arena_str(loader->arena, str_next(&user, ':'));
    identity->oauth2_token_url = url_of(values, OPTION_OAUTH2_TOKEN_URL);
    identity->oauth2_scope = str_of(values_text(values, OPTION_OAUTH2_SCOPE));
    if (identity->oauth2_token_url.href.len)
        loader_name_origin(loader, &identity->oauth2_token_url, false);
    else
        identity->bearer = secret_of(values, OPTION_BEARER);
    identity->certificate.file = values_text(values, OPTION_CERT);
    identity->certificate.key_file = values_text(values, OPTION_KEY);
    identity->certificate.passphrase = secret_of(values, OPTION_KEY_PASSWORD);
    fill_login(loader, &identity->login, values);
    VALUE_EACH (file, values, OPTION_COOKIES)
        if (!cookies_import(loader, identity, &file->written))
            return false;
    return add_headers(loader, identity, values);
}
