/* Makes WARC 1.1 records, one gzip member each. */
#pragma once

#include <openssl/types.h>

#include "model/exchange.h"

/* Our own field of a response record: its page's title, percent-encoded, for the WACZ's list of pages. */
#define WARC_TITLE_FIELD "Hallpass-Page-Title"
/* Another, unless the request was a GET: its method, a space, and its body as post_query.h spells it. */
#define WARC_REQUEST_FIELD "Hallpass-Request"

/* Holds a compressor and digests, which are expensive to set up. One thread at a time may use it. */
struct recorder;

/* Large output goes to a file in `spool`. Both arguments must outlast it. */
struct recorder *recorder_new(const EVP_MD *sha256, const char *spool);
void recorder_free(struct recorder *recorder);

/* All append to `out`. After a failure the recorder can only be freed. */
bool recorder_add_info(struct recorder *recorder, const char *file_name, str fields, struct body *out,
                       struct error *error);
/* Says that the response of `date` still held at `revisit_date`. Both are spelled as in WARC-Date. */
bool recorder_add_revisit(struct recorder *recorder, str url, str date, str payload_digest, str revisit_date,
                          struct body *out, struct error *error);
/* A response record and its request record; for FTP and gopher, a resource record. */
bool recorder_add_exchange(struct recorder *recorder, const struct request *request,
                           const struct response *response, str content_type, str title, struct body *out,
                           struct error *error);
