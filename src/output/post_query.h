/* A request's body as a query, by which replayers tell the POSTs to one address apart ("CDX for non-GET
 * requests"). */
#pragma once

#include "base/buf.h"

/* Appends printable ASCII without spaces. */
void post_query_add(struct buf *out, str content_type, str body);
