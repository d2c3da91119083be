#include "config/formats/cookies.h"

#include "config/source.h"
#include "model/json.h"

struct import {
    struct loader *loader;
    struct identity *identity;
    size_t kept, expired;
};

static bool is_at_or_below(str host, str domain)
{
    return str_ends_nocase(host, domain) &&
           (host.len == domain.len || host.ptr[host.len - domain.len - 1] == '.');
}

static str without_brackets(str host)
{
    return str_take(&host, S("[")) ? str_next(&host, ']') : host;
}

static bool reaches(const struct identity *identity, const struct cookie *cookie)
{
    VEC_EACH (pattern, &identity->origins) {
        str host = without_brackets(url_host(&pattern->origin)), domain = without_brackets(cookie->domain);
        if ((cookie->subdomains ? is_at_or_below(host, domain) : str_eq_nocase(host, domain)) ||
            (pattern->subdomains && is_at_or_below(domain, host)))
            return true;
    }
    return false;
}

static bool fits_header(str text)
{
    return !has_control_character(text) && str_find_char(text, '\t') == STR_NONE;
}

/* A browser's export holds the cookies of every site, and those for others are not even kept in memory. */
static bool offer(struct import *import, struct cookie cookie, str value)
{
    struct arena *arena = import->loader->arena;
    cookie.subdomains |= str_take(&cookie.domain, S("."));
    if (!reaches(import->identity, &cookie))
        return true;
    if (!fits_header(cookie.name) || !fits_header(value) || !fits_header(cookie.path) ||
        !fits_header(cookie.domain))
        return refuse(import->loader, "a cookie holds a control character; export the cookies again");
    if (cookie.expires && cookie.expires <= time(NULL)) {
        import->expired++;
        return true;
    }
    cookie.domain = arena_str(arena, cookie.domain);
    cookie.path = cookie.path.len ? arena_str(arena, cookie.path) : S("/");
    cookie.name = arena_str(arena, cookie.name);
    cookie.value = secret_new(value);
    VEC_PUSH_IN(arena, &import->identity->cookies, cookie);
    import->kept++;
    return true;
}

/* Exports write a session's end as 0 or -1, and some count milliseconds. */
static int64_t expiry_from(double number)
{
    double seconds = number > 1e12 ? number / 1000 : number;
    return seconds >= 1 ? (int64_t)MIN(seconds, 1e12) : 0;
}

static bool parse_expiry(str text, int64_t *expires)
{
    bool is_negative = str_take(&text, S("-"));
    str whole = str_next(&text, '.');
    uint64_t number = 0;
    bool ok = !whole.len || str_to_u64(whole, &number);
    *expires = is_negative ? 0 : expiry_from((double)number);
    return ok;
}

static bool parse_truth(str text, bool *truth)
{
    *truth = str_eq_nocase(text, S("TRUE"));
    return *truth || str_eq_nocase(text, S("FALSE"));
}

static bool read_line(struct import *import, str line)
{
    struct cookie cookie = {.http_only = str_take(&line, S("#HttpOnly_"))};
    if (!line.len || line.ptr[0] == '#')
        return true;
    /* Copying from a screen turns the tabs into spaces. */
    bool has_tabs = str_find_char(line, '\t') != STR_NONE;
    str fields[6];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i] = has_tabs ? str_trim(str_next(&line, '\t')) : str_next_word(&line);
    cookie.domain = fields[0];
    cookie.path = fields[2];
    cookie.name = fields[5];
    if (!parse_truth(fields[1], &cookie.subdomains) || !parse_truth(fields[3], &cookie.secure) ||
        !parse_expiry(fields[4], &cookie.expires) || (!cookie.name.len && !line.len))
        return refuse(import->loader,
                      "a line of cookies.txt has seven fields with tabs between: domain, TRUE or FALSE, "
                      "path, TRUE or FALSE, expiry, name and value; export the cookies again");
    return offer(import, cookie, str_trim(line));
}

static bool read_lines(struct import *import, struct source *source)
{
    struct source_location location;
    for (str line; source_next_line(source, &line, &location);)
        if (!read_line(import, str_trim(line)))
            return blame_location(import->loader, location);
    return true;
}

