#include "crawl/destinations.h"

#include <assert.h>

#include "crawl/pipeline.h"

/* In the place of a hash. */
enum {
    SERVER_ERROR = 1,
    LOOP,
};

void destinations_add(struct destinations *destinations, const struct task *task)
{
    assert(destinations->count < DESTINATION_SAMPLES && task->revision->kind == REVISION_REDIRECT);
    const struct url *from = &task->entry.url, *to = &task->revision->target;
    size_t i = destinations->count++;
    if (url_is_upgrade(from, to) || url_is_www_alias(from, to))
        return;
    bool stays = url_same_origin(from, to);
    struct candidate candidate = task->ticket.candidate;
    candidate.url = to;
    enum ruling ruling =
        admission_judge_link(task->pipeline->admission, stays ? task->origin : NULL, &candidate).ruling;
    if (ruling == RULING_REFUSED) {
        /* Within its origin, the start URL may lead the crawl out of its directory. */
        destinations->unasked[i] = stays ? task->revision->signature.shape : hash64(url_origin(to), 0);
    } else if (ruling == RULING_ADMITTED && stays) {
        destinations->sources[i] = hash64(from->href, 0);
        witness_set(&destinations->asked[i], to->href, 0, task->entry.discovery.from_public);
        witness_ask(&destinations->asked[i], task->pipeline);
    }
}

bool destinations_are_known(const struct destinations *destinations)
{
    for (size_t i = 0; i < destinations->count; i++)
        if (destinations->asked[i].state == WITNESS_ASKED)
            return false;
    return true;
}

/* 0 for one that says nothing of the others. */
static uint64_t kind_of(const struct destinations *destinations, size_t i)
{
    const struct witness *witness = &destinations->asked[i];
    if (witness->state == WITNESS_UNASKED)
        return destinations->unasked[i];
    if (witness->location)
        return witness->location == destinations->sources[i] ? LOOP : witness->location;
    return witness->status >= 500 ? SERVER_ERROR : witness->shapes.with_values;
}

bool destinations_are_alike(const struct destinations *destinations)
{
    assert(destinations->count == DESTINATION_SAMPLES);
    for (size_t i = 0; i < destinations->count; i++)
        if (!kind_of(destinations, i) || kind_of(destinations, i) != kind_of(destinations, 0))
            return false;
    return true;
}

void destinations_release(struct destinations *destinations)
{
    for (size_t i = 0; i < destinations->count; i++)
        witness_release(&destinations->asked[i]);
}
