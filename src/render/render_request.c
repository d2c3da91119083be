/* A request of a page in the browser: admitted, sent, answered, and kept for the WARC. */
#include "extract/extract.h"
#include "fetch/browser/tokens.h"
#include "model/media.h"
#include "render/render_private.h"

enum {
    MAX_REQUESTS = 2000, /* of one page */
    MAX_SHARED_MEMORY = 32 << 20,
    MAX_ANSWER_MEMORY = 1 << 20, /* of one page; the rest waits in the spool */
};

/* NULL if the page is over. */
static struct render_job *render_job_of(const struct page_request *request)
{
    return request->page ? CONTAINER_OF(request->page, struct render_job, rendering) : NULL;
}

/* --- Ownership. --- */

static void subrequest_free(struct subrequest *sub)
{
    VEC_EACH (asker, &sub->askers)
        page_request_refuse(*asker);
    list_remove(&sub->context->subrequests, &sub->node);
    internal_request_release(&sub->internal);
    arena_release(&sub->arena);
    free(sub);
}

static void unreference(struct subrequest *sub)
{
    if (--sub->references == 0)
        subrequest_free(sub);
}

static void keep_in(subrequest_list *list, struct subrequest *sub)
{
    sub->references++;
    VEC_PUSH(list, sub);
}

void subrequests_release(subrequest_list *list)
{
    VEC_EACH (sub, list)
        unreference(*sub);
    VEC_RELEASE(list);
}

static void forget_shared(struct render_context *context)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&context->shared, slot));)
        if (slot->value)
            unreference(slot->value);
    map_release(&context->shared);
    context->shared = (struct map){0};
    context->shared_memory = 0;
    if (!context->has_archived) /* as in an update that finds no change */
        subrequests_release(&context->unarchived);
    context->has_archived = false;
}

void subrequests_free_all(struct render_context *context)
{
    forget_shared(context);
    subrequests_release(&context->unarchived);
    VEC_RELEASE(&context->renewals);
    while (context->subrequests.first)
        subrequest_free(CONTAINER_OF(context->subrequests.first, struct subrequest, node));
}

void subrequests_archive(struct render_job *render_job)
{
    render_job->context->has_archived = true;
    VEC_EACH (sub, &render_job->context->unarchived)
        keep_in(&render_job->answers, *sub);
    subrequests_release(&render_job->context->unarchived);
    VEC_EACH (sub, &render_job->answers) {
        const struct call *call = &(*sub)->internal.page.call;
        VEC_PUSH(&render_job->exchanges, (struct side_exchange){&call->request, &call->response});
    }
}

/* --- Answering. --- */

static void stop_sharing(struct subrequest *sub)
{
    struct render_context *context = sub->context;
    if (sub->is_shared && map_get(&context->shared, subrequest_url(sub)->href) == sub) {
        map_put(&context->shared, subrequest_url(sub)->href)->value = NULL;
        sub->references--;
    }
    sub->is_shared = false;
}

static void refuse(struct subrequest *sub, struct reason reason)
{
    refusal_note(render_job_of(sub->askers.items[0]), sub, reason);
    if (sub->admission.effect == EFFECT_STORED) {
        VEC_EACH (asker, &sub->askers)
            stored_operation_decline(*asker);
        sub->askers.count = 0;
    }
    stop_sharing(sub);
    unreference(sub);
}

static bool is_type(const struct page *page, str type)
{
    return str_eq_nocase(media_essence(page->content_type), type);
}

