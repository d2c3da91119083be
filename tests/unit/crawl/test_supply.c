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
static size_t serve_empty_round(struct crawl *crawl)
{
    supply_make_demands(crawl);
    struct round round = crawl->store.next;
    crawl->store.next = (struct round){0};
    size_t asked = round.demands.items[0].most;
    supply_receive(crawl, &round);
    arena_release(&round.arena);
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
        supply_expect_work(origin_number(&crawl, i));
    assert_int_equal(serve_empty_round(&crawl), 2);
    supply_expect_work(origin_number(&crawl, 0));
    assert_int_equal(serve_empty_round(&crawl), 16 * CONNECTIONS);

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
