#include "crawl/limits.h"

#include <assert.h>

/* Of one start URL. */
struct host_places {
    uint64_t reserved;
    struct list waiting;
};

/* A check that is under way. */
struct pending_check {
    struct limit_check check;
    struct limits *limits;
};

static struct host_places *places_of(struct limits *limits, const struct ticket *ticket)
{
    if (!limits->places)
        limits->places = mem_zeroed(limits->roots->settings->roots.count, sizeof *limits->places);
    return &limits->places[ticket->candidate.root];
}

static void refuse(struct limits *limits, struct ticket *ticket)
{
    bool lacks_place = ticket->limit_check->result == LIMIT_HOSTS_EXCEEDED;
    if (lacks_place && ticket_is_for_asset(ticket))
        VEC_PUSH(&ticket->origin->early_assets, ticket->entry->id);
    const struct filter *limit = lacks_place ? ticket->verdict.host_limit : ticket->verdict.url_limit;
    ticket_refuse(ticket, scope_reason(limits->roots->scope, limit, S("")));
}

static void checked(struct job *job)
{
    struct ticket *ticket = ticket_of(job);
    const struct limit_check *check = ticket->limit_check;
    struct limits *limits = CONTAINER_OF(ticket->limit_check, struct pending_check, check)->limits;
    if (check->result != LIMIT_PASSED) {
        refuse(limits, ticket);
    } else if (!check->is_dry_run) {
        ticket->is_counted = true;
        VEC_EACH (id, &ticket->origin->early_assets)
            refill_repeat(limits->refill, *id);
        ticket->origin->early_assets.count = 0;
    } else if (!ticket->origin->is_opening) {
        struct host_places *places = places_of(limits, ticket);
        if (places->reserved >= check->origins_left) {
            list_append(&places->waiting, &job->node);
            return;
        }
        ticket->holds_host_place = true;
        places->reserved++;
    }
    ticket->resume(ticket);
}

static void ask_frontier(struct limits *limits, struct ticket *ticket, bool is_dry_run)
{
    const struct verdict *verdict = &ticket->verdict;
    struct pending_check *pending = ARENA_NEW(ticket->arena, struct pending_check);
    pending->limits = limits;
    pending->check = (struct limit_check){
        .id = ticket->entry->id,
        .root = limits->roots->ids[ticket->candidate.root],
        .origin = ticket->origin->name,
        .host_limit = verdict->host_limit ? verdict->host_limit->number : 0,
        .url_limit = verdict->url_limit ? verdict->url_limit->number : 0,
        .may_add_origin = !ticket_is_for_asset(ticket), /* a banner must not take a site's place */
        .is_dry_run = is_dry_run,
    };
    ticket->limit_check = &pending->check;
    BATCH_ADD(&limits->batcher->next, limit_checks, ticket->limit_check);
    batcher_wait(limits->batcher, &ticket->job, checked);
}

bool limits_need_host_place(const struct ticket *ticket)
{
    return ticket->verdict.host_limit && !ticket->origin->is_opening && !ticket->holds_host_place &&
           ticket->candidate.role != ROLE_START;
}

void limits_check(struct limits *limits, struct ticket *ticket)
{
    assert(ticket->entry && !ticket->is_counted);
    ask_frontier(limits, ticket, limits_need_host_place(ticket));
}

void limits_free_host_place(struct limits *limits, struct ticket *ticket)
{
    if (!ticket->holds_host_place)
        return;
    struct host_places *places = places_of(limits, ticket);
    assert(places->reserved);
    ticket->holds_host_place = false;
    if (--places->reserved)
        return;
    for (struct list_node *node; (node = list_shift(&places->waiting));)
        ask_frontier(limits, CONTAINER_OF(node, struct ticket, job.node), true);
}

void limits_release(struct limits *limits)
{
    free(limits->places);
}
