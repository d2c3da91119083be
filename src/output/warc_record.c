#include "output/warc_record.h"

#include <assert.h>
#include <isa-l/igzip_lib.h>
#include <jansson.h>
#include <openssl/evp.h>

#include "base/codec.h"
#include "base/mask.h"
#include "output/digest.h"
#include "output/http_head.h"
#include "output/post_query.h"
#include "output/text.h"

enum {
    /* Level 1 builds Huffman tables for each member, which costs more than compressing a small one. */
    MIN_FOR_LEVEL_1 = 8192,
    UUID_SIZE = 16,
    MAX_REQUEST_FIELD = 64 << 10, /* the scanner reads twice that of a record */
};

struct recorder {
    const char *spool;
    EVP_MD_CTX *block_digest, *payload_digest;
    uint64_t id_seed, id_count;
    int64_t time;
    struct buf date; /* `time`, spelled */
    struct buf fields, head;
    struct body *out;
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    uint8_t compressed[256 * 1024];
};

struct recorder *recorder_new(const EVP_MD *sha256, const char *spool)
{
    struct recorder *recorder = mem_zeroed(1, sizeof *recorder);
    recorder->spool = spool;
    recorder->block_digest = digest_new(sha256);
    recorder->payload_digest = digest_new(sha256);
    random_bytes(&recorder->id_seed, sizeof recorder->id_seed);
    random_bytes(&recorder->id_count, sizeof recorder->id_count);
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    EVP_MD_CTX_free(recorder->block_digest);
    EVP_MD_CTX_free(recorder->payload_digest);
    buf_release(&recorder->date);
    buf_release(&recorder->fields);
    buf_release(&recorder->head);
    free(recorder);
}

/* --- Compressing. --- */

static void begin_member(struct recorder *recorder, uint64_t size)
{
    struct isal_zstream *stream = &recorder->stream;
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = size >= MIN_FOR_LEVEL_1;
    stream->level_buf = recorder->tables;
    stream->level_buf_size = sizeof recorder->tables;
}

static bool compress(void *context, str piece, struct error *error)
{
    struct recorder *recorder = context;
    struct isal_zstream *stream = &recorder->stream;
    stream->next_in = (uint8_t *)piece.ptr;
    stream->avail_in = (uint32_t)piece.len;
    while (stream->end_of_stream ? stream->internal_state.state != ZSTATE_END : stream->avail_in > 0) {
        stream->next_out = recorder->compressed;
        stream->avail_out = sizeof recorder->compressed;
        int result = isal_deflate(stream);
        assert(result == COMP_OK); /* it fails only on bad settings */
        str bytes = {(const char *)recorder->compressed, sizeof recorder->compressed - stream->avail_out};
        if (!body_append(recorder->out, bytes, recorder->spool, error))
            return false;
    }
    return true;
}

static bool end_member(struct recorder *recorder, str piece, struct error *error)
{
    recorder->stream.end_of_stream = 1;
    return compress(recorder, piece, error);
}

/* --- Fields. --- */

static void add_field(struct buf *fields, str name, str value)
{
    buf_add(fields, name);
    buf_add(fields, S(": "));
    buf_add(fields, value);
    buf_add(fields, S("\r\n"));
}

/* A version 4 UUID, made of the recorder's random numbers. */
static void add_id(struct recorder *recorder, str name, uint64_t number)
{
    static const size_t group_sizes[] = {4, 2, 2, 2, 6};
    struct hash128 hash = hash128(BYTES_OF(number), recorder->id_seed);
    char bytes[UUID_SIZE];
    memcpy(bytes, &hash, sizeof bytes);
    bytes[6] = (char)((bytes[6] & 0x0F) | 0x40);
    bytes[8] = (char)((bytes[8] & 0x3F) | 0x80);
    buf_add(&recorder->fields, name);
    buf_add(&recorder->fields, S(": <urn:uuid:"));
    for (size_t group = 0, start = 0; group < COUNT_OF(group_sizes); start += group_sizes[group++]) {
        hex_encode(&recorder->fields, (str){bytes + start, group_sizes[group]});
        buf_add(&recorder->fields, group + 1 < COUNT_OF(group_sizes) ? S("-") : S(">\r\n"));
    }
}

static void add_digest(struct buf *fields, str name, EVP_MD_CTX *digest)
{
    buf_add(fields, name);
    buf_add(fields, S(": sha256:"));
    digest_take_hex(digest, fields);
    buf_add(fields, S("\r\n"));
}

static str date_of(struct recorder *recorder, int64_t time)
{
    if (!recorder->date.len || recorder->time != time) {
        recorder->time = time;
        recorder->date.len = 0;
        time_add_rfc3339(&recorder->date, time);
    }
    return buf_str(&recorder->date);
}

static void begin_record(struct recorder *recorder, str type, str date, str content_type)
{
    recorder->fields.len = recorder->head.len = 0;
    buf_add(&recorder->fields, S("WARC/1.1\r\n"));
    add_field(&recorder->fields, S("WARC-Type"), type);
    add_id(recorder, S("WARC-Record-ID"), ++recorder->id_count);
    add_field(&recorder->fields, S("WARC-Date"), date);
    add_field(&recorder->fields, S("Content-Type"), content_type);
}

