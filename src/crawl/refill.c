/* Keeps a few leased URLs at hand for each origin. The rest of the queue stays in the frontier. */
#include "crawl/crawl_private.h"

enum {
    SHARED_STOCK = 16384, /* divided among the active origins */
    MAX_STOCK = 4 * SHARED_STOCK,
    STOCK_PER_CONNECTION = 16,
    MIN_STOCK = 2,
    MAX_RESTING = 1024,
};

static size_t full_stock(const struct origin *origin)
{
    const struct crawl *crawl = origin->crawl;
    size_t wanted =
        origin->queue->delay ? STOCK_PER_CONNECTION : STOCK_PER_CONNECTION * origin->queue->window;
    if (crawl->cluster)
        wanted = cluster_prefetch_size(crawl->cluster, origin->queue);
    return MAX(MIN(wanted, SHARED_STOCK / MAX(crawl->active_origins, 1)), MIN_STOCK);
}

static void update_activity(struct origin *origin)
{
    bool is_active = origin->may_have_work || origin->is_low || origin->tasks[LEG_WAITING] > 0;
    if (is_active && !origin->is_active)
        origin->crawl->active_origins++;
    else if (!is_active && origin->is_active)
        origin->crawl->active_origins--;
    origin->is_active = is_active;
}

void refill_check(struct origin *origin)
{
    update_activity(origin);
    if (origin->may_have_work && !origin->is_low && origin->tasks[LEG_WAITING] <= full_stock(origin) / 2 &&
        origin->tasks[LEG_RESTING] < MAX_RESTING) {
        origin->is_low = true;
        list_append(&origin->crawl->low, &origin->among_low);
        scheduler_request_turn(&origin->crawl->network.scheduler);
    }
}

void refill_expect_work(struct origin *origin)
{
    origin->may_have_work = true;
    refill_check(origin);
}

void refill_make_lease_requests(struct crawl *crawl)
{
    size_t stock = crawl->tasks[LEG_WAITING] + crawl->tasks[LEG_RESTING];
    while (crawl->low.first && stock < MAX_STOCK) {
        struct origin *origin = CONTAINER_OF(list_shift(&crawl->low), struct origin, among_low);
        size_t most = MAX(full_stock(origin), origin->tasks[LEG_WAITING] + 1) - origin->tasks[LEG_WAITING];
        origin->is_low = origin->may_have_work = false;
        BATCH_ADD(&crawl->batcher.next, lease_requests,
                  (struct lease_request){.origin = origin->name, .most = most});
        stock += most;
    }
}

void refill_lease(void *context, struct batch *batch, size_t request_index, const struct entry *entry)
{
    (void)request_index;
    struct crawl *crawl = context;
    struct task *task = task_new(crawl, entry);
    bool relies_on_file =
        entry->pending == PENDING_FETCH && (entry->version.formats & crawl->formats & FORMAT_MIRROR);
    if (relies_on_file && !output_has_file(crawl->output, entry))
        task->lacks_file = true;
    list_append(&batch->leased, &task->job.node);
}

void refill_receive(struct crawl *crawl, struct batch *batch)
{
    struct origin *origin = NULL;
    for (struct list_node *node; (node = list_shift(&batch->leased));) {
        struct task *task = CONTAINER_OF(node, struct task, job.node);
        str name = url_origin(&task->entry.url);
        if (!origin || !str_eq(origin->name, name))
            origin = origin_named(crawl, name);
        task_enlist(task, origin);
        if (!network_is_stopping(&crawl->network))
            task_admit(task);
    }
    VEC_EACH (lease_request, &batch->lease_requests) {
        origin = origin_named(crawl, lease_request->origin);
        origin->may_have_work |= lease_request->leased == lease_request->most;
        refill_check(origin);
    }
    VEC_EACH (name, &batch->origins)
        refill_expect_work(origin_named(crawl, *name));
}
