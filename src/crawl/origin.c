/* What has to happen before an origin's first page: its session opens, and its robots.txt is read. */
#include "base/log.h"
#include "crawl/crawl_private.h"
#include "model/media.h"

enum {
    ROBOTS_REDIRECTS = 5, /* RFC 9309 section 2.3.1.2 */
};

/* A robots.txt request, and whose it is. */
struct robots_errand {
    struct errand errand;
    struct origin *origin;
    size_t root; /* of the task that needed it, which its sitemaps count towards */
    bool names_sitemaps;
};

struct origin *origin_named(struct crawl *crawl, str name)
{
    struct lane *lane = scheduler_lane(&crawl->network.scheduler, name);
    if (!lane->owner) {
        struct origin *origin = lane->owner = ARENA_NEW(&crawl->arena, struct origin);
        *origin = (struct origin){.crawl = crawl, .name = arena_str(&crawl->arena, name), .lane = lane};
        VEC_PUSH_IN(&crawl->arena, &crawl->origins, origin);
    }
    return lane->owner;
}

static void end_robots_errand(struct origin *origin)
{
    if (origin->robots_errand)
        errand_release(&origin->robots_errand->errand);
    free(origin->robots_errand);
    origin->robots_errand = NULL;
}

void origin_release(struct origin *origin)
{
    end_robots_errand(origin);
    VEC_RELEASE(&origin->early_assets);
    if (origin->robots)
        robots_free(origin->robots);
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
 * A sitemap on a twin is left to the twin's own robots.txt, since it would be refused until the start URL has
 * moved there. One for people to read is a page like any other.
 */
static bool is_to_be_read(const struct url *sitemap, const struct url *home)
{
    return !url_is_upgrade(home, sitemap) && !url_is_www_twin(home, sitemap) &&
           !media_type_is_html(media_type_of_url(sitemap));
}

static void offer_sitemaps(const struct robots_errand *asked)
{
    const struct call *call = &asked->errand.page.call;
    struct arena arena = {0};
    struct url home, url;
    str text;
    url_parse(&arena, asked->origin->name, NULL, &home, NULL);
    for (size_t i = 0; (text = robots_sitemap(asked->origin->robots, i)).len; i++)
        if (url_parse(&arena, text, &call->request.url, &url, NULL) == URL_OK && is_to_be_read(&url, &home))
            roots_offer_sitemap(asked->origin->crawl, asked->root, &url, call->response.from_public_address);
    arena_release(&arena);
}

static void fail_origin(struct origin *origin, const struct page *page)
{
    struct buf reason = {0};
    bool has_answered = page->call.response.result == TRANSFER_OK;
    buf_add(&reason, has_answered ? S("robots.txt cannot be read, so nothing may be fetched: ") : S(""));
    page_describe_failure(page, &reason);
    buf_add(&reason, has_answered ? S("; --no-robots would go on without it") : S(""));
    origin->failure = arena_str(&origin->crawl->arena, buf_str(&reason));
    buf_release(&reason);
}

static void robots_arrived(struct errand *errand)
{
    struct robots_errand *asked = CONTAINER_OF(errand, struct robots_errand, errand);
    struct origin *origin = asked->origin;
    struct page *page = &errand->page;
    const struct response *response = &page->call.response;
    struct error error;
    /* An address that is off limits is so for each page too, which then says that itself. */
    bool is_unreachable =
        response->result == TRANSFER_OK ? response->status >= 500 : response->result != TRANSFER_OFF_LIMITS;
    if (is_unreachable) {
        fail_origin(origin, page);
    } else {
        bool has_rules = page_succeeded(page);
        if (has_rules && !body_load(page->content, &error)) {
            network_stop(&origin->crawl->network, &error);
            return;
        }
        origin->robots = robots_new(has_rules ? buf_str(&page->content->memory) : S(""), S("hallpass"));
        double delay = robots_crawl_delay(origin->robots);
        if (delay > origin->crawl->settings->network.delay)
            log_info("%s asks for %g s between requests, in its robots.txt.", origin->name.ptr, delay);
        scheduler_raise_delay(origin->lane, delay);
        if (asked->names_sitemaps)
            offer_sitemaps(asked);
    }
    end_robots_errand(origin);
    unpark(origin);
}

static struct jar *robots_jar(struct errand *errand, const struct url *url)
{
    return sessions_jar(CONTAINER_OF(errand, struct robots_errand, errand)->origin->crawl->sessions, url);
}

static void request_robots(struct origin *origin, const struct newcomer *newcomer)
{
    struct robots_errand *asked = origin->robots_errand = mem_zeroed(1, sizeof *asked);
    asked->origin = origin;
    asked->root = newcomer->root;
    asked->names_sitemaps = origin->has_pages;
    struct errand *errand = &asked->errand;
    errand->network = &origin->crawl->network;
    errand->redirects = ROBOTS_REDIRECTS;
    errand->choose_jar = robots_jar;
    errand->done = robots_arrived;
    errand->page.call.is_never_stored = true;
    errand->page.call.public_only = newcomer->from_public;
    errand->page.call.origin_crawled = origin->has_pages;
    url_parse(&errand->locations, S("/robots.txt"), newcomer->url, &errand->page.call.request.url, NULL);
    errand_start(errand, 0);
}

void origin_opened(void *context, struct lane *lane, str problem)
{
    (void)context;
    struct origin *origin = lane->owner;
    origin->is_open = true;
    origin->failure = problem;
    unpark(origin);
}

void origin_prepare(struct origin *origin, const struct newcomer *newcomer, bool needs_robots)
{
    struct crawl *crawl = origin->crawl;
    if (!origin->is_opening) {
        origin->is_opening = true;
        origin->session = session_open(crawl->sessions, origin->lane, newcomer->url);
    }
    if (origin->is_open && !needs_robots) {
        newcomer->job->done(newcomer->job);
        return;
    }
    list_append(&origin->parked, &newcomer->job->node);
    if (origin->is_open && !origin->robots_errand)
        request_robots(origin, newcomer);
}
