/* What browsers do about a faulty server: fall back for its origin, or fetch the certificate that it omits.
 */
#include "base/log.h"
#include "fetch/address.h"
#include "fetch/handle.h"

enum {
    MAX_ISSUER_FETCHES = 4 /* for one transfer */
};

struct issuer_fetch {
    struct handle *waiting;
    struct request request;
    struct response response;
    struct transfer transfer;
};

static bool has_http2_fault(const struct handle *handle, CURLcode code)
{
    return !handle->applied.is_http1 && (code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM);
}

/* Browsers offer no finite-field Diffie-Hellman, so they never meet a server's weak group. */
static bool has_weak_group(const struct handle *handle, CURLcode code)
{
    return !handle->applied.avoids_dhe && code == CURLE_SSL_CONNECT_ERROR &&
           strstr(handle->error_text, "dh key too small");
}

bool workaround_fall_back(struct handle *handle, CURLcode code)
{
    const struct request *request = handle->transfer->request;
    str origin = url_origin(&request->url);
    if (handle->transfer->response->result)
        return false;
    if (has_weak_group(handle, code)) {
        map_put(&handle->fetcher->weak_group_origins, origin)->value = handle->fetcher;
        return true;
    }
    if (!has_http2_fault(handle, code))
        return false;
    map_put(&handle->fetcher->http1_origins, origin)->value = handle->fetcher;
    log_verbose("The HTTP/2 of %.*s is faulty, so it gets HTTP/1.1.", STR_ARG(origin));
    return request_only_reads(request);
}

static void issuer_arrived(struct transfer *transfer)
{
    struct issuer_fetch *fetch = CONTAINER_OF(transfer, struct issuer_fetch, transfer);
    struct handle *handle = fetch->waiting;
    const struct response *response = &fetch->response;
    bool is_added = response->result == TRANSFER_OK && response->status == 200 &&
                    trust_add_intermediates(&handle->fetcher->trust, buf_str(&response->body.memory));
    if (handle->fetcher->is_cancelled)
        outcome_fail(handle, TRANSFER_CANCELLED, "cancelled");
    else if (!is_added)
        outcome_fail(
            handle, response->result == TRANSFER_FAILED ? TRANSFER_FAILED : TRANSFER_PERMANENT_FAILURE,
            "the server's certificate cannot be verified, and its issuer's cannot be fetched from %s; "
            "name the certificate's authority with --cacert FILE, or skip the check with --insecure",
            fetch->request.url.href.ptr);
    response_release(&fetch->response);
    free(fetch);
    fetcher_resume(handle);
}

bool workaround_fetch_issuer(struct handle *handle, CURLcode code)
{
    const struct transfer *transfer = handle->transfer;
    struct url url;
    if (code != CURLE_PEER_FAILED_VERIFICATION || handle->issuer_fetches == MAX_ISSUER_FETCHES ||
        url_parse(&handle->scratch, handle->progress.missing_issuer, NULL, &url, NULL) != URL_OK)
        return false;
    handle->issuer_fetches++;
    bool server_is_public = transfer->route.proxy ? host_looks_public(url_host(&transfer->request->url))
                                                  : handle->progress.tried_public_address;
    struct issuer_fetch *fetch = mem_zeroed(1, sizeof *fetch);
    fetch->waiting = handle;
    fetch->request.url = url;
    fetch->transfer = (struct transfer){
        .request = &fetch->request,
        .response = &fetch->response,
        .done = issuer_arrived,
        .route = {transfer->route.proxy, transfer->route.socks_login, NULL},
        .proxy_authorization = transfer->proxy_authorization,
        .public_only = transfer->public_only || server_is_public,
        .is_never_stored = true,
    };
    fetcher_start(handle->fetcher, &fetch->transfer);
    return true;
}
