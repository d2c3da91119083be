/* Hands each capture to the sinks, and keeps the order of writing and syncing that survives a crash. */
#include "output/output.h"

#include <assert.h>

#include "base/codec.h"
#include "output/mirror.h"
#include "output/warc_inventory.h"

/* In the order that they work in. The mirror comes after all that read the content, which it may move. */
enum {
    SINK_WARC,
    SINK_WACZ,
    SINK_PAGES,
    SINK_SOIF,
    SINK_MIRROR,
    SINK_REPORT,
    SINK_COUNT,
};

static const struct sink_type *const types[SINK_COUNT] = {
    [SINK_WARC] = &warc_sink, [SINK_WACZ] = &wacz_sink,     [SINK_PAGES] = &pages_sink,
    [SINK_SOIF] = &soif_sink, [SINK_MIRROR] = &mirror_sink, [SINK_REPORT] = &report_sink,
};

struct output {
    struct output_dirs dirs;
    void *sinks[SINK_COUNT];                        /* NULL for a format that is off */
    struct sink_checkpoint checkpoints[SINK_COUNT]; /* kept for formats that are off, too */
    bool has_lost_archive;
    struct error failure; /* a failed commit is final: the checkpoints are ahead of the state */
};

struct pending_write {
    struct sink_write *writes[SINK_COUNT];
};

/* --- Checkpoints. Each is stored under its format's bit. --- */

static void write_checkpoints(const struct output *output, struct buf *out)
{
    for (size_t i = 0; i < SINK_COUNT; i++) {
        const struct sink_checkpoint *checkpoint = &output->checkpoints[i];
        if (!checkpoint->series)
            continue;
        varint_add(out, types[i]->format);
        varint_add(out, checkpoint->series);
        varint_add(out, checkpoint->file);
        varint_add(out, checkpoint->length);
    }
}

static bool read_checkpoints(struct output *output, str rest, struct error *error)
{
    while (rest.len) {
        uint64_t format = 0;
        struct sink_checkpoint checkpoint = {0};
        if (!varint_take(&rest, &format) || !varint_take(&rest, &checkpoint.series) ||
            !varint_take(&rest, &checkpoint.file) || !varint_take(&rest, &checkpoint.length))
            return fail_with(error, FAULT_LOCAL, "the state in %s is damaged; move it away to crawl afresh",
                             output->dirs.state_dir);
        for (size_t i = 0; i < SINK_COUNT; i++)
            if (types[i]->format == format)
                output->checkpoints[i] = checkpoint;
    }
    return true;
}

/* --- Opening. --- */

static bool open_sinks(struct output *output, struct error *error)
{
    for (size_t i = 0; i < SINK_COUNT; i++) {
        if (types[i]->format && !(types[i]->format & output->dirs.options.settings->formats))
            continue;
        output->sinks[i] = types[i]->open(&output->dirs, &output->checkpoints[i], error);
        if (!output->sinks[i])
            return false;
    }
    return true;
}

/* Without a WACZ, WARC files may be shipped elsewhere, and later runs only add to them. */
static bool check_archive(struct output *output, struct error *error)
{
    return !output->sinks[SINK_WACZ] || warc_inventory_check(&output->dirs, &output->has_lost_archive, error);
}

struct output *output_open(const struct output_options *options, struct error *error)
{
    struct output *output = mem_zeroed(1, sizeof *output);
    if (output_dirs_init(&output->dirs, options, error) &&
        read_checkpoints(output, options->checkpoint, error) && open_sinks(output, error) &&
        check_archive(output, error))
        return output;
    output_close(output);
    return NULL;
}

void output_close(struct output *output)
{
    if (!output)
        return;
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (output->sinks[i] && types[i]->close)
            types[i]->close(output->sinks[i]);
    output_dirs_release(&output->dirs);
    free(output);
}

unsigned output_lost_formats(const struct output *output, const struct entry *entry)
{
    unsigned formats = output->has_lost_archive ? FORMAT_WARC : 0;
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (output->sinks[i] && types[i]->has_lost && types[i]->has_lost(output->sinks[i], entry))
            formats |= types[i]->format;
    return formats;
}

/* --- Preparing. --- */

static void discard_writes(const struct pending_write *pending)
{
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (pending->writes[i])
            types[i]->discard(pending->writes[i]);
}

/* Most captures of a mirror leave nothing to commit, and get no pending write. */
static bool wrap(bool is_prepared, const struct pending_write *writes, struct pending_write **pending)
{
    *pending = NULL;
    if (!is_prepared) {
        discard_writes(writes);
    } else if (output_pending_write_size(writes)) {
        *pending = mem_alloc(sizeof **pending);
        **pending = *writes;
    }
    return is_prepared;
}

static bool takes(const struct sink_type *type, const struct capture *capture)
{
    bool has_content = capture->content && capture->response->status / 100 == 2;
    return type->prepare && ((has_content && capture->formats & type->format) ||
                             (type->also_takes && type->also_takes(capture)));
}