static bool read_object(struct import *import, const json_t *object)
{
    const json_t *expiry = json_object_get(object, "expirationDate");
    expiry = expiry ? expiry : json_object_get(object, "expires");
    expiry = expiry ? expiry : json_object_get(object, "expiry");
    struct cookie cookie = {
        .domain = json_text_at(object, "domain"),
        .path = json_text_at(object, "path"),
        .name = json_text_at(object, "name"),
        .expires =
            json_is_true(json_object_get(object, "session")) ? 0 : expiry_from(json_number_value(expiry)),
        .subdomains = json_is_false(json_object_get(object, "hostOnly")),
        .secure = json_is_true(json_object_get(object, "secure")),
        .http_only = json_is_true(json_object_get(object, "httpOnly")),
    };
    if (cookie.expires == 0 && json_is_string(expiry))
        (void)parse_expiry(str_of(json_string_value(expiry)),
                           &cookie.expires); /* a date leaves it to the site */
    if (!cookie.domain.len || !json_is_string(json_object_get(object, "name")) ||
        !json_is_string(json_object_get(object, "value")))
        return refuse(import->loader, "it needs a name, a value and a domain, each as a string");
    return offer(import, cookie, json_text_at(object, "value"));
}

static bool read_json(struct import *import, const struct source *source)
{
    struct loader *loader = import->loader;
    struct source_location location = source->location;
    json_error_t problem;
    json_t *root = json_loadb(source->rest.ptr, source->rest.len, JSON_DECODE_INT_AS_REAL, &problem);
    if (!root) {
        location.line = (unsigned)MAX(problem.line, 1);
        str cause = str_head(str_of(problem.text),
                             str_find(str_of(problem.text), S(" near "))); /* it quotes a value */
        return refuse_at(loader, location, "bad JSON: %.*s; export the cookies again", STR_ARG(cause));
    }
    const json_t *list = json_is_object(root) ? json_object_get(root, "cookies") : root;
    bool ok = json_is_array(list) ||
              refuse_at(loader, location, "expected a list of cookies, or {\"cookies\": [...]}");
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = read_object(import, json_array_get(list, i)) ||
             fail_at(loader->error, "%s: cookie %zu", location.file, i + 1);
    json_decref(root);
    return ok;
}

bool cookies_import(struct loader *loader, struct identity *identity, const struct written *file)
{
    struct import import = {.loader = loader, .identity = identity};
    struct source source;
    if (!source_open(loader, file->text.ptr, file, &source))
        return false;
    str text = str_trim(source.rest);
    bool is_json = str_starts(text, S("{")) || (str_starts(text, S("[")) && !str_starts(text, S("[::")));
    if (!(is_json ? read_json(&import, &source) : read_lines(&import, &source)))
        return false;
    if (!import.kept)
        log_warning("%s has %s cookies for %.*s; log in there in your browser, and export them again",
                    file->text.ptr, import.expired ? "only expired" : "no",
                    STR_ARG(url_host(&identity->origins.items[0].origin)));
    return true;
}

static void seed(struct loader *loader, struct identity *identity, const struct value *header,
                 struct cookie cookie)
{
    struct map hosts = {0};
    VEC_EACH (pattern, &identity->origins) {
        if (header->url.href.len && !origin_pattern_matches(pattern, &header->url))
            continue;
        cookie.domain = url_host(header->url.href.len ? &header->url : &pattern->origin);
        cookie.subdomains = pattern->subdomains && !header->url.href.len;
        if (cookie.subdomains || set_add(&hosts, cookie.domain))
            VEC_PUSH_IN(loader->arena, &identity->cookies, cookie);
    }
    map_release(&hosts);
}

bool cookies_from_header(struct loader *loader, struct identity *identity, const struct value *header)
{
    for (str rest = header->content; rest.len;) {
        str pair = str_trim(str_next(&rest, ';'));
        if (!pair.len)
            continue;
        if (str_find_char(pair, '=') == STR_NONE || !fits_header(pair))
            return refuse_written(loader, &header->written,
                                  "write cookies as 'Cookie: name=value; other=value'");
        struct cookie cookie = {.path = S("/"), .name = str_trim(str_next(&pair, '='))};
        cookie.value = secret_new(str_trim(pair));
        /* A jar takes cookies with these prefixes only as secure ones. */
        cookie.secure = str_starts(cookie.name, S("__Secure-")) || str_starts(cookie.name, S("__Host-"));
        seed(loader, identity, header, cookie);
    }
    return true;
}
