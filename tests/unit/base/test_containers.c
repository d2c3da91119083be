#include "support/testing.h"

#include "base/map.h"
#include "base/pool.h"
#include "base/regex.h"

enum {
    MANY = 1000
};

static void a_map_finds_each_key_after_growing(void **state)
{
    (void)state;
    static int values[MANY];
    struct map map = {0};
    for (int i = 0; i < MANY; i++)
        map_put(&map, str_of(arena_printf(test_arena(), "%d", i)))->value = &values[i];
    for (int i = 0; i < MANY; i++)
        assert_ptr_equal(map_get(&map, str_of(arena_printf(test_arena(), "%d", i))), &values[i]);
    assert_null(map_get(&map, S("")));
    assert_int_equal(map.count, MANY);
    map_release(&map);
}

struct numbered {
    struct job job;
    int *worked, *finished;
    int worked_as, finished_as;
};

static void work(struct job *job)
{
    struct numbered *numbered = CONTAINER_OF(job, struct numbered, job);
    numbered->worked_as = (*numbered->worked)++;
}

static void finish(struct job *job)
{
    struct numbered *numbered = CONTAINER_OF(job, struct numbered, job);
    numbered->finished_as = (*numbered->finished)++;
}

static void a_pool_of_one_thread_keeps_the_order(void **state)
{
    (void)state;
    struct numbered *jobs = arena_zeroed(test_arena(), MANY, sizeof *jobs);
    int worked = 0, finished = 0;
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct pool *pool = pool_new(&loop, 1);
    for (int i = 0; i < MANY; i++) {
        jobs[i] = (struct numbered){.worked = &worked, .finished = &finished};
        pool_submit(pool, &jobs[i].job, work, finish);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    for (int i = 0; i < MANY; i++)
        assert_true(jobs[i].worked_as == i && jobs[i].finished_as == i);
    pool_free(pool);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

static void a_search_that_backtracks_gives_up(void **state)
{
    (void)state;
    struct error error;
    struct regex *regex = regex_new(S("^([a-z]+-?)+\\.pdf$"), &error);
    assert_int_equal(regex_search(regex, S("annual-report.pdf")), REGEX_MATCH);
    assert_int_equal(regex_search(regex, S("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.pdf.html")),
                     REGEX_GAVE_UP);
    regex_free(regex);
    assert_null(regex_new(S("(open"), &error));
    assert_int_equal(error.fault, FAULT_USAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_finds_each_key_after_growing),
        cmocka_unit_test(a_pool_of_one_thread_keeps_the_order),
        cmocka_unit_test(a_search_that_backtracks_gives_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
