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
    uint64_t shape;
};

void witness_choose(struct witness *witness, const struct entry *entry)
{
    if (!url_is_http(&entry->url) || !media_type_is_html(entry->version.content_type) ||
        entry->version.size > MIB)
        return;
    witness->href.len = 0;
    buf_add(&witness->href, entry->url.href);
    witness->size = entry->version.size;
    witness->from_public = entry->discovery.from_public;
}

void witness_copy(struct witness *witness, const struct witness *other)
{
    witness->size = other->size;
    witness->from_public = other->from_public;
    witness->href.len = 0;
    buf_add(&witness->href, buf_str(&other->href));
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
    struct witness_request *request = request_of(internal);
    struct page *page = &internal->page;
    page_mask_text(page, internal->network->settings);
    /* It may have had that text all along, like a list that was empty before the others. */
    bool has_turned = !page_succeeded(page) || (page->content->size != request->witness->size &&
                                                revision_would_have_shape(page, request->shape));
    request->witness->state = has_turned ? WITNESS_TURNED : WITNESS_SOUND;
    page_release(page);
}

void witness_ask(struct witness *witness, const struct pipeline *pipeline, uint64_t shape)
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
        .shape = shape,
    };
    struct page *page = &witness->request->internal.page;
    url_from_href((str){buf_cstr(&witness->href), witness->href.len}, &page->call.request.url);
    page->wants = EXTRACT_TEXT | (output->formats & (FORMAT_JSONL | FORMAT_SOIF) ? EXTRACT_CONTENT : 0);
    page->selectors = output->selectors;
    page->call.origin_crawled = page->call.is_never_stored = true;
    page->call.public_only = witness->from_public;
    internal_request_start(&witness->request->internal, 0);
}

void witness_release(struct witness *witness)
{
    if (witness->request)
        internal_request_release(&witness->request->internal);
    free(witness->request);
    buf_release(&witness->href);
}
