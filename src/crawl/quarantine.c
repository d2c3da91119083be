#include "crawl/quarantine.h"

#include "crawl/task.h"
#include "model/watermarks.h"

enum {
    SMALL_COPY = 20, /* pages; it takes all of them to make a bad night */
    MIN_COPY = 3,
    MIN_REFUSALS_IN_A_ROW = 8, /* fewer are taken for deletions without a check */
    WINDOW = 64, /* an answer is one of its own if this many pages have answered since, and none alike */
};

/* --- Counting. --- */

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

/* Whether enough pages are sound that no answer can be that of most. */
static bool is_site_itself(const struct quarantine *quarantine)
{
    uint64_t most = most_pages(quarantine);
    return most < MIN_COPY ||
           (most <= SMALL_COPY ? quarantine->sound_pages > 0 : 2 * quarantine->sound_pages >= most);
}

bool quarantine_applies(const struct quarantine *quarantine, const struct task *task)
{
    const struct settings *settings = quarantine->network->settings;
    bool is_logged_out_on_purpose = settings->auth.no_login_check && !task->entry.version.is_anonymous;
    return !task->is_examined && !settings->output.accept_changes && !is_logged_out_on_purpose;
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

/* These statuses, like a redirect, take a page out of the copy. Any other error keeps it. */
static bool is_withdrawal(const struct task *task)
{
    if (!task->attempt || task->attempt->confirmation == VISIT_LOGIN_PAGE)
        return true;
    const struct response *response = &task_page(task)->call.response;
    int status = response->status;
    return response->result == TRANSFER_OK &&
           (response_is_redirect(response) || (status >= 403 && status <= 406) || status == 410);
}

/* A start URL that used to redirect has no copy, but still tells of the site. */
static bool is_refused_start(const struct task *task)
{
    return task->role == ROLE_START && task->entry.state == STATE_REDIRECT &&
           (!task->attempt || task_page(task)->call.response.status >= 400);
}

static void find_revision(struct task *task)
{
    if (is_withdrawal(task))
        task->revision =
            entry_is_current(&task->entry) || is_refused_start(task) ? revision_of_withdrawal(task) : NULL;
    else if (!page_succeeded(task_page(task)))
        task->revision = NULL;
}

static size_t memory_of(const struct task *task)
{
    return task->attempt ? sizeof *task->attempt + page_memory(task_page(task)) : 0;
}

/* A file waits only for as long as the whole update may still be refused. */
static bool must_wait(const struct quarantine *quarantine, const struct task *task)
{
    const struct revision *revision = task->revision;
    return (task->is_copied_page && (revision->is_page || revision->kind != REVISION_CONTENT)) ||
           revision->mentions_fault || revision->replaces_file || !is_site_itself(quarantine);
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

static void note_arrival(struct quarantine *quarantine, const struct task *task)
{
    quarantine->arrivals++;
    bool is_refusal = task->attempt && task->revision && task->revision->kind == REVISION_REFUSAL;
    if (quarantine->refusals_in_a_row == MIN_REFUSALS_IN_A_ROW)
        return;
    if (!is_refusal)
        quarantine->refusals_in_a_row = 0;
    else if (!quarantine->refusals_in_a_row++)
        witness_copy(&quarantine->groups.refusal_family.witness, &quarantine->groups.latest);
}

static bool is_same_answer(const struct revision *first, const struct revision *second)
{
    return second && second->kind == first->kind && second->signature.shape == first->signature.shape;
}

static bool looks_sound(const struct task *task)
{
    if (!task->attempt || task->attempt->is_missing || task_page(task)->storage_url.href.len)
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
    find_revision(task);
    if (task->probed && !task->probed->has_second_look)
        end_probe(quarantine, task);
    if (task->probed && is_same_answer(task->probed, task->revision)) {
        task->revision = task->probed;
        task->is_examined = true;
        task->keeps_copy = answer_is_refused(task);
        return QUARANTINE_PASSED;
    }
    bool is_first_answer = task->is_copied_page && !task->has_answered;
    task->has_answered = true;
    if (is_first_answer)
        note_arrival(quarantine, task);
    enum quarantine_result result = task->revision ? take_in(quarantine, task) : QUARANTINE_PASSED;
    if (is_first_answer && looks_sound(task))
        witness_choose(&quarantine->groups.latest, &task->entry);
    return result;
}

/* --- Letting them go. --- */

static bool may_have_like(const struct revision *revision)
{
    const struct answer_group *group = revision->group;
    return group->answers > 1 || revision->kind == REVISION_REFUSAL || group->family->probe == PROBE_SENT;
}

/* Pages may always have had one text, as where scripts build them, and differ only in tokens. */
static bool needs_witness(const struct quarantine *quarantine, const struct task *task)
{
    const struct revision *revision = task->revision;
    if (revision->kind == REVISION_REFUSAL)
        return task->is_copied_page && quarantine->refusals_in_a_row == MIN_REFUSALS_IN_A_ROW;
    return task->is_copied_page && (revision->is_page || revision->kind == REVISION_REDIRECT) &&
           revision->group->turned >= MIN_ALIKE && revision->group->has_unlike_copy;
}

static void let_go(struct quarantine *quarantine, struct task *task)
{
    const struct revision *revision = task->revision;
    quarantine->memory -= memory_of(task);
    if (!task->probed && (revision->has_collapsed || needs_witness(quarantine, task))) {
        task->probed = task->revision;
        task->probed->has_second_look = true;
        task->is_examined = false;
        quarantine->drop_response(task);
    } else {
        task->keeps_copy = answer_is_refused(task);
    }
    quarantine->release(task);
}

static void let_all_go(struct quarantine *quarantine, struct list *tasks)
{
    struct list taken = list_take(tasks);
    for (struct list_node *node; (node = list_shift(&taken));)
        let_go(quarantine, task_at(node));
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
            if (oldest->is_copied_page && !may_have_like(oldest->revision))
                quarantine->sound_pages++;
            let_go(quarantine, task_at(list_shift(&quarantine->recent)));
        }
    }
}

/* --- The verdict on the update. --- */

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

static void refuse_if_most_have_turned(struct quarantine *quarantine)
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

/* False while one of them has yet to answer. */
static bool hear_witnesses(struct quarantine *quarantine, const struct list *tasks)
{
    bool have_answered = true;
    LIST_EACH (node, tasks) {
        struct answer_family *family = task_at(node)->revision->group->family;
        if (needs_witness(quarantine, task_at(node)))
            witness_ask(&family->witness, task_at(node)->pipeline, family->first.shape);
        have_answered &= family->witness.state != WITNESS_ASKED;
    }
    return have_answered;
}

void quarantine_decide(struct quarantine *quarantine)
{
    struct list *lists[] = {&quarantine->alike, &quarantine->recent, &quarantine->dropped};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_EACH (node, lists[i])
            answer_group_sample(task_at(node), quarantine->state->output);
    refuse_if_most_have_turned(quarantine);
    bool is_clear = !network_is_stopping(quarantine->network);
    for (size_t i = 0; is_clear && i < COUNT_OF(lists); i++)
        is_clear = hear_witnesses(quarantine, lists[i]);
    for (size_t i = 0; is_clear && i < COUNT_OF(lists); i++)
        let_all_go(quarantine, lists[i]);
}

void quarantine_release(struct quarantine *quarantine)
{
    answer_groups_release(&quarantine->groups);
}
