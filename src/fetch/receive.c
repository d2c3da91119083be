/* Takes a response's headers and body from libcurl, within the limits. */
#include "fetch/decode.h"
#include "fetch/handle.h"
#include "model/media.h"
#include "model/watermarks.h"

enum {
    HEADERS_LIMIT = 256 << 10,

    CODING_OVERHEAD = 1 << 10,
    MIN_LIMIT_OF_OTHERS = 4 << 20, /* those that are not stored */
    LARGE_BODY = 8 << 20,
};

static void count_bytes(struct handle *handle, size_t count)
{
    struct fetcher *fetcher = handle->fetcher;
    fetcher->bytes_received += count;
    poller_charge(fetcher->poller, count);
    handle->progress.received_at = poller_clock(fetcher->poller);
    handle->progress.period_bytes += count;
}

static void count_memory(struct handle *handle)
{
    size_t now = handle->transfer->response->body.memory.capacity;
    handle->fetcher->bytes_in_memory += now - handle->progress.bytes_in_memory;
    handle->progress.bytes_in_memory = now;
}

void receive_flush(struct handle *handle)
{
    struct body *body = &handle->transfer->response->body;
    struct error error;
    if (!body->writer)
        return;
    handle->fetcher->background_writers--;
    if (!body_flush(body, &error))
        outcome_fail(handle, TRANSFER_LOCAL_FAULT, "%s", error.text);
}

void receive_reset(struct handle *handle)
{
    struct response *response = handle->transfer->response;
    receive_flush(handle);
    response->status = 0;
    response->status_line = (str){0};
    response->headers.count = 0;
    body_release(&response->body);
    count_memory(handle);
    handle->progress.has_headers = false;
}

void receive_add_header(struct response *response, str name, str value)
{
    VEC_PUSH_IN(&response->arena, &response->headers,
                (struct header){arena_str(&response->arena, name), arena_str(&response->arena, value)});
}

uint64_t fetch_size_limit(const struct network_settings *settings, int status, bool is_never_stored)
{
    bool is_stored = status < 300 && !is_never_stored;
    return is_stored || !settings->max_size ? settings->max_size
                                            : MAX(settings->max_size, MIN_LIMIT_OF_OTHERS);
}

static bool fits_max_size(struct handle *handle, uint64_t size)
{
    const struct transfer *transfer = handle->transfer;
    uint64_t limit =
        fetch_size_limit(handle->fetcher->settings, transfer->response->status, transfer->is_never_stored);
    if (!limit || size <= limit)
        return true;
    /* The limit is for decoded bytes, and what cannot be compressed grows a little. */
    if (size - limit <= limit / 8 + CODING_OVERHEAD && decode_is_announced(transfer->response))
        return true;
    outcome_fail(handle, TRANSFER_PERMANENT_FAILURE, "larger than --max-size");
    return false;
}

static bool has_memory_for(const struct handle *handle, uint64_t more)
{
    return more <= BODY_MEMORY_LIMIT && handle->fetcher->bytes_in_memory + more <= MAX_RECEIVING_MEMORY;
}

/* Makes room for the whole body at once, in memory or on disk. */
static bool expect_body(struct handle *handle, struct error *error)
{
    struct body *body = &handle->transfer->response->body;
    body->wants_hash = true;
    curl_off_t length = -1;
    curl_easy_getinfo(handle->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length <= 0)
        return true;
    if (!fits_max_size(handle, (uint64_t)length))
        return false;
    if (!has_memory_for(handle, (uint64_t)length))
        return body_spill(body, handle->fetcher->spool, error);
    buf_reserve(&body->memory, (size_t)length);
    return true;
}

static bool store(struct handle *handle, str bytes, struct error *error)
{
    struct body *body = &handle->transfer->response->body;
    const char *spool = handle->fetcher->spool;
    uint64_t size = body->size + bytes.len;
    if ((!body->size && !expect_body(handle, error)) || !fits_max_size(handle, size) ||
        !endless_allows(handle, size))
        return false;
    bool must_grow = !body->path && body->memory.len + bytes.len >= body->memory.capacity;
    if (must_grow && !has_memory_for(handle, bytes.len) && !body_spill(body, spool, error))
        return false;
    return body_append(body, bytes, spool, error);
}

static void continue_on_disk(struct handle *handle)
{
    struct fetcher *fetcher = handle->fetcher;
    struct body *body = &handle->transfer->response->body;
    resume_begin_part(handle); /* at once, so that it outlasts a kill */
    if (body->size >= LARGE_BODY && !body->writer && fetcher->background_writers < MAX_BACKGROUND_WRITERS) {
        fetcher->background_writers++;
        body_write_in_background(body);
    }
}

