#include "request/page.h"

#include <errno.h>

#include "auth/indicators.h"
#include "extract/extract.h"
#include "fetch/decode.h"
#include "fetch/fetch.h"
#include "model/media.h"
#include "request/download.h"
#include "request/outage.h"

static uint64_t pace_round(struct call *call)
{
    return scheduler_book_round(CONTAINER_OF(call, struct page, call)->queue);
}

void page_deliver(struct page *page)
{
    struct jar *jar = page->call.jar;
    page->call.done = page->done;
    page->done(&page->call);
    jar_free(jar);
}

static void end_request(struct call *call)
{
    struct page *page = CONTAINER_OF(call, struct page, call);
    scheduler_end_request(page->queue, &page->sample, &call->response);
    if (!outage_holds(page))
        page_deliver(page);
}

void page_send(struct page *page, struct network *network)
{
    page->call.pace = pace_round;
    page->masked_url = page->call.request.url;
    page->call.request.url = url_without_route(&page->arena, &page->masked_url);
    if (page->storage_url.href.len)
        page->call.request.url = page->storage_url;
    else if (!page->call.anonymous)
        vault_reveal(&network->vault, &page->arena, &page->call.request.url);
    page->done = page->call.done;
    page->call.done = end_request;
    jar_hold(page->call.jar); /* for an outage's probe */
    scheduler_begin_request(page->queue, &page->sample);
    page->earlier_failures = outage_failures(page->queue);
    str verdict = outage_verdict(page->queue);
    if (verdict.len)
        client_refuse(network->client, &page->call, verdict);
    else
        client_send(network->client, &page->call);
}

struct page *page_arrived(struct call *call)
{
    struct page *page = CONTAINER_OF(call, struct page, call);
    call->request.url = page->masked_url;
    page->content = &call->response.body;
    page->content_type = headers_get(&call->response.headers, S("Content-Type"));
    return page;
}

static void fail_response(struct page *page, const struct error *error)
{
    struct response *response = &page->call.response;
    response->result = error->fault == FAULT_LOCAL ? TRANSFER_LOCAL_FAULT : TRANSFER_PERMANENT_FAILURE;
    response->problem = arena_str(&response->arena, str_of(error->text));
}

/* An error page is read only for what it shows of the session. */
static bool content_matters(const struct page *page)
{
    return page_succeeded(page) ||
           (page->call.response.result == TRANSFER_OK && (page->login || page->reads_errors));
}

static struct file file_of(const struct page *page)
{
    return (struct file){&page->call.request.url, page->content_type, page->file_name, page->content,
                         page->is_memory_limited};
}

void page_decode(struct page *page, const struct network *network)
{
    const struct response *response = &page->call.response;
    struct error error;
    if (!content_matters(page))
        return;
    struct download download = {.type = page->content_type};
    if (page_succeeded(page))
        download = download_of(&page->call.response, &page->call.request.url, &page->storage_url);
    page->file_name = download.name;
    page->content_type = download.type;
    if (decode_is_needed(response) && !download.stays_packed) {
        page->content = &page->own_content;
        uint64_t limit =
            fetch_size_limit(&network->settings->network, response->status, page->call.is_never_stored);
        if (!decode_body(response, limit, network->spool, page->content, &error)) {
            fail_response(page, &error);
            return;
        }
    }
    if (!body_hash(page->content, &page->hash, &error))
        fail_response(page, &error);
    struct file file = file_of(page);
    if (page->wants & EXTRACT_CONTENT && page_succeeded(page) && !page->is_sitemap)
        page->file_kind = documents_sniff(&file);
}

static struct extract_input input_of(const struct page *page)
{
    return (struct extract_input){
        .url = &page->call.request.url,
        .content_type = page->content_type,
        .refresh = headers_get(&page->call.response.headers, S("Refresh")),
        .body = buf_str(&page->content->memory),
        .wants = page->wants,
        .selectors = page->selectors,
        .is_sitemap = page->is_sitemap,
        .is_memory_limited = page->is_memory_limited,
    };
}

static enum document_kind kind_to_parse(const struct page *page)
{
    if (!content_matters(page) || page->file_kind || page->content->size > EXTRACT_SIZE_LIMIT)
        return DOCUMENT_OTHER;
    struct extract_input input = input_of(page);
    return extract_kind(&input);
}

