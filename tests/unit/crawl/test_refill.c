#include "crawl/refill.h"
#include "support/testing.h"

enum {
    CONNECTIONS = 8,
    ORIGINS = 8192,
};

static void expect_work(struct refill *refill, unsigned number)
{
    str name = str_of(arena_printf(test_arena(), "http://host%u.example", number));
    refill_expect_work(refill, origins_get(refill->origins, name), PRIORITY_CONTENT);
}

/* Answers every request for leases with no URL. Returns how many the first asked for. */
static size_t serve_empty_batch(struct refill *refill)
{
    refill_request_leases(refill);
    struct batch batch = refill->batcher->next;
    refill->batcher->next = (struct batch){0};
    size_t asked = batch.lease_requests.items[0].max_count;
    refill_batch_served(refill, &batch);
    arena_release(&batch.arena);
    return asked;
}

static void only_origins_with_work_share_the_prefetch(void **state)
{
    (void)state;
    struct settings settings = {.network.connections = CONNECTIONS};
    struct network network = {.settings = &settings};
    uv_loop_init(&network.loop);
    scheduler_init(&network.scheduler, &network.loop, &settings.network, (struct scheduler_hooks){0});
    struct origins origins = {.network = &network};
    struct refill refill = {
        .origins = &origins, .batcher = &(struct batcher){0}, .budget = &(struct budget){0}};

    for (unsigned i = 0; i < ORIGINS; i++)
        expect_work(&refill, i);
    assert_int_equal(serve_empty_batch(&refill), 2);
    expect_work(&refill, 0);
    assert_int_equal(serve_empty_batch(&refill), 16 * CONNECTIONS);

    origins_release(&origins);
    scheduler_release(&network.scheduler);
    uv_run(&network.loop, UV_RUN_DEFAULT);
    uv_loop_close(&network.loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_origins_with_work_share_the_prefetch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
