/* Content codings: gzip, deflate, brotli and zstd. Pure: any thread may call it. */
#pragma once

#include "model/exchange.h"

/* The value of Accept-Encoding. */
#define DECODE_ACCEPTED "gzip, deflate, br, zstd"

/* Whether the response's body has a content coding to be taken off. */
bool decode_is_needed(const struct response *response);
/* The same by the headers alone, before the body has come. */
bool decode_is_announced(const struct response *response);

/*
 * Fails with FAULT_INCOMPLETE for a damaged or unknown coding, for more than `max_size` bytes (0 for no
 * limit) and for a compression bomb; with FAULT_LOCAL if the spool cannot be written. The result is sealed.
 */
bool decode_body(const struct response *response, uint64_t max_size, const char *spool, struct body *decoded,
                 struct error *error);
/* Whether its one coding is gzip, and what that packs is no gzip file itself. */
bool decode_is_only_gzip_layer(const struct response *response);
