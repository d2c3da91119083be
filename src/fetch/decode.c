#include "fetch/decode.h"

#include <libdeflate.h>

#include "fetch/coding.h"

enum {
    MAX_CODINGS = 4,
    BOMB_SIZE = 64 << 20, /* past this, a body may have grown at most BOMB_RATIO-fold */
    BOMB_RATIO = 100,
    GZIP_FRAMING = 18,
};

struct codings {
    str names[MAX_CODINGS + 1]; /* in the order applied */
    size_t count;
};

/* The end of the chain of decoders. */
struct sink {
    struct body *body;
    const char *spool;
    uint64_t max_size;
};

/* One decoder, which passes what it yields to `take`. */
struct stage {
    struct decoder *decoder;
    body_reader *take;
    void *context;
    uint64_t size, bomb_size;
};

/* Servers also put charsets and "none" there, which browsers ignore. */
static bool is_no_coding(str name)
{
    return !name.len || str_is_one_of(name, "identity none binary 7bit 8bit utf-8 utf8 iso-8859-1 us-ascii");
}

static struct codings codings_of(const struct response *response)
{
    struct codings codings = {0};
    VEC_EACH (header, &response->headers) {
        if (!str_eq_nocase(header->name, S("Content-Encoding")))
            continue;
        for (str rest = header->value; rest.len && codings.count <= MAX_CODINGS;) {
            str name = str_trim(str_next(&rest, ','));
            if (!is_no_coding(name))
                codings.names[codings.count++] = name;
        }
    }
    return codings;
}

bool decode_is_announced(const struct response *response)
{
    return codings_of(response).count;
}

bool decode_is_needed(const struct response *response)
{
    return response->body.size && decode_is_announced(response);
}

/* The usual page: one gzip member, which states its size in its last four bytes. */
static bool inflate_at_once(str packed, uint64_t max_size, struct body *decoded)
{
    if (packed.len < GZIP_FRAMING)
        return false;
    const unsigned char *end = (const unsigned char *)packed.ptr + packed.len;
    size_t size = end[-4] | (size_t)end[-3] << 8 | (size_t)end[-2] << 16 | (size_t)end[-1] << 24;
    if (size > BODY_MEMORY_LIMIT || (max_size && size > max_size))
        return false;
    struct libdeflate_decompressor *inflater = mem_checked(libdeflate_alloc_decompressor());
    size_t used = 0;
    bool is_whole =
        libdeflate_gzip_decompress_ex(inflater, packed.ptr, packed.len, buf_reserve(&decoded->memory, size),
                                      size, &used, NULL) == LIBDEFLATE_SUCCESS &&
        used == packed.len;
    libdeflate_free_decompressor(inflater);
    if (is_whole)
        decoded->size = decoded->memory.len = size;
    return is_whole;
}

static bool store(void *context, str piece, struct error *error)
{
    struct sink *sink = context;
    if (sink->max_size && sink->body->size + piece.len > sink->max_size)
        return fail_with(error, FAULT_INCOMPLETE, "larger than --max-size");
    return body_append(sink->body, piece, sink->spool, error);
}

static bool pass_on(void *context, str piece, struct error *error)
{
    struct stage *stage = context;
    stage->size += piece.len;
    if (stage->size > stage->bomb_size)
        return fail_with(error, FAULT_INCOMPLETE, "a compression bomb: it expands over %d-fold, past %d MB",
                         BOMB_RATIO, BOMB_SIZE >> 20);
    return stage->take(stage->context, piece, error);
}

static bool feed(void *context, str piece, struct error *error)
{
    struct stage *stage = context;
    return decoder_feed(stage->decoder, piece, pass_on, stage, error);
}

static bool decode_in_pieces(const struct body *packed, const struct codings *codings, struct sink *sink,
                             struct error *error)
{
    struct stage stages[MAX_CODINGS] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < codings->count; i++) {
        stages[i] = (struct stage){.decoder = decoder_new(codings->names[i], error),
                                   .take = i ? feed : store,
                                   .context = i ? (void *)&stages[i - 1] : sink,
                                   .bomb_size = MAX(BOMB_SIZE, BOMB_RATIO * packed->size)};
        ok = stages[i].decoder;
    }
    ok = ok && body_read(packed, feed, &stages[codings->count - 1], error);
    for (size_t i = codings->count; i-- > 0;) {
        ok = ok && decoder_finish(stages[i].decoder, error);
        decoder_free(stages[i].decoder);
    }
    return ok;
}

bool decode_body(const struct response *response, uint64_t max_size, const char *spool, struct body *decoded,
                 struct error *error)
{
    const struct body *packed = &response->body;
    struct codings codings = codings_of(response);
    if (codings.count > MAX_CODINGS)
        return fail_with(error, FAULT_INCOMPLETE, "the body has more than %d content codings", MAX_CODINGS);
    if (codings.count == 1 && str_eq_nocase(codings.names[0], S("gzip")) &&
        inflate_at_once(buf_str(&packed->memory), max_size, decoded))
        return true;
    struct sink sink = {decoded, spool, max_size};
    bool ok = decode_is_needed(response) ? decode_in_pieces(packed, &codings, &sink, error)
                                         : body_read(packed, store, &sink, error);
    if (ok)
        body_seal(decoded);
    else
        body_release(decoded);
    return ok;
}

/* Stops the decoding at its first piece. */
static bool peek(void *is_gzip, str piece, struct error *error)
{
    *(bool *)is_gzip = str_starts(piece, S("\x1F\x8B"));
    return !piece.len || fail_with(error, FAULT_INCOMPLETE, "enough");
}

bool decode_is_only_gzip_layer(const struct response *response)
{
    struct codings codings = codings_of(response);
    if (codings.count != 1 || !str_is_one_of(codings.names[0], "gzip x-gzip"))
        return false;
    struct error ignored;
    bool holds_gzip = false;
    struct stage stage = {decoder_new(codings.names[0], &ignored), peek, &holds_gzip, 0, UINT64_MAX};
    body_read(&response->body, feed, &stage, &ignored);
    decoder_free(stage.decoder);
    return !holds_gzip;
}
