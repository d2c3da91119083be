/*
 * URLs as browsers read them (the WHATWG URL Standard), for the schemes that hallpass can fetch.
 * Everything here is pure, and any thread may call it.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"

enum scheme {
    SCHEME_HTTP,
    SCHEME_HTTPS,
    SCHEME_FTP,
    SCHEME_FTPS,
    SCHEME_GOPHER,
    SCHEME_COUNT,
};

enum {
    URL_LENGTH_LIMIT = 16384
};

/* A normalised URL without userinfo, and without a fragment unless that is a route (see below). Equal URLs
 * have equal `href`. */
struct url {
    str href;             /* printable ASCII, followed by a NUL; empty in a zeroed url, which means "none" */
    uint16_t host_end;    /* offsets into `href` */
    uint16_t path_start;  /* the origin ends here */
    uint16_t query_start; /* at the '?', else at a route's '#', or href.len */
    uint16_t port;        /* the scheme's default, where href names none */
    uint8_t scheme;       /* enum scheme */
};

/* What a `struct url` leaves out. */
struct url_extras {
    str user, password; /* percent-encoded */
    str fragment;       /* with its '#', percent-encoded; empty if there is none */
};

enum url_result {
    URL_OK,
    URL_INVALID,
    URL_OTHER_SCHEME, /* mailto:, javascript:, data: and the like */
    URL_TOO_LONG,
};

/* `input` is UTF-8. `base` and `extras` may be NULL. The result lives in `arena`. */
enum url_result url_parse(struct arena *arena, str input, const struct url *base, struct url *url,
                          struct url_extras *extras);
/* Finds the parts of what was once an `href`, without copying or normalising. False if it was none. */
bool url_from_href(str href, struct url *url);
struct url url_copy(struct arena *arena, const struct url *url);

/* "https://example.org:8443" */
static inline str url_origin(const struct url *url)
{
    return str_head(url->href, url->path_start);
}

/* Starts with '/'. */
static inline str url_path(const struct url *url)
{
    return str_skip(str_head(url->href, url->query_start), url->path_start);
}

/* For messages too, since a query may hold a ticket. */
static inline str url_without_query(const struct url *url)
{
    return str_head(url->href, url->query_start);
}

/* Without its '?'. */
static inline str url_query(const struct url *url)
{
    return str_skip(url->href, url->query_start + 1U);
}

/* The path and the query, as a request line has them. */
static inline str url_target(const struct url *url)
{
    return str_skip(url->href, url->path_start);
}

static inline bool url_is_http(const struct url *url)
{
    return url->scheme == SCHEME_HTTP || url->scheme == SCHEME_HTTPS;
}

static inline bool url_same_origin(const struct url *a, const struct url *b)
{
    return str_eq(url_origin(a), url_origin(b));
}

/*
 * A route is a fragment that names a page of a rendered application: "#/notes/3", "#!notes". It is part of
 * `href` only after url_with_route(). It then counts as the end of the query, and is never sent.
 */
bool fragment_is_route(str fragment);
/* With its '#'; empty if there is none. */
str url_route(const struct url *url);
/* These three give `url` itself where there is nothing to change, and else one in `arena`. */
struct url url_with_route(struct arena *arena, const struct url *url, str fragment);
struct url url_without_route(struct arena *arena, const struct url *url);
/* "/app/#/notes/3?a=b" as "/app/notes/3?a=b", for whatever reads the meaning of an address. */
struct url url_route_as_path(struct arena *arena, const struct url *url);

/* An IPv6 address keeps its brackets. */
str url_host(const struct url *url);
/* The path up to and with its last '/'. */
str url_directory(const struct url *url);
/* Of the path's last segment, without the dot; empty if it has none. */
str url_extension(const struct url *url);

/* Whether the step is from http to https, on the same port or from 80 to 443, whatever the hosts. */
bool url_upgrades_scheme(const struct url *from, const struct url *to);
/* Whether `to` is `from`'s origin upgraded to https: that, on the same host. */
bool url_is_upgrade(const struct url *from, const struct url *to);
/* `url`'s path and query on the origin of `other`. */
struct url url_moved_to(struct arena *arena, const struct url *url, const struct url *other);
/* Whether the hosts differ by a leading "www." alone, on the same scheme and port or their upgrade. */
bool url_is_www_alias(const struct url *from, const struct url *to);
/* The registrable domain by the Public Suffix List; the whole host for an address or a name that has none. */
str url_registrable_domain(const struct url *url);

const char *scheme_name(enum scheme scheme);
uint16_t scheme_default_port(enum scheme scheme);
bool scheme_from_name(str name, enum scheme *scheme);

/* These append to `out`. */
void url_percent_decode(struct buf *out, str text);
/* Encodes all but letters, digits, "-._~" and the characters in `keep`. */
void url_percent_encode(struct buf *out, str bytes, const char *keep);
/*
 * The one spelling that RFC 3986 gives to equivalent ones: unreserved characters plain, bytes that a URL
 * cannot hold encoded, and escapes in upper case.
 */
void url_percent_normalize(struct buf *out, str text);
/* The same, in the empty `scratch`; but text that is normal already is returned as it is. */
str url_percent_normalized(struct buf *scratch, str text);
/* application/x-www-form-urlencoded, for one name or value. */
void url_form_encode(struct buf *out, str bytes);
void url_form_decode(struct buf *out, str text);

/*
 * Takes the next name=value from a query, still encoded. False after the last. It splits wherever some server
 * does: at '&', ';' and a further '?'.
 */
bool url_query_next(str *rest, str *name, str *value);
