#include "fixture.h"
#include "output/sorter.h"

static void check_sorting(size_t count, size_t memory)
{
    struct error error;
    const char *path = arena_printf(test_arena(), "%s/runs", test_folder());
    struct sorter *sorter = sorter_new(path, memory);
    for (size_t i = 0; i < count; i++) /* a prime step visits each number once */
        assert_true(
            sorter_add(sorter, str_of(arena_printf(test_arena(), "%06zu", i * 7919 % count)), &error));
    str item;
    for (size_t i = 0; i < count; i++) {
        assert_true(sorter_next(sorter, &item, &error));
        assert_str_equal(item, arena_printf(test_arena(), "%06zu", i));
    }
    assert_true(sorter_next(sorter, &item, &error));
    assert_null(item.ptr);
    sorter_free(sorter);
    assert_int_not_equal(access(path, F_OK), 0);
}

static void what_fits_in_memory_is_sorted(void **state)
{
    (void)state;
    check_sorting(0, MIB);
    check_sorting(1000, MIB);
}

static void what_does_not_is_merged_from_runs(void **state)
{
    (void)state;
    check_sorting(50, 1);
    check_sorting(100000, 200 * KIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_fits_in_memory_is_sorted),
        cmocka_unit_test(what_does_not_is_merged_from_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
