#include "crawl/origin.h"
#include "support/testing.h"

static void robots_txt_is_read_again_once_it_has_expired(void **state)
{
    (void)state;
    struct settings settings = {.network.connections = 1};
    struct network network = {.settings = &settings};
    uv_loop_init(&network.loop);
    scheduler_init(&network.scheduler, &network.loop, &settings.network, (struct scheduler_hooks){0});
    struct origins origins = {.network = &network};
    struct url url;
    assert_true(url_from_href(S("http://example.org/"), &url));
    struct first_request request = {.url = &url};
    struct origin *origin = origins_get(&origins, url_origin(&url));
    const uint64_t read_at = 5000, day = UINT64_C(24) * 3600 * 1000;
    origins_set_robots(&origins, origin, S("User-agent: *\nDisallow: /private"), read_at);

    origins_refresh_robots(&origins, origin, &request, read_at + day - 1);
    assert_int_equal(origin->queue->internal_requests.count, 0);
    origins_refresh_robots(&origins, origin, &request, read_at + day);
    origins_refresh_robots(&origins, origin, &request, read_at + day + 1);
    assert_int_equal(origin->queue->internal_requests.count, 1);
    assert_non_null(origin->robots);

    origins_release(&origins);
    scheduler_release(&network.scheduler);
    uv_run(&network.loop, UV_RUN_DEFAULT);
    uv_loop_close(&network.loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(robots_txt_is_read_again_once_it_has_expired)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