bool page_is_large(const struct page *page)
{
    return page->content->path && (page->file_kind || kind_to_parse(page) != DOCUMENT_OTHER);
}

void page_replace_content(struct page *page, struct buf *bytes)
{
    body_release(&page->own_content);
    page->own_content = (struct body){.size = bytes->len, .memory = *bytes};
    page->content = &page->own_content;
}

static void parse(struct page *page, enum document_kind kind, bool will_rewrite)
{
    struct extract_input input = input_of(page);
    struct buf remade = {0};
    if (kind == DOCUMENT_LISTING) {
        input.is_memory_limited = false; /* its page is made only once */
        extract_listing_page(&input, &remade);
        input.content_type = page->content_type = S("text/html; charset=utf-8");
        input.body = buf_str(&remade);
        page_replace_content(page, &remade);
    } else if (extract_transcode(&input, &remade)) {
        page->served.memory.len = 0;
        buf_add(&page->served.memory, input.body);
        page->served.size = input.body.len;
        input.body = will_rewrite ? buf_str(&remade) : arena_str(&page->arena, buf_str(&remade));
        will_rewrite ? page_replace_content(page, &remade) : buf_release(&remade);
    }
    extract(&page->arena, &input, &page->document);
    page->is_parsed = true;
}

static void convert(struct page *page)
{
    struct file file = file_of(page);
    page->conversion = documents_convert(&page->arena, &file, page->file_kind, &page->document);
    page->is_parsed = page->conversion.result == CONVERSION_DONE;
    if (page->conversion.local_errno) {
        struct error error;
        errno = page->conversion.local_errno;
        error_format_errno(&error, "cannot start a converter of documents");
        fail_response(page, &error);
    }
}

static void read_xml(struct page *page)
{
    struct body view;
    if (!body_open_view(page->content, &view))
        return;
    extract_xml_styles(&page->arena, &page->call.request.url, buf_str(&view.memory), &page->document);
    body_close_view(page->content, &view);
}

void page_parse(struct page *page, const struct network *network)
{
    enum document_kind kind = kind_to_parse(page);
    struct error error;
    if (kind != DOCUMENT_OTHER && !body_load(page->content, &error))
        fail_response(page, &error);
    else if (kind != DOCUMENT_OTHER)
        parse(page, kind, !network->settings->output.no_rewrite);
    else if (page->file_kind)
        convert(page);
    else if (page_succeeded(page) && media_type_is_xml(page->content_type))
        read_xml(page);
    if (!page->content_type.len)
        page->content_type =
            kind == DOCUMENT_HTML ? S("text/html") : media_type_of_url(&page->call.request.url);
    if (page->login && page->call.response.result == TRANSFER_OK) {
        struct answer answer = {&page->call.request.url, &page->call.response, &page->document,
                                buf_str(&page->content->memory)};
        page->indicators = indicators_of(page->login, &answer);
    }
    extract_link_headers(&page->arena, &page->call.request.url, &page->call.response.headers,
                         &page->document);
    if (page->wants & EXTRACT_FINGERPRINT && kind != DOCUMENT_HTML && page->document.links.count &&
        !page->document.fingerprint.blocks.count && !page->content->path)
        page->document.shape = extract_shape(buf_str(&page->content->memory), kind);
    body_shed(page->content);
}

void page_forget_document(struct page *page)
{
    arena_release(&page->arena);
    page->document = (struct document){0};
    page->is_parsed = false;
    page->conversion = (struct conversion){0};
    page->indicators = 0;
    page->shortfall = NO_REASON;
    page->failures = 0;
}

size_t page_memory(const struct page *page)
{
    return page->call.response.body.memory.capacity + page->own_content.memory.capacity + page->arena.size +
           page->findings.arena.size;
}

void page_describe_failure(const struct page *page, struct buf *out)
{
    const struct call *call = &page->call;
    if (call->response.result != TRANSFER_OK)
        buf_add(out, call->response.problem);
    else if (call->access == ACCESS_DENIED && call->denial.len)
        buf_add(out, call->denial);
    else
        buf_printf(out, "the server answered %d", call->response.status);
}

void page_release(struct page *page)
{
    response_release(&page->call.response);
    body_release(&page->served);
    body_release(&page->own_content);
    page_forget_document(page);
    findings_release(&page->findings);
    page->content = NULL;
    page->file_kind = FILE_OTHER;
    page->is_rendered = false;
    page->scripts = SCRIPTS_SILENT;
}
