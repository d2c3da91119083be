/* A request of a page in the browser: sent as an errand, answered, and kept for the WARC. */
#include "crawl/render/render_private.h"
#include "crawl/session/probe.h"
#include "extract/extract.h"
#include "model/media.h"

enum {
    MOST_REQUESTS = 2000, /* of one page */
    MOST_SHARED_MEMORY = 32 << 20,
    MOST_ANSWER_MEMORY = 1 << 20, /* of one page; the rest waits in the spool */
    MOST_OPEN_URLS = 4096,
};

/* NULL if the page is over. */
static struct rendition *rendition_of(const struct page_request *request)
{
    return request->page ? CONTAINER_OF(request->page, struct rendition, rendering) : NULL;
}

/* --- Ownership. --- */

static void subrequest_free(struct subrequest *sub)
{
    VEC_EACH (asker, &sub->askers)
        page_request_refuse(*asker);
    list_remove(&sub->studio->subrequests, &sub->node);
    errand_release(&sub->errand);
    arena_release(&sub->arena);
    free(sub);
}

static void let_go(struct subrequest *sub)
{
    if (--sub->holders == 0)
        subrequest_free(sub);
}

static void keep_in(subrequest_list *list, struct subrequest *sub)
{
    sub->holders++;
    VEC_PUSH(list, sub);
}

void subrequests_let_go(subrequest_list *list)
{
    VEC_EACH (sub, list)
        let_go(*sub);
    VEC_RELEASE(list);
}

static void forget_shared(struct studio *studio)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&studio->shared, slot));)
        if (slot->value)
            let_go(slot->value);
    map_release(&studio->shared);
    studio->shared = (struct map){0};
    studio->shared_memory = 0;
    if (!studio->has_archived) /* as in an update that finds no change */
        subrequests_let_go(&studio->unarchived);
    studio->has_archived = false;
}

void subrequests_free_all(struct studio *studio)
{
    forget_shared(studio);
    subrequests_let_go(&studio->unarchived);
    while (studio->subrequests.first)
        subrequest_free(CONTAINER_OF(studio->subrequests.first, struct subrequest, node));
}

void subrequests_archive(struct rendition *rendition)
{
    rendition->studio->has_archived = true;
    VEC_EACH (sub, &rendition->studio->unarchived)
        keep_in(&rendition->answers, *sub);
    subrequests_let_go(&rendition->studio->unarchived);
    VEC_EACH (sub, &rendition->answers) {
        const struct call *call = &(*sub)->errand.page.call;
        VEC_PUSH(&rendition->exchanges, (struct side_exchange){&call->request, &call->response});
    }
}

/* --- Answering. --- */

static void stop_sharing(struct subrequest *sub)
{
    struct studio *studio = sub->studio;
    if (sub->is_shared && map_get(&studio->shared, subrequest_url(sub)->href) == sub) {
        map_put(&studio->shared, subrequest_url(sub)->href)->value = NULL;
        sub->holders--;
    }
    sub->is_shared = false;
}

void subrequest_refuse(struct subrequest *sub)
{
    stop_sharing(sub);
    let_go(sub);
}

static bool is_type(const struct page *page, str type)
{
    return str_eq_nocase(media_essence(page->content_type), type);
}

static bool was_turned_away(const struct page *page)
{
    int status = page->call.response.status;
    /* A piece of a page need not hold --logged-in-text. */
    unsigned signs = page->login && page->login->logged_in_text ? page->signs & ~SIGN_SAID_OUT : page->signs;
    return status == 401 || status == 403 || (signs & SIGNS_OF_STRANGER);
}

/* Some URLs turn everybody away. One that has answered before shows that the session is gone. */
static void note_access(struct rendition *rendition, const struct subrequest *sub)
{
    const struct page *answer = &sub->errand.page;
    struct map *open_urls = &sub->studio->open_urls;
    bool is_turned_away = was_turned_away(answer);
    if (!answer->login || (sub->is_shared && !is_turned_away))
        return;
    rendition->page->scripts =
        MAX(rendition->page->scripts, is_turned_away ? SCRIPTS_TURNED_AWAY : SCRIPTS_ANSWERED);
    if (is_turned_away)
        rendition->lost_access |= map_get(open_urls, subrequest_url(sub)->href) != NULL;
    else if (page_succeeded(answer) && !answer->call.anonymous && open_urls->count < MOST_OPEN_URLS)
        map_put(open_urls, subrequest_url(sub)->href)->value = open_urls;
}

