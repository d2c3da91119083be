/* What the files of the fetcher share. A handle is a libcurl easy handle and the transfer that it carries. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "fetch/engine.h"
#include "fetch/fetch.h"
#include "fetch/trust.h"

/* Handles of one kind need the same options, so reusing one takes few changes. */
enum handle_kind {
    HANDLE_HTTP,
    HANDLE_HTTP_WITH_JAR, /* a cookie engine cannot be turned off again */
    HANDLE_FTP,
    HANDLE_GOPHER,
    HANDLE_TUNNEL,
    HANDLE_KIND_COUNT,
};

struct fetcher {
    const struct network_settings *settings;
    const char *spool;
    struct poller *poller;
    struct engine *engine;
    unsigned capacity;

    struct list idle[HANDLE_KIND_COUNT];
    struct list running;
    struct list stopped; /* their `done` is still to be called */
    uv_timer_t watchdog;
    bool is_cancelled;

    struct trust trust;
    struct map http1_origins, weak_group_origins; /* sets; see workarounds.c */
    struct map ftp_servers;                       /* by origin */
    uint64_t bytes_received;
    size_t bytes_in_memory; /* of the bodies that are arriving */
    unsigned background_writers;
};

struct channel {
    struct engine *engine;
    curl_socket_t tunnel; /* opened, and not yet handed to libcurl; else CURL_SOCKET_BAD */
    bool is_tunnelled;
};

/* What the easy handle's options are now. */
struct applied_options {
    struct route route;
    struct jar *jar;
    const struct password_rule *ftp_login;
    bool has_method, is_http1, avoids_dhe, is_tunnelled, new_connection;
};

struct resume {
    struct part part;          /* that the request asks to continue; empty if none */
    uint64_t range_end, total; /* of the 206 that continues it; else 0 */
    int status;                /* as received, even if the transfer then fails */
    bool is_considered;        /* for a new part */
    bool is_in_part;           /* the body's file is the part's */
};

/* Of one try of one transfer. */
struct transfer_progress {
    uint64_t received_at;                /* by poller_clock() */
    uint64_t period_start, period_bytes; /* for telling a trickle */
    uint64_t body_began_at;
    size_t header_bytes, bytes_in_memory;
    bool is_connected; /* past TLS, proxy and FTP login */
    bool has_headers;  /* all of the final response's */
    bool has_enough;   /* it was cut short because the rest is not wanted */
    bool is_overdue;
    bool is_busy;      /* an FTP server said so */
    bool needs_nudges; /* see fetcher_nudge_soon() */
    bool tried_public_address;
    str missing_issuer; /* the URL of a certificate that the server should have sent */
    int socket_error;   /* errno */
    struct resume resume;
};

struct handle {
    struct list_node node;
    struct fetcher *fetcher;
    enum handle_kind kind;
    CURL *easy;
    CURLcode option_result; /* the first failure to set an option */
    struct applied_options applied;
    struct arena scratch;   /* for one try */
    struct buf header_text; /* the lines that `header_nodes` point to */
    VEC(struct curl_slist) header_nodes;
    str cookie_header;     /* in `scratch`; empty if libcurl writes it */
    struct jar *empty_jar; /* which then takes the response's cookies */
    char error_text[CURL_ERROR_SIZE];

    struct transfer *transfer;
    struct engine *engine;
    struct transfer_progress progress;
    uint64_t deliver_at; /* once stopped */
    bool is_repeated;
    unsigned issuer_fetches;
    unsigned ftp_step;
    bool ftp_starts_with_tls;
    bool ftp_exists; /* some reply has shown it, though the file may be unreadable */
};

#define HANDLE_SET(handle, option, value) \
    handle_check(handle, curl_easy_setopt((handle)->easy, option, value))

static inline void handle_check(struct handle *handle, CURLcode result)
{
    if (!handle->option_result)
        handle->option_result = result;
}

/*
 * libcurl 7.88 can stall before an FTP data connection, waiting on no socket: when the server's reply comes
 * at once, and in the TLS handshake. Such a transfer is nudged every few milliseconds until its data flows.
 */
void fetcher_nudge_soon(struct fetcher *fetcher);

/* Tries the transfer of a handle that had to wait again, or delivers it if it has failed meanwhile. */
void fetcher_resume(struct handle *handle);

/* tls.c */
void tls_set_options(struct handle *handle);

/* workarounds.c. True if the transfer is to be tried again at once. */
bool workaround_fall_back(struct handle *handle, CURLcode code);
/* True if the handle now waits for fetcher_resume(). */
bool workaround_fetch_issuer(struct handle *handle, CURLcode code);

/* handle.c */
struct handle *handle_new(struct fetcher *fetcher, enum handle_kind kind);
void handle_free(struct handle *handle);
/* Sets the options for the next try of its transfer. */
void handle_prepare(struct handle *handle);

/* request.c */
bool request_only_reads(const struct request *request);
void request_prepare(struct handle *handle);
void request_prepare_tunnel(struct handle *handle);

/* connection.c */
void connection_set_callbacks(struct handle *handle);
/* Appends the RFC 5929 binding of the running transfer's TLS connection, if it has one. */
void connection_add_binding(struct handle *handle, struct buf *out);
void connection_keep_as_tunnel(struct handle *handle);
void connection_refuse_address(struct handle *handle);

/* receive.c */
void receive_set_callbacks(struct handle *handle);
void receive_add_header(struct response *response, str name, str value);
/* Waits until all that has arrived is written. */
void receive_flush(struct handle *handle);
/* Forgets what has arrived so far. */
void receive_reset(struct handle *handle);

/* resume.c */
/* The headers that ask for the rest of the URL's part, if it has one. */
header_list resume_prepare(struct handle *handle);
/* Joins a 206 to the part. One that does not fit fails the transfer. */
void resume_take_headers(struct handle *handle);
/* Makes the body a part, if it could be continued. */
void resume_begin_part(struct handle *handle);
/* Keeps, completes or removes the part, by how the transfer has ended. */
void resume_finish(struct handle *handle);

/* outcome.c. The first failure that is recorded stands. */
PRINTF_LIKE(3, 4)
void outcome_fail(struct handle *handle, enum transfer_result result, const char *format, ...);
void outcome_finish(struct handle *handle, CURLcode code);

/* ftp.c */
void ftp_prepare(struct handle *handle);
void ftp_handle_reply(struct handle *handle, str line);
/* False if the transfer needs another try, with other commands. */
bool ftp_finish(struct handle *handle, CURLcode code);

/* gopher.c */
void gopher_finish(struct handle *handle, CURLcode code);

/* jar.c: makes `easy` use `jar`, and keeps the jar alive until jar_free() is called once more. */
CURLcode jar_attach(struct jar *jar, CURL *easy);
/* `line` is one of jar_save()'s. */
bool cookie_is_for_host(str line, str host);
/* Must be told of each cookie that libcurl puts into the jar. */
void jar_count_cookie(struct jar *jar, str line);
/* Whether libcurl might leave some of its cookies out of a request to `url`. */
bool jar_may_overflow(struct jar *jar, const struct url *url);

/* large_cookies.c */
/* The jar for libcurl to use in this try. If that is not the transfer's, `cookie_header` is set. */
struct jar *large_cookies_prepare(struct handle *handle);
/* Brings the cookies of the response into the transfer's jar. */
void large_cookies_finish(struct handle *handle);

/* endless.c. Whether the body may grow to `size`; if not, the transfer has failed. */
bool endless_allows(struct handle *handle, uint64_t size);
