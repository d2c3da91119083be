/* Two workers on one job, on the PostgreSQL server that HALLPASS_TEST_DATABASE names. */
#include "fixture.h"
#include "frontier/shared.h"
#include "frontier/slot_shares.h"

static struct frontier *join_in(void **state, const char *folder)
{
    struct frontier *frontier = open_in(state, folder, FRONTIER_WRITE);
    begin(frontier);
    return frontier;
}

static void finish(struct frontier *frontier)
{
    assert_works(frontier_end_run(frontier, &error) && frontier_commit(frontier, &error));
}

static struct slot_request request_slots(struct frontier *frontier, struct slot_request slot_request)
{
    slot_request.name = S("http://a");
    struct sync sync = {.slot_requests = {&slot_request, 1, 1}};
    assert_works(frontier_sync(frontier, &sync, test_arena(), &error));
    return slot_request;
}

static void slots_are_divided_evenly_within_the_lowest_limit(void **state)
{
    (void)state;
    const struct slot_requester three[] = {{.limit = 8}, {.limit = 5}, {.limit = 8}, {.holding = 0}};
    assert_int_equal(slot_share_of(three, 4, 0).slots, 2);
    assert_int_equal(slot_share_of(three, 4, 2).slots, 1);
    assert_int_equal(slot_share_of(three, 4, 3).slots, 0);
    const struct slot_requester busy[] = {{.limit = 2}, {.limit = 2}, {.limit = 2, .holding = 2}};
    assert_true(slot_share_of(busy, 3, 0).slots == 0 && slot_share_of(busy, 3, 0).is_contested);
    const struct slot_requester paced[] = {{.limit = 8}, {.limit = 8, .is_exclusive = true}};
    assert_true(slot_share_of(paced, 2, 0).slots == 8 && slot_share_of(paced, 2, 1).slots == 0);
}

static void a_slot_passes_on_only_when_it_is_given_up(void **state)
{
    struct frontier *first = open_writer(state);
    struct frontier *second = join_in(state, test_folder());
    assert_int_equal(request_slots(first, (struct slot_request){.limit = 1}).granted, 1);
    assert_int_equal(request_slots(second, (struct slot_request){.limit = 1}).granted, 0);
    assert_true(request_slots(first, (struct slot_request){.limit = 1, .holding = 1}).is_contested);
    assert_int_equal(
        request_slots(first, (struct slot_request){.limit = 1, .holding = 1, .yields = true}).granted, 0);
    assert_int_equal(request_slots(second, (struct slot_request){.limit = 1}).granted, 0);
    assert_int_equal(request_slots(first, (struct slot_request){.limit = 1, .pause = 600000}).granted, 0);
    struct slot_request won = request_slots(second, (struct slot_request){.limit = 1});
    assert_int_equal(won.granted, 1);
    assert_in_range(won.pause_left, 1, 600000);
    frontier_close(second);
    assert_int_equal(request_slots(first, (struct slot_request){.limit = 1}).granted, 1);
}

static void messages_are_received_once_by_the_others(void **state)
{
    struct frontier *first = open_writer(state);
    assert_works(frontier_publish(first, &(struct message){S("login"), S("old"), true}, 1, &error));
    assert_works(frontier_publish(first, &(struct message){S("login"), S("new"), true}, 1, &error));
    struct frontier *second = join_in(state, test_folder());
    struct sync sync = {.bytes = 5};
    assert_works(frontier_sync(second, &sync, test_arena(), &error));
    assert_true(sync.workers == 2 && sync.received.count == 1);
    assert_str_equal(sync.received.items[0].body, "new");
    assert_works(frontier_sync(second, &sync, test_arena(), &error));
    assert_true(sync.received.count == 0 && sync.run_bytes == 10);
    frontier_close(second);
}

