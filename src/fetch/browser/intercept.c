#include "fetch/browser/intercept.h"

#include "base/codec.h"
#include "fetch/browser/browser.h"

/* The sandbox stops forms, popups, dialogs and downloads, in frames too; the rest stops WebSockets. */
#define PAGE_POLICY "sandbox allow-scripts allow-same-origin; " NO_SOCKETS_POLICY

#define UNNEEDED_TYPES "Image Font Media TextTrack Manifest Ping CSPViolationReport Prefetch EventSource"
/* hallpass's client sets the first kind itself, and the last kind would turn a GET into something else. */
#define UNSENT_HEADERS \
    "Accept-Encoding Connection Content-Length Cookie Host User-Agent If-Modified-Since If-None-Match " \
    "X-HTTP-Method X-HTTP-Method-Override X-Method-Override"
/* They describe the transfer, or would make the browser leave the page, ask the user or change process. */
#define UNSHOWN_HEADERS \
    "Cache-Control Content-Encoding Content-Length Expires Pragma Transfer-Encoding Vary Clear-Site-Data " \
    "Content-Disposition Cross-Origin-Opener-Policy Refresh WWW-Authenticate"

static void add_header(json_t *headers, str name, str value)
{
    json_array_append_new(headers,
                          json_pack("{so so}", "name", json_from_text(name), "value", json_from_text(value)));
}

static json_t *headers_to_show(const header_list *served, bool is_document)
{
    json_t *headers = json_array();
    VEC_EACH (header, served)
        if (!str_is_one_of(header->name, UNSHOWN_HEADERS))
            add_header(headers, header->name, header->value);
    if (is_document)
        add_header(headers, S("Content-Security-Policy"), S(PAGE_POLICY));
    return headers;
}

static void fulfil(struct tab *tab, const char *id, int status, json_t *headers, str body)
{
    struct buf encoded = {0};
    base64_encode(&encoded, body);
    /* Without a phrase, the browser refuses a status that it does not know. */
    json_t *params = json_pack("{ss si ss so so}", "requestId", id, "responseCode", status, "responsePhrase",
                               status == 200 ? "OK" : "Status", "responseHeaders", headers, "body",
                               json_stringn_nocheck(buf_cstr(&encoded), encoded.len));
    buf_release(&encoded);
    devtools_send(tab->host->devtools, tab->session, "Fetch.fulfillRequest", params);
}

/* "Aborted" is the one reason for which a frame shows no error page. */
static void refuse(struct tab *tab, const char *id, bool is_document)
{
    json_t *params =
        json_pack("{ss ss}", "requestId", id, "errorReason", is_document ? "Aborted" : "BlockedByClient");
    devtools_send(tab->host->devtools, tab->session, "Fetch.failRequest", params);
}

static void serve_page(struct tab *tab, const char *id)
{
    const struct rendering *page = tab->rendering;
    json_t *headers = headers_to_show(page->headers, true);
    if (!headers_get(page->headers, S("Content-Type")).len)
        add_header(headers, S("Content-Type"), S("text/html"));
    tab->state = TAB_ARRIVING;
    fulfil(tab, id, 200, headers, page->content);
}

/* The real request is judged when it comes, and its answer must still allow the page to read it. */
static void allow_preflight(struct tab *tab, const char *id, const json_t *asked)
{
    json_t *headers = json_array();
    add_header(headers, S("Access-Control-Allow-Origin"), json_text_at(asked, "Origin"));
    add_header(headers, S("Access-Control-Allow-Methods"),
               json_text_at(asked, "Access-Control-Request-Method"));
    add_header(headers, S("Access-Control-Allow-Headers"),
               json_text_at(asked, "Access-Control-Request-Headers"));
    add_header(headers, S("Access-Control-Allow-Credentials"), S("true"));
    fulfil(tab, id, 204, headers, S(""));
}

static str read_body(struct arena *arena, const json_t *sent)
{
    struct buf body = {0};
    const json_t *entries = json_object_get(sent, "postDataEntries");
    for (size_t i = 0; i < json_array_size(entries); i++)
        base64_decode(&body, json_text_at(json_array_get(entries, i), "bytes"));
    return arena_take_buf(arena, &body);
}

