#include "crawl/crawl_private.h"
#include "support/testing.h"

enum {
    CONNECTIONS = 8,
    ORIGINS = 8192,
};

static struct origin *origin_number(struct crawl *crawl, unsigned number)
{
    return origin_named(crawl, str_of(arena_printf(test_arena(), "http://host%u.example", number)));
}

/* Answers every demand with no URL. Returns how many the first asked for. */
static size_t serve_empty_batch(struct crawl *crawl)
{
    refill_make_lease_requests(crawl);
    struct batch batch = crawl->batcher.next;
    crawl->batcher.next = (struct batch){0};
    size_t asked = batch.lease_requests.items[0].most;
    refill_receive(crawl, &batch);
    arena_release(&batch.arena);
    return asked;
}

static void only_origins_with_work_share_the_prefetch(void **state)
{
    (void)state;
    struct settings settings = {.network.connections = CONNECTIONS};
    struct crawl crawl = {.settings = &settings};
    uv_loop_init(&crawl.network.loop);
    crawl.network.scheduler = (struct scheduler){.loop = &crawl.network.loop, .settings = &settings.network};
    scheduler_init(&crawl.network.scheduler);

    for (unsigned i = 0; i < ORIGINS; i++)
        refill_expect_work(origin_number(&crawl, i));
    assert_int_equal(serve_empty_batch(&crawl), 2);
    refill_expect_work(origin_number(&crawl, 0));
    assert_int_equal(serve_empty_batch(&crawl), 16 * CONNECTIONS);

    scheduler_release(&crawl.network.scheduler);
    uv_run(&crawl.network.loop, UV_RUN_DEFAULT);
    uv_loop_close(&crawl.network.loop);
    arena_release(&crawl.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_origins_with_work_share_the_prefetch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