static void workers_lease_different_urls_and_keep_their_own_metadata(void **state)
{
    struct frontier *first = open_writer(state);
    struct frontier *second = join_in(state, test_folder());
    add_pages(first, "http://a", 3);
    struct entry taken = stored(lease(first, "http://a", 1).items[0]);
    assert_int_equal(lease(second, "http://a", 9).count, 2);
    assert_works(frontier_write_own_metadata(second, S("mark"), S("second"), &error));
    complete(second, &taken);
    assert_int_equal(tally(first).pending, 3);
    frontier_close(second);
    assert_int_equal(lease(first, "http://a", 9).count, 2);
    struct buf mark = {0};
    assert_works(frontier_read_own_metadata(first, S("mark"), &mark, &error));
    assert_int_equal(mark.len, 0);
}

static void an_update_keeps_each_url_for_its_file_owner(void **state)
{
    const char *folder = test_folder();
    struct frontier *first = open_writer(state);
    struct frontier *second = join_in(state, folder);
    store_pages(second, "http://a", 2);
    assert_true(get(first, 1).version.file_owner == 2 && get(second, 1).version.file_owner == 0);
    finish(first);
    finish(second);
    frontier_close(second);

    first = open_writer(state);
    assert_int_equal(tally(first).pending, 2);
    assert_int_equal(lease(first, "http://a", 9).count, 0);
    second = join_in(state, folder);
    assert_int_equal(lease(second, "http://a", 9).count, 2);
    frontier_close(second);
}

static void a_worker_that_missed_the_end_starts_no_update(void **state)
{
    const char *folder = test_folder();
    struct frontier *first = open_writer(state);
    frontier_close(join_in(state, folder));
    finish(first);
    const char *absent_and_late[] = {folder, test_folder()};
    for (size_t i = 0; i < COUNT_OF(absent_and_late); i++) {
        struct frontier *other = join_in(state, absent_and_late[i]);
        struct run run = tally(other).run;
        assert_true(run.number == 1 && run.is_finished);
        finish(other);
        frontier_close(other);
    }
    frontier_close(join_in(state, folder));
    assert_true(tally(first).run.number == 1 && tally(first).run.is_finished);
    assert_int_equal(begin(reopen(state)).number, 2);
}

static void other_terms_are_refused_with_the_difference(void **state)
{
    struct fixture *fixture = usable(state);
    struct error refusal = {0};
    assert_works(fixture->writer = frontier_join(&fixture->settings, fixture->folder, S("a\nb\n"), &error));
    assert_null(frontier_join(&fixture->settings, test_folder(), S("a\nc\n"), &refusal));
    assert_int_equal(refusal.fault, FAULT_USAGE);
    assert_non_null(strstr(refusal.text, "only this worker has \"c\", and only the job has \"b\""));
    frontier_close(fixture->writer);
    assert_works(fixture->writer = frontier_join(&fixture->settings, fixture->folder, S("a\nc\n"), &error));
}

static void a_folder_serves_one_crawl(void **state)
{
    open_writer(state);
    struct fixture *fixture = *state;
    struct state_settings others[] = {{0}, {fixture->settings.database, "another"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct error error = {0};
        assert_null(frontier_open(&others[i], fixture->folder, FRONTIER_WRITE, &error));
        assert_int_equal(error.fault, FAULT_USAGE);
    }
}

static void a_copy_of_a_workers_folder_displaces_it(void **state)
{
    struct frontier *first = open_writer(state);
    struct frontier *alias = join_in(state, usable(state)->folder);
    struct add_request addition = addition_of("http://a/", STATE_QUEUED, 1, ROLE_START);
    struct error error = {0};
    assert_false(frontier_add(first, (struct add_request *[]){&addition}, 1, &error));
    assert_non_null(strstr(error.text, "same worker"));
    frontier_close(alias);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_are_divided_evenly_within_the_lowest_limit),
        ON_POSTGRES(a_slot_passes_on_only_when_it_is_given_up),
        ON_POSTGRES(messages_are_received_once_by_the_others),
        ON_POSTGRES(workers_lease_different_urls_and_keep_their_own_metadata),
        ON_POSTGRES(an_update_keeps_each_url_for_its_file_owner),
        ON_POSTGRES(a_worker_that_missed_the_end_starts_no_update),
        ON_POSTGRES(other_terms_are_refused_with_the_difference),
        ON_POSTGRES(a_folder_serves_one_crawl),
        ON_POSTGRES(a_copy_of_a_workers_folder_displaces_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
