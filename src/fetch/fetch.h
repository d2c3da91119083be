/*
 * One exchange over HTTP, FTP or gopher, on libcurl. It follows no redirect and answers no challenge. For the
 * network thread.
 */
#pragma once

#include <uv.h>

#include "fetch/jar.h"
#include "fetch/parts.h"
#include "model/exchange.h"
#include "model/settings.h"

struct fetcher;

/* One HTTP/1.1 connection, for schemes that authenticate a connection. It carries one transfer at a time. */
struct channel;

/* The way to a server. A zeroed route is direct. Its strings must last as long as the fetcher. */
struct route {
    const char *proxy;
    const struct password_rule *socks_login;
    const struct certificate *certificate;
};

/* The caller owns it, and keeps all that it points to unchanged until `done`. */
struct transfer {
    const struct request *request;
    struct response *response; /* empty */
    void (*done)(struct transfer *transfer);

    struct route route;
    struct jar *jar;
    header_list private_headers; /* they override the request's and the defaults, and stay out of `sent` */
    str proxy_authorization;
    const struct password_rule *ftp_login;         /* NULL for anonymous */
    bool public_only, pages_only, is_never_stored; /* as in a `struct call` */
    struct parts *parts;                           /* as in a `struct call` */
    str part_key;
    bool headers_only;
    bool new_connection;

    struct channel *channel;
    bool same_connection; /* send nothing unless the channel's connection is still there */
    bool opens_tunnel; /* only ask the proxy to CONNECT; after a 2xx the channel's transfers go through it */

    /* Results, beside the response. */
    bool connection_lost; /* `same_connection` could not be kept */
    bool has_advanced;    /* it was cut, but has added to an earlier part of the download */
    bool refuses_ranges;  /* the answer did not continue that part, which is now removed */
    bool proxy_refused;   /* the status is 407, and it came from the proxy */
    str channel_binding;  /* of a 401 over TLS, by RFC 5929; in the response's arena */
};

struct fetcher *fetcher_new(uv_loop_t *loop, const struct network_settings *settings, const char *spool,
                            struct error *error);
/* No transfer or channel may be left. Run the loop afterwards, to let its handles close. */
void fetcher_free(struct fetcher *fetcher);

/* `done` is never called from inside these two. */
void fetcher_start(struct fetcher *fetcher, struct transfer *transfer);
void fetcher_cancel_all(struct fetcher *fetcher);

/* --max-size is for what is stored. A challenge, a login page or robots.txt may be larger. 0 for none. */
uint64_t fetch_size_limit(const struct network_settings *settings, int status, bool is_never_stored);

/* How many transfers fit the limit on open files. */
unsigned fetcher_capacity(const struct fetcher *fetcher);
uint64_t fetcher_bytes_received(const struct fetcher *fetcher);
/* In bytes a second. */
void fetcher_set_rate(struct fetcher *fetcher, uint64_t rate);

struct channel *channel_new(struct fetcher *fetcher);
/* It must carry no transfer. */
void channel_free(struct channel *channel);

static inline bool route_has_http_proxy(const struct route *route)
{
    return route->proxy && str_starts(str_of(route->proxy), S("http"));
}

/* An HTTP proxy is asked for http and ftp URLs outright, and to CONNECT for the rest. */
static inline bool route_tunnels(const struct route *route, const struct url *url)
{
    return route_has_http_proxy(route) && url->scheme != SCHEME_HTTP && url->scheme != SCHEME_FTP;
}
