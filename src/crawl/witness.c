#include "crawl/witness.h"

#include "crawl/pipeline.h"
#include "extract/extract.h"
#include "model/media.h"
#include "request/secrets/capture.h"

struct witness_request {
    struct internal_request internal;
    struct witness *witness;
    uint64_t shape;
};

void witness_choose(struct witness *witness, const struct task *task)
{
    const struct entry *entry = &task->entry;
    const struct page *page = task_page(task);
    bool is_sound = page_succeeded(page) || page->call.response.status == 304;
    if (!is_sound || !url_is_http(&entry->url) || page->storage_url.href.len ||
        !media_type_is_html(entry->version.content_type) || entry->version.size > MIB)
        return;
    witness->href.len = 0;
    buf_add(&witness->href, entry->url.href);
    witness->sessions = task->pipeline->sessions;
    witness->from_public = entry->discovery.from_public;
    witness->is_rendered = page->is_rendered;
    witness->wants = EXTRACT_TEXT | (page->wants & EXTRACT_CONTENT);
}

void witness_copy(struct witness *witness, const struct witness *other)
{
    buf_release(&witness->href);
    *witness = *other;
    witness->href = (struct buf){0};
    buf_add(&witness->href, buf_str(&other->href));
}

static struct witness_request *request_of(struct internal_request *internal)
{
    return CONTAINER_OF(internal, struct witness_request, internal);
}

static struct jar *choose_jar(struct internal_request *internal, const struct url *url)
{
    return sessions_jar(request_of(internal)->witness->sessions, url);
}

static void answered(struct internal_request *internal)
{
    struct witness_request *request = request_of(internal);
    struct page *page = &internal->page;
    page_mask_text(page, internal->network->settings);
    bool has_turned = !page_succeeded(page) || revision_would_have_shape(page, request->shape);
    request->witness->state = has_turned ? WITNESS_TURNED : WITNESS_SOUND;
    page_release(page);
}

void witness_ask(struct witness *witness, struct network *network, uint64_t shape)
{
    if (witness->state != WITNESS_UNASKED || !witness->href.len)
        return;
    witness->state = WITNESS_ASKED;
    witness->request = mem_zeroed(1, sizeof *witness->request);
    *witness->request = (struct witness_request){
        {.network = network, .renders = witness->is_rendered, .choose_jar = choose_jar, .done = answered},
        witness,
        shape};
    struct page *page = &witness->request->internal.page;
    url_from_href((str){buf_cstr(&witness->href), witness->href.len}, &page->call.request.url);
    page->wants = witness->wants;
    page->selectors = network->settings->output.selectors;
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
