#include "output/cdxj.h"

#include <inttypes.h>

#include "model/media.h"
#include "output/surt.h"
#include "output/text.h"

enum {
    TIMESTAMP_DIGITS = 14
};

void cdxj_add_line(struct buf *out, const struct scanned_record *record, const char *file_name)
{
    surt_add(out, record->url);
    buf_add_char(out, ' ');
    for (size_t i = 0, end = out->len + TIMESTAMP_DIGITS; i < record->date.len && out->len < end; i++)
        if (ascii_is_digit(record->date.ptr[i]))
            buf_add_char(out, record->date.ptr[i]);
    buf_add(out, S(" {\"url\":"));
    json_add_string(out, record->url);
    bool is_revisit = str_eq(record->type, S("revisit"));
    json_add_member(out, "mime", is_revisit ? S("warc/revisit") : media_essence(record->content_type));
    json_add_member(out, "status", record->status.len ? record->status : S("200"));
    json_add_member(out, "digest", record->payload_digest);
    buf_printf(out, ",\"length\":%" PRIu64 ",\"offset\":%" PRIu64, record->length, record->offset);
    json_add_member(out, "filename", str_of(file_name));
    buf_add(out, S("}\n"));
}