static bool wants_body(const struct transfer *transfer)
{
    const struct response *response = transfer->response;
    if (response->status == 401 || response->status == 407)
        return true; /* the connection must survive a challenge */
    if (!transfer->pages_only)
        return !transfer->headers_only;
    str type = media_essence(headers_get(&response->headers, S("Content-Type")));
    return !type.len || str_is_one_of(type, "text/html application/xhtml+xml text/plain");
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct handle *handle = context;
    struct error error;
    error.text[0] = '\0';
    count_bytes(handle, size * count);
    handle->progress.needs_nudges = false;
    if (!handle->transfer->response->body.size && !wants_body(handle->transfer)) {
        handle->progress.has_enough = true;
        return CURL_WRITEFUNC_ERROR;
    }
    bool stored = store(handle, (str){bytes, size * count}, &error);
    count_memory(handle);
    if (stored && handle->transfer->response->body.path)
        continue_on_disk(handle);
    if (stored)
        return size * count;
    outcome_fail(handle, TRANSFER_LOCAL_FAULT, "%s", error.text);
    return CURL_WRITEFUNC_ERROR;
}

/* Some releases of libcurl take the first three digits of a longer number for the status. */
static void take_status_line(struct handle *handle, str line)
{
    struct response *response = handle->transfer->response;
    uint64_t status = 0;
    response->status_line = arena_str(&response->arena, line);
    str_next_word(&line);
    str code = str_next_word(&line);
    str_to_u64(str_head(code, 3), &status);
    response->status = (int)status;
    if (code.len > 3 && ascii_is_digit(code.ptr[3]))
        outcome_fail(handle, TRANSFER_PERMANENT_FAILURE, "its status has more than three digits");
}

/* Joins a folded line to its header. */
static void continue_header(struct handle *handle, str more)
{
    struct response *response = handle->transfer->response;
    if (!response->headers.count || !more.len)
        return;
    str *value = &VEC_LAST(&response->headers)->value;
    handle->progress.header_bytes += value->len; /* the copy counts, which bounds the work */
    *value = str_of(
        arena_printf(&response->arena, "%.*s%s%.*s", STR_ARG(*value), value->len ? " " : "", STR_ARG(more)));
}

static void end_headers(struct handle *handle)
{
    struct transfer *transfer = handle->transfer;
    struct response *response = transfer->response;
    if (response->status < 200) {
        receive_reset(handle);
        return;
    }
    handle->progress.has_headers = true;
    resume_take_headers(handle);
    if (handle->kind == HANDLE_TUNNEL && response->status < 300) {
        connection_keep_as_tunnel(handle);
        handle->progress.has_enough = true;
    } else if (response->status == 401 && transfer->request->url.scheme == SCHEME_HTTPS) {
        struct buf binding = {0};
        connection_add_binding(handle, &binding);
        transfer->channel_binding = arena_str(&response->arena, buf_str(&binding));
        buf_release(&binding);
    }
}

static void take_http_line(struct handle *handle, str line)
{
    struct response *response = handle->transfer->response;
    str text = str_trim(line);
    if (handle->progress.has_headers)
        return; /* a trailer */
    if (!response->status_line.len) {
        take_status_line(handle, text);
    } else if (line.len && (line.ptr[0] == ' ' || line.ptr[0] == '\t')) {
        continue_header(handle, text);
    } else if (!text.len) {
        end_headers(handle);
    } else if (str_find_char(text, ':') != STR_NONE) {
        str name = str_trim(str_next(&text, ':'));
        receive_add_header(response, name, str_trim(text));
    }
}

static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct handle *handle = context;
    struct transfer_progress *progress = &handle->progress;
    const struct transfer *transfer = handle->transfer;
    str line = {bytes, size * count};
    count_bytes(handle, line.len);
    progress->header_bytes += line.len;
    if (progress->header_bytes > HEADERS_LIMIT) {
        outcome_fail(handle, TRANSFER_PERMANENT_FAILURE, "its headers are larger than %d KB",
                     HEADERS_LIMIT >> 10);
        return CURL_WRITEFUNC_ERROR;
    }
    bool is_from_proxy =
        !progress->is_connected && route_has_http_proxy(&transfer->route) && !progress->has_headers;
    if (handle->kind == HANDLE_FTP && !is_from_proxy)
        ftp_handle_reply(handle, line);
    else if (handle->kind != HANDLE_GOPHER || is_from_proxy)
        take_http_line(handle, line);
    return progress->has_enough || transfer->refuses_ranges ? CURL_WRITEFUNC_ERROR : line.len;
}

void receive_set_callbacks(struct handle *handle)
{
    HANDLE_SET(handle, CURLOPT_HEADERFUNCTION, on_header);
    HANDLE_SET(handle, CURLOPT_HEADERDATA, handle);
    HANDLE_SET(handle, CURLOPT_WRITEFUNCTION, on_body);
    HANDLE_SET(handle, CURLOPT_WRITEDATA, handle);
}
