#include "fetch/jar.h"

#include <assert.h>

#include "fetch/handle.h"

enum {
    CURL_COOKIE_BYTES =
        8190, /* libcurl drops what does not fit; some versions count the request so far too */
    FIRST_HEADERS_SIZE = 1024,
};

struct jar {
    CURLSH *share;
    CURL *easy_for_cookies; /* never transfers: cookies can only be read and written through an easy handle */
    unsigned references;
    size_t max_site_size; /* no less than one site's cookies take, by cookie_size() */
};

struct jar *jar_new(void)
{
    struct jar *jar = mem_alloc(sizeof *jar);
    *jar = (struct jar){.share = mem_checked(curl_share_init()),
                        .easy_for_cookies = mem_checked(curl_easy_init())};
    bool failed = curl_share_setopt(jar->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE) ||
                  jar_attach(jar, jar->easy_for_cookies);
    assert(!failed); /* unless libcurl was built without cookies */
    return jar;
}

CURLcode jar_attach(struct jar *jar, CURL *easy)
{
    jar->references++;
    return curl_easy_setopt(easy, CURLOPT_SHARE, jar->share);
}

void jar_free(struct jar *jar)
{
    if (!jar || --jar->references)
        return;
    curl_easy_cleanup(jar->easy_for_cookies);
    curl_share_cleanup(jar->share);
    free(jar);
}

struct jar *jar_hold(struct jar *jar)
{
    if (jar)
        jar->references++;
    return jar;
}

/* libcurl also sends no more than 150 cookies, so each counts as its share of that. */
static size_t cookie_size(str line)
{
    return MAX(line.len, CURL_COOKIE_BYTES / 128);
}

void jar_count_cookie(struct jar *jar, str line)
{
    jar->max_site_size += cookie_size(line);
}

/* Only a line with tabs is passed on: libcurl would take others, such as "ALL", for commands. */
static void add_line(struct jar *jar, const char *line)
{
    jar_count_cookie(jar, str_of(line));
    if (strchr(line, '\t'))
        curl_easy_setopt(jar->easy_for_cookies, CURLOPT_COOKIELIST, line);
}

void jar_add(struct jar *jar, const struct cookie *cookie)
{
    struct buf line = {0};
    buf_printf(&line, "%s%.*s\t%s\t%.*s\t%s\t%lld\t%.*s\t%s", cookie->http_only ? "#HttpOnly_" : "",
               STR_ARG(cookie->domain), cookie->subdomains ? "TRUE" : "FALSE",
               STR_ARG(cookie->path.len ? cookie->path : S("/")), cookie->secure ? "TRUE" : "FALSE",
               (long long)cookie->expires, STR_ARG(cookie->name), secret_reveal(cookie->value).ptr);
    add_line(jar, buf_cstr(&line));
    buf_release(&line);
}

static struct curl_slist *list_cookies(struct jar *jar)
{
    struct curl_slist *lines = NULL;
    curl_easy_getinfo(jar->easy_for_cookies, CURLINFO_COOKIELIST, &lines);
    return lines;
}

bool cookie_is_for_host(str line, str host)
{
    str_take(&line, S("#HttpOnly_"));
    str_take(&line, S("."));
    str domain = str_next(&line, '\t');
    if (host.len > domain.len && str_starts(line, S("TRUE")))
        return str_ends_nocase(host, domain) && host.ptr[host.len - domain.len - 1] == '.';
    return str_eq_nocase(host, domain);
}

static void copy_cookies(struct jar *jar, struct jar *from, str host, bool sent_to_host)
{
    if (str_take(&host, S("[")))
        host.len--;
    struct curl_slist *lines = list_cookies(from);
    for (const struct curl_slist *line = lines; line; line = line->next)
        if (cookie_is_for_host(str_of(line->data), host) == sent_to_host)
            add_line(jar, line->data);
    curl_slist_free_all(lines);
}

void jar_add_all(struct jar *jar, struct jar *from, str except_host)
{
    copy_cookies(jar, from, except_host, false);
}

void jar_add_for_host(struct jar *jar, struct jar *from, str host)
{
    copy_cookies(jar, from, host, true);
}

/* The last two labels of its domain. All cookies that one request gets have the same. */
static str site_of(str line)
{
    str_take(&line, S("#HttpOnly_"));
    str domain = str_next(&line, '\t');
    size_t dot = str_find_last(str_head(domain, str_find_last(domain, '.')), '.');
    return dot == STR_NONE ? domain : str_skip(domain, dot + 1);
}

static void measure(struct jar *jar)
{
    struct map sizes = {0};
    struct curl_slist *lines = list_cookies(jar);
    jar->max_site_size = 0;
    for (const struct curl_slist *line = lines; line; line = line->next) {
        struct map_slot *slot = map_put(&sizes, site_of(str_of(line->data)));
        size_t *size = slot->value = slot->value ? slot->value : ARENA_NEW(&sizes.keys, size_t);
        *size += cookie_size(str_of(line->data));
        jar->max_site_size = MAX(jar->max_site_size, *size);
    }
    curl_slist_free_all(lines);
    map_release(&sizes);
}

bool jar_may_overflow(struct jar *jar, const struct url *url)
{
    size_t room = CURL_COOKIE_BYTES - MIN(url->href.len + FIRST_HEADERS_SIZE, CURL_COOKIE_BYTES);
    if (jar->max_site_size > room)
        measure(jar);
    return jar->max_site_size > room;
}

void jar_save(struct jar *jar, struct buf *out)
{
    struct curl_slist *lines = list_cookies(jar);
    for (const struct curl_slist *line = lines; line; line = line->next)
        buf_printf(out, "%s\n", line->data);
    curl_slist_free_all(lines);
}

void jar_load(struct jar *jar, str lines)
{
    struct arena arena = {0};
    for (str line; str_next_line(&lines, &line);)
        add_line(jar, arena_cstr(&arena, line));
    arena_release(&arena);
}
