#include "crawl/quarantine.h"

#include "crawl/census.h"
#include "crawl/task.h"
#include "model/watermarks.h"

enum {
    WINDOW = 64 /* an answer is one of its own if this many pages have answered since, and none alike */
};

bool quarantine_applies(const struct quarantine *quarantine, const struct task *task)
{
    const struct settings *settings = quarantine->network->settings;
    bool is_logged_out_on_purpose = settings->auth.no_login_check && !task->entry.version.is_anonymous;
    return !task->is_examined && !settings->output.accept_changes && !is_logged_out_on_purpose;
}

/* --- Values that differ from one request to the next. --- */

static void regroup(struct quarantine *quarantine, const struct list *tasks,
                    const struct answer_family *family)
{
    LIST_EACH (node, tasks)
        if (task_at(node)->revision->group->family == family)
            answer_groups_join(&quarantine->groups, task_at(node));
}

/* What differs between two answers for one URL says nothing of the page. */
static void end_probe(struct quarantine *quarantine, struct task *task)
{
    const struct revision *first = task->probed;
    struct answer_family *family = answer_groups_family(&quarantine->groups, first);
    task->probed = NULL;
    family->probe = PROBE_DONE;
    if (task->revision && task->revision->signature.shape == first->signature.shape)
        family->volatile_values = signature_differences(&first->signature, &task->revision->signature);
    if (!family->volatile_values)
        return;
    regroup(quarantine, &quarantine->recent, family);
    regroup(quarantine, &quarantine->alike, family);
    regroup(quarantine, &quarantine->dropped, family);
}

static bool begin_probe(struct quarantine *quarantine, struct task *task)
{
    struct answer_family *family = answer_groups_family(&quarantine->groups, task->revision);
    if (task->probed || family->probe != PROBE_NONE ||
        !signature_differences(&family->first, &task->revision->signature))
        return false;
    family->probe = PROBE_SENT;
    task->probed = task->revision;
    return true;
}

/* --- Taking tasks in. --- */

static size_t memory_of(const struct task *task)
{
    return task->attempt ? sizeof *task->attempt + page_memory(task_page(task)) : 0;
}

/* A changed file waits only for as long as the whole update may still be refused. */
static bool must_wait(const struct quarantine *quarantine, const struct task *task)
{
    const struct revision *revision = task->revision;
    return (task->is_copied_page && revision->is_page) || revision->kind != REVISION_CONTENT ||
           revision->mentions_fault || revision->replaces_file || !census_shows_sound_site(quarantine);
}

static enum quarantine_result take_in(struct quarantine *quarantine, struct task *task)
{
    struct revision *revision = task->revision;
    if (revision->kind == REVISION_EMPTY || revision->kind == REVISION_FAULT) {
        task->is_examined = task->keeps_copy = true;
        answer_group_count(&quarantine->groups.faults, task, false);
        return QUARANTINE_PASSED;
    }
    if (!must_wait(quarantine, task))
        return QUARANTINE_PASSED;
    if (begin_probe(quarantine, task))
        return QUARANTINE_ASK_AGAIN;
    answer_groups_join(&quarantine->groups, task);
    task->is_examined = true;
    revision->arrival = quarantine->arrivals;
    revision->says_missing = task->attempt && task->attempt->is_missing;
    quarantine->memory += memory_of(task);
    list_append(&quarantine->recent, &task->job.node);
    return QUARANTINE_WAITS;
}

static bool is_same_answer(const struct revision *first, const struct revision *second)
{
    return second && second->kind == first->kind && second->signature.shape == first->signature.shape;
}

static bool looks_sound(const struct task *task)
{
    if (!task->is_copied_page || !task->attempt || task->attempt->is_missing ||
        task_page(task)->storage_url.href.len)
        return false;
    const struct page *page = task_page(task);
    const struct revision *revision = task->revision;
    return (page_succeeded(page) || page->call.response.status == 304) &&
           (!revision || (revision->group && revision->group->answers == 1 && !revision->has_collapsed));
}

enum quarantine_result quarantine_examine(struct quarantine *quarantine, struct task *task)
{
    if (!quarantine_applies(quarantine, task))
        return QUARANTINE_PASSED;
    revision_settle(task);
    if (task->probed && !task->probed->has_second_look)
        end_probe(quarantine, task);
    if (task->probed && is_same_answer(task->probed, task->revision)) {
        task->revision = task->probed;
        task->is_examined = true;
        task->keeps_copy = answer_is_refused(&quarantine->groups, task, quarantine->pages);
        return QUARANTINE_PASSED;
    }
    bool is_first_answer = entry_is_current(&task->entry) && !task->has_answered;
    task->has_answered = true;
    if (is_first_answer && task->is_copied_page)
        quarantine->arrivals++;
    enum quarantine_result result = task->revision ? take_in(quarantine, task) : QUARANTINE_PASSED;
    if (is_first_answer && looks_sound(task))
        witness_choose(&quarantine->groups.latest, &task->entry);
    return result;
}

/* --- Letting them go. --- */

static bool may_have_like(const struct revision *revision)
{
    const struct answer_group *group = revision->group;
    return group->answers > 1 || revision->kind == REVISION_REFUSAL ||
           (revision->kind == REVISION_REDIRECT && !revision->is_site_move) ||
           group->family->probe == PROBE_SENT;
}