static bool read_request(struct arena *arena, const json_t *sent, struct request *request)
{
    if (url_parse(arena, json_text_at(sent, "url"), NULL, &request->url, NULL) != URL_OK)
        return false;
    str method = json_text_at(sent, "method");
    request->method = str_eq(method, S("GET")) ? NULL : arena_cstr(arena, method);
    request->body = read_body(arena, sent);
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(sent, "headers"), name, value)
    {
        struct header header = {arena_str(arena, str_of(name)),
                                arena_str(arena, str_of(json_string_value(value)))};
        if (!str_is_one_of(header.name, UNSENT_HEADERS) && !str_starts_nocase(header.name, S("Sec-CH-")))
            VEC_PUSH_IN(arena, &request->headers, header);
    }
    return url_is_http(&request->url);
}

/* A page that asks for the same path again and again is polling, and gains no time by it. */
static void note_path(struct tab *tab, const struct url *url)
{
    struct map_slot *slot = map_put(&tab->paths, url_without_query(url));
    tab->has_new_requests |= !slot->value;
    slot->value = tab;
}

static void pass_to_caller(struct tab *tab, str id, str type, const json_t *sent)
{
    struct page_request *request = mem_zeroed(1, sizeof *request);
    request->page = tab->rendering;
    request->tab = tab;
    request->id = arena_cstr(&request->arena, id);
    request->is_document = str_eq(type, S("Document"));
    list_append(&tab->requests, &request->node);
    if (!read_request(&request->arena, sent, &request->request)) {
        page_request_refuse(request);
        return;
    }
    request->is_shared = !request->request.method && str_is_one_of(type, "Script Stylesheet");
    note_path(tab, &request->request.url);
    tab_note_traffic(tab);
    request->page->request(request);
}

void intercept_request(struct tab *tab, json_t *params)
{
    const json_t *sent = json_object_get(params, "request");
    const json_t *headers = json_object_get(sent, "headers");
    str id = json_text_at(params, "requestId");
    str type = json_text_at(params, "resourceType");
    bool is_document = str_eq(type, S("Document"));
    bool is_main = is_document && str_eq(json_text_at(params, "frameId"), str_of(tab->target));
    bool is_live = tab->state == TAB_ARRIVING || tab->state == TAB_RUNNING;
    /* The browser calls a stream of events XHR at this point. */
    bool is_unneeded = str_is_one_of(type, UNNEEDED_TYPES) ||
                       str_eq(json_text_at(headers, "Accept"), S("text/event-stream"));

    if (!is_live && !is_unneeded && !is_main)
        tab->mover.place = 0; /* the application may show that this has failed */
    if (is_main && tab->state == TAB_LEAVING)
        serve_page(tab, id.ptr);
    else if (is_main || !is_live || is_unneeded)
        refuse(tab, id.ptr, is_document);
    else if (json_object_get(headers, "Access-Control-Request-Method"))
        allow_preflight(tab, id.ptr, headers);
    else
        pass_to_caller(tab, id, type, sent);
}

void intercept_abandon(struct tab *tab)
{
    for (struct list_node *node; (node = list_shift(&tab->requests));) {
        struct page_request *request = CONTAINER_OF(node, struct page_request, node);
        refuse(tab, request->id, request->is_document);
        request->tab = NULL;
        request->page = NULL;
    }
    tab->held = 0;
}

void page_request_hold(struct page_request *request, bool is_held)
{
    if (request->tab && request->is_held != is_held)
        tab_hold_clock(request->tab, is_held);
    request->is_held = is_held;
}

static void conclude(struct page_request *request)
{
    page_request_hold(request, false);
    if (request->tab) {
        list_remove(&request->tab->requests, &request->node);
        tab_note_traffic(request->tab);
    }
    arena_release(&request->arena);
    free(request);
}

void page_request_answer(struct page_request *request, int status, const header_list *headers, str body)
{
    if (request->tab) {
        json_t *shown = headers_to_show(headers, request->is_document);
        bool keeps = request->is_shared && status == 200;
        add_header(shown, S("Cache-Control"), keeps ? S("max-age=86400") : S("no-cache"));
        fulfil(request->tab, request->id, status, shown, body);
    }
    conclude(request);
}

void page_request_refuse(struct page_request *request)
{
    if (request->tab)
        refuse(request->tab, request->id, request->is_document);
    conclude(request);
}

void page_request_leave_open(struct page_request *request)
{
    conclude(request);
}
