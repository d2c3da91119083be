/* Values as the formats write them. Each function appends to `out`. */
#pragma once

#include "base/buf.h"

/* With its quotes. Invalid UTF-8 is replaced. */
void json_add_string(struct buf *out, str text);
/* `,"name":"text"` */
void json_add_member(struct buf *out, const char *name, str text);

/* "2027-01-31T23:59:00Z" */
void time_add_rfc3339(struct buf *out, int64_t seconds);
