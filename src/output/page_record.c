#include "output/page_record.h"

#include "base/codec.h"

#define TEXT_MARK S("T")

static str take_field(str *rest)
{
    uint64_t length = 0;
    varint_take(rest, &length);
    str text = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return text;
}

void page_record_pack(struct buf *out, const struct page_record *record)
{
    if (!record->has_text) {
        buf_add(out, record->members);
        return;
    }
    buf_add(out, TEXT_MARK);
    varint_add_text(out, record->members);
    varint_add_text(out, record->origin);
    varint_add_text(out, record->title);
    tree_pack(out, &record->tree);
}

void page_record_unpack(str bytes, struct page_record *record)
{
    record->tree.nodes.count = 0;
    record->has_text = str_take(&bytes, TEXT_MARK);
    record->members = record->has_text ? take_field(&bytes) : bytes;
    if (!record->has_text)
        return;
    record->origin = take_field(&bytes);
    record->title = take_field(&bytes);
    record->has_text = tree_unpack(bytes, &record->tree);
}

str page_record_origin(str start)
{
    uint64_t nodes = 0;
    if (!str_take(&start, TEXT_MARK))
        return S("");
    take_field(&start);
    str origin = take_field(&start);
    take_field(&start);
    return varint_take(&start, &nodes) && nodes ? origin : S("");
}
