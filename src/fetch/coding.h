/* Streaming decoders for gzip, deflate, brotli and zstd, behind one interface. */
#pragma once

#include "model/body.h"

struct decoder;

/* Fails for an unknown coding. */
struct decoder *decoder_new(str coding, struct error *error);
void decoder_free(struct decoder *decoder);

/* Gives what `input` decodes to to `take`, a piece at a time. */
bool decoder_feed(struct decoder *decoder, str input, body_reader *take, void *context, struct error *error);
/* Fails if the input ended too soon. */
bool decoder_finish(const struct decoder *decoder, struct error *error);
