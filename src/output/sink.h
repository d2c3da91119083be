/* The interface of each format. output.c calls it, and syncs what it has noted with the syncer. */
#pragma once

#include "output/output_dirs.h"

/* How far a sink has written, in its own terms; all zero at first. It is stored with each batch. */
struct sink_checkpoint {
    uint64_t series, file, length;
};

/* What one sink has left to do for one capture. Each sink embeds it in a type of its own. */
struct sink_write {
    size_t size; /* of the memory that it holds */
};

/* Any function but `open` may be NULL. */
struct sink_type {
    unsigned format; /* enum format; 0 for one that is always on, and finishes incomplete runs too */

    /* Goes back to `*checkpoint`, and from then on keeps it up to date. */
    void *(*open)(const struct output_dirs *dirs, struct sink_checkpoint *checkpoint, struct error *error);
    void (*close)(void *self);
    /* Whether opening found that it no longer holds this entry's version; for NULL, any entry's. */
    bool (*has_lost)(const void *self, const struct entry *entry);

    /* Whether it takes a capture whose `formats` do not ask for it. */
    bool (*also_takes)(const struct capture *capture);
    /* Any thread. `*write` may be left NULL; if not, it is discarded in the end, whatever is returned. */
    bool (*prepare)(void *self, const struct capture *capture, struct sink_write **write,
                    struct error *error);
    struct sink_write *(*withdraw)(const struct entry *entry); /* see output_prepare_withdrawal() */
    void (*discard)(struct sink_write *write);

    /* A commit is `append` for each write, `flush`, a sync, then `settle` for each write and another sync. */
    bool (*append)(void *self, struct sink_write *write, struct error *error);
    bool (*flush)(void *self, struct error *error);
    bool (*settle)(void *self, struct sink_write *write, struct error *error);

    /* The finish is `begin`, `visit` for each entry in one scan that all sinks share, and `finish`. */
    bool (*begin)(void *self, struct error *error);
    /* Comes before any `visit` of the entry, and may correct its `change`. */
    bool (*merge)(void *self, struct entry *entry, struct error *error);
    entry_visitor *visit;
    bool (*finish)(void *self, const struct run_info *info, struct error *error);
};

/* The body that digests and sizes refer to. */
static inline const struct body *capture_body(const struct capture *capture)
{
    return capture->served ? capture->served : capture->content;
}

extern const struct sink_type warc_sink, wacz_sink, pages_sink, soif_sink, mirror_sink, report_sink;
