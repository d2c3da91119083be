/* The lines of a CDXJ index, by which a replayer finds a URL's records. */
#pragma once

#include "base/buf.h"
#include "output/warc_scan.h"

/* Appends the record's line, with its newline. */
void cdxj_add_line(struct buf *out, const struct scanned_record *record, const char *file_name);
