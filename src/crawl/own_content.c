#include "crawl/own_content.h"

#include "base/mask.h"
#include "keywords/forms.h"
#include "keywords/parameters.h"
#include "keywords/words.h"
#include "model/login_view.h"
#include "model/media.h"
#include "request/download.h"

enum {
    MAX_STORAGE_REDIRECTS = 5
};

const struct url *own_content_stand_in(const struct scope *scope, struct task *task)
{
    if (!task->ticket.verdict.is_respelled)
        return session_stand_in(task->origin->session, &task->entry.url);
    struct url *url = ARENA_NEW(&task->arena, struct url);
    return scope_respell(scope, &task->ticket.candidate, &task->arena, url) ? url : NULL;
}

void own_content_upgrade(const struct scope *scope, struct task *task, struct link *links, size_t count)
{
    const struct url *page = &task->entry.url;
    if (page->scheme != SCHEME_HTTPS)
        return;
    for (struct link *link = links; link < links + count; link++)
        if (link->url.href.len && url_is_upgrade(&link->url, page) &&
            !scope_names_origin(scope, task->root, &link->url))
            link->url = url_moved_to(&task_page(task)->arena, &link->url, page);
}

static bool is_signed(const struct url *url)
{
    str name, value;
    for (str rest = url_query(url); url_query_next(&rest, &name, &value);)
        if (parameter_is_signature(name, value))
            return true;
    return false;
}

static bool has_random_value(const struct url *url)
{
    for (str rest = url_path(url); rest.len;)
        if (word_is_random(str_next(&rest, '/')))
            return true;
    str name, value;
    for (str rest = url_query(url); url_query_next(&rest, &name, &value);)
        if (word_is_random(value))
            return true;
    return false;
}

/* Where a file is expected, a random value is the key to it, whatever its name or place. */
static bool is_keyed_download(const struct task *task, const struct url *url)
{
    return has_random_value(url) && (download_is_expected(&task->entry.url, &task->entry.discovery) ||
                                     download_is_expected(url, &(struct discovery){0}));
}

static bool is_file(const struct task *task, const struct url *url)
{
    str type = media_type_of_url(url);
    return ticket_is_for_asset(&task->ticket) || (type.len && !media_type_is_html(type)) || is_signed(url) ||
           is_keyed_download(task, url);
}

/* An unsigned address that the crawl takes anyway may need that origin's credentials. */
static bool is_fetched_as_link(const struct scope *scope, const struct task *task, const struct url *url)
{
    struct candidate candidate = {.url = url,
                                  .root = task->root,
                                  .depth = task->entry.discovery.depth,
                                  .role = task->role == ROLE_START ? ROLE_PAGE : task->role};
    return !is_signed(url) && scope_judge(scope, &candidate).ruling != RULING_REFUSED;
}

static bool may_be_asked(const struct scope *scope, const struct task *task, const struct url *url)
{
    struct mask_match secret;
    return url_is_http(url) && !login_site_has(&task->entry.url, url) &&
           !url_is_upgrade(url, &task->entry.url) && !url_is_part_of_login(url) &&
           !mask_find(url_target(url), MASK_TOKEN, &secret) &&
           scope_patterns_admit(scope,
                                &(struct candidate){.url = url, .root = task->root, .role = ROLE_ASSET});
}

bool own_content_follow(const struct scope *scope, struct task *task, const struct url *location)
{
    struct attempt *attempt = task->attempt;
    const struct page *page = task_page(task);
    bool is_at_storage = page->storage_url.href.len;
    if (!task->origin->has_pages || !may_be_asked(scope, task, location))
        return false;
    attempt->storage_redirects = is_at_storage ? attempt->storage_redirects + 1 : 0;
    if (is_at_storage ? attempt->storage_redirects > MAX_STORAGE_REDIRECTS
                      : !is_file(task, location) || is_fetched_as_link(scope, task, location))
        return false;
    attempt->storage_url = url_copy(&task->arena, location);
    attempt->is_storage_public = page->call.public_only || page->call.response.from_public_address;
    return true;
}
