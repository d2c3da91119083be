#include "model/link_list.h"

#include "base/codec.h"

/*
 * An item is the varint `id << 5 | role << 2 | form`, and then the varints that its form names.
 * That of the suffix is `notice << 8 | suffix`.
 */
enum form_of_item {
    ITEM_LIVE,
    ITEM_LOCAL,
    ITEM_LOCAL_SUFFIX,
    ITEM_LOCAL_SUFFIX_ID,
};

static enum form_of_item form_of(const struct link_item *item)
{
    if (!item->written.id && !item->written.notice)
        return ITEM_LIVE;
    if (item->written.id != item->id)
        return ITEM_LOCAL_SUFFIX_ID;
    return item->written.suffix || item->written.notice ? ITEM_LOCAL_SUFFIX : ITEM_LOCAL;
}

void link_list_add(struct buf *list, const struct link_item *item)
{
    enum form_of_item form = form_of(item);
    varint_add(list, item->id << 5 | (uint64_t)item->role << 2 | form);
    if (form >= ITEM_LOCAL_SUFFIX)
        varint_add(list, (uint64_t)item->written.notice << 8 | item->written.suffix);
    if (form == ITEM_LOCAL_SUFFIX_ID)
        varint_add(list, item->written.id);
}

bool link_list_next(str *rest, struct link_item *item)
{
    uint64_t head = 0;
    uint64_t suffix = 0;
    if (!varint_take(rest, &head))
        return false;
    enum form_of_item form = head & 3;
    *item = (struct link_item){.id = head >> 5, .role = head >> 2 & 7};
    item->written.id = form == ITEM_LIVE ? 0 : item->id;
    if (form >= ITEM_LOCAL_SUFFIX && !varint_take(rest, &suffix))
        return false;
    item->written.suffix = (uint8_t)suffix;
    item->written.notice = (uint8_t)MIN(suffix >> 8, NOTICE_COUNT - 1);
    return form != ITEM_LOCAL_SUFFIX_ID || varint_take(rest, &item->written.id);
}

size_t link_list_count(str list)
{
    size_t count = 0;
    for (struct link_item item; link_list_next(&list, &item);)
        count++;
    return count;
}
