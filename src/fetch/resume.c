/* Goes on with a download where it was cut, by Range and If-Range (RFC 9110 sections 13.1.5 and 14). */
#include <inttypes.h>

#include "fetch/decode.h"
#include "fetch/handle.h"
#include "fetch/http_date.h"
#include "model/media.h"

enum {
    MIN_PART_SIZE = 16 << 10, /* less is not worth keeping, nor a free retry */
};

/* A 206 need not repeat these. */
#define KEPT_HEADERS \
    "Content-Type Content-Length Content-Disposition Content-Language ETag Last-Modified Date"
/* These describe one answer's range, and not the whole. */
#define RANGE_HEADERS "Content-Range Content-Length Content-MD5 Content-Digest"

struct content_range {
    uint64_t first, last, total;
};

/* A date may stand in only where there is no entity tag, and if no second change can share it (8.8.2.2). */
static str strong_validator(const header_list *headers)
{
    str etag = headers_get(headers, S("ETag"));
    if (etag.ptr)
        return str_starts(etag, S("\"")) ? etag : (str){0};
    str modified = headers_get(headers, S("Last-Modified"));
    int64_t modified_at = 0, sent_at = 0;
    bool is_strong = http_date_parse(modified, &modified_at) &&
                     http_date_parse(headers_get(headers, S("Date")), &sent_at) && modified_at < sent_at;
    return is_strong ? modified : (str){0};
}

/* 0 if it is unknown. */
static uint64_t announced_size(const header_list *headers)
{
    uint64_t size = 0;
    return str_to_u64(headers_get(headers, S("Content-Length")), &size) ? size : 0;
}

/* --- Asking. --- */

header_list resume_prepare(struct handle *handle)
{
    struct part *part = &handle->progress.resume.part;
    struct arena *arena = &handle->scratch;
    header_list headers = {0};
    if (!handle->transfer->parts ||
        !parts_find(handle->transfer->parts, handle->transfer->part_key, arena, part))
        return headers;
    /* A range cannot be empty, so a part that was whole when the program died gives up a byte. */
    if (part->size == announced_size(&part->headers))
        part->size--;
    str range = str_of(arena_printf(arena, "bytes=%" PRIu64 "-", part->size));
    VEC_PUSH_IN(arena, &headers, (struct header){S("Range"), range});
    VEC_PUSH_IN(arena, &headers, (struct header){S("If-Range"), strong_validator(&part->headers)});
    return headers;
}

/* --- Joining. --- */

static bool parse_content_range(str rest, struct content_range *range)
{
    if (!str_eq_nocase(str_next_word(&rest), S("bytes")))
        return false;
    rest = str_trim(rest);
    return str_to_u64(str_next(&rest, '-'), &range->first) &&
           str_to_u64(str_next(&rest, '/'), &range->last) && str_to_u64(rest, &range->total) &&
           range->first <= range->last && range->last < range->total;
}

/* Some servers obey Range and ignore If-Range. A 206 must repeat the entity tag, and may leave out the date.
 */
static bool is_same_version(const header_list *old, const header_list *new)
{
    str modified = headers_get(new, S("Last-Modified"));
    return str_eq(headers_get(old, S("ETag")), headers_get(new, S("ETag"))) &&
           (!modified.ptr || headers_get(old, S("ETag")).ptr ||
            str_eq(modified, headers_get(old, S("Last-Modified"))));
}

static bool continues_part(const struct response *response, const struct part *part,
                           struct content_range *range)
{
    uint64_t total = announced_size(&part->headers), length = announced_size(&response->headers);
    return response->status == 206 && is_same_version(&part->headers, &response->headers) &&
           !decode_is_announced(response) &&
           parse_content_range(headers_get(&response->headers, S("Content-Range")), range) &&
           range->first <= part->size && (!total || range->total == total) &&
           (!length || length == range->last - range->first + 1);
}

/* From here on the response is the 200 that it completes. */
static void describe_whole(struct response *response, const struct part *part)
{
    header_list own = response->headers;
    response->headers = (header_list){0};
    VEC_EACH (header, &part->headers)
        if (!headers_get(&own, header->name).ptr || str_eq_nocase(header->name, S("Content-Length")))
            receive_add_header(response, header->name, header->value);
    VEC_EACH (header, &own)
        if (!str_is_one_of(header->name, RANGE_HEADERS))
            VEC_PUSH_IN(&response->arena, &response->headers, *header);
    response->status = 200;
    response->status_line = S("HTTP/1.1 200 OK");
}

