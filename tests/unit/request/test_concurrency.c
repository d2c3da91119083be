#include "request/concurrency.h"
#include "support/testing.h"

enum {
    MAX_CONNECTIONS = 8,
    REQUESTS = 4000,
};

struct server {
    unsigned workers;
    double page_time;      /* milliseconds of a worker's time */
    unsigned assets_in_10; /* requests that take no time */
};

struct simulation {
    struct concurrency concurrency;
    double now;
    unsigned sent_under[MAX_CONNECTIONS + 1]; /* by limit, in the last crawl */
};

static void crawl(struct simulation *simulation, struct server server)
{
    memset(simulation->sent_under, 0, sizeof simulation->sent_under);
    for (unsigned i = 0; i < REQUESTS; i++) {
        unsigned limit = simulation->concurrency.limit;
        double own_time = i % 10 < server.assets_in_10 ? 1 : server.page_time;
        double latency = own_time * MAX((double)limit / server.workers, 1);
        simulation->now += latency / limit;
        simulation->sent_under[limit]++;
        concurrency_add_sample(&simulation->concurrency,
                               &(struct latency_sample){(uint64_t)simulation->now,
                                                        (uint64_t)(simulation->now + latency), latency,
                                                        true});
    }
}

static struct simulation after_crawl(struct server server)
{
    struct simulation simulation = {.now = 1000};
    concurrency_init(&simulation.concurrency, MAX_CONNECTIONS);
    concurrency_add_sample(&simulation.concurrency,
                           &(struct latency_sample){.sent_at = 1, .latency = server.page_time});
    crawl(&simulation, server);
    return simulation;
}

static void a_fast_server_always_has_all_connections(void **state)
{
    (void)state;
    assert_int_equal(after_crawl((struct server){1, 2, 0}).sent_under[MAX_CONNECTIONS], REQUESTS);
}

static void so_has_one_with_a_constant_high_latency(void **state)
{
    (void)state;
    assert_int_equal(after_crawl((struct server){100, 800, 0}).sent_under[MAX_CONNECTIONS], REQUESTS);
}

static void slow_pages_among_fast_assets_are_no_queue(void **state)
{
    (void)state;
    assert_in_range(after_crawl((struct server){100, 300, 5}).sent_under[MAX_CONNECTIONS], REQUESTS * 9 / 10,
                    REQUESTS);
}

static void the_limit_settles_at_the_number_of_workers(void **state)
{
    (void)state;
    for (unsigned workers = 2; workers <= MAX_CONNECTIONS; workers *= 2)
        assert_in_range(after_crawl((struct server){workers, 100, 0}).sent_under[workers], REQUESTS * 9 / 10,
                        REQUESTS);
}

static void a_server_that_recovers_gets_all_connections_again(void **state)
{
    (void)state;
    struct simulation simulation = after_crawl((struct server){2, 100, 0});
    crawl(&simulation, (struct server){100, 100, 0});
    assert_int_equal(simulation.concurrency.limit, MAX_CONNECTIONS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_server_always_has_all_connections),
        cmocka_unit_test(so_has_one_with_a_constant_high_latency),
        cmocka_unit_test(slow_pages_among_fast_assets_are_no_queue),
        cmocka_unit_test(the_limit_settles_at_the_number_of_workers),
        cmocka_unit_test(a_server_that_recovers_gets_all_connections_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
