/* One call, and what is read out of its answer. The reading is pure, and meant for the pool. */
#pragma once

#include "base/hash.h"
#include "documents/documents.h"
#include "model/document.h"
#include "model/reason.h"
#include "request/network.h"

/* How the requests of a rendered page fared, as far as they went to its own session. */
enum script_access {
    SCRIPTS_SILENT,
    SCRIPTS_ANSWERED,
    SCRIPTS_REFUSED,
};

struct page {
    struct call call;
    struct origin_queue *queue;
    struct url masked_url;  /* the request's, while the call is under way with the live values in it */
    struct url storage_url; /* if not empty, the request goes there, and the answer counts as its own URL's */
    void (*done)(struct call *call); /* the call's, for the same time */
    struct latency_sample sample;
    uint64_t earlier_failures;   /* of its origin, when it was sent */
    struct list_node among_held; /* by an outage */

    /* What to read. */
    unsigned wants;                     /* enum extract_want */
    const struct login_settings *login; /* set it to have the login indicators read */
    struct content_selectors selectors;
    bool is_sitemap;
    bool is_memory_limited; /* see `struct extract_input` */
    bool reads_errors;      /* the body of any status is wanted */

    struct arena arena;
    struct body *content; /* without its coding; for a listing, the page that stands for it */
    struct body own_content;
    struct body served; /* the content before it was transcoded, if it was */
    str content_type;
    str file_name;            /* as Content-Disposition gives it; may be empty */
    struct hash128 hash;      /* of the content as served */
    struct document document; /* zeroed unless `is_parsed` */
    uint64_t markup;          /* see crawl/signature.h; made only for an archive with text */
    bool is_parsed;
    enum file_kind file_kind; /* told only if the content is wanted as text */
    struct conversion conversion;
    unsigned indicators; /* enum indicator */
    struct findings findings;

    bool is_rendered; /* it went to the browser */
    bool was_used;    /* there, so it may show more than a plain load does */
    enum script_access scripts;
    uint64_t failures;       /* as in a stored version */
    struct reason shortfall; /* what its rendering may lack; in `arena` */
};

/* Sends `call` when its queue is served. Its `done` must begin with page_arrived(). */
void page_send(struct page *page, struct network *network);
struct page *page_arrived(struct call *call);
/* Calls that `done`. */
void page_deliver(struct page *page);

/* A body that cannot be read turns the response into a failed one. */
void page_decode(struct page *page, const struct network *network);
/* Whether page_parse() would load a spooled body into memory. */
bool page_is_large(const struct page *page);
void page_parse(struct page *page, const struct network *network);
void page_forget_document(struct page *page);

/* Takes `bytes` over. */
void page_replace_content(struct page *page, struct buf *bytes);

static inline bool page_succeeded(const struct page *page)
{
    const struct response *response = &page->call.response;
    return response->result == TRANSFER_OK && response->status >= 200 && response->status < 300;
}

size_t page_memory(const struct page *page);
/* Appends why the page did not succeed. */
void page_describe_failure(const struct page *page, struct buf *out);
/* Forgets the answer, and keeps the request. */
void page_release(struct page *page);
