#include "output/cdxj.h"

#include <inttypes.h>

#include "model/media.h"
#include "output/surt.h"
#include "output/text.h"

enum {
    TIMESTAMP_DIGITS = 14,
    MAX_KEY_BODY = 4096, /* as in pywb */
};

static void add_key(struct buf *out, const struct scanned_record *record)
{
    struct buf href = {0};
    buf_add(&href, record->url);
    if (record->method.len)
        buf_printf(&href, "%c__wb_method=%.*s%s%.*s", str_find_char(record->url, '?') == STR_NONE ? '?' : '&',
                   STR_ARG(record->method), record->body.len ? "&" : "",
                   STR_ARG(str_head(record->body, MAX_KEY_BODY)));
    surt_add(out, buf_str(&href));
    buf_release(&href);
}

void cdxj_add_line(struct buf *out, const struct scanned_record *record, const char *file_name)
{
    add_key(out, record);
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
    if (record->method.len) {
        json_add_member(out, "method", record->method);
        json_add_member(out, "requestBody", record->body);
    }
    json_add_member(out, "filename", str_of(file_name));
    buf_add(out, S("}\n"));
}
