/* A request and its answer, whatever the protocol and whoever carries them. */
#pragma once

#include "base/vec.h"
#include "model/body.h"
#include "url/url.h"

struct header {
    str name, value;
};

typedef VEC(struct header) header_list;

/* What the caller wants sent. Credentials and cookies are added on the way, and never show here. */
struct request {
    const char *method; /* NULL for GET */
    struct url url;
    header_list headers;
    str body;               /* never logged; only a rendered page's are archived, masked */
    double long_poll_after; /* seconds of silence after which it is given up as one; or 0 */
};

/* A condition beside If-Modified-Since, for FTP, which has no ETag: the size of the copy. */
#define FTP_KNOWN_SIZE S("Known-Size")

enum transfer_result {
    TRANSFER_OK,
    TRANSFER_FAILED,            /* a reset, a timeout, a cut body: another try may work */
    TRANSFER_PERMANENT_FAILURE, /* a bad certificate, too large, a malformed answer: another try would not */
    TRANSFER_OFF_LIMITS,        /* the address is private, and a public site led there */
    TRANSFER_LOCAL_FAULT,       /* the spool could not be written, or descriptors ran out */
    TRANSFER_CANCELLED,
};

/* A zeroed response is empty and ready. FTP and gopher answers get the nearest HTTP status. */
struct response {
    bool is_long_poll;  /* it was given up as one */
    struct arena arena; /* holds all its text */
    enum transfer_result result;
    str problem; /* unless TRANSFER_OK: the cause, and the way out */

    int status;
    str status_line; /* as received, without its line end; empty for FTP and gopher */
    header_list headers;
    struct body body; /* without its transfer coding, but with its content coding */
    int64_t time;     /* when it arrived, in seconds since 1970 */
    double latency;   /* milliseconds from the request to its first byte */
    bool from_public_address;
    header_list sent; /* the request's headers, Host first, without credentials, cookies and those of -H */
    str storage;      /* of a rendered page: its web storage as JSON, with stand-ins for its tokens */
};

/* The first value of that name; a NULL `ptr` if there is none. */
str headers_get(const header_list *headers, str name);
bool response_is_redirect(const struct response *response);
/* Where a redirect from `url` leads. */
enum url_result response_location(const struct response *response, const struct url *url, struct arena *arena,
                                  struct url *location);
/* A copy in `arena` that shares all else with `response`, but for the headers that describe the coded bytes.
 */
struct response *response_with_decoded_body(struct arena *arena, const struct response *response,
                                            const struct body *body);
void response_release(struct response *response);
