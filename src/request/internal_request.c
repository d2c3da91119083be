#include "request/internal_request.h"

#include "request/retry.h"

static void send_when_due(struct internal_request *internal, double wait);

static void read_answer(struct job *job)
{
    struct internal_request *internal = CONTAINER_OF(job, struct internal_request, job);
    internal->page.is_memory_limited = true;
    page_decode(&internal->page, internal->network);
    page_parse(&internal->page, internal->network);
    secrets_read_internal(&internal->page, internal->network->settings);
}

static void deliver(struct job *job)
{
    struct internal_request *internal = CONTAINER_OF(job, struct internal_request, job);
    scheduler_request_poll(&internal->network->scheduler);
    if (network_stops_at(internal->network, &internal->page.call))
        return;
    const struct render_hook *hook = &internal->network->render_hook;
    if (!internal->renders || !hook->render || !hook->render(hook->context, &internal->page, job, deliver))
        internal->done(internal);
}

static bool follows_redirect(struct internal_request *internal)
{
    struct call *call = &internal->page.call;
    struct url location;
    if (!internal->redirects || call->response.result != TRANSFER_OK ||
        !response_is_redirect(&call->response) ||
        response_location(&call->response, &call->request.url, &internal->locations, &location) != URL_OK ||
        !url_is_http(&location))
        return false;
    internal->redirects--;
    call->public_only |= call->response.from_public_address;
    call->origin_crawled &= url_same_origin(&location, &call->request.url);
    call->request.url = location;
    return true;
}

static void answered(struct call *call)
{
    struct internal_request *internal = CONTAINER_OF(page_arrived(call), struct internal_request, page);
    struct network *network = internal->network;
    if (network_stops_at(network, call))
        return;
    /* Some sites answer 500 to a visitor who is not logged in, so a login check takes that as it is. */
    bool is_final =
        call->response.result == TRANSFER_OK && call->response.status == 500 && internal->page.login;
    if (!is_final && retry_is_allowed(call, internal->retries, &network->settings->network))
        send_when_due(internal, retry_back_off(call, &internal->retries));
    else if (follows_redirect(internal))
        send_when_due(internal, 0);
    else
        pool_submit(network->pool, &internal->job, read_answer, deliver);
}

static void send_now(struct job *job)
{
    struct internal_request *internal = CONTAINER_OF(job, struct internal_request, job);
    struct call *call = &internal->page.call;
    call->jar =
        internal->choose_jar && !call->anonymous ? internal->choose_jar(internal, &call->request.url) : NULL;
    call->done = answered;
    page_send(&internal->page, internal->network);
}

static void join_queue(void *argument)
{
    struct internal_request *internal = argument;
    internal->page.queue =
        scheduler_queue(&internal->network->scheduler, url_origin(&internal->page.call.request.url));
    internal->job.done = send_now;
    scheduler_add_internal(internal->page.queue, &internal->job);
}

static void send_when_due(struct internal_request *internal, double wait)
{
    page_release(&internal->page);
    if (wait > 0)
        scheduler_call_later(&internal->network->scheduler, wait, join_queue, internal);
    else
        join_queue(internal);
}

void internal_request_start(struct internal_request *internal, double wait)
{
    internal->retries = internal->page.call.outages = 0;
    send_when_due(internal, wait);
}

void internal_request_release(struct internal_request *internal)
{
    page_release(&internal->page);
    arena_release(&internal->locations);
}
