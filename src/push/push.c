#include "push/push.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"
#include "model/json.h"
#include "output/page_lines.h"
#include "push/batch.h"

struct push {
    const char *source, *journal;
    struct ledger ledger;
    struct api api;
    struct batch batch;
};

typedef bool line_visitor(struct push *push, str line, struct error *error);

static bool scan_lines(struct push *push, const char *path, line_visitor *visit, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_errno(error, "cannot open %s", path);
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (ssize_t length; ok && (length = getline(&line, &capacity, file)) > 0;)
        ok = visit(push, (str){line, (size_t)length}, error);
    ok = ok && (feof(file) || fail_errno(error, "cannot read %s", path));
    free(line);
    fclose(file);
    return ok;
}

static struct ledger_item *item_of(struct push *push, str line, struct error *error)
{
    struct ledger_item *item =
        str_take(&line, S("{\"id\":\"")) ? ledger_item(&push->ledger, str_next(&line, '"')) : NULL;
    if (!item)
        fail_with(error, FAULT_LOCAL, "%s has a line without an id", push->source);
    return item;
}

/* --- Planning. --- */

static bool note_wanted(struct push *push, str line, struct error *error)
{
    struct ledger_item *item = item_of(push, line, error);
    if (item)
        item->wanted = hash64(line, 0) | 1;
    return item != NULL;
}

static bool note_gone(struct push *push, str line, struct error *error)
{
    (void)error;
    json_t *change = json_loadb(line.ptr, line.len, 0, NULL);
    if (str_eq(json_text_at(change, "change"), S("gone"))) {
        struct buf id = {0};
        page_add_id(&id, EVP_sha256(), json_text_at(change, "url"));
        ledger_item(&push->ledger, buf_str(&id));
        buf_release(&id);
    }
    json_decref(change);
    return true;
}

static bool plan(struct push *push, struct error *error)
{
    if (!ledger_load(&push->ledger, error) || !scan_lines(push, push->source, note_wanted, error))
        return false;
    /* Without a ledger, the journal still knows which pages the index may hold wrongly. */
    bool needs_journal = !push->ledger.is_whole && access(push->journal, F_OK) == 0;
    if (needs_journal && !scan_lines(push, push->journal, note_gone, error))
        return false;
    bool is_empty = push->batch.engine->prepare(&push->api);
    LEDGER_EACH (slot, &push->ledger) {
        struct ledger_item *item = slot->value;
        if (is_empty || item->acknowledged != item->wanted)
            item->acknowledged = 0;
    }
    return ledger_save(&push->ledger, error);
}

/* --- Sending. --- */

static bool send_line(struct push *push, str line, struct error *error)
{
    struct ledger_item *item = item_of(push, line, error);
    return item && (item->acknowledged || batch_add(&push->batch, item, line, error));
}

static bool send_deletions(struct push *push, struct error *error)
{
    LEDGER_EACH (slot, &push->ledger) {
        struct ledger_item *item = slot->value;
        if (!item->wanted && !batch_add(&push->batch, item, S(""), error))
            return false;
    }
    return batch_flush(&push->batch, error);
}

/* Deletions go first, so that a page which was withdrawn does not wait for room in a full engine. */
static bool send_all(struct push *push, struct error *error)
{
    struct batch *batch = &push->batch;
    bool ok = send_deletions(push, error) && scan_lines(push, push->source, send_line, error) &&
              batch_flush(batch, error);
    if (ok && batch->rejected)
        ok = fail_with(error, FAULT_INCOMPLETE,
                       "the engine rejected %" PRIu64 " of the documents; the first is %s", batch->rejected,
                       batch->first_rejection);
    return ledger_save(&push->ledger, error) && ok;
}

bool push_run(const struct settings *settings, struct error *error)
{
    const struct push_settings *target = &settings->push;
    const char *dir = settings->output.dir;
    struct push push = {.batch.engine =
                            target->engine == PUSH_MEILISEARCH ? &meilisearch_engine : &opensearch_engine};
    if (!api_open(&push.api, settings, error))
        return false;
    struct arena *arena = &push.api.arena;
    const char *name = arena_printf(arena, "%s%s", target->engine_url, target->index);
    push.source = arena_printf(arena, "%s/%s.jsonl", dir,
                               settings->output.formats & FORMAT_CHUNKS ? "chunks" : "pages");
    push.journal = arena_printf(arena, "%s/journal.jsonl", dir);
    push.ledger.path = arena_printf(arena, "%s/.hallpass/push-%016" PRIx64, dir, hash64(str_of(name), 0));
    push.batch.api = &push.api;
    bool ok = (plan(&push, error) && send_all(&push, error)) || fail_at(error, "cannot push to %s", name);
    if (ok)
        log_info("%-10s %" PRIu64 " sent to %s, %" PRIu64 " deleted", "Pushed:", push.batch.sent, name,
                 push.batch.deleted);
    batch_release(&push.batch);
    ledger_release(&push.ledger);
    api_close(&push.api);
    return ok;
}
