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

/* One line of a cookies.txt. A cookie for one host is given by a URL, and one for a domain by that domain. */
static json_t *cookie_of_line(str line)
{
    str domain = str_next(&line, '\t');
    bool has_subdomains = str_eq(str_next(&line, '\t'), S("TRUE"));
    str path = str_next(&line, '\t');
    bool is_secure = str_eq(str_next(&line, '\t'), S("TRUE"));
    str_next(&line, '\t');
    str name = str_next(&line, '\t');
    json_t *place = has_subdomains ? json_from_text(domain)
                                   : json_sprintf("http%s://%.*s/", is_secure ? "s" : "", STR_ARG(domain));
    return json_pack("{so so so so sb}", has_subdomains ? "domain" : "url", place, "name",
                     json_from_text(name), "value", json_from_text(line), "path", json_from_text(path),
                     "secure", is_secure);
}

json_t *cookies_for_scripts(struct jar *jar)
{
    json_t *cookies = json_array();
    struct buf lines = {0};
    if (jar)
        jar_save(jar, &lines);
    for (str rest = buf_str(&lines), line; str_next_line(&rest, &line);)
        if (line.len && line.ptr[0] != '#') /* as in "#HttpOnly_" */
            json_array_append_new(cookies, cookie_of_line(line));
    buf_release(&lines);
    return cookies;
}
