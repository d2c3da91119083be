/* How a handle verifies servers. */
#include <openssl/ssl.h>

#include "fetch/handle.h"

static int on_verify(X509_STORE_CTX *context, void *trust)
{
    SSL *connection = X509_STORE_CTX_get_ex_data(context, SSL_get_ex_data_X509_STORE_CTX_idx());
    SSL_CTX *settings = SSL_get_SSL_CTX(connection);
    struct handle *handle = SSL_CTX_get_app_data(settings);
    struct buf missing = {0};
    int result = trust_verify(trust, context, &missing);
    if (handle)
        handle->progress.missing_issuer = arena_str(&handle->scratch, buf_str(&missing));
    buf_release(&missing);
    SSL_CTX_set_app_data(settings, NULL); /* the connection may be verified again, and outlast the handle */
    return result;
}

/* libcurl makes a context for each connection. */
static CURLcode on_context(CURL *easy, void *settings, void *context)
{
    struct handle *handle = context;
    struct fetcher *fetcher = handle->fetcher;
    char *system_file = NULL;
    if (fetcher->settings->cacert && curl_easy_getinfo(easy, CURLINFO_CAINFO, &system_file) == CURLE_OK)
        trust_load_authorities(&fetcher->trust, system_file);
    if (fetcher->settings->legacy_tls)
        SSL_CTX_set_options(settings, SSL_OP_LEGACY_SERVER_CONNECT);
    SSL_CTX_set_app_data(settings, handle);
    SSL_CTX_set_cert_verify_callback(settings, on_verify, &fetcher->trust);
    return CURLE_OK;
}

static bool has_openssl(void)
{
    return str_starts(str_of(curl_version_info(CURLVERSION_NOW)->ssl_version), S("OpenSSL"));
}

void tls_set_options(struct handle *handle)
{
    const struct network_settings *settings = handle->fetcher->settings;
    /* libcurl keeps the parsed certificates between connections only if it has no folder of them. */
    curl_easy_setopt(handle->easy, CURLOPT_CAPATH, (char *)NULL); /* not every TLS library has folders */
    if (has_openssl()) {
        HANDLE_SET(handle, CURLOPT_SSL_CTX_FUNCTION, on_context);
        HANDLE_SET(handle, CURLOPT_SSL_CTX_DATA, handle);
    }
    if (settings->cacert) {
        HANDLE_SET(handle, CURLOPT_CAINFO, settings->cacert);
        HANDLE_SET(handle, CURLOPT_PROXY_CAINFO, settings->cacert);
    }
    if (settings->insecure) {
        HANDLE_SET(handle, CURLOPT_SSL_VERIFYPEER, 0L);
        HANDLE_SET(handle, CURLOPT_SSL_VERIFYHOST, 0L);
        HANDLE_SET(handle, CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
        HANDLE_SET(handle, CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
    }
}
