/* A URL is written to the state and to every output, so it must not repeat a password or a token. */
#include "auth/auth.h"

static bool is_word(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_alpha(text.ptr[i]))
            return false;
    return true;
}

/* A plain word, such as a tenant's name in a -H header, may well be what chooses the page. */
static bool is_echo(str parameter)
{
    str_next(&parameter, '=');
    if (is_word(parameter))
        return false;
    struct buf masked = {0};
    secrets_mask(&masked, parameter);
    bool is_secret = str_eq(buf_str(&masked), S("***"));
    buf_release(&masked);
    return is_secret;
}

void auth_drop_echoes(struct arena *arena, struct url *url)
{
    struct buf href = {0};
    str query = url->href;
    buf_add(&href, str_next(&query, '?'));
    bool has_dropped = false;
    for (const char *separator = "?"; query.len;) {
        str parameter = str_next(&query, '&');
        if (is_echo(parameter)) {
            has_dropped = true;
        } else {
            buf_printf(&href, "%s%.*s", separator, STR_ARG(parameter));
            separator = "&";
        }
    }
    if (has_dropped)
        url_from_href(arena_str(arena, buf_str(&href)), url);
    buf_release(&href);
}
