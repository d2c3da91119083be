#include "push/batch.h"

#include <assert.h>

enum {
    MAX_BATCH_SIZE = 5 << 20, /* hosted engines take as little as 10 MB */
    MAX_OPERATIONS = 5000,
    OPERATION_SIZE = 64, /* besides its document */
};

static size_t size_of(const struct operation *operation)
{
    return OPERATION_SIZE + operation->document.len;
}

/* How many of the first operations make a request that the engine may take; at least one. */
static size_t count_fitting(const struct batch *batch, const struct operation *operations, size_t count,
                            size_t *size)
{
    size_t limit = batch->refused_size ? batch->refused_size / 2 : MAX_BATCH_SIZE, fitting = 1;
    for (*size = size_of(operations); fitting < count && *size + size_of(&operations[fitting]) <= limit;
         fitting++)
        *size += size_of(&operations[fitting]);
    return fitting;
}

/* Counts the operations that are settled, and moves the others to the front. Returns their number. */
static size_t settle(struct batch *batch, struct operation *operations, size_t count)
{
    size_t left = 0;
    for (const struct operation *operation = operations; operation < operations + count; operation++) {
        if (operation->is_done && operation->document.len) {
            operation->item->acknowledged = operation->item->wanted;
            batch->sent++;
        } else if (operation->is_done) {
            operation->item->is_deleted = true;
            batch->deleted++;
        } else if (!operation->rejection.len) {
            operations[left++] = *operation;
        } else if (!batch->rejected++) {
            batch->first_rejection = arena_printf(&batch->api->arena, "id %s, with %s", operation->item->id,
                                                  operation->rejection.ptr);
        }
    }
    return left;
}

/* Sends each operation once. A request that is too large is sent again in smaller ones. */
static bool send_round(struct batch *batch, struct error *error)
{
    for (size_t next = 0; next < batch->operations.count;) {
        struct operation *first = &batch->operations.items[next];
        size_t size = 0, count = count_fitting(batch, first, batch->operations.count - next, &size);
        if (batch->engine->send(batch->api, first, count, error)) {
            next += count;
        } else if (batch->api->call.response.status != 413) {
            return false;
        } else if (count > 1) {
            batch->refused_size = size;
        } else {
            first->rejection = S("413: it is larger than a request may be");
            next++;
        }
    }
    return true;
}

bool batch_flush(struct batch *batch, struct error *error)
{
    bool ok = true;
    for (unsigned retries = 0; ok && batch->operations.count;) {
        size_t before = batch->operations.count;
        ok = send_round(batch, error);
        batch->operations.count = settle(batch, batch->operations.items, before);
        if (ok && batch->operations.count && !api_back_off(batch->api, &retries))
            ok = fail_with(error, FAULT_INCOMPLETE, "the engine is too busy or unable to take %zu documents",
                           batch->operations.count);
    }
    batch->operations.count = batch->size = 0;
    arena_release(&batch->documents);
    return ok;
}

bool batch_add(struct batch *batch, struct ledger_item *item, str document, struct error *error)
{
    assert(!batch->operations.count || !batch->operations.items->document.len == !document.len);
    bool is_full = batch->operations.count == MAX_OPERATIONS ||
                   batch->size + OPERATION_SIZE + document.len > MAX_BATCH_SIZE;
    if (is_full && !batch_flush(batch, error))
        return false;
    VEC_PUSH(&batch->operations,
             (struct operation){.item = item, .document = arena_str(&batch->documents, document)});
    batch->size += size_of(VEC_LAST(&batch->operations));
    return true;
}

void batch_release(struct batch *batch)
{
    VEC_RELEASE(&batch->operations);
    arena_release(&batch->documents);
}
