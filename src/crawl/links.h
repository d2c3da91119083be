/* Passes a task's links on: to the frontier if they are news to it, and to the mirror as targets. */
#pragma once

#include "crawl/admission.h"
#include "crawl/guesses.h"

struct linker {
    const struct admission *admission;
    struct routes *routes;
    struct roots *roots;
    struct seen_cache *seen;
    struct refill *refill;
    unsigned formats; /* enum format */
    bool no_rewrite;
    struct guesses guesses;
};

/* On any thread. `links` are in the arena of the task's page. */
void links_prepare(const struct linker *linker, struct task *task, const struct link *links, size_t count);
/* For a page whose entry has its new version: has the model learn from it, and say whether it is a view. */
void links_observe_page(struct linker *linker, struct task *task);
/* Follows links until all are done, or until some need ids. Then it adds those to `batch`, and returns false.
 */
bool links_follow(struct linker *linker, struct task *task, struct batch *batch);
/* Call it when that batch has been served, and then links_follow() again. */
void links_take_ids(struct linker *linker, struct task *task);

/* For a page that has become shallower: has `batch` look up its stored links, which the second call prepares.
 */
void links_look_up_stored(struct task *task, struct batch *batch);
void links_prepare_stored(const struct linker *linker, struct task *task);

/* On any thread. Moves the task's links to its entry, if its state and its file call for new ones. */
void links_pack(struct task *task);
/* Tells later links what has become of the task's URL. */
void links_note_finished(struct linker *linker, const struct entry *entry);