/* A server that compresses on the fly need not give the same bytes twice. A page may hold unmasked secrets.
 */
static bool can_be_resumed(const struct response *response)
{
    return strong_validator(&response->headers).len && !decode_is_announced(response) &&
           !str_eq_nocase(headers_get(&response->headers, S("Accept-Ranges")), S("none")) &&
           !media_type_is_html(headers_get(&response->headers, S("Content-Type")));
}

void resume_take_headers(struct handle *handle)
{
    struct transfer *transfer = handle->transfer;
    struct response *response = transfer->response;
    struct resume *resume = &handle->progress.resume;
    struct content_range range = {0};
    resume->status = response->status;
    if (!resume->part.size || (response->status != 206 && response->status != 416))
        return;
    if (!continues_part(response, &resume->part, &range) ||
        !parts_continue(transfer->parts, transfer->part_key, range.first, &response->body)) {
        parts_remove(transfer->parts, transfer->part_key);
        outcome_fail(handle, TRANSFER_FAILED, "the server's answer does not continue the download");
        transfer->refuses_ranges = true;
        return;
    }
    describe_whole(response, &resume->part);
    resume->is_in_part = true;
    resume->range_end = range.last + 1;
    resume->total = range.total;
    handle->progress.body_began_at = poller_clock(handle->fetcher->poller);
}

/* --- Keeping. --- */

void resume_begin_part(struct handle *handle)
{
    struct transfer *transfer = handle->transfer;
    struct response *response = transfer->response;
    struct resume *resume = &handle->progress.resume;
    struct error ignored;
    if (!transfer->parts || resume->status != 200 || resume->is_considered)
        return;
    resume->is_considered = true;
    if (!can_be_resumed(response) || !body_spill(&response->body, handle->fetcher->spool, &ignored))
        return;
    header_list kept = {0};
    VEC_EACH (header, &response->headers)
        if (str_is_one_of(header->name, KEPT_HEADERS))
            VEC_PUSH_IN(&handle->scratch, &kept, *header);
    resume->is_in_part = parts_begin(transfer->parts, transfer->part_key, &kept, &response->body);
}

static void check_size(struct handle *handle)
{
    const struct resume *resume = &handle->progress.resume;
    uint64_t size = handle->transfer->response->body.size;
    if (size > resume->range_end) {
        handle->transfer->refuses_ranges = true;
        outcome_fail(handle, TRANSFER_FAILED, "the server sent more than the range that it named");
    } else if (size < resume->total) {
        outcome_fail(handle, TRANSFER_FAILED, "the server sent only a part of the file");
    }
}

/* A login page or a passing error says nothing about the file. */
static bool outdates_part(const struct response *response)
{
    if (response->result != TRANSFER_OK)
        return response->result == TRANSFER_PERMANENT_FAILURE;
    return response->status == 304 || response->status == 404 || response->status == 410 ||
           (response->status == 200 &&
            !media_type_is_html(headers_get(&response->headers, S("Content-Type"))));
}

void resume_finish(struct handle *handle)
{
    struct transfer *transfer = handle->transfer;
    struct response *response = transfer->response;
    const struct resume *resume = &handle->progress.resume;
    if (!transfer->parts)
        return;
    if (resume->total)
        check_size(handle);
    bool is_cut = response->result == TRANSFER_FAILED || response->result == TRANSFER_CANCELLED;
    if (is_cut && response->body.size >= MIN_PART_SIZE)
        resume_begin_part(handle);
    if (resume->is_in_part && is_cut && !transfer->refuses_ranges) {
        transfer->has_advanced = resume->total && response->body.size >= resume->part.size + MIN_PART_SIZE;
        parts_keep(transfer->parts, transfer->part_key, &response->body,
                   response->result == TRANSFER_CANCELLED);
    } else if (resume->is_in_part && response->result == TRANSFER_OK) {
        parts_complete(transfer->parts, transfer->part_key);
    } else if (resume->is_in_part || outdates_part(response)) {
        parts_remove(transfer->parts, transfer->part_key);
    }
}
