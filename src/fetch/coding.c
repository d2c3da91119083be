#include "fetch/coding.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

enum {
    PIECE_SIZE = 64 << 10,
    MAX_INPUT_SIZE = 1 << 30,
    ZSTD_WINDOW_LOG_LIMIT = 25, /* 32 MB, four times what RFC 9659 lets a server use */
};

enum step_result {
    STEP_UNFINISHED,
    STEP_AT_END,
    STEP_DAMAGED,
};

/* Takes from `*input`, and sets `*made` to the number of bytes that it put into the decoder's `piece`. */
typedef enum step_result step_function(struct decoder *decoder, str *input, size_t *made);

struct decoder {
    const char *name;
    step_function *step;
    bool is_at_end;
    z_stream zlib;
    BrotliDecoderState *brotli;
    ZSTD_DCtx *zstd;
    unsigned char piece[PIECE_SIZE];
};

/* "deflate" should have a zlib header, but some servers leave it out. No usual raw stream starts like one. */
static int zlib_format(const struct decoder *decoder, unsigned char first_byte)
{
    if (strcmp(decoder->name, "deflate") != 0)
        return MAX_WBITS + 16;
    return (first_byte & 0x8F) == Z_DEFLATED ? MAX_WBITS : -MAX_WBITS;
}

static enum step_result step_zlib(struct decoder *decoder, str *input, size_t *made)
{
    z_stream *stream = &decoder->zlib;
    if (!stream->state && inflateInit2(stream, zlib_format(decoder, (unsigned char)input->ptr[0])) != Z_OK)
        return STEP_DAMAGED;
    if (decoder->is_at_end) {
        /* Another gzip member may follow. Anything else is padding, which browsers ignore. */
        if (!str_starts(*input, S("\x1f"))) {
            input->len = 0;
            return STEP_AT_END;
        }
        inflateReset(stream);
    }
    stream->next_in = (const Bytef *)input->ptr;
    stream->avail_in = (uInt)MIN(input->len, MAX_INPUT_SIZE);
    stream->next_out = decoder->piece;
    stream->avail_out = PIECE_SIZE;
    int result = inflate(stream, Z_NO_FLUSH);
    *input = str_skip(*input, (size_t)((const char *)stream->next_in - input->ptr));
    *made = PIECE_SIZE - stream->avail_out;
    if (result == Z_STREAM_END)
        return STEP_AT_END;
    return result == Z_OK || result == Z_BUF_ERROR ? STEP_UNFINISHED : STEP_DAMAGED;
}

static enum step_result step_brotli(struct decoder *decoder, str *input, size_t *made)
{
    if (!decoder->brotli)
        decoder->brotli = mem_checked(BrotliDecoderCreateInstance(NULL, NULL, NULL));
    const uint8_t *next = (const uint8_t *)input->ptr;
    uint8_t *out = decoder->piece;
    size_t room = PIECE_SIZE;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(decoder->brotli, &input->len, &next, &room, &out, NULL);
    input->ptr = (const char *)next;
    *made = PIECE_SIZE - room;
    if (result == BROTLI_DECODER_RESULT_SUCCESS)
        return input->len ? STEP_DAMAGED : STEP_AT_END;
    return result == BROTLI_DECODER_RESULT_ERROR ? STEP_DAMAGED : STEP_UNFINISHED;
}

static enum step_result step_zstd(struct decoder *decoder, str *input, size_t *made)
{
    if (!decoder->zstd) {
        decoder->zstd = mem_checked(ZSTD_createDCtx());
        ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG_LIMIT);
    }
    ZSTD_inBuffer in = {input->ptr, input->len, 0};
    ZSTD_outBuffer out = {decoder->piece, PIECE_SIZE, 0};
    size_t result = ZSTD_decompressStream(decoder->zstd, &out, &in);
    *input = str_skip(*input, in.pos);
    *made = out.pos;
    if (ZSTD_isError(result))
        return STEP_DAMAGED;
    return result ? STEP_UNFINISHED : STEP_AT_END;
}

struct decoder *decoder_new(str coding, struct error *error)
{
    static const struct {
        const char *name;
        step_function *step;
    } known[] = {
        {"gzip", step_zlib}, {"x-gzip", step_zlib}, {"deflate", step_zlib},
        {"br", step_brotli}, {"zstd", step_zstd},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (!str_eq_nocase(coding, str_of(known[i].name)))
            continue;
        struct decoder *decoder = mem_zeroed(1, sizeof *decoder);
        decoder->name = known[i].name;
        decoder->step = known[i].step;
        return decoder;
    }
    fail_with(error, FAULT_INCOMPLETE, "the body has the unknown content coding \"%.*s\"",
              STR_ARG(str_head(coding, 40)));
    return NULL;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    inflateEnd(&decoder->zlib);
    BrotliDecoderDestroyInstance(decoder->brotli);
    ZSTD_freeDCtx(decoder->zstd);
    free(decoder);
}

bool decoder_feed(struct decoder *decoder, str input, body_reader *take, void *context, struct error *error)
{
    for (bool has_more = input.len; has_more;) {
        size_t made = 0;
        enum step_result result = decoder->step(decoder, &input, &made);
        if (result == STEP_DAMAGED)
            return fail_with(error, FAULT_INCOMPLETE, "the body's %s coding is damaged", decoder->name);
        decoder->is_at_end = result == STEP_AT_END;
        if (made && !take(context, (str){(const char *)decoder->piece, made}, error))
            return false;
        has_more = input.len || (made == PIECE_SIZE && !decoder->is_at_end);
    }
    return true;
}

bool decoder_finish(const struct decoder *decoder, struct error *error)
{
    return decoder->is_at_end ||
           fail_with(error, FAULT_INCOMPLETE, "the body's %s coding is cut short", decoder->name);
}
