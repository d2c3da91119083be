#include "push/ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

struct ledger_item *ledger_item(struct ledger *ledger, str id)
{
    if (id.len != DOCUMENT_ID_LENGTH)
        return NULL;
    for (size_t i = 0; i < id.len; i++)
        if (ascii_hex_value(id.ptr[i]) < 0)
            return NULL;
    struct map_slot *slot = map_put(&ledger->items, id);
    if (!slot->value) {
        struct ledger_item *item = slot->value = ARENA_NEW(&ledger->arena, struct ledger_item);
        memcpy(item->id, id.ptr, id.len);
    }
    return slot->value;
}

/* The file is a line of "ID HASH" for each item, and then the checksum of these lines. */
static void parse(struct ledger *ledger, str text)
{
    size_t last = str_find_last(text, '\n');
    str lines = str_head(text, last == STR_NONE ? 0 : last + 1);
    uint64_t checksum = 0;
    ledger->is_whole = str_to_u64(str_skip(text, lines.len), &checksum) && checksum == hash64(lines, 0);
    for (str line; str_next_line(&lines, &line);) {
        struct ledger_item *item = ledger_item(ledger, str_next(&line, ' '));
        if (item && ledger->is_whole)
            str_to_u64(line, &item->acknowledged);
    }
}

bool ledger_load(struct ledger *ledger, struct error *error)
{
    if (access(ledger->path, F_OK) != 0 && errno == ENOENT)
        return true;
    struct buf text = {0};
    bool ok = file_read(ledger->path, SIZE_MAX / 2, &text, error);
    if (ok)
        parse(ledger, buf_str(&text));
    buf_release(&text);
    return ok;
}

bool ledger_save(const struct ledger *ledger, struct error *error)
{
    struct buf text = {0};
    LEDGER_EACH (slot, ledger) {
        const struct ledger_item *item = slot->value;
        if (!item->is_deleted)
            buf_printf(&text, "%s %" PRIu64 "\n", item->id, item->acknowledged);
    }
    buf_add_u64(&text, hash64(buf_str(&text), 0));
    bool ok = file_replace(ledger->path, buf_str(&text), 0666, error);
    buf_release(&text);
    return ok;
}

void ledger_release(struct ledger *ledger)
{
    map_release(&ledger->items);
    arena_release(&ledger->arena);
}
