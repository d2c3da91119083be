#include "crawl/quarantine.h"

#include "model/watermarks.h"

enum {
    SMALL_COPY = 20, /* pages; it takes all of them to make a bad night */
    MIN_COPY = 3,
    MAX_SAMPLES = 16,
    WINDOW = 64, /* an answer is one of its own if this many pages have answered since, and none alike */
};

/* The answers that differ only in their values. */
struct answer_family {
    enum revision_kind kind;
    struct signature first;
    enum {
        PROBE_NONE,
        PROBE_SENT,
        PROBE_DONE
    } probe;
    value_set volatile_values;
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
    if (entry->pending != PENDING_FETCH && entry->change != CHANGE_NEW && quarantine_counts(entry))
        quarantine->pages++;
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

static void count_in(struct answer_group *group, const struct task *task, bool may_be_unchanged)
{
    const struct entry *entry = &task->entry;
    group->answers++;
    group->has_start |= entry->discovery.depth == 1 && (task->role == ROLE_START || task->role == ROLE_PAGE);
    if (!task->is_copied_page)
        return;
    if (!may_be_unchanged && (!group->pages || entry->version.hash.low != group->first_hash))
        group->turned++;
    if (!group->pages++)
        group->first_hash = entry->version.hash.low;
}

/* A failure keeps the copy, so it need not wait, and is only counted. */
void quarantine_note_outcome(struct quarantine *quarantine, const struct task *task)
{
    const struct entry *entry = &task->entry;
    if (!quarantine_applies(quarantine, task))
        return;
    if (entry->state == STATE_FAILED &&
        (entry->reason.code == REASON_HTTP_STATUS || entry->reason.code == REASON_ROBOTS))
        count_in(&quarantine->refusals, task, false);
    else if (task->is_copied_page && !task->has_answered && entry->state != STATE_FAILED)
        quarantine->pages--; /* a quota or a rule has left it out, so it shows nothing of the site */
    else if (task->is_copied_page && entry->state == STATE_STORED)
        quarantine->sound_pages++;
}

/* --- Groups. --- */

static struct answer_family *family_of(struct quarantine *quarantine, const struct revision *revision)
{
    struct map_slot *slot = map_put(&quarantine->families, BYTES_OF(revision->signature.shape));
    if (!slot->value) {
        struct answer_family *family = slot->value = ARENA_NEW(&quarantine->arena, struct answer_family);
        *family = (struct answer_family){.kind = revision->kind, .first = revision->signature};
    }
    return slot->value;
}

/* Once a family has volatile values, all its groups are new ones. */
static void join_group(struct quarantine *quarantine, struct task *task)
{
    struct revision *revision = task->revision;
    struct answer_family *family = family_of(quarantine, revision);
    uint64_t key[] = {signature_hash(&revision->signature, family->volatile_values), family->volatile_values};
    struct map_slot *slot = map_put(&quarantine->groups, BYTES_OF(key));
    if (!slot->value)
        slot->value = ARENA_NEW(&quarantine->arena, struct answer_group);
    revision->group = slot->value;
    revision->group->family = family;
    count_in(revision->group, task, revision->may_be_unchanged);
}

static void regroup(struct quarantine *quarantine, const struct list *tasks,
                    const struct answer_family *family)
{
    LIST_EACH (node, tasks)
        if (task_at(node)->revision->group->family == family)
            join_group(quarantine, task_at(node));
}

/* What differs between two answers for one URL says nothing of the page. */
static void end_probe(struct quarantine *quarantine, struct task *task)
{
    const struct revision *first = task->probed;
    struct answer_family *family = family_of(quarantine, first);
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
    struct answer_family *family = family_of(quarantine, task->revision);
    if (family->probe != PROBE_NONE || !signature_differences(&family->first, &task->revision->signature))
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

/* Such an answer needs only a few like it, so it is compared even where most of the site is sound. */
static bool is_suspect(const struct revision *revision)
{
    return revision->mentions_fault || revision->replaces_file;
}

static enum quarantine_result take_in(struct quarantine *quarantine, struct task *task)
{
    struct revision *revision = task->revision;
    if (revision->kind == REVISION_EMPTY || revision->kind == REVISION_FAULT) {
        task->is_examined = task->keeps_copy = true;
        count_in(&quarantine->faults, task, false);
        return QUARANTINE_PASSED;
    }
    if (is_site_itself(quarantine) && !is_suspect(revision))
        return QUARANTINE_PASSED;
    if (revision->kind == REVISION_REFUSAL) {
        revision->group = &quarantine->refusals;
        count_in(revision->group, task, false);
    } else if (begin_probe(quarantine, task)) {
        return QUARANTINE_ASK_AGAIN;
    } else {
        join_group(quarantine, task);
    }
    task->is_examined = true;
    revision->arrival = quarantine->arrivals;
    quarantine->memory += memory_of(task);
    list_append(&quarantine->recent, &task->job.node);
    return QUARANTINE_WAITS;
}

enum quarantine_result quarantine_examine(struct quarantine *quarantine, struct task *task)
{
    if (!quarantine_applies(quarantine, task))
        return QUARANTINE_PASSED;
    find_revision(task);
    if (task->probed)
        end_probe(quarantine, task);
    if (task->is_copied_page && !task->has_answered)
        quarantine->arrivals++;
    task->has_answered = true;
    return task->revision ? take_in(quarantine, task) : QUARANTINE_PASSED;
}

/* --- Letting them go. --- */

static bool may_have_like(const struct revision *revision)
{
    const struct answer_group *group = revision->group;
    return group->answers > 1 || !group->family || group->family->probe == PROBE_SENT;
}

/* One error message on several pages is no revision of them, nor is one page in the place of several files.
 */
static void let_go(struct quarantine *quarantine, struct task *task)
{
    const struct revision *revision = task->revision;
    task->keeps_copy = (revision->mentions_fault && revision->group->turned > 1) ||
                       (revision->replaces_file && revision->group->answers > 1);
    quarantine->memory -= memory_of(task);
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

static bool is_due(const struct quarantine *quarantine, const struct revision *revision)
{
    return quarantine->arrivals - revision->arrival >= WINDOW || is_full(quarantine) ||
           (is_site_itself(quarantine) && !is_suspect(revision));
}

void quarantine_poll(struct quarantine *quarantine)
{
    for (;;) {
        struct list_node *oldest = quarantine->recent.first;
        if (quarantine->alike.first && is_full(quarantine)) {
            drop(quarantine, task_at(list_shift(&quarantine->alike)));
        } else if (!oldest || !is_due(quarantine, task_at(oldest)->revision)) {
            return;
        } else if (may_have_like(task_at(oldest)->revision) && !is_site_itself(quarantine)) {
            list_append(&quarantine->alike, list_shift(&quarantine->recent));
        } else {
            struct task *task = task_at(list_shift(&quarantine->recent));
            if (task->is_copied_page && !may_have_like(task->revision))
                quarantine->sound_pages++;
            let_go(quarantine, task);
        }
    }
}

/* --- The verdict. --- */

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

/* Pages may always have had one text, as where scripts build them, and differ only in tokens. */
static bool was_always_so(const struct quarantine *quarantine, const struct answer_group *group)
{
    const struct list *lists[] = {&quarantine->recent, &quarantine->alike, &quarantine->dropped};
    unsigned samples = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        LIST_EACH (node, lists[i]) {
            if (task_at(node)->revision->group != group || samples == MAX_SAMPLES)
                continue;
            if (!revision_is_like_copy(task_at(node), quarantine->state->output))
                return false;
            samples++;
        }
    }
    return true;
}

static void refuse(struct quarantine *quarantine, const struct answer_group *group, const char *answer)
{
    network_stop_with(quarantine->network, FAULT_SITE,
                      "the site is not itself: %llu of the copy's %llu pages %s; if the change is real, "
                      "--accept-changes takes it",
                      (unsigned long long)group->pages, (unsigned long long)quarantine->pages, answer);
}

void quarantine_decide(struct quarantine *quarantine)
{
    if (is_answer_of_most(quarantine, &quarantine->faults, true))
        refuse(quarantine, &quarantine->faults, "are empty or show an error message");
    /* Only one of a job's workers has the start page. */
    bool has_start = quarantine->refusals.has_start || frontier_is_shared(quarantine->state->frontier);
    if (has_start && is_answer_of_most(quarantine, &quarantine->refusals, false))
        refuse(quarantine, &quarantine->refusals, "answer with an error, or are banned by robots.txt");
    for (struct map_slot *slot = NULL; (slot = map_next(&quarantine->groups, slot));) {
        const struct answer_group *group = slot->value;
        bool is_success = group->family->kind == REVISION_CONTENT;
        if (is_answer_of_most(quarantine, group, is_success) && !was_always_so(quarantine, group))
            refuse(quarantine, group, is_success ? "show one same notice" : "redirect to one page");
    }
    if (network_is_stopping(quarantine->network))
        return;
    let_all_go(quarantine, &quarantine->alike);
    let_all_go(quarantine, &quarantine->recent);
    let_all_go(quarantine, &quarantine->dropped);
}

void quarantine_release(struct quarantine *quarantine)
{
    map_release(&quarantine->families);
    map_release(&quarantine->groups);
    arena_release(&quarantine->arena);
}
