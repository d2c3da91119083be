#include "fetch/handle.h"

enum {
    MAX_READ_SIZE = 112 << 10, /* malloc() would map and unmap a larger buffer for each request */
    SMALLEST_READ = 1 << 10,
    READS_PER_SECOND = 32, /* under --limit-rate */
};

/* A tunnel's far end is already connected, so its name must not be resolved. The address is never used. */
static struct curl_slist skip_resolving = {.data = "::127.0.0.1:"};

/* A build of libcurl refuses a list that names a protocol which it lacks. */
static void set_protocols(struct handle *handle)
{
    if (handle->kind == HANDLE_FTP || handle->kind == HANDLE_GOPHER)
        HANDLE_SET(handle, CURLOPT_PROTOCOLS_STR, handle->kind == HANDLE_FTP ? "ftp,ftps" : "gopher");
    else if (curl_easy_setopt(handle->easy, CURLOPT_PROTOCOLS_STR, "http,https,ftp") != CURLE_OK)
        HANDLE_SET(handle, CURLOPT_PROTOCOLS_STR, "http,https"); /* so no FTP through an HTTP proxy */
}

static void set_lasting_options(struct handle *handle)
{
    const struct network_settings *settings = handle->fetcher->settings;
    uint64_t read_size = settings->limit_rate ? settings->limit_rate / READS_PER_SECOND : MAX_READ_SIZE;
    HANDLE_SET(handle, CURLOPT_PRIVATE, handle);
    HANDLE_SET(handle, CURLOPT_ERRORBUFFER, handle->error_text);
    HANDLE_SET(handle, CURLOPT_NOSIGNAL, 1L);
    HANDLE_SET(handle, CURLOPT_QUICK_EXIT, 1L); /* stopping a transfer does not wait for its name lookup */
    HANDLE_SET(handle, CURLOPT_PATH_AS_IS, 1L);
    HANDLE_SET(handle, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    HANDLE_SET(handle, CURLOPT_BUFFERSIZE, (long)MAX(SMALLEST_READ, MIN(read_size, MAX_READ_SIZE)));
    HANDLE_SET(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)(settings->timeout * 1000));
    HANDLE_SET(handle, CURLOPT_USERAGENT, settings->user_agent);
    HANDLE_SET(handle, CURLOPT_INTERFACE, settings->interface);
    /* Empty values keep libcurl from reading the environment. */
    HANDLE_SET(handle, CURLOPT_PROXY, "");
    HANDLE_SET(handle, CURLOPT_NOPROXY, "");
    HANDLE_SET(handle, CURLOPT_SOCKS5_AUTH, (long)CURLAUTH_BASIC);
}

struct handle *handle_new(struct fetcher *fetcher, enum handle_kind kind)
{
    struct handle *handle = mem_zeroed(1, sizeof *handle);
    handle->fetcher = fetcher;
    handle->kind = kind;
    handle->easy = mem_checked(curl_easy_init());
    set_lasting_options(handle);
    set_protocols(handle);
    tls_set_options(handle);
    connection_set_callbacks(handle);
    receive_set_callbacks(handle);
    if (kind == HANDLE_HTTP_WITH_JAR)
        HANDLE_SET(handle, CURLOPT_COOKIEFILE, ""); /* turns the cookie engine on */
    return handle;
}

void handle_free(struct handle *handle)
{
    curl_easy_cleanup(handle->easy);
    jar_free(handle->applied.jar);
    jar_free(handle->empty_jar);
    arena_release(&handle->scratch);
    buf_release(&handle->header_text);
    VEC_RELEASE(&handle->header_nodes);
    free(handle);
}

static const char *user_of(struct handle *handle, const struct password_rule *login)
{
    return login ? arena_cstr(&handle->scratch, login->user) : NULL;
}

static const char *password_of(const struct password_rule *login)
{
    return login ? secret_reveal(login->password).ptr : NULL;
}

static void set_certificate(struct handle *handle, struct certificate certificate)
{
    str name = str_of(certificate.file);
    bool is_pkcs12 = str_ends_nocase(name, S(".p12")) || str_ends_nocase(name, S(".pfx"));
    HANDLE_SET(handle, CURLOPT_SSLCERT, certificate.file);
    HANDLE_SET(handle, CURLOPT_SSLCERTTYPE, is_pkcs12 ? "P12" : "PEM");
    HANDLE_SET(handle, CURLOPT_SSLKEY, certificate.key_file);
    /* Never NULL: OpenSSL would then ask on the terminal, for each connection. */
    HANDLE_SET(handle, CURLOPT_KEYPASSWD, secret_reveal(certificate.passphrase).ptr);
}