/* Pages may always have had one text, as where scripts build them, and differ only in tokens. */
static bool needs_witness(const struct quarantine *quarantine, const struct task *task)
{
    const struct revision *revision = task->revision;
    if (revision->kind == REVISION_REFUSAL)
        return quarantine->groups.latest.href.len || revision->group->answers >= MIN_ALIKE;
    if (revision->kind == REVISION_REDIRECT)
        return revision->group->answers >= MIN_ALIKE;
    return task->is_copied_page && revision->is_page && revision->group->turned >= MIN_ALIKE &&
           revision->group->has_unlike_copy;
}

static void let_go(struct quarantine *quarantine, struct task *task, bool needs_second_look)
{
    quarantine->memory -= memory_of(task);
    if (needs_second_look && !task->probed) {
        task->probed = task->revision;
        task->probed->has_second_look = true;
        task->is_examined = false;
        quarantine->drop_response(task);
    } else {
        task->keeps_copy = answer_is_refused(&quarantine->groups, task, quarantine->pages);
    }
    quarantine->release(task);
}

static void let_go_early(struct quarantine *quarantine, struct task *task)
{
    struct answer_group *lone = may_have_like(task->revision) ? NULL : task->revision->group;
    if (lone && task->is_copied_page)
        quarantine->sound_pages++;
    let_go(quarantine, task, false);
    if (lone)
        answer_groups_retire(&quarantine->groups, lone);
}

static void let_all_go(struct quarantine *quarantine, struct list *tasks)
{
    struct list taken = list_take(tasks);
    for (struct list_node *node; (node = list_shift(&taken));) {
        struct task *task = task_at(node);
        let_go(quarantine, task, answer_may_begin_outage(task->revision) || needs_witness(quarantine, task));
    }
}

static void drop(struct quarantine *quarantine, struct task *task)
{
    quarantine->memory -= memory_of(task);
    quarantine->drop_response(task);
    list_append(&quarantine->dropped, &task->job.node);
}

/* A large page keeps other large ones from being parsed for as long as it is there. */
static bool is_full(const struct quarantine *quarantine)
{
    const struct task *large = quarantine->budget->parsed_alone;
    return quarantine->memory > MAX_QUARANTINED_MEMORY || (large && large->state == TASK_QUARANTINE);
}

static bool is_due(const struct quarantine *quarantine, const struct task *task)
{
    return quarantine->arrivals - task->revision->arrival >= WINDOW || is_full(quarantine) ||
           !must_wait(quarantine, task);
}

void quarantine_poll(struct quarantine *quarantine)
{
    for (;;) {
        struct task *oldest = quarantine->recent.first ? task_at(quarantine->recent.first) : NULL;
        if (quarantine->alike.first && is_full(quarantine)) {
            drop(quarantine, task_at(list_shift(&quarantine->alike)));
        } else if (!oldest || !is_due(quarantine, oldest)) {
            return;
        } else if (must_wait(quarantine, oldest) &&
                   (may_have_like(oldest->revision) || oldest->revision->has_collapsed)) {
            list_append(&quarantine->alike, list_shift(&quarantine->recent));
        } else {
            let_go_early(quarantine, task_at(list_shift(&quarantine->recent)));
        }
    }
}

/* --- The end of the run. --- */

/* A server that has lost the site may still show its own start page. */
static bool has_lost_start(const struct answer_groups *groups, const struct revision *revision)
{
    if (revision->kind == REVISION_CONTENT)
        return false;
    return revision->group->has_start || groups->faults.has_start || groups->start_has_collapsed;
}

/* Where no page was sound before the group, a later one serves. Where none was, not even the start page, the
 * site has turned. */
static void ask_witness(struct quarantine *quarantine, struct witness *witness, const struct task *task)
{
    if (!witness->href.len)
        witness_copy(witness, &quarantine->groups.latest);
    if (witness->href.len)
        witness_ask(witness, task->pipeline);
    else if (has_lost_start(&quarantine->groups, task->revision))
        witness->state = WITNESS_FAILED;
}

/* False while one of them has yet to answer. */
static bool hear_witnesses(struct quarantine *quarantine, const struct list *tasks)
{
    bool have_answered = true;
    LIST_EACH (node, tasks) {
        const struct task *task = task_at(node);
        struct witness *own = &task->revision->group->family->witness;
        if (needs_witness(quarantine, task))
            ask_witness(quarantine, own, task);
        else if (answer_may_begin_outage(task->revision) && quarantine->groups.latest.href.len)
            ask_witness(quarantine, &quarantine->groups.last, task);
        have_answered &= own->state != WITNESS_ASKED;
    }
    return have_answered && quarantine->groups.last.state != WITNESS_ASKED;
}

void quarantine_decide(struct quarantine *quarantine)
{
    struct list *lists[] = {&quarantine->alike, &quarantine->recent, &quarantine->dropped};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_EACH (node, lists[i])
            answer_groups_inspect(&quarantine->groups, task_at(node), quarantine->state->output);
    bool is_clear = census_clears_site(quarantine);
    for (size_t i = 0; is_clear && i < COUNT_OF(lists); i++)
        is_clear = hear_witnesses(quarantine, lists[i]);
    for (size_t i = 0; is_clear && i < COUNT_OF(lists); i++)
        let_all_go(quarantine, lists[i]);
}

void quarantine_release(struct quarantine *quarantine)
{
    answer_groups_release(&quarantine->groups);
    destinations_release(&quarantine->destinations);
}
