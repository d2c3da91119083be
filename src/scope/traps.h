/* Tells sites without an end from long real ones, by whether their pages still bring news. One thread. */
#pragma once

#include "base/buf.h"
#include "model/entry.h"

struct traps;

struct traps *traps_new(void);
void traps_free(struct traps *traps);

struct trap_verdict {
    str reason;             /* empty if the URL may be fetched; lasts as long as `traps` */
    bool wants_fingerprint; /* extract this page with EXTRACT_FINGERPRINT, which most pages of most sites are
                               spared */
};

/* Asked once, just before a URL is requested. One that has a copy is never cut, so updates recheck it. */
struct trap_verdict traps_judge(struct traps *traps, const struct entry *entry);
/*
 * Tells what a judged URL brought, once `entry` has its new copy and before its links are judged. The
 * document is zeroed for a body that was not parsed.
 */
void traps_observe(struct traps *traps, const struct entry *entry, const struct document *document);

/* The cut-offs so far, for the state, so resumes, updates and other workers do not pay for a trap again. */
size_t traps_cut_count(const struct traps *traps);
void traps_save_cuts(const struct traps *traps, struct buf *out);
/* Adds saved cut-offs to its own. */
void traps_load_cuts(struct traps *traps, str saved);

/* From now on, appends all that it learns to the returned buffer, which the caller empties. */
struct buf *traps_keep_journal(struct traps *traps);
/* Learns what another worker's journal holds, so that a trap costs the whole job what it would cost one. */
void traps_replay(struct traps *traps, str events);