static void apply_route(struct handle *handle, struct route route)
{
    struct route *applied = &handle->applied.route;
    if (route.proxy != applied->proxy)
        HANDLE_SET(handle, CURLOPT_PROXY, route.proxy ? route.proxy : "");
    if (route.socks_login != applied->socks_login) {
        HANDLE_SET(handle, CURLOPT_PROXYUSERNAME, user_of(handle, route.socks_login));
        HANDLE_SET(handle, CURLOPT_PROXYPASSWORD, password_of(route.socks_login));
    }
    if (route.certificate != applied->certificate)
        set_certificate(handle, route.certificate ? *route.certificate : (struct certificate){0});
    *applied = route;
}

static void apply_workarounds(struct handle *handle)
{
    const struct fetcher *fetcher = handle->fetcher;
    struct applied_options *applied = &handle->applied;
    str origin = url_origin(&handle->transfer->request->url);
    bool is_http1 =
        handle->transfer->channel || fetcher->settings->http1 || map_get(&fetcher->http1_origins, origin);
    bool avoids_dhe = map_get(&fetcher->weak_group_origins, origin);
    if (is_http1 != applied->is_http1)
        HANDLE_SET(handle, CURLOPT_HTTP_VERSION,
                   (long)(is_http1 ? CURL_HTTP_VERSION_1_1 : CURL_HTTP_VERSION_2TLS));
    if (avoids_dhe != applied->avoids_dhe)
        HANDLE_SET(handle, CURLOPT_SSL_CIPHER_LIST, avoids_dhe ? "DEFAULT:!kDHE" : NULL);
    applied->is_http1 = is_http1;
    applied->avoids_dhe = avoids_dhe;
}

static void apply_connection(struct handle *handle, bool is_tunnelled)
{
    const struct transfer *transfer = handle->transfer;
    struct applied_options *applied = &handle->applied;
    /* libcurl repeats a request unasked if a kept connection gives no answer, which a POST must not be. */
    bool is_new = transfer->new_connection ||
                  (is_tunnelled && transfer->channel->tunnel != CURL_SOCKET_BAD) ||
                  (!transfer->channel && !request_only_reads(transfer->request));
    if (is_tunnelled != applied->is_tunnelled)
        HANDLE_SET(handle, CURLOPT_CONNECT_TO, is_tunnelled ? &skip_resolving : NULL);
    if (is_new != applied->new_connection)
        HANDLE_SET(handle, CURLOPT_FRESH_CONNECT, (long)is_new);
    applied->is_tunnelled = is_tunnelled;
    applied->new_connection = is_new;
}

static void apply_identity(struct handle *handle)
{
    const struct transfer *transfer = handle->transfer;
    struct applied_options *applied = &handle->applied;
    struct jar *jar = handle->kind == HANDLE_HTTP_WITH_JAR ? large_cookies_prepare(handle) : NULL;
    if (jar != applied->jar) {
        handle_check(handle, jar_attach(jar, handle->easy));
        jar_free(applied->jar);
        applied->jar = jar;
    }
    if (handle->kind != HANDLE_TUNNEL && transfer->ftp_login != applied->ftp_login) {
        HANDLE_SET(handle, CURLOPT_USERNAME, user_of(handle, transfer->ftp_login));
        HANDLE_SET(handle, CURLOPT_PASSWORD, password_of(transfer->ftp_login));
        applied->ftp_login = transfer->ftp_login;
    }
}

void handle_prepare(struct handle *handle)
{
    const struct transfer *transfer = handle->transfer;
    arena_release(&handle->scratch);
    handle->error_text[0] = '\0';
    if (transfer->channel && !transfer->same_connection)
        transfer->channel->is_tunnelled = false;
    bool is_tunnelled = transfer->channel && transfer->channel->is_tunnelled;
    struct route route = transfer->route;
    if (is_tunnelled)
        route.proxy = NULL;
    apply_route(handle, handle->kind == HANDLE_TUNNEL ? (struct route){0} : route);
    apply_connection(handle, is_tunnelled);
    apply_workarounds(handle);
    apply_identity(handle);
    if (handle->kind == HANDLE_TUNNEL)
        request_prepare_tunnel(handle);
    else
        request_prepare(handle);
    if (handle->kind == HANDLE_FTP)
        ftp_prepare(handle);
}