static void answer(struct subrequest *sub, struct page_request *asker)
{
    const struct page *page = &sub->internal.page;
    const struct response *response = &page->call.response;
    struct render_job *render_job = render_job_of(asker);
    if (render_job)
        answer_note(render_job, sub);
    if (response->is_long_poll) {
        page_request_leave_open(asker);
        return;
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

/* The crawl stores frames and style sheets by itself, and what anonymous users get enters no output. */
static void keep_for_archive(struct subrequest *sub, struct render_job *render_job)
{
    struct render_context *context = sub->context;
    struct page *page = &sub->internal.page;
    if (!(context->crawl.network->settings->output.formats & FORMAT_WARC) ||
        page->call.response.result != TRANSFER_OK || sub->admission.is_frame ||
        sub->admission.effect == EFFECT_RENEWS_TOKEN || is_type(page, S("text/css")) ||
        (page->login && was_turned_away(page)))
        return;
    keep_harmless_headers(&page->call.response.sent);
    keep_harmless_headers(&page->call.request.headers);
    if (sub->is_shared)
        keep_in(&context->unarchived, sub);
    else if (render_job)
        keep_in(&render_job->answers, sub);
}

/* Only the response is still needed, and it may have to wait long. */
static void shrink(struct subrequest *sub, struct render_job *render_job)
{
    struct page *page = &sub->internal.page;
    struct network *network = sub->internal.network;
    struct error error;
    body_release(&page->own_content);
    arena_release(&page->arena);
    render_job->answer_memory += page_memory(page);
    if (render_job->answer_memory > MAX_ANSWER_MEMORY &&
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
        response->result = TRANSFER_PERMANENT_FAILURE;
        response->problem =
            fits ? arena_str(&response->arena, str_of(error.text)) : S("it is too large for the browser");
    }
}

static void start_next_renewal(struct render_context *context)
{
    subrequest_list *renewals = &context->renewals;
    memmove(renewals->items, renewals->items + 1, --renewals->count * sizeof(struct subrequest *));
    if (renewals->count)
        internal_request_start(&renewals->items[0]->internal, 0);
}

static void answered(struct internal_request *internal)
{
    struct subrequest *sub = CONTAINER_OF(internal, struct subrequest, internal);
    struct render_context *context = sub->context;
    struct page *page = &internal->page;
    struct render_job *render_job = render_job_of(sub->askers.items[0]);
    *context->crawl.quota_used += page->content->size;
    long_poll_note_end(render_job, sub);
    load(page);
    if (context->crawl.network->settings->has_credentials && !sub->is_shared)
        tokens_mask_received(buf_str(&page->content->memory), sub->admission.effect == EFFECT_RENEWS_TOKEN);
    if (sub->admission.effect == EFFECT_RENEWS_TOKEN) {
        if (render_job)
            render_job->rendering.wants_storage = true;
        start_next_renewal(context);
    }
    /* HTML in place of a script is a login page or an error. */
    if (!page_succeeded(page) || is_type(page, S("text/html")))
        stop_sharing(sub);
    keep_for_archive(sub, render_job);
    VEC_EACH (asker, &sub->askers)
        answer(sub, *asker);
    sub->askers.count = 0;
    if (sub->is_shared)
        context->shared_memory += page_memory(page);
    else if (render_job && sub->references > 1)
        shrink(sub, render_job);
    unreference(sub);
}

/* --- Sending. --- */

static void hold_pages(struct subrequest *sub, bool is_held)
{
    VEC_EACH (asker, &sub->askers)
        page_request_hold(*asker, is_held);
}

/* It is asked at the moment of sending, which ends the wait for the pace. */
static struct jar *choose_jar(struct internal_request *internal, const struct url *url)
{
    struct subrequest *sub = CONTAINER_OF(internal, struct subrequest, internal);
    hold_pages(sub, false);
    long_poll_note_sending(sub);
    return sub->admission.params.is_check || !session_status(sub->admission.page_session).is_renewing
               ? sessions_jar(sub->context->crawl.sessions, url)
               : NULL; /* its page will be fetched again; its cookies would only upset the login */
}

static void decided(struct script_request *admission, struct reason refusal)
{
    struct subrequest *sub = CONTAINER_OF(admission, struct subrequest, admission);
    if (refusal.code) {
        refuse(sub, refusal);
        return;
    }
    struct internal_request *internal = &sub->internal;
    internal->choose_jar = choose_jar;
    internal->done = answered;
    internal->page.call.origin_crawled = admission->is_origin_crawled;
    internal->page.call.is_from_script = true;
    internal->page.wants = EXTRACT_FORMS;
    internal->page.reads_errors = true;
    internal->page.login =
        admission->page_session && url_same_origin(subrequest_url(sub), &admission->page_url)
            ? session_login_settings(admission->page_session)
            : NULL;
    hold_pages(sub, !internal->page.call.anonymous);
    /* A renewal may use up the cookie that the next one would carry. */
    if (admission->effect == EFFECT_RENEWS_TOKEN)
        VEC_PUSH(&sub->context->renewals, sub);
    if (admission->effect != EFFECT_RENEWS_TOKEN || sub->context->renewals.count == 1)
        internal_request_start(internal, 0);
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

static struct subrequest *subrequest_new(struct render_job *render_job, struct page_request *asker)
{
    struct render_context *context = render_job->context;
    const struct call *page_call = &render_job->page->call;
    struct subrequest *sub = mem_zeroed(1, sizeof *sub);
    sub->context = context;
    sub->references = 1;
    sub->admission = (struct script_request){.call = &sub->internal.page.call,
                                             .page_url = url_copy(&sub->arena, &page_call->request.url),
                                             .params = render_job->params,
                                             .is_frame = asker->is_document,
                                             .effect = effect_of(render_job, &asker->request),
                                             .arena = &sub->arena,
                                             .decided = decided};
    sub->is_shared = asker->is_shared && !page_call->anonymous;
    sub->internal.network = context->crawl.network;
    sub->internal.page.call.request = copy_request(&sub->arena, &asker->request);
    sub->shape = request_shape(&asker->request);
    long_poll_note_start(render_job, sub);
    sub->internal.page.call.anonymous = page_call->anonymous;
    sub->internal.page.call.public_only = page_call->response.from_public_address;
    if (context->crawl.network->settings->has_credentials)
        VEC_EACH (header, &asker->request.headers)
            tokens_mask_sent(header->name, header->value);
    VEC_PUSH_IN(&sub->arena, &sub->askers, asker);
    list_append(&context->subrequests, &sub->node);
    return sub;
}

static void share(struct subrequest *sub)
{
    struct render_context *context = sub->context;
    if (context->shared_memory > MAX_SHARED_MEMORY)
        forget_shared(context);
    map_put(&context->shared, subrequest_url(sub)->href)->value = sub;
    context->shared_memory += sizeof *sub + subrequest_url(sub)->href.len;
    sub->references++;
}

void subrequest_start(struct page_request *asker)
{
    struct render_job *render_job = render_job_of(asker);
    struct render_context *context = render_job->context;
    bool may_share = asker->is_shared && !render_job->page->call.anonymous;
    struct subrequest *known = may_share ? map_get(&context->shared, asker->request.url.href) : NULL;
    if (++render_job->request_count > MAX_REQUESTS || network_is_stopping(context->crawl.network)) {
        page_request_refuse(asker);
    } else if (known && known->askers.count) {
        page_request_hold(asker, known->askers.items[0]->is_held);
        VEC_PUSH_IN(&known->arena, &known->askers, asker);
    } else if (known) {
        answer(known, asker);
    } else {
        stored_operation_note_text(render_job, &asker->request);
        struct subrequest *sub = subrequest_new(render_job, asker);
        if (sub->is_shared)
            share(sub);
        context->crawl.admit(context->crawl.context, &sub->admission);
    }
}
