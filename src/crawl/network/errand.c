#include "crawl/network/errand.h"

#include "crawl/render/render.h"

static void send_when_due(struct errand *errand, double wait);

static void read_answer(struct job *job)
{
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    errand->page.is_modest = true;
    page_decode(&errand->page, errand->network);
    page_parse(&errand->page, errand->network);
    secrets_read_errand(&errand->page, errand->network->settings);
}

static void deliver(struct job *job)
{
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    scheduler_request_turn(&errand->network->scheduler);
    if (network_stops_at(errand->network, &errand->page.call))
        return;
    struct studio *studio = errand->network->studio;
    if (errand->renders && studio_wants(studio, &errand->page))
        studio_render(studio, &errand->page, NULL, job, deliver);
    else
        errand->done(errand);
}

static bool follows_redirect(struct errand *errand)
{
    struct call *call = &errand->page.call;
    struct url location;
    if (!errand->redirects || call->response.result != TRANSFER_OK ||
        !response_is_redirect(&call->response) ||
        response_location(&call->response, &call->request.url, &errand->locations, &location) != URL_OK ||
        !url_is_http(&location))
        return false;
    errand->redirects--;
    call->public_only |= call->response.from_public_address;
    call->origin_crawled &= url_same_origin(&location, &call->request.url);
    call->request.url = location;
    return true;
}

static void answered(struct call *call)
{
    struct errand *errand = CONTAINER_OF(page_arrived(call), struct errand, page);
    struct network *network = errand->network;
    if (network_stops_at(network, call))
        return;
    /* A post may have had its effect, and a password must not be sent more often than it is counted. */
    bool may_repeat = !call->request.method && errand->retries < network->settings->network.retries;
    bool is_settled =
        call->response.result == TRANSFER_OK && call->response.status == 500 && errand->page.login;
    if (may_repeat && !is_settled && response_is_worth_retrying(&call->response))
        send_when_due(errand, retry_back_off(&call->response, ++errand->retries));
    else if (follows_redirect(errand))
        send_when_due(errand, 0);
    else
        pool_submit(network->pool, &errand->job, read_answer, deliver);
}

static void send_now(struct job *job)
{
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    struct call *call = &errand->page.call;
    call->jar =
        errand->choose_jar && !call->anonymous ? errand->choose_jar(errand, &call->request.url) : NULL;
    call->done = answered;
    page_send(&errand->page, errand->network);
}

static void join_lane(struct nap *nap)
{
    struct errand *errand = CONTAINER_OF(nap, struct errand, nap);
    errand->page.lane =
        scheduler_lane(&errand->network->scheduler, url_origin(&errand->page.call.request.url));
    errand->job.done = send_now;
    scheduler_add_errand(errand->page.lane, &errand->job);
}

static void send_when_due(struct errand *errand, double wait)
{
    page_release(&errand->page);
    if (wait > 0)
        scheduler_nap(&errand->network->scheduler, &errand->nap, wait, join_lane);
    else
        join_lane(&errand->nap);
}

void errand_start(struct errand *errand, double wait)
{
    errand->retries = 0;
    send_when_due(errand, wait);
}

void errand_release(struct errand *errand)
{
    page_release(&errand->page);
    arena_release(&errand->locations);
}
