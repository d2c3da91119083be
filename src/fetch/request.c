/* Puts a request's line, headers and body into libcurl's options. */
#include "fetch/decode.h"
#include "fetch/handle.h"

static const struct header default_headers[] = {
    {S_INIT("Accept"), S_INIT("text/html,application/xhtml+xml,*/*;q=0.8")},
    {S_INIT("Accept-Encoding"), S_INIT(DECODE_ACCEPTED)},
};

static bool breaks_line(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] == '\r' || text.ptr[i] == '\n' || text.ptr[i] == '\0')
            return true;
    return false;
}

static void add_line(struct handle *handle, str name, str value)
{
    if (breaks_line(name) || breaks_line(value))
        outcome_fail(handle, TRANSFER_PERMANENT_FAILURE, "the request's %.*s header holds a line break",
                     STR_ARG(name));
    struct buf *text = &handle->header_text;
    buf_add(text, name);
    buf_add(text, value.len ? S(": ") : S(";")); /* libcurl's spelling of an empty value */
    buf_add(text, value);
    buf_add_char(text, '\0');
    VEC_PUSH(&handle->header_nodes, (struct curl_slist){0});
}

static void start_lines(struct handle *handle)
{
    handle->header_text.len = 0;
    handle->header_nodes.count = 0;
}

/* libcurl only reads its lists, so they can live in memory that the handle reuses. */
static void set_lines(struct handle *handle, size_t for_proxy)
{
    struct curl_slist *nodes = handle->header_nodes.items;
    size_t count = handle->header_nodes.count;
    char *line = handle->header_text.data;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = (struct curl_slist){line, i + 1 == count || i + 1 == for_proxy ? NULL : &nodes[i + 1]};
        line += strlen(line) + 1;
    }
    HANDLE_SET(handle, CURLOPT_PROXYHEADER, for_proxy ? nodes : NULL);
    HANDLE_SET(handle, CURLOPT_HTTPHEADER, count > for_proxy ? nodes + for_proxy : NULL);
}

static void add_proxy_authorization(struct handle *handle)
{
    if (handle->transfer->proxy_authorization.len)
        add_line(handle, S("Proxy-Authorization"), handle->transfer->proxy_authorization);
}

static bool is_overridden(const struct transfer *transfer, str name)
{
    return headers_get(&transfer->private_headers, name).ptr ||
           headers_get(&transfer->request->headers, name).ptr;
}

static void record(struct response *response, str name, str value)
{
    VEC_PUSH_IN(&response->arena, &response->sent, (struct header){name, value});
}

static void add_site_headers(struct handle *handle)
{
    const struct transfer *transfer = handle->transfer;
    struct response *response = transfer->response;
    response->sent.count = 0;
    str origin = url_origin(&transfer->request->url);
    record(response, S("Host"),
           arena_str(&response->arena, str_skip(origin, str_find_char(origin, '/') + 2)));
    if (!is_overridden(transfer, S("User-Agent")))
        record(response, S("User-Agent"), str_of(handle->fetcher->settings->user_agent));
    for (const struct header *header = default_headers; header < default_headers + COUNT_OF(default_headers);
         header++) {
        if (is_overridden(transfer, header->name))
            continue;
        add_line(handle, header->name, header->value);
        record(response, header->name, header->value);
    }
    VEC_EACH (header, &transfer->request->headers) {
        if (headers_get(&transfer->private_headers, header->name).ptr)
            continue;
        add_line(handle, header->name, header->value);
        record(response, arena_str(&response->arena, header->name),
               arena_str(&response->arena, header->value));
    }
    /* These are not recorded, since the response that is passed on is the whole one. */
    header_list range = resume_prepare(handle);
    VEC_EACH (header, &range)
        add_line(handle, header->name, header->value);
    VEC_EACH (header, &transfer->private_headers)
        add_line(handle, header->name, header->value);
    if (handle->cookie_header.len)
        add_line(handle, S("Cookie"), handle->cookie_header);
}

bool request_only_reads(const struct request *request)
{
    return !request->method || str_is_one_of(str_of(request->method), "GET HEAD");
}

static void set_method(struct handle *handle)
{
    const struct request *request = handle->transfer->request;
    str method = str_of(request->method);
    if (handle->applied.has_method) {
        HANDLE_SET(handle, CURLOPT_CUSTOMREQUEST, (char *)NULL);
        HANDLE_SET(handle, CURLOPT_HTTPGET, 1L);
    }
    handle->applied.has_method = method.len && !str_eq(method, S("GET"));
    if (str_eq(method, S("HEAD"))) {
        HANDLE_SET(handle, CURLOPT_NOBODY, 1L);
    } else if (handle->applied.has_method) {
        HANDLE_SET(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        HANDLE_SET(handle, CURLOPT_POSTFIELDS, request->body.len ? request->body.ptr : "");
        HANDLE_SET(handle, CURLOPT_CUSTOMREQUEST, request->method);
    }
}

void request_prepare(struct handle *handle)
{
    start_lines(handle);
    add_proxy_authorization(handle);
    size_t for_proxy = handle->header_nodes.count;
    if (handle->kind == HANDLE_HTTP || handle->kind == HANDLE_HTTP_WITH_JAR) {
        add_site_headers(handle);
        set_method(handle);
    }
    set_lines(handle, for_proxy);
    HANDLE_SET(handle, CURLOPT_URL, handle->transfer->request->url.href.ptr);
}

/* The proxy is addressed as if it were a site, so that its handshake stays on the channel's connection. */
void request_prepare_tunnel(struct handle *handle)
{
    const struct transfer *transfer = handle->transfer;
    const struct url *url = &transfer->request->url;
    if (!str_starts(str_of(transfer->route.proxy), S("http:")) || url->scheme != SCHEME_HTTPS)
        outcome_fail(
            handle, TRANSFER_PERMANENT_FAILURE,
            "NTLM and Negotiate open only tunnels for https URLs, and only through an http:// proxy");
    const char *target = arena_printf(&handle->scratch, "%.*s:%u", STR_ARG(url_host(url)), url->port);
    start_lines(handle);
    add_line(handle, S("Host"), str_of(target));
    add_line(handle, S("Proxy-Connection"), S("Keep-Alive"));
    add_proxy_authorization(handle);
    set_lines(handle, 0);
    HANDLE_SET(handle, CURLOPT_URL, transfer->route.proxy);
    HANDLE_SET(handle, CURLOPT_CUSTOMREQUEST, "CONNECT");
    HANDLE_SET(handle, CURLOPT_REQUEST_TARGET, target);
}
