#include "crawl/origin.h"

#include "base/log.h"
#include "crawl/letter_case.h"
#include "model/media.h"
#include "request/internal_request.h"

enum {
    ROBOTS_REDIRECTS = 5, /* RFC 9309 section 2.3.1.2 */
    /* In milliseconds. */
    ROBOTS_LIFETIME = 24 * 3600 * 1000, /* section 2.4 */
    ROBOTS_RETRY_INTERVAL = 3600 * 1000,
};

/* A robots.txt request, and whose it is. */
struct robots_request {
    struct internal_request internal;
    struct origins *origins;
    struct origin *origin;
    size_t root; /* of the task that needed it, which its sitemaps count towards */
    bool names_sitemaps;
};

struct origin *origins_get(struct origins *origins, str name)
{
    struct origin_queue *queue = scheduler_queue(&origins->network->scheduler, name);
    if (!queue->owner) {
        struct origin *origin = queue->owner = ARENA_NEW(&origins->arena, struct origin);
        *origin = (struct origin){.name = arena_str(&origins->arena, name), .queue = queue};
        VEC_PUSH_IN(&origins->arena, &origins->all, origin);
    }
    return queue->owner;
}

static void end_robots_request(struct origin *origin)
{
    if (origin->robots_request)
        internal_request_release(&origin->robots_request->internal);
    free(origin->robots_request);
    origin->robots_request = NULL;
}

void origins_release(struct origins *origins)
{
    VEC_EACH (origin, &origins->all) {
        end_robots_request(*origin);
        case_probe_free((*origin)->case_probe);
        VEC_RELEASE(&(*origin)->early_assets);
    }
    VEC_EACH (robots, &origins->robots)
        robots_free(*robots);
    arena_release(&origins->arena);
}

static void unpark(struct origin *origin)
{
    struct list parked = list_take(&origin->parked);
    for (struct list_node *node; (node = list_shift(&parked));) {
        struct job *job = CONTAINER_OF(node, struct job, node);
        job->done(job);
    }
}

/*
 * A sitemap on an alias origin is left to that origin's own robots.txt, since it would be refused until the
 * start URL has moved there. One for people to read is a page like any other.
 */
static bool is_to_be_read(const struct url *sitemap, const struct url *home)
{
    return !url_is_upgrade(home, sitemap) && !url_is_www_alias(home, sitemap) &&
           !media_type_is_html(media_type_of_url(sitemap));
}

static void add_sitemaps(const struct robots_request *asked)
{
    const struct call *call = &asked->internal.page.call;
    struct arena arena = {0};
    struct url home, url;
    str text;
    url_parse(&arena, asked->origin->name, NULL, &home, NULL);
    for (size_t i = 0; (text = robots_sitemap(asked->origin->robots, i)).len; i++) {
        if (url_parse(&arena, text, &call->request.url, &url, NULL) != URL_OK || !is_to_be_read(&url, &home))
            continue;
        if (url_is_upgrade(&url, &home))
            url = url_moved_to(&arena, &url, &home);
        asked->origins->found_sitemap(
            asked->origins->context,
            &(struct first_request){&url, asked->root, call->response.from_public_address});
    }
    arena_release(&arena);
}

static void fail_origin(struct origins *origins, struct origin *origin, const struct page *page)
{
    struct buf reason = {0};
    bool has_answered = page->call.response.result == TRANSFER_OK;
    buf_add(&reason, has_answered ? S("robots.txt cannot be read, so nothing may be fetched: ") : S(""));
    page_describe_failure(page, &reason);
    buf_add(&reason, has_answered ? S("; --no-robots would go on without it") : S(""));
    origin->failure = (struct reason){has_answered ? REASON_ROBOTS : REASON_NETWORK,
                                      arena_str(&origins->arena, buf_str(&reason))};
    buf_release(&reason);
}

