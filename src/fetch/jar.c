#include "fetch/jar.h"

#include <assert.h>

#include "fetch/handle.h"

struct jar {
    CURLSH *share;
    CURL *easy_for_cookies; /* never transfers: cookies can only be read and written through an easy handle */
    unsigned references;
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

/* Only a line with tabs is passed on: libcurl would take others, such as "ALL", for commands. */
static void add_line(struct jar *jar, const char *line)
{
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

static bool is_sent_to(str line, str host)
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
        if (is_sent_to(str_of(line->data), host) == sent_to_host)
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