static void note_defect(struct rendition *rendition, const struct subrequest *sub)
{
    const struct page *answer = &sub->errand.page;
    bool has_failed =
        answer->call.response.result != TRANSFER_OK || response_is_worth_retrying(&answer->call.response);
    if (has_failed && !rendition->defect.len &&
        url_same_origin(subrequest_url(sub), &rendition->rendering.url)) {
        buf_printf(&rendition->defect,
                   "its request for %.*s failed: ", STR_ARG(url_without_query(subrequest_url(sub))));
        page_describe_failure(answer, &rendition->defect);
    }
}

static void answer(struct subrequest *sub, struct page_request *asker)
{
    const struct page *page = &sub->errand.page;
    const struct response *response = &page->call.response;
    struct rendition *rendition = rendition_of(asker);
    if (rendition) {
        note_access(rendition, sub);
        note_defect(rendition, sub);
    }
    asker->is_shared = sub->is_shared;
    if (response->result == TRANSFER_OK)
        page_request_answer(asker, response->status, &response->headers, buf_str(&page->content->memory));
    else
        page_request_refuse(asker);
}

/* A script may put a token into a header of any name. */
static void keep_harmless_headers(header_list *headers)
{
    size_t kept = 0;
    VEC_EACH (header, headers)
        if (str_is_one_of(header->name, "Host User-Agent Accept Accept-Encoding Accept-Language Content-Type "
                                        "Origin Range Referer X-Requested-With"))
            headers->items[kept++] = *header;
    headers->count = kept;
}

/* The crawl stores frames and style sheets by itself, and what strangers get enters no output. */
static void keep_for_archive(struct subrequest *sub, struct rendition *rendition)
{
    struct studio *studio = sub->studio;
    struct page *page = &sub->errand.page;
    if (!(studio->crawl->formats & FORMAT_WARC) || page->call.response.result != TRANSFER_OK ||
        sub->is_frame || is_type(page, S("text/css")) || (page->login && was_turned_away(page)))
        return;
    keep_harmless_headers(&page->call.response.sent);
    keep_harmless_headers(&page->call.request.headers);
    if (sub->is_shared)
        keep_in(&studio->unarchived, sub);
    else if (rendition)
        keep_in(&rendition->answers, sub);
}

/* Only the response is still needed, and it may have to wait long. */
static void shrink(struct subrequest *sub, struct rendition *rendition)
{
    struct page *page = &sub->errand.page;
    struct network *network = sub->errand.network;
    struct error error;
    body_release(&page->own_content);
    arena_release(&page->arena);
    rendition->answer_memory += page_memory(page);
    if (rendition->answer_memory > MOST_ANSWER_MEMORY &&
        !body_spill(&page->call.response.body, network->spool, &error))
        network_stop(network, &error);
    body_seal(&page->call.response.body);
}

static void load(struct page *page)
{
    struct response *response = &page->call.response;
    struct error error;
    if (response->result != TRANSFER_OK)
        return;
    bool fits = page->content->size <= RENDER_SIZE_LIMIT;
    if (!fits || !body_load(page->content, &error)) {
        response->result = TRANSFER_HOPELESS;
        response->problem =
            fits ? arena_str(&response->arena, str_of(error.text)) : S("it is too large for the browser");
    }
}

static void answered(struct errand *errand)
{
    struct subrequest *sub = CONTAINER_OF(errand, struct subrequest, errand);
    struct studio *studio = sub->studio;
    struct page *page = &errand->page;
    struct rendition *rendition = rendition_of(sub->askers.items[0]);
    studio->crawl->quota_used += page->content->size;
    load(page);
    /* HTML in place of a script is a login page or an error. */
    if (!page_succeeded(page) || is_type(page, S("text/html")))
        stop_sharing(sub);
    keep_for_archive(sub, rendition);
    VEC_EACH (asker, &sub->askers)
        answer(sub, *asker);
    sub->askers.count = 0;
    if (sub->is_shared)
        studio->shared_memory += page_memory(page);
    else if (rendition && sub->holders > 1)
        shrink(sub, rendition);
    let_go(sub);
}

