#include "fetch/browser/cookies.h"

#include "base/hash.h"
#include "fetch/browser/devtools.h"
#include "model/origin_set.h"

static bool is_for(const struct identity *identity, const struct cookie *cookie)
{
    VEC_EACH (pattern, &identity->origins) {
        str host = url_host(&pattern->origin);
        bool is_at_host = str_eq(host, cookie->domain) && (cookie->subdomains || !pattern->subdomains);
        if (is_at_host || (cookie->subdomains && host_is_below(host, cookie->domain)) ||
            (pattern->subdomains && host_is_below(cookie->domain, host)))
            return true;
    }
    return false;
}

void cookies_from_browser(struct arena *arena, const json_t *cookies, const struct identity *identity,
                          cookie_list *out)
{
    for (size_t i = 0; i < json_array_size(cookies); i++) {
        const json_t *item = json_array_get(cookies, i);
        double expires = json_number_value(json_object_get(item, "expires"));
        struct cookie cookie = {
            .domain = arena_str(arena, json_text_at(item, "domain")),
            .path = arena_str(arena, json_text_at(item, "path")),
            .name = arena_str(arena, json_text_at(item, "name")),
            .expires = expires > 0 ? (int64_t)expires : 0,
            .secure = json_true_at(item, "secure"),
            .http_only = json_true_at(item, "httpOnly"),
        };
        cookie.subdomains = str_take(&cookie.domain, S("."));
        if (is_for(identity, &cookie)) {
            cookie.value = secret_new(json_text_at(item, "value"));
            VEC_PUSH_IN(arena, out, cookie);
        }
    }
}

uint64_t cookies_hash(const json_t *cookies)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < json_array_size(cookies); i++) {
        const json_t *item = json_array_get(cookies, i);
        hash += hash64(json_text_at(item, "value"), hash64(json_text_at(item, "name"), 0));
    }
    return hash;
}

/* One line of a cookies.txt. */
struct cookie_line {
    str domain, path, expires, name, value;
    bool is_http_only, has_subdomains, is_secure;
};

static bool take_cookie_line(str *rest, struct cookie_line *cookie)
{
    for (str line; str_next_line(rest, &line);) {
        cookie->is_http_only = str_take(&line, S("#HttpOnly_"));
        if (!line.len || line.ptr[0] == '#')
            continue;
        cookie->domain = str_next(&line, '\t');
        cookie->has_subdomains = str_eq(str_next(&line, '\t'), S("TRUE"));
        cookie->path = str_next(&line, '\t');
        cookie->is_secure = str_eq(str_next(&line, '\t'), S("TRUE"));
        cookie->expires = str_next(&line, '\t');
        cookie->name = str_next(&line, '\t');
        cookie->value = line;
        return true;
    }
    return false;
}

/* A cookie for one host is given by a URL, and one for a domain by that domain. */
static json_t *cookie_for_scripts(const struct cookie_line *cookie)
{
    json_t *place = cookie->has_subdomains ? json_from_text(cookie->domain)
                                           : json_sprintf("http%s://%.*s/", cookie->is_secure ? "s" : "",
                                                          STR_ARG(cookie->domain));
    return json_pack("{so so so so sb}", cookie->has_subdomains ? "domain" : "url", place, "name",
                     json_from_text(cookie->name), "value", json_from_text(cookie->value), "path",
                     json_from_text(cookie->path), "secure", cookie->is_secure);
}

json_t *cookies_for_scripts(struct jar *jar)
{
    json_t *cookies = json_array();
    struct buf lines = {0};
    struct cookie_line cookie;
    if (jar)
        jar_save(jar, &lines);
    for (str rest = buf_str(&lines); take_cookie_line(&rest, &cookie);)
        if (!cookie.is_http_only)
            json_array_append_new(cookies, cookie_for_scripts(&cookie));
    buf_release(&lines);
    return cookies;
}

static void update_cookie(json_t *item, const struct cookie_line *cookie)
{
    if (!str_eq(json_text_at(item, "name"), cookie->name) ||
        !str_eq(json_text_at(item, "path"), cookie->path) ||
        !str_eq(json_text_at(item, "domain"), cookie->domain))
        return;
    double expires = strtod(cookie->expires.ptr, NULL); /* a tab ends it */
    json_object_set_new(item, "value", json_from_text(cookie->value));
    json_object_set_new(item, "expires", json_real(expires > 0 ? expires : -1));
}

void cookies_update(json_t *cookies, struct jar *jar)
{
    struct buf lines = {0};
    struct cookie_line cookie;
    jar_save(jar, &lines);
    for (str rest = buf_str(&lines); take_cookie_line(&rest, &cookie);)
        for (size_t i = 0; i < json_array_size(cookies); i++)
            update_cookie(json_array_get(cookies, i), &cookie);
    buf_release(&lines);
}