void origins_set_robots(struct origins *origins, struct origin *origin, str text, uint64_t now)
{
    const char *name = origins->network->settings->network.robots_name;
    origin->robots = robots_new(text, str_of(name ? name : "hallpass"));
    origin->robots_expire_at = now + ROBOTS_LIFETIME;
    VEC_PUSH_IN(&origins->arena, &origins->robots, origin->robots);
}

static void robots_arrived(struct internal_request *internal)
{
    struct robots_request *asked = CONTAINER_OF(internal, struct robots_request, internal);
    struct origin *origin = asked->origin;
    struct page *page = &internal->page;
    const struct response *response = &page->call.response;
    struct error error;
    /* An address that is off limits is so for each page too, which then says that itself. */
    bool is_unreachable =
        response->result == TRANSFER_OK ? response->status >= 500 : response->result != TRANSFER_OFF_LIMITS;
    uint64_t now = uv_now(&internal->network->loop);
    if (is_unreachable && origin->robots) {
        origin->robots_expire_at = now + ROBOTS_RETRY_INTERVAL;
    } else if (is_unreachable) {
        fail_origin(asked->origins, origin, page);
    } else {
        bool has_rules = page_succeeded(page);
        if (has_rules && !body_load(page->content, &error)) {
            network_stop(internal->network, &error);
            return;
        }
        origins_set_robots(asked->origins, origin, has_rules ? buf_str(&page->content->memory) : S(""), now);
        double delay = robots_crawl_delay(origin->robots);
        if (delay > internal->network->settings->network.delay)
            log_info("%s asks for %g s between requests, in its robots.txt.", origin->name.ptr, delay);
        scheduler_raise_delay(origin->queue, delay);
        if (asked->names_sitemaps)
            add_sitemaps(asked);
    }
    end_robots_request(origin);
    unpark(origin);
}

static struct jar *robots_jar(struct internal_request *internal, const struct url *url)
{
    return sessions_jar(CONTAINER_OF(internal, struct robots_request, internal)->origins->sessions, url);
}

static void request_robots(struct origins *origins, struct origin *origin, const struct first_request *first)
{
    struct robots_request *asked = origin->robots_request = mem_zeroed(1, sizeof *asked);
    asked->origins = origins;
    asked->origin = origin;
    asked->root = first->root;
    asked->names_sitemaps = origin->has_pages;
    struct internal_request *internal = &asked->internal;
    internal->network = origins->network;
    internal->redirects = ROBOTS_REDIRECTS;
    internal->choose_jar = robots_jar;
    internal->done = robots_arrived;
    internal->page.call.is_never_stored = true;
    internal->page.call.public_only = first->from_public;
    internal->page.call.origin_crawled = origin->has_pages;
    url_parse(&internal->locations, S("/robots.txt"), first->url, &internal->page.call.request.url, NULL);
    internal_request_start(internal, 0);
}

void origins_refresh_robots(struct origins *origins, struct origin *origin,
                            const struct first_request *request, uint64_t now)
{
    if (origin->robots && !origin->robots_request && now >= origin->robots_expire_at)
        request_robots(origins, origin, request);
}

void origin_opened(void *context, struct origin_queue *queue, str problem)
{
    (void)context;
    struct origin *origin = queue->owner;
    origin->is_open = true;
    origin->failure = (struct reason){problem.len ? REASON_LOGIN_NEEDED : REASON_NONE, problem};
    unpark(origin);
}

void origins_prepare(struct origins *origins, const struct first_request *first, bool needs_robots,
                     struct job *job)
{
    struct origin *origin = origins_get(origins, url_origin(first->url));
    if (!origin->is_opening) {
        origin->is_opening = true;
        origin->session = session_open(origins->sessions, origin->queue, first->url);
    }
    if (origin->is_open && !needs_robots) {
        job->done(job);
        return;
    }
    list_append(&origin->parked, &job->node);
    if (origin->is_open && !origin->robots_request)
        request_robots(origins, origin, first);
}
