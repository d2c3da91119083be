#include "crawl/witness.h"

#include "crawl/pipeline.h"
#include "extract/extract.h"
#include "model/media.h"
#include "request/internal_request.h"
#include "request/secrets/capture.h"

struct witness_request {
    struct internal_request internal;
    struct witness *witness;
    struct sessions *sessions;
};

void witness_set(struct witness *witness, str href, uint64_t size, bool from_public)
{
    witness->href.len = 0;
    buf_add(&witness->href, href);
    witness->size = size;
    witness->from_public = from_public;
}

void witness_copy(struct witness *witness, const struct witness *other)
{
    witness_set(witness, buf_str(&other->href), other->size, other->from_public);
}

void witness_choose(struct witness *witness, const struct entry *entry)
{
    if (url_is_http(&entry->url) && media_type_is_html(entry->version.content_type) &&
        entry->version.size <= MIB)
        witness_set(witness, entry->url.href, entry->version.size, entry->discovery.from_public);
}

static struct witness_request *request_of(struct internal_request *internal)
{
    return CONTAINER_OF(internal, struct witness_request, internal);
}

static struct jar *choose_jar(struct internal_request *internal, const struct url *url)
{
    return sessions_jar(request_of(internal)->sessions, url);
}

static void answered(struct internal_request *internal)
{
    struct witness *witness = request_of(internal)->witness;
    struct page *page = &internal->page;
    page_mask_text(page, internal->network->settings);
    witness->status = page->call.response.status;
    witness->state = page_succeeded(page) ? WITNESS_ANSWERED : WITNESS_FAILED;
    if (page_succeeded(page)) {
        witness->has_changed = page->content->size != witness->size;
        witness->shapes = revision_shapes(page);
    }
    struct url location;
    if (response_is_redirect(&page->call.response) &&
        response_location(&page->call.response, &page->call.request.url, &page->arena, &location) == URL_OK)
        witness->location = hash64(location.href, 0);
    page_release(page);
}

void witness_ask(struct witness *witness, const struct pipeline *pipeline)
{
    if (witness->state != WITNESS_UNASKED)
        return;
    const struct output_settings *output = &pipeline->network->settings->output;
    witness->state = WITNESS_ASKED;
    witness->request = mem_alloc(sizeof *witness->request);
    *witness->request = (struct witness_request){
        .internal = {.network = pipeline->network,
                     .renders = true,
                     .choose_jar = choose_jar,
                     .done = answered},
        .witness = witness,
        .sessions = pipeline->sessions,
    };
    struct page *page = &witness->request->internal.page;
    url_from_href((str){buf_cstr(&witness->href), witness->href.len}, &page->call.request.url);
    page->wants = EXTRACT_TEXT | (output->formats & (FORMAT_JSONL | FORMAT_SOIF) ? EXTRACT_CONTENT : 0);
    page->selectors = output->selectors;
    page->call.origin_crawled = page->call.is_never_stored = true;
    page->call.public_only = witness->from_public;
    internal_request_start(&witness->request->internal, 0);
}

bool witness_has_turned(const struct witness *witness, uint64_t shape)
{
    const struct shapes *own = &witness->shapes;
    /* It may have had that text all along, like a list that was empty before the others. */
    return witness->state == WITNESS_FAILED ||
           (witness->has_changed && shape &&
            (shape == own->of_bytes || shape == own->of_text || shape == own->of_body));
}

void witness_release(struct witness *witness)
{
    if (witness->request)
        internal_request_release(&witness->request->internal);
    free(witness->request);
    buf_release(&witness->href);
}