static bool digest_payload(void *context, str piece, struct error *error)
{
    (void)error;
    struct recorder *recorder = context;
    digest_add(recorder->block_digest, piece);
    digest_add(recorder->payload_digest, piece);
    return true;
}

/* The block is `recorder->head`, and then the payload unless that is NULL. */
static bool end_record(struct recorder *recorder, const struct body *payload, struct error *error)
{
    struct buf *fields = &recorder->fields;
    uint64_t size = recorder->head.len + (payload ? payload->size : 0);
    digest_add(recorder->block_digest, buf_str(&recorder->head));
    if (payload && !body_read(payload, digest_payload, recorder, error))
        return false;
    add_digest(fields, S("WARC-Block-Digest"), recorder->block_digest);
    if (payload)
        add_digest(fields, S("WARC-Payload-Digest"), recorder->payload_digest);
    buf_add(fields, S("Content-Length: "));
    buf_add_u64(fields, size);
    buf_add(fields, S("\r\n\r\n"));
    buf_add(fields, buf_str(&recorder->head));

    begin_member(recorder, size);
    return compress(recorder, buf_str(fields), error) &&
           (!payload || body_read(payload, compress, recorder, error)) &&
           end_member(recorder, S("\r\n\r\n"), error);
}

/* --- Records. --- */

bool recorder_add_info(struct recorder *recorder, const char *file_name, str fields, struct body *out,
                       struct error *error)
{
    recorder->out = out;
    begin_record(recorder, S("warcinfo"), date_of(recorder, time(NULL)), S("application/warc-fields"));
    add_field(&recorder->fields, S("WARC-Filename"), str_of(file_name));
    buf_add(&recorder->head, fields);
    return end_record(recorder, NULL, error);
}

bool recorder_add_revisit(struct recorder *recorder, str url, str date, str payload_digest, str revisit_date,
                          struct body *out, struct error *error)
{
    struct buf *fields = &recorder->fields;
    recorder->out = out;
    begin_record(recorder, S("revisit"), revisit_date, S("application/http; msgtype=response"));
    add_field(fields, S("WARC-Target-URI"), url);
    add_field(fields, S("WARC-Profile"),
              S("http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"));
    add_field(fields, S("WARC-Refers-To-Target-URI"), url);
    add_field(fields, S("WARC-Refers-To-Date"), date);
    add_field(fields, S("WARC-Payload-Digest"), payload_digest);
    return end_record(recorder, NULL, error);
}

static void add_request_field(struct buf *fields, const struct request *request)
{
    size_t start = fields->len;
    buf_printf(fields, WARC_REQUEST_FIELD ": %s ", request->method);
    post_query_add(fields, headers_get(&request->headers, S("Content-Type")), request->body);
    fields->len = MIN(fields->len, start + MAX_REQUEST_FIELD);
    buf_add(fields, S("\r\n"));
}

/* ReplayWeb.page gives it to the page's scripts. */
static void add_storage_field(struct buf *fields, str storage)
{
    struct buf masked = {0};
    mask_text(&masked, storage, MASK_OPTION);
    json_t *metadata = json_pack("{ss%}", "storage", masked.data, masked.len);
    char *text = json_dumps(metadata, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (text && strlen(text) <= MAX_REQUEST_FIELD)
        add_field(fields, S("WARC-JSON-Metadata"), str_of(text));
    free(text);
    json_decref(metadata);
    buf_release(&masked);
}

bool recorder_add_exchange(struct recorder *recorder, const struct request *request,
                           const struct response *response, str content_type, str title, struct body *out,
                           struct error *error)
{
    recorder->out = out;
    if (!url_is_http(&request->url)) {
        begin_record(recorder, S("resource"), date_of(recorder, response->time),
                     content_type.len ? content_type : S("application/octet-stream"));
        add_field(&recorder->fields, S("WARC-Target-URI"), request->url.href);
        return end_record(recorder, &response->body, error);
    }
    begin_record(recorder, S("response"), date_of(recorder, response->time),
                 S("application/http; msgtype=response"));
    uint64_t response_id = recorder->id_count;
    add_field(&recorder->fields, S("WARC-Target-URI"), request->url.href);
    if (title.len) {
        buf_add(&recorder->fields, S(WARC_TITLE_FIELD ": "));
        url_percent_encode(&recorder->fields, title, " ");
        buf_add(&recorder->fields, S("\r\n"));
    }
    if (request->method)
        add_request_field(&recorder->fields, request);
    if (response->storage.len)
        add_storage_field(&recorder->fields, response->storage);
    http_head_of_response(&recorder->head, response);
    if (!end_record(recorder, &response->body, error))
        return false;

    begin_record(recorder, S("request"), date_of(recorder, response->time),
                 S("application/http; msgtype=request"));
    add_field(&recorder->fields, S("WARC-Target-URI"), request->url.href);
    add_id(recorder, S("WARC-Concurrent-To"), response_id);
    http_head_of_request(&recorder->head, request, response);
    buf_add(&recorder->head, request->body);
    return end_record(recorder, NULL, error);
}
