/* A task's request, and the parsing of its response. */
#pragma once

#include "crawl/links.h"
#include "model/media.h"

/* The formats that hold the version as this run would write it. */
static inline unsigned version_fresh_formats(const struct stored_version *version,
                                             const struct output_settings *settings)
{
    bool has_text = media_type_is_html(version->content_type) || version->text_hash ||
                    documents_may_convert(version->content_type, version->size);
    bool has_stale_text = has_text && version->extractor != settings->extractor &&
                          version->extractor != documents_toolless_extractor(settings->extractor);
    unsigned stale =
        (has_stale_text ? FORMAT_JSONL | FORMAT_SOIF : 0) | (version->has_stale_links ? FORMAT_MIRROR : 0);
    return version->formats & ~(stale & settings->formats);
}

/* Sets up the request of the task's page, and what is to be extracted from its response. */
void page_request_prepare(struct task *task, const struct settings *settings, struct sessions *sessions);

/*
 * These run on any thread. Most responses are parsed side by side, with a small share of the memory. One that
 * is large, or comes while memory is short, is left with `needs_memory` set, to be parsed alone.
 */
struct parser {
    const struct network *network;
    const struct linker *linker;
    struct budget *budget;
};

void parse_beside_others(const struct parser *parser, struct task *task);
void parse_alone(const struct parser *parser, struct task *task);
/* Call it when the browser has replaced the page's document. */
void parse_take_document(const struct parser *parser, struct task *task);
