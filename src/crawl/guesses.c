#include "crawl/guesses.h"

#include <assert.h>

#include "model/media.h"
#include "model/route.h"
#include "model/settings.h"

enum {
    MIN_REPEATS = 3 /* one odd answer must not turn the guess for a route of pages */
};

static bool tells_type(const struct url *url)
{
    return media_type_of_url(url).len > 0;
}

void guesses_note_answer(struct guesses *guesses, const struct entry *entry)
{
    if (entry->state == STATE_REDIRECT || entry->state == STATE_SKIPPED || tells_type(&entry->url))
        return;
    uint64_t route = route_hash(&entry->url, entry->discovery.blanks);
    struct route_outcome *last = &guesses->slots[route % GUESSED_ROUTES];
    struct route_outcome next = {(uint32_t)(route >> 32), entry->version.suffix, 1,
                                 entry->version.formats & FORMAT_MIRROR};
    if (next.route == last->route && next.suffix == last->suffix && next.has_file == last->has_file)
        next.repeats = (uint8_t)MIN(last->repeats + 1, MIN_REPEATS);
    *last = next;
}

void guesses_apply(const struct guesses *guesses, const struct link *link, uint32_t blanks,
                   struct cached_url *awaited)
{
    assert(awaited->target_state == TARGET_AWAITED);
    awaited->suffix = media_guess_suffix(link);
    if (tells_type(&link->url))
        return;
    uint64_t route = route_hash(&link->url, blanks);
    const struct route_outcome *last = &guesses->slots[route % GUESSED_ROUTES];
    if (last->route != (uint32_t)(route >> 32) || last->repeats < MIN_REPEATS)
        return;
    awaited->suffix = last->suffix;
    awaited->target_state = last->has_file ? TARGET_AWAITED : TARGET_LIVE;
}
