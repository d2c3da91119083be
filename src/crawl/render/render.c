#include "base/log.h"
#include "crawl/render/render_private.h"
#include "crawl/session/probe.h"
#include "model/media.h"

enum {
    PAGES_PER_TAB = 2, /* one in it, and one fetched ahead */
    MOST_WARNINGS = 20,
};

struct studio *studio_new(struct crawl *crawl)
{
    if (!crawl->settings->browser.render)
        return NULL;
    struct studio *studio = mem_zeroed(1, sizeof *studio);
    studio->crawl = crawl;
    studio->renderer = renderer_new(&crawl->network.loop, crawl->settings);
    return studio;
}

void studio_close(struct studio *studio)
{
    if (!studio || !studio->renderer)
        return;
    renderer_free(studio->renderer);
    studio->renderer = NULL;
    client_cancel_all(studio->crawl->network.client);
}

void studio_free(struct studio *studio)
{
    if (!studio)
        return;
    renderer_free(studio->renderer);
    subrequests_free_all(studio);
    map_release(&studio->open_urls);
    map_release(&studio->told);
    free(studio);
}

bool studio_has_room(const struct studio *studio)
{
    return !studio || studio->pages < PAGES_PER_TAB * studio->crawl->settings->browser.tabs;
}

bool studio_wants(const struct studio *studio, const struct page *page)
{
    return studio && !page->rendition && page_succeeded(page) && page->is_parsed &&
           page->document.kind == DOCUMENT_HTML && page->content->size &&
           url_is_http(&page->call.request.url);
}

static void fail_page(struct page *page, const char *cause)
{
    struct response *response = &page->call.response;
    response->result = TRANSFER_HOPELESS;
    response->problem = arena_str(&response->arena, str_of(cause));
}

/* The server knows who asks, so the served page's signs count, unless it is a shell with none to give. */
static unsigned combine_signs(const struct rendition *rendition, unsigned served, bool was_shell)
{
    const struct page *page = rendition->page;
    if (rendition->lost_access)
        return SIGN_TO_LOGIN;
    if (!was_shell)
        return served;
    /* A script may draw its logout link whatever the server has answered. */
    unsigned doubted = page->scripts == SCRIPTS_TURNED_AWAY ? SIGNS_OF_MEMBER : 0;
    return (served & SIGNS_OF_MEMBER) | (page->signs & ~doubted);
}

static void read_rendered(struct job *job)
{
    struct rendition *rendition = CONTAINER_OF(job, struct rendition, reading);
    struct page *page = rendition->page;
    unsigned served_signs = page->signs;
    bool was_shell = page->document.looks_empty;
    bool is_xml = str_ends_nocase(media_essence(page->content_type), S("xml"));
    page->content_type = is_xml ? S("application/xhtml+xml; charset=utf-8") : S("text/html; charset=utf-8");
    page->hash = hash128(buf_str(&rendition->rendering.html), 0);
    page_replace_content(page, &rendition->rendering.html);
    rendition->rendering.html = (struct buf){0};
    page->document = (struct document){0};
    page_parse(page, &rendition->studio->crawl->network);
    page->signs = combine_signs(rendition, served_signs, was_shell);
}

static void hand_back(struct job *job)
{
    struct rendition *rendition = CONTAINER_OF(job, struct rendition, reading);
    scheduler_request_turn(&rendition->studio->crawl->network.scheduler);
    rendition->done(rendition->job);
}

static void take_rendered(struct rendition *rendition)
{
    struct studio *studio = rendition->studio;
    struct buf *defect = &rendition->defect;
    if (!defect->len && rendition->rendering.result == RENDERING_RESTLESS)
        buf_add(defect, str_of(rendition->rendering.problem.text));
    if (defect->len && rendition->commission.has_copy) {
        fail_page(rendition->page, buf_cstr(defect));
        hand_back(&rendition->reading);
        return;
    }
    if (defect->len && !rendition->commission.is_check && studio->warnings++ < MOST_WARNINGS)
        log_warning("%s may lack a part: %s", rendition->rendering.url.href.ptr, buf_cstr(defect));
    pool_submit(studio->crawl->network.pool, &rendition->reading, read_rendered, hand_back);
}

static void rendered(struct rendering *rendering)
{
    struct rendition *rendition = CONTAINER_OF(rendering, struct rendition, rendering);
    struct network *network = &rendition->studio->crawl->network;
    rendition->studio->pages--;
    scheduler_request_turn(&network->scheduler);
    if (rendering->result == RENDERING_NO_BROWSER)
        network_stop(network, &rendering->problem);
    if (network_is_stopping(network))
        return;
    if (rendering->result == RENDERING_FAILED) {
        fail_page(rendition->page, rendering->problem.text);
        hand_back(&rendition->reading);
    } else {
        take_rendered(rendition);
    }
}

static struct jar *lend_jar(struct rendering *rendering)
{
    const struct rendition *rendition = CONTAINER_OF(rendering, struct rendition, rendering);
    return sessions_jar(rendition->studio->crawl->sessions, &rendering->url);
}

static struct commission commission_for_check(const struct studio *studio, const struct page *page)
{
    const struct scope_settings *scope = &studio->crawl->settings->scope;
    struct commission commission = {.root = scope->roots.count - 1, .depth = 1, .is_check = true};
    while (commission.root &&
           !url_same_origin(&scope->roots.items[commission.root].url, &page->call.request.url))
        commission.root--;
    return commission;
}

void studio_render(struct studio *studio, struct page *page, const struct commission *commission,
                   struct job *job, void (*done)(struct job *))
{
    struct rendition *rendition = page->rendition = mem_alloc(sizeof *rendition);
    *rendition = (struct rendition){
        .studio = studio,
        .page = page,
        .commission = commission ? *commission : commission_for_check(studio, page),
        .job = job,
        .done = done,
        .rendering = {.url = page->call.request.url,
                      .headers = &page->call.response.headers,
                      .content = buf_str(&page->content->memory),
                      .is_anonymous = page->call.anonymous,
                      .jar = lend_jar,
                      .request = subrequest_start,
                      .done = rendered},
    };
    studio->pages++;
    if (studio->renderer) /* else the crawl is stopping, and the page is left for the next run */
        renderer_submit(studio->renderer, &rendition->rendering);
}

void rendition_prepare_archive(struct rendition *rendition)
{
    if (rendition)
        subrequests_archive(rendition);
}

void rendition_add_to_capture(const struct rendition *rendition, struct capture *capture)
{
    if (!rendition)
        return;
    capture->is_rendered = true;
    capture->side_exchanges = rendition->exchanges.items;
    capture->side_exchange_count = rendition->exchanges.count;
}

void rendition_free(struct rendition *rendition)
{
    if (!rendition)
        return;
    subrequests_let_go(&rendition->answers);
    VEC_RELEASE(&rendition->exchanges);
    buf_release(&rendition->defect);
    buf_release(&rendition->rendering.html);
    free(rendition);
}
