/* Turns the end of a transfer into a result, and into words that name the cause and the way out. */
#include <errno.h>

#include "fetch/handle.h"

static const struct failure {
    CURLcode code;
    enum transfer_result result;
    const char *cause; /* NULL for libcurl's own words */
    const char *remedy;
} failures[] = {
    {CURLE_COULDNT_RESOLVE_HOST, TRANSFER_FAILED, "the host's name cannot be resolved", NULL},
    {CURLE_COULDNT_RESOLVE_PROXY, TRANSFER_FAILED, "the proxy's name cannot be resolved", "check --proxy"},
    {CURLE_OPERATION_TIMEDOUT, TRANSFER_FAILED, "the server did not answer in time", "--timeout allows more"},
    {CURLE_PARTIAL_FILE, TRANSFER_FAILED, "the connection closed before the body's end", NULL},
    {CURLE_GOT_NOTHING, TRANSFER_FAILED, "the connection closed without an answer", NULL},
    {CURLE_PEER_FAILED_VERIFICATION, TRANSFER_PERMANENT_FAILURE, NULL,
     "name the certificate's authority with --cacert FILE, or skip the check with --insecure"},
    {CURLE_SSL_CACERT_BADFILE, TRANSFER_PERMANENT_FAILURE, NULL, "--cacert takes a PEM file of certificates"},
    {CURLE_SSL_CERTPROBLEM, TRANSFER_PERMANENT_FAILURE, NULL,
     "check --cert and --key, and give any passphrase in HALLPASS_KEY_PASSWORD or --key-password"},
    {CURLE_USE_SSL_FAILED, TRANSFER_PERMANENT_FAILURE, "the FTP server offers no TLS", "ftp:// does without"},
    {CURLE_INTERFACE_FAILED, TRANSFER_PERMANENT_FAILURE, NULL, "check --interface"},
    {CURLE_URL_MALFORMAT, TRANSFER_PERMANENT_FAILURE, "the URL cannot be requested", NULL},
    {CURLE_UNSUPPORTED_PROTOCOL, TRANSFER_PERMANENT_FAILURE, "the answer is not HTTP",
     "check the URL's scheme and port"},
    {CURLE_WEIRD_SERVER_REPLY, TRANSFER_PERMANENT_FAILURE, NULL, NULL},
    {CURLE_BAD_CONTENT_ENCODING, TRANSFER_PERMANENT_FAILURE, NULL, NULL},
    {CURLE_FILESIZE_EXCEEDED, TRANSFER_PERMANENT_FAILURE, NULL, NULL},
    /* What libcurl 7 says of a header line over 100 KB. libcurl 8 has a code for it. */
    {CURLE_OUT_OF_MEMORY, TRANSFER_PERMANENT_FAILURE, "a header is too large", NULL},
#if CURL_AT_LEAST_VERSION(8, 6, 0)
    {CURLE_TOO_LARGE, TRANSFER_PERMANENT_FAILURE, "a header is too large", NULL},
#endif
};

void outcome_fail(struct handle *handle, enum transfer_result result, const char *format, ...)
{
    struct response *response = handle->transfer->response;
    if (response->result != TRANSFER_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    response->result = result;
    response->problem = str_of(arena_vprintf(&response->arena, format, arguments));
    va_end(arguments);
}

static void fail_by_code(struct handle *handle, CURLcode code)
{
    struct failure failure = {.result = TRANSFER_FAILED};
    if (strstr(handle->error_text, "private key file")) /* libcurl 8 has another code for it */
        code = CURLE_SSL_CERTPROBLEM;
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (failures[i].code == code)
            failure = failures[i];
    if (!failure.cause)
        failure.cause = handle->error_text[0] ? handle->error_text : curl_easy_strerror(code);
    str cause = str_of(failure.cause);
    if (str_find(cause, S("certificate required")) != STR_NONE)
        failure =
            (struct failure){code, TRANSFER_PERMANENT_FAILURE, "the server asks for a client certificate",
                             "give it with --cert and --key"};
    else if (str_find(cause, S("unsafe legacy renegotiation")) != STR_NONE)
        failure = (struct failure){code, TRANSFER_PERMANENT_FAILURE,
                                   "the server's TLS lacks secure renegotiation", "--legacy-tls allows that"};
    else if (str_find(cause, S("wrong version number")) != STR_NONE)
        failure = (struct failure){code, TRANSFER_PERMANENT_FAILURE,
                                   "the server does not speak TLS on this port", "check the URL's scheme"};
    outcome_fail(handle, failure.result, "%s%s%s", failure.cause, failure.remedy ? "; " : "",
                 failure.remedy ? failure.remedy : "");
}

static void fail_to_connect(struct handle *handle)
{
    int number = handle->progress.socket_error;
    long connect_error = 0;
    curl_easy_getinfo(handle->easy, CURLINFO_OS_ERRNO, &connect_error);
    if (number == EMFILE || number == ENFILE)
        outcome_fail(handle, TRANSFER_LOCAL_FAULT,
                     "too many open files; raise `ulimit -n`, or lower --connections");
    else
        outcome_fail(handle, TRANSFER_FAILED, "cannot connect%s: %s",
                     handle->transfer->route.proxy ? " to the proxy" : "",
                     connect_error ? strerror((int)connect_error) : "no address answered");
}

static bool socks_refused_login(struct handle *handle)
{
    long code = CURLPX_OK;
    curl_easy_getinfo(handle->easy, CURLINFO_PROXY_ERROR, &code);
    return code == CURLPX_USER_REJECTED || code == CURLPX_NO_AUTH;
}

/* Whether the response, if there is one, is the proxy's answer to CONNECT. */
static bool ended_at_tunnel(const struct handle *handle)
{
    return handle->kind == HANDLE_TUNNEL || !handle->progress.is_connected;
}

void outcome_finish(struct handle *handle, CURLcode code)
{
    struct transfer *transfer = handle->transfer;
    struct response *response = transfer->response;
    const struct transfer_progress *progress = &handle->progress;
    bool is_http = handle->kind != HANDLE_FTP && handle->kind != HANDLE_GOPHER;
    if (response->result || progress->has_enough)
        return;
    if (transfer->connection_lost) {
        outcome_fail(handle, TRANSFER_FAILED,
                     "the server keeps closing the connection that NTLM or Negotiate needs");
    } else if (code == CURLE_PROXY && socks_refused_login(handle)) {
        response->status = 407;
        transfer->proxy_refused = true;
    } else if (ended_at_tunnel(handle) && progress->has_headers && response->status >= 300) {
        transfer->proxy_refused = response->status == 407;
        if (!transfer->proxy_refused)
            outcome_fail(handle, response->status < 500 ? TRANSFER_PERMANENT_FAILURE : TRANSFER_FAILED,
                         "the proxy answered %d when asked for a tunnel", response->status);
    } else if (code == CURLE_COULDNT_CONNECT) {
        fail_to_connect(handle);
    } else if (code) {
        fail_by_code(handle, code);
    } else if (is_http && !progress->has_headers) {
        outcome_fail(handle, TRANSFER_FAILED, "the connection closed before the headers' end");
    } else {
        transfer->proxy_refused = response->status == 407 && route_has_http_proxy(&transfer->route) &&
                                  !route_tunnels(&transfer->route, &transfer->request->url);
    }
    if (response->result)
        response->status = 0;
}
