/* A body while it is read: what every reader of HTML, CSS and text needs. */
#pragma once

#include "extract/charset.h"
#include "extract/extract.h"
#include "extract/html/references.h"
#include "extract/html/tokenizer.h"
#include "extract/scan.h"

struct source {
    struct arena *arena;
    struct document *document;
    const struct url *url;
    struct url base; /* final only once the whole page has been read */
    str body;        /* offsets count from here */
    str content;     /* the body without its byte order mark */
    bool is_xhtml;
    struct content_selectors selectors;
    bool is_nested;   /* it is a frame's srcdoc */
    size_t url_bytes; /* of all the URLs that were resolved */
    bool is_memory_limited, wants_no_urls;
    struct converter converter;
    struct buf converted, decoded;
};

/* Of the tag that was just read, for html_next_attribute(). */
static inline str tag_attributes(const struct tokenizer *tokenizer, const struct token *tag)
{
    return str_between(end_of(tag->name), tokenizer->at);
}

/* Of EXTRACT_LINK_LIMIT or EXTRACT_URL_BYTES_LIMIT. */
static inline size_t source_share(const struct source *source, size_t limit)
{
    return source->is_memory_limited ? limit / EXTRACT_MEMORY_LIMITED_SHARE : limit;
}

/* UTF-8 within EXTRACT_TEXT_LIMIT. */
str source_limit_text(struct source *source, str text);
str source_decode_slowly(struct source *source, str raw, enum text_context context);

ALWAYS_INLINE block_marks mark_encoded(block bytes)
{
    return (bytes == '&') | (bytes == '\r') | ((block_marks)bytes <= 0);
}

/* A stretch of the body as valid UTF-8: `raw` itself where that will do, else a view until the next call. */
ALWAYS_INLINE str source_decode(struct source *source, str raw, enum text_context context)
{
    bool is_plain = scan_until(raw, end_of(source->body), mark_encoded) == raw.len;
    return is_plain ? raw : source_decode_slowly(source, raw, context);
}

/* The rest last as long as the document. */
str source_keep(struct source *source, str raw, enum text_context context);
str source_attribute(struct source *source, const struct token *token, enum attribute attribute);
/* UTF-8 on one line: trimmed, with one space for each run of white space, and cut to `limit` bytes. */
str source_keep_line(struct source *source, str text, size_t limit);

void source_release(struct source *source);
