/* Reads a WARC file back, for its index. */
#pragma once

#include <openssl/types.h>

#include "base/error.h"
#include "base/str.h"

struct scanned_record {
    uint64_t offset, length; /* of its gzip member */
    str type, url, date, payload_digest;
    str content_type; /* the payload's */
    str title;        /* percent-encoded */
    str method, body; /* of a request that was no GET; the body as a query */
    str status;       /* empty unless it is an HTTP response */
};

/* The record is valid during the call only. */
typedef bool record_visitor(void *context, const struct scanned_record *record, struct error *error);

/* Adds the file's bytes to `digest` on the way. */
bool warc_scan(const char *path, EVP_MD_CTX *digest, record_visitor *visit, void *context,
               struct error *error);
