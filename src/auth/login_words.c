#include "auth/login_words.h"

#include "keywords/login.h"

static const char provider_segments[] =
    "sso saml saml2 oauth oauth2 oidc openid openid-connect idp adfs cas auth "
    "authn authorize authenticate authentication login-actions session "
    "sessions j_security_check login_check";
static const char provider_parameters[] = "SAMLRequest RelayState AuthState wtrealm redirect_uri openid.mode";

bool mentions(str text, const char *parts)
{
    for (str rest = str_of(parts); rest.len && text.len;)
        if (str_find_nocase(text, str_next(&rest, ' ')) != STR_NONE)
            return true;
    return false;
}

static bool is_capital(char c)
{
    return c != ascii_lower(c);
}

static bool begins_word(str text, size_t at)
{
    return at == 0 || !ascii_is_alpha(text.ptr[at - 1]) || ascii_is_digit(text.ptr[at]) ||
           (is_capital(text.ptr[at]) && !is_capital(text.ptr[at - 1]));
}

bool mentions_word(str text, const char *parts)
{
    for (size_t at = 0; at < text.len; at++)
        for (str rest = str_of(parts); rest.len && begins_word(text, at);)
            if (str_starts_nocase(str_skip(text, at), str_next(&rest, ' ')))
                return true;
    return false;
}

static bool has_provider_path(const struct url *url)
{
    /* A manual has folders of these names too. */
    if (str_is_one_of(url_extension(url), "html htm pdf txt"))
        return false;
    for (str rest = url_path(url); rest.len;) {
        str segment = str_next(&rest, '/');
        if (str_is_one_of(str_next(&segment, ';'), provider_segments))
            return true;
    }
    return false;
}

static bool has_provider_query(const struct url *url)
{
    str name, value;
    for (str rest = url_query(url); url_query_next(&rest, &name, &value);)
        if (str_is_one_of(name, provider_parameters))
            return true;
    return false;
}

bool url_is_part_of_login(const struct url *url)
{
    enum meaning meaning = url_meaning(url);
    return meaning ? meaning == MEANS_LOGIN : has_provider_path(url) || has_provider_query(url);
}