bool output_prepare(struct output *output, const struct capture *capture, struct pending_write **pending,
                    struct error *error)
{
    struct pending_write writes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < SINK_COUNT; i++)
        if (output->sinks[i] && takes(types[i], capture))
            ok = types[i]->prepare(output->sinks[i], capture, &writes.writes[i], error);
    return wrap(ok, &writes, pending);
}

void output_prepare_withdrawal(struct output *output, const struct entry *entry,
                               struct pending_write **pending)
{
    if (!*pending)
        *pending = mem_zeroed(1, sizeof **pending);
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (output->sinks[i] && types[i]->withdraw && entry->version.formats & types[i]->format &&
            !(*pending)->writes[i])
            (*pending)->writes[i] = types[i]->withdraw(entry);
}

size_t output_pending_write_size(const struct pending_write *pending)
{
    size_t size = 0;
    for (size_t i = 0; pending && i < SINK_COUNT; i++)
        size += pending->writes[i] ? pending->writes[i]->size : 0;
    return size;
}

void output_discard(struct pending_write *pending)
{
    if (pending)
        discard_writes(pending);
    free(pending);
}

/* --- Committing. --- */

static bool apply(struct output *output, size_t sink,
                  bool (*step)(void *, struct sink_write *, struct error *),
                  struct pending_write *const *batch, size_t count)
{
    for (size_t i = 0; step && i < count; i++) {
        struct sink_write *write = batch[i] ? batch[i]->writes[sink] : NULL;
        if (write && !step(output->sinks[sink], write, &output->failure))
            return false;
    }
    return true;
}

static bool commit(struct output *output, struct pending_write *const *batch, size_t count)
{
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (!apply(output, i, types[i]->append, batch, count) ||
            (output->sinks[i] && types[i]->flush && !types[i]->flush(output->sinks[i], &output->failure)))
            return false;
    if (!syncer_sync(output->dirs.syncer, &output->failure))
        return false;
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (!apply(output, i, types[i]->settle, batch, count))
            return false;
    return syncer_sync(output->dirs.syncer, &output->failure);
}

bool output_commit(struct output *output, struct pending_write *const *batch, size_t count,
                   struct buf *checkpoint, struct error *error)
{
    bool ok = !output->failure.fault && commit(output, batch, count);
    for (size_t i = 0; i < count; i++)
        output_discard(batch[i]);
    if (ok)
        write_checkpoints(output, checkpoint);
    else
        *error = output->failure;
    return ok;
}

/* --- The mirror's files. --- */

bool output_has_file(struct output *output, const struct entry *entry)
{
    return mirror_has_file(&output->dirs, entry);
}

bool output_read_file(struct output *output, const struct entry *entry, struct buf *content,
                      struct error *error)
{
    return mirror_read_file(&output->dirs, entry, content, error);
}

bool output_prepare_link_fix(struct output *output, const struct entry *entry, str content,
                             const struct document *document, const struct link_target *targets,
                             struct pending_write **pending, struct error *error)
{
    assert(output->sinks[SINK_MIRROR]);
    struct pending_write writes = {0};
    bool ok = mirror_prepare_link_fix(output->sinks[SINK_MIRROR], entry, content, document, targets,
                                      &writes.writes[SINK_MIRROR], error);
    return wrap(ok, &writes, pending);
}

bool output_remove_file(struct output *output, const struct entry *entry, struct error *error)
{
    return mirror_remove_file(&output->dirs, entry, error);
}

/* --- Finishing. --- */

/* The sinks that take part, with NULL for the others. */
struct finishers {
    void *sinks[SINK_COUNT];
    struct statistics *stats;
};

static bool visit_sinks(void *context, const struct entry *stored, struct error *error)
{
    const struct finishers *finishers = context;
    struct entry merged = *stored, *entry = &merged;
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (finishers->sinks[i] && types[i]->merge && !types[i]->merge(finishers->sinks[i], entry, error))
            return false;
    statistics_add(finishers->stats, entry);
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (finishers->sinks[i] && types[i]->visit && !types[i]->visit(finishers->sinks[i], entry, error))
            return false;
    return true;
}

bool output_finish(struct output *output, const struct catalog *catalog, const struct run_info *info,
                   struct error *error)
{
    struct finishers finishers = {.stats = info->stats};
    assert(!info->stats->stored.count);
    if (!syncer_sync(output->dirs.syncer, error)) /* the files that were removed */
        return false;
    for (size_t i = 0; i < SINK_COUNT; i++) {
        if (info->is_complete || !types[i]->format)
            finishers.sinks[i] = output->sinks[i];
        if (finishers.sinks[i] && types[i]->begin && !types[i]->begin(finishers.sinks[i], error))
            return false;
    }
    if (!catalog->scan(catalog->self, false, visit_sinks, &finishers, error) ||
        !statistics_end(info->stats, catalog, error))
        return false;
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (finishers.sinks[i] && types[i]->finish && !types[i]->finish(finishers.sinks[i], info, error))
            return false;
    return !finishers.sinks[SINK_WACZ] || warc_inventory_save(&output->dirs, error);
}
