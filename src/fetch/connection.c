/* Where a transfer may connect, and what its connection is. */
#include <errno.h>
#include <fcntl.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>
#include <unistd.h>

#include "fetch/address.h"
#include "fetch/handle.h"

void connection_refuse_address(struct handle *handle)
{
    outcome_fail(handle, TRANSFER_OFF_LIMITS,
                 "a public site led to a private address; --host with its origin allows that");
}

static curl_socket_t take_tunnel(struct channel *channel)
{
    curl_socket_t fd = channel->tunnel;
    channel->tunnel = CURL_SOCKET_BAD;
    return fd;
}

static curl_socket_t new_socket(struct handle *handle, const struct curl_sockaddr *address)
{
    struct transfer *transfer = handle->transfer;
    if (handle->applied.is_tunnelled && transfer->channel->tunnel != CURL_SOCKET_BAD)
        return take_tunnel(transfer->channel);
    if (transfer->same_connection) {
        transfer->connection_lost = true;
        return CURL_SOCKET_BAD;
    }
    if (transfer->public_only && !transfer->route.proxy && !address_is_public(&address->addr)) {
        connection_refuse_address(handle);
        return CURL_SOCKET_BAD;
    }
    handle->progress.tried_public_address |= address_is_public(&address->addr);
    curl_socket_t fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd < 0)
        handle->progress.socket_error = errno;
    return fd;
}

static curl_socket_t on_open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)purpose;
    struct handle *handle = context;
    /* libcurl connects anew when a kept connection turns out dead. FTP's second socket is for the data. */
    handle->progress.is_connected &= handle->kind == HANDLE_FTP;
    curl_socket_t fd = new_socket(handle, address);
    if (fd != CURL_SOCKET_BAD)
        engine_adopt_socket(handle->engine, fd);
    return fd;
}

static int on_socket_options(void *context, curl_socket_t fd, curlsocktype purpose)
{
    (void)fd, (void)purpose;
    const struct handle *handle = context;
    return handle->applied.is_tunnelled ? CURL_SOCKOPT_ALREADY_CONNECTED : CURL_SOCKOPT_OK;
}

/* Runs before each request, so it also judges a connection that another transfer opened. */
static int on_connected(void *context, char *remote_ip, char *local_ip, int remote_port, int local_port)
{
    (void)local_ip, (void)remote_port, (void)local_port;
    struct handle *handle = context;
    const struct transfer *transfer = handle->transfer;
    bool is_public = transfer->route.proxy ? host_looks_public(url_host(&transfer->request->url))
                                           : address_text_is_public(str_of(remote_ip));
    if (transfer->public_only && !is_public)
        connection_refuse_address(handle);
    if (transfer->response->result)
        return CURL_PREREQFUNC_ABORT;
    receive_reset(handle); /* of a proxy's answer to CONNECT */
    transfer->response->from_public_address = is_public;
    handle->progress.is_connected = true;
    handle->progress.received_at = poller_clock(handle->fetcher->poller);
    return CURL_PREREQFUNC_OK;
}

void connection_set_callbacks(struct handle *handle)
{
    HANDLE_SET(handle, CURLOPT_OPENSOCKETFUNCTION, on_open_socket);
    HANDLE_SET(handle, CURLOPT_OPENSOCKETDATA, handle);
    HANDLE_SET(handle, CURLOPT_SOCKOPTFUNCTION, on_socket_options);
    HANDLE_SET(handle, CURLOPT_SOCKOPTDATA, handle);
    HANDLE_SET(handle, CURLOPT_CLOSESOCKETFUNCTION, poller_close_socket);
    HANDLE_SET(handle, CURLOPT_CLOSESOCKETDATA, handle->fetcher->poller);
    HANDLE_SET(handle, CURLOPT_PREREQFUNCTION, on_connected);
    HANDLE_SET(handle, CURLOPT_PREREQDATA, handle);
}

static X509 *server_certificate(struct handle *handle)
{
    struct curl_tlssessioninfo *session = NULL;
    if (curl_easy_getinfo(handle->easy, CURLINFO_TLS_SSL_PTR, &session) != CURLE_OK ||
        session->backend != CURLSSLBACKEND_OPENSSL || !session->internals)
        return NULL;
    return SSL_get0_peer_certificate(session->internals);
}

void connection_add_binding(struct handle *handle, struct buf *out)
{
    X509 *certificate = server_certificate(handle);
    int hash = NID_undef;
    if (!certificate || !X509_get_signature_info(certificate, &hash, NULL, NULL, NULL))
        return;
    const EVP_MD *algorithm = hash == NID_md5 || hash == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(hash);
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length;
    if (algorithm && X509_digest(certificate, algorithm, digest, &length)) {
        buf_add(out, S("tls-server-end-point:"));
        buf_add(out, (str){(const char *)digest, length});
    }
}

/* A TLS server waits for its client to send first, so no byte of the tunnel was read with the proxy's answer.
 */
void connection_keep_as_tunnel(struct handle *handle)
{
    struct channel *channel = handle->transfer->channel;
    if (channel->tunnel != CURL_SOCKET_BAD)
        close(channel->tunnel);
    channel->tunnel = fcntl(engine_only_socket(channel->engine), F_DUPFD_CLOEXEC, 0);
    channel->is_tunnelled = channel->tunnel != CURL_SOCKET_BAD;
    if (!channel->is_tunnelled)
        outcome_fail(handle, TRANSFER_LOCAL_FAULT, "cannot keep the proxy's tunnel: %s", strerror(errno));
}