/* --- Sending. --- */

static void hold_pages(struct subrequest *sub, bool is_held)
{
    VEC_EACH (asker, &sub->askers)
        page_request_hold(*asker, is_held);
}

/* It is asked at the moment of sending, which ends the wait for the pace. */
static struct jar *choose_jar(struct errand *errand, const struct url *url)
{
    struct subrequest *sub = CONTAINER_OF(errand, struct subrequest, errand);
    hold_pages(sub, false);
    return sub->commission.is_check || !session_is_renewing(sub->home->session)
               ? sessions_jar(sub->studio->crawl->sessions, url)
               : NULL; /* its page will be fetched again; its cookies would only upset the login */
}

void subrequest_send(struct subrequest *sub, const struct origin *origin)
{
    struct errand *errand = &sub->errand;
    errand->choose_jar = choose_jar;
    errand->done = answered;
    errand->page.call.origin_crawled = origin->has_pages;
    errand->page.wants = EXTRACT_FORMS;
    errand->page.reads_errors = true;
    errand->page.login =
        origin == sub->home && origin->session ? session_login_settings(origin->session) : NULL;
    hold_pages(sub, !errand->page.call.anonymous);
    errand_start(errand, 0);
}

/* --- Starting. --- */

static struct request copy_request(struct arena *arena, const struct request *request)
{
    struct request copy = {
        .method = request->method ? arena_cstr(arena, str_of(request->method)) : NULL,
        .url = url_copy(arena, &request->url),
        .body = arena_str(arena, request->body),
    };
    VEC_EACH (header, &request->headers)
        VEC_PUSH_IN(arena, &copy.headers,
                    (struct header){arena_str(arena, header->name), arena_str(arena, header->value)});
    return copy;
}

static struct subrequest *subrequest_new(struct rendition *rendition, struct page_request *asker)
{
    struct studio *studio = rendition->studio;
    const struct call *page_call = &rendition->page->call;
    struct subrequest *sub = mem_zeroed(1, sizeof *sub);
    sub->studio = studio;
    sub->holders = 1;
    sub->commission = rendition->commission;
    sub->home = origin_named(studio->crawl, url_origin(&page_call->request.url));
    sub->referrer = arena_str(&sub->arena, page_call->request.url.href);
    sub->is_shared = asker->is_shared && !page_call->anonymous;
    sub->is_frame = asker->is_document;
    sub->admission.done = subrequest_admit;
    sub->errand.network = &studio->crawl->network;
    sub->errand.page.call.request = copy_request(&sub->arena, &asker->request);
    sub->errand.page.call.anonymous = page_call->anonymous;
    sub->errand.page.call.public_only = page_call->response.from_public_address;
    VEC_PUSH_IN(&sub->arena, &sub->askers, asker);
    list_append(&studio->subrequests, &sub->node);
    return sub;
}

static void share(struct subrequest *sub)
{
    struct studio *studio = sub->studio;
    if (studio->shared_memory > MOST_SHARED_MEMORY)
        forget_shared(studio);
    map_put(&studio->shared, subrequest_url(sub)->href)->value = sub;
    studio->shared_memory += sizeof *sub + subrequest_url(sub)->href.len;
    sub->holders++;
}

void subrequest_start(struct page_request *asker)
{
    struct rendition *rendition = rendition_of(asker);
    struct studio *studio = rendition->studio;
    bool may_share = asker->is_shared && !rendition->page->call.anonymous;
    struct subrequest *known = may_share ? map_get(&studio->shared, asker->request.url.href) : NULL;
    if (++rendition->request_count > MOST_REQUESTS || network_is_stopping(&studio->crawl->network)) {
        page_request_refuse(asker);
    } else if (known && known->askers.count) {
        page_request_hold(asker, known->askers.items[0]->is_held);
        VEC_PUSH_IN(&known->arena, &known->askers, asker);
    } else if (known) {
        answer(known, asker);
    } else {
        struct subrequest *sub = subrequest_new(rendition, asker);
        if (sub->is_shared)
            share(sub);
        subrequest_admit(&sub->admission);
    }
}
