/* Keeps a few leased URLs at hand for each origin. The rest of the queue stays in the frontier. */
#include "crawl/crawl_private.h"

enum {
    SHARED_STOCK = 16384, /* divided among the active origins */
    MOST_STOCK = 4 * SHARED_STOCK,
    STOCK_PER_CONNECTION = 16,
    LEAST_STOCK = 2,
    MOST_RESTING = 1024,
};

static size_t full_stock(const struct origin *origin)
{
    const struct crawl *crawl = origin->crawl;
    size_t wanted = origin->lane->delay ? STOCK_PER_CONNECTION : STOCK_PER_CONNECTION * origin->lane->window;
    if (crawl->cluster)
        wanted = cluster_appetite(crawl->cluster, origin->lane);
    return MAX(MIN(wanted, SHARED_STOCK / MAX(crawl->active_origins, 1)), LEAST_STOCK);
}

static void update_activity(struct origin *origin)
{
    bool is_active = origin->may_have_work || origin->is_hungry || origin->tasks[LEG_WAITING] > 0;
    if (is_active && !origin->is_active)
        origin->crawl->active_origins++;
    else if (!is_active && origin->is_active)
        origin->crawl->active_origins--;
    origin->is_active = is_active;
}

void supply_check(struct origin *origin)
{
    update_activity(origin);
    if (origin->may_have_work && !origin->is_hungry && origin->tasks[LEG_WAITING] <= full_stock(origin) / 2 &&
        origin->tasks[LEG_RESTING] < MOST_RESTING) {
        origin->is_hungry = true;
        list_append(&origin->crawl->hungry, &origin->among_hungry);
        scheduler_request_turn(&origin->crawl->network.scheduler);
    }
}

void supply_expect_work(struct origin *origin)
{
    origin->may_have_work = true;
    supply_check(origin);
}

void supply_make_demands(struct crawl *crawl)
{
    size_t stock = crawl->tasks[LEG_WAITING] + crawl->tasks[LEG_RESTING];
    while (crawl->hungry.first && stock < MOST_STOCK) {
        struct origin *origin = CONTAINER_OF(list_shift(&crawl->hungry), struct origin, among_hungry);
        size_t most = MAX(full_stock(origin), origin->tasks[LEG_WAITING] + 1) - origin->tasks[LEG_WAITING];
        origin->is_hungry = origin->may_have_work = false;
        ROUND_ADD(&crawl->store.next, demands, (struct demand){.origin = origin->name, .most = most});
        stock += most;
    }
}

void supply_lease(void *context, struct round *round, size_t demand_index, const struct entry *entry)
{
    (void)demand_index;
    struct crawl *crawl = context;
    struct task *task = task_new(crawl, entry);
    bool relies_on_file = entry->duty == DUTY_FETCH && (entry->copy.formats & crawl->formats & FORMAT_MIRROR);
    if (relies_on_file && !output_has_file(crawl->output, entry))
        task->lacks_file = true;
    list_append(&round->leased, &task->job.node);
}

void supply_receive(struct crawl *crawl, struct round *round)
{
    struct origin *origin = NULL;
    for (struct list_node *node; (node = list_shift(&round->leased));) {
        struct task *task = CONTAINER_OF(node, struct task, job.node);
        str name = url_origin(&task->entry.url);
        if (!origin || !str_eq(origin->name, name))
            origin = origin_named(crawl, name);
        task_enlist(task, origin);
        if (!network_is_stopping(&crawl->network))
            task_admit(task);
    }
    VEC_EACH (demand, &round->demands) {
        origin = origin_named(crawl, demand->origin);
        origin->may_have_work |= demand->leased == demand->most;
        supply_check(origin);
    }
    VEC_EACH (name, &round->origins)
        supply_expect_work(origin_named(crawl, *name));
}
