#include "crawl/census.h"

#include <assert.h>

#include "crawl/task.h"

enum {
    SMALL_COPY = 20, /* pages; it takes all of them to make a bad night */
    MIN_COPY = 3,
};

typedef VEC(const struct task *) task_list;

bool quarantine_counts(const struct entry *entry)
{
    enum role role = entry->discovery.role;
    return entry_is_current(entry) && (role == ROLE_START || role == ROLE_PAGE || role == ROLE_FRAME);
}

static bool count_finished(void *context, const struct entry *entry, struct error *error)
{
    (void)error;
    struct quarantine *quarantine = context;
    if (entry->pending == PENDING_FETCH || entry->change == CHANGE_NEW || !quarantine_counts(entry))
        return true;
    quarantine->pages++;
    if (entry->state == STATE_STORED)
        witness_choose(&quarantine->groups.latest, entry);
    return true;
}

bool quarantine_resume(struct quarantine *quarantine, struct error *error)
{
    const struct crawl_state *state = quarantine->state;
    return !state_resumes_alone(state) || state->run.number == 1 ||
           frontier_scan(state->frontier, false, count_finished, quarantine, error);
}

/* At least as many as the copy has pages. */
static uint64_t most_pages(const struct quarantine *quarantine)
{
    const uint64_t *states = quarantine->state->tally.states;
    return MAX(states[STATE_STORED] + states[STATE_FAILED], quarantine->pages);
}

bool census_shows_sound_site(const struct quarantine *quarantine)
{
    uint64_t most = most_pages(quarantine);
    return most < MIN_COPY ||
           (most <= SMALL_COPY ? quarantine->sound_pages > 0 : 2 * quarantine->sound_pages >= most);
}

/* A failure keeps the copy, so it need not wait, and is only counted. */
void quarantine_note_outcome(struct quarantine *quarantine, const struct task *task)
{
    const struct entry *entry = &task->entry;
    if (!quarantine_applies(quarantine, task))
        return;
    if (entry->state == STATE_FAILED &&
        (entry->reason.code == REASON_HTTP_STATUS || entry->reason.code == REASON_ROBOTS))
        answer_group_count(&quarantine->groups.refusals, task, false);
    else if (task->is_copied_page && !task->has_answered && entry->state != STATE_FAILED)
        quarantine->pages--; /* a quota or a rule has left it out, so it shows nothing of the site */
    else if (task->is_copied_page && entry->state == STATE_STORED)
        quarantine->sound_pages++;
}

/* A worker judges its share of a job, by the rule for the job's size. */
static bool is_answer_of_most(const struct quarantine *quarantine, const struct answer_group *group,
                              bool is_success)
{
    uint64_t pages = quarantine->pages;
    uint64_t size = frontier_is_shared(quarantine->state->frontier) ? most_pages(quarantine) : pages;
    if (pages < MIN_COPY || 2 * group->turned <= group->pages)
        return false;
    return size > SMALL_COPY ? 2 * group->pages > pages : is_success && group->pages == pages;
}

static void refuse(struct quarantine *quarantine, const struct answer_group *group, const char *answer)
{
    network_stop_with(quarantine->network, FAULT_SITE,
                      "the site is not itself: %llu of the copy's %llu pages %s; if the change is real, "
                      "--accept-changes takes it",
                      (unsigned long long)group->pages, (unsigned long long)quarantine->pages, answer);
}

static void refuse_one_answer(struct quarantine *quarantine)
{
    struct answer_groups *groups = &quarantine->groups;
    if (is_answer_of_most(quarantine, &groups->faults, true))
        refuse(quarantine, &groups->faults, "are empty or show an error message");
    /* Only one of a job's workers has the start page. */
    bool has_start = groups->refusals.has_start || frontier_is_shared(quarantine->state->frontier);
    if (has_start && is_answer_of_most(quarantine, &groups->refusals, false))
        refuse(quarantine, &groups->refusals, "answer with an error, or are banned by robots.txt");
    for (struct map_slot *slot = NULL; (slot = map_next(&groups->groups, slot));) {
        const struct answer_group *group = slot->value;
        bool is_success = group->family->kind == REVISION_CONTENT;
        if (is_answer_of_most(quarantine, group, is_success) && group->has_unlike_copy)
            refuse(quarantine, group, is_success ? "show one same notice" : "redirect to one page");
    }
}

/* The samples lie far apart, since a section may well lead to one page. */
static void sample_destinations(struct quarantine *quarantine, const task_list *redirects)
{
    assert(redirects->count);
    struct destinations *destinations = &quarantine->destinations;
    while (destinations->count < DESTINATION_SAMPLES) {
        size_t middle = (2 * destinations->count + 1) * redirects->count / (2 * (size_t)DESTINATION_SAMPLES);
        destinations_add(destinations, redirects->items[middle]);
    }
}

static void refuse_one_destination(struct quarantine *quarantine)
{
    const struct list *lists[] = {&quarantine->dropped, &quarantine->alike, &quarantine->recent};
    struct answer_group group = {0};
    task_list redirects = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        LIST_EACH (node, lists[i]) {
            const struct task *task = task_at(node);
            if (task->revision->kind != REVISION_REDIRECT || !task->is_copied_page)
                continue;
            answer_group_count(&group, task, false);
            VEC_PUSH(&redirects, task);
        }
    }
    if (is_answer_of_most(quarantine, &group, false)) {
        sample_destinations(quarantine, &redirects);
        if (destinations_are_known(&quarantine->destinations) &&
            destinations_are_alike(&quarantine->destinations))
            refuse(quarantine, &group, "redirect to one same notice, or out of the crawl");
    }
    VEC_RELEASE(&redirects);
}

bool census_clears_site(struct quarantine *quarantine)
{
    refuse_one_answer(quarantine);
    if (!network_is_stopping(quarantine->network))
        refuse_one_destination(quarantine);
    return !network_is_stopping(quarantine->network) && destinations_are_known(&quarantine->destinations);
}
