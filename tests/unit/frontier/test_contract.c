/* What frontier.h promises, on SQLite, and on the PostgreSQL server that HALLPASS_TEST_DATABASE names. */
#include "fixture.h"

static void a_new_url_gets_the_next_id_and_its_added_state(void **state)
{
    struct frontier *frontier = open_writer(state);
    struct add_request start = addition_of("http://a/", STATE_QUEUED, 1, ROLE_START);
    struct add_request skipped = addition_of("http://a/x", STATE_SKIPPED, 2, ROLE_PAGE);
    struct add_request again = start;
    start.discovery.root = 0;
    skipped.reason.text = S("--exclude");
    skipped.discovery.referrer = 1;
    skipped.discovery.from_public = true;
    assert_works(frontier_add(frontier, (struct add_request *[]){&start, &skipped, &again}, 3, &error));

    assert_int_equal(start.novelty, ADD_NEW);
    assert_int_equal(start.seen.root, 1);
    assert_int_equal(start.seen.pending, PENDING_FETCH);
    assert_int_equal(again.novelty, ADD_SEEN);
    assert_int_equal(again.seen.id, 1);
    struct entry entry = get(frontier, 2);
    assert_str_equal(entry.url.href, "http://a/x");
    assert_str_equal(entry.reason.text, "--exclude");
    assert_true(entry.state == STATE_SKIPPED && entry.pending == PENDING_NONE);
    assert_true(entry.discovery.referrer == 1 && entry.discovery.from_public);
    assert_int_equal(get(frontier, 3).id, 0);
}

static void a_better_discovery_keeps_the_lower_depth_and_role(void **state)
{
    struct frontier *frontier = open_writer(state);
    add(frontier, "http://a/", STATE_QUEUED, 5, ROLE_IMAGE);
    assert_int_equal(add(frontier, "http://a/", STATE_QUEUED, 6, ROLE_PAGE).novelty, ADD_SEEN);
    assert_int_equal(add(frontier, "http://a/", STATE_MENTIONED, 1, ROLE_MENTION).novelty, ADD_SEEN);
    struct add_request shallower = add(frontier, "http://a/", STATE_QUEUED, 3, ROLE_PAGE);
    assert_int_equal(shallower.novelty, ADD_IMPROVED);
    assert_true(shallower.seen.depth == 3 && shallower.seen.role == ROLE_IMAGE);
    add(frontier, "http://a/", STATE_QUEUED, 9, ROLE_ASSET);
    struct entry entry = get(frontier, 1);
    assert_true(entry.discovery.depth == 3 && entry.discovery.role == ROLE_ASSET);
    assert_int_equal(lease(frontier, "http://a", 9).count, 1);
}

static void a_mention_is_skipped_and_then_queued(void **state)
{
    struct frontier *frontier = open_writer(state);
    add(frontier, "http://a/", STATE_MENTIONED, 1, ROLE_MENTION);
    struct add_request skipped = add(frontier, "http://a/", STATE_SKIPPED, 4, ROLE_PAGE);
    assert_true(skipped.seen.state == STATE_SKIPPED && skipped.seen.depth == 4);
    assert_int_equal(add(frontier, "http://a/", STATE_QUEUED, 4, ROLE_PAGE).novelty, ADD_SEEN);
    assert_int_equal(lease(frontier, "http://a", 9).count, 0);
    assert_int_equal(add(frontier, "http://a/", STATE_QUEUED, 3, ROLE_PAGE).seen.pending, PENDING_FETCH);
    assert_int_equal(lease(frontier, "http://a", 9).count, 1);
    struct tally counts = tally(frontier);
    assert_true(counts.pending == 1 && counts.states[STATE_QUEUED] == 1);
    assert_true(counts.states[STATE_SKIPPED] == 0 && counts.states[STATE_MENTIONED] == 0);
}

static void another_root_with_other_rules_takes_a_skipped_url(void **state)
{
    struct frontier *frontier = open_writer(state);
    add(frontier, "http://a/", STATE_SKIPPED, 2, ROLE_PAGE);
    struct add_request addition = addition_of("http://a/", STATE_QUEUED, 3, ROLE_PAGE);
    addition.other_rules = true;
    assert_works(frontier_add(frontier, (struct add_request *[]){&addition}, 1, &error));
    assert_int_equal(addition.novelty, ADD_SEEN);
    addition.discovery.root = 7;
    assert_works(frontier_add(frontier, (struct add_request *[]){&addition}, 1, &error));
    assert_true(addition.novelty == ADD_IMPROVED && addition.seen.root == 7 &&
                addition.seen.pending == PENDING_FETCH);
}

static void collect_origin(void *context, str origin)
{
    buf_add(context, origin);
}

static void leases_come_oldest_first_from_one_origin_and_once(void **state)
{
    struct frontier *frontier = open_writer(state);
    add_pages(frontier, "http://a", 3);
    add_pages(frontier, "http://b", 1);
    struct leases first = lease(frontier, "http://a", 2);
    assert_true(first.count == 2 && first.items[0].id == 1 && first.items[1].id == 2);
    struct leases second = lease(frontier, "http://a", 9);
    assert_true(second.count == 1 && second.items[0].id == 3);
    assert_int_equal(lease(frontier, "http://a", 9).count + lease(frontier, "http://c", 9).count, 0);

    struct buf origins = {0};
    assert_works(frontier_list_origins(frontier, collect_origin, &origins, &error));
    assert_str_equal(buf_str(&origins), "http://b");
    buf_release(&origins);
    assert_int_equal(tally(frontier).pending, 4);
}

static void a_completion_stores_every_field(void **state)
{
    struct frontier *frontier = open_writer(state);
    add_pages(frontier, "http://a", 1);
    struct entry done = stored(lease(frontier, "http://a", 1).items[0]);
    done.reason = REASON_OF(REASON_INCOMPLETE, "a\0\xff'");
    done.redirect = 9;
    complete(frontier, &done);

    struct entry entry = get(reopen(state), 1);
    assert_true(entry.state == STATE_STORED && entry.pending == PENDING_NONE && entry.change == CHANGE_NEW);
    assert_true(entry.status == 200 && entry.redirect == 9 && str_eq(entry.reason.text, done.reason.text));
    assert_int_equal(entry.reason.code, REASON_INCOMPLETE);
    assert_true(entry.version.formats == FORMAT_MIRROR && entry.version.suffix == 3);
    assert_true(entry.version.size == done.version.size &&
                entry.version.fetched_at == done.version.fetched_at);
    assert_true(hash128_eq(entry.version.hash, done.version.hash));
    assert_true(entry.version.text_hash == UINT64_MAX && entry.version.is_anonymous &&
                !entry.version.is_withdrawn);
    assert_str_equal(entry.version.content_type, "text/html");
    assert_str_equal(entry.version.etag, "\"1\"");
    assert_str_equal(entry.version.last_modified, "today");
    assert_null(entry.links.ptr);
}

static void only_a_lease_can_be_completed(void **state)
{
    struct frontier *frontier = open_writer(state);
    add_pages(frontier, "http://a", 1);
    struct entry done = stored(get(frontier, 1));
    complete(frontier, &done);
    assert_int_equal(get(frontier, 1).state, STATE_QUEUED);
}

static void a_page_that_becomes_shallower_is_relinked(void **state)
{
    struct frontier *frontier = open_writer(state);
    add(frontier, "http://a/", STATE_QUEUED, 9, ROLE_PAGE);
    struct entry done = stored(lease(frontier, "http://a", 1).items[0]);
    add(frontier, "http://a/", STATE_QUEUED, 8, ROLE_PAGE);
    complete(frontier, &done);

    struct entry relink = lease(frontier, "http://a", 1).items[0];
    assert_true(relink.pending == PENDING_RELINK && relink.discovery.depth == 8);
    assert_str_equal(relink.links, "links");
    relink.state = STATE_FAILED;
    complete(frontier, &relink);
    assert_int_equal(get(frontier, 1).state, STATE_STORED);
    assert_int_equal(tally(frontier).pending, 0);
    assert_int_equal(add(frontier, "http://a/", STATE_QUEUED, 7, ROLE_PAGE).seen.pending, PENDING_RELINK);
    assert_int_equal(lease(frontier, "http://a", 9).count, 1);
}

static void a_url_skipped_on_an_outdated_discovery_is_leased_again(void **state)
{
    struct frontier *frontier = open_writer(state);
    add(frontier, "http://a/", STATE_QUEUED, 9, ROLE_PAGE);
    struct entry done = lease(frontier, "http://a", 1).items[0];
    add(frontier, "http://a/", STATE_QUEUED, 2, ROLE_PAGE);
    done.state = STATE_SKIPPED;
    complete(frontier, &done);
    done = lease(frontier, "http://a", 1).items[0];
    assert_true(done.pending == PENDING_FETCH && done.discovery.depth == 2);
    complete(frontier, &done);
    assert_int_equal(tally(frontier).pending, 0);
}

static void a_run_resumes_with_what_was_committed(void **state)
{
    struct frontier *frontier = open_writer(state);
    add_pages(frontier, "http://a", 3);
    struct leases leases = lease(frontier, "http://a", 3);
    struct entry first = stored(leases.items[0]);
    struct entry second = stored(leases.items[1]);
    assert_works(frontier_write_metadata(frontier, S("mark"), S("1"), &error));
    complete(frontier, &first);
    assert_works(frontier_complete(frontier, (const struct entry *[]){&second}, 1, &error));
    assert_works(frontier_write_metadata(frontier, S("mark"), S("2"), &error));
    assert_string_equal(metadata(frontier, "mark"), "2");

    frontier = reopen(state);
    struct run run = begin(frontier);
    assert_true(run.number == 1 && run.is_resumed && run.started_at > 0);
    assert_string_equal(metadata(frontier, "mark"), "1");
    assert_string_equal(metadata(frontier, "unset"), "");
    assert_int_equal(lease(frontier, "http://a", 9).count, 2);
    assert_int_equal(add(frontier, "http://a/0", STATE_QUEUED, 2, ROLE_PAGE).seen.state, STATE_STORED);
}

static void the_next_run_rechecks_all_but_mentions(void **state)
{
    struct frontier *frontier = open_writer(state);
    store_pages(frontier, "http://a", 1);
    add(frontier, "http://a/skipped", STATE_SKIPPED, 2, ROLE_PAGE);
    add(frontier, "http://a/mentioned", STATE_MENTIONED, 2, ROLE_MENTION);
    assert_works(frontier_end_run(frontier, &error) && frontier_commit(frontier, &error));
    assert_true(tally(frontier).run.is_finished);

    frontier = reopen(state);
    struct run run = begin(frontier);
    assert_true(run.number == 2 && !run.is_resumed && !run.is_finished);
    frontier = reopen(state);
    begin(frontier);
    assert_int_equal(tally(frontier).pending, 2);
    struct leases leases = lease(frontier, "http://a", 9);
    assert_int_equal(leases.count, 2);
    struct entry *page = &leases.items[0];
    assert_true(page->state == STATE_STORED && page->pending == PENDING_FETCH && page->change == CHANGE_NONE);
    assert_null(page->links.ptr);
    complete(frontier, page);
    assert_int_equal(add(frontier, "http://a/0", STATE_QUEUED, 1, ROLE_PAGE).seen.pending, PENDING_RELINK);
    assert_str_equal(lease(frontier, "http://a", 1).items[0].links, "links");
}

static enum limit_result limit_check(struct frontier *frontier, struct limit_check limit_check)
{
    assert_works(frontier_check_limits(frontier, (struct limit_check *[]){&limit_check}, 1, &error));
    return limit_check.result;
}

static void each_root_numbers_its_urls_for_good(void **state)
{
    struct frontier *frontier = open_writer(state);
    struct limit_check one = {.id = 1, .root = 1, .url_limit = 2};
    struct limit_check two = {.id = 2, .root = 1, .url_limit = 2};
    struct limit_check three = {.id = 3, .root = 1, .url_limit = 2};
    assert_works(
        frontier_check_limits(frontier, (struct limit_check *[]){&one, &one, &two, &three}, 4, &error));
    assert_true(two.result == LIMIT_PASSED && three.result == LIMIT_URLS_EXCEEDED);
    assert_works(frontier_commit(frontier, &error));

    frontier = reopen(state);
    assert_int_equal(limit_check(frontier, two), LIMIT_PASSED);
    assert_int_equal(limit_check(frontier, three), LIMIT_URLS_EXCEEDED);
    assert_int_equal(limit_check(frontier, (struct limit_check){.id = 3, .root = 2, .url_limit = 2}),
                     LIMIT_PASSED);
    two.url_limit = 1;
    three.url_limit = 3;
    assert_int_equal(limit_check(frontier, two), LIMIT_URLS_EXCEEDED);
    assert_int_equal(limit_check(frontier, three), LIMIT_PASSED);
}

static void only_an_accepted_url_adds_its_origin(void **state)
{
    struct frontier *frontier = open_writer(state);
    struct limit_check a = {.id = 1, .root = 1, .origin = S("http://a"), .host_limit = 2, .url_limit = 1};
    struct limit_check b = {2, 1, S("http://b"), .host_limit = 2, .url_limit = 1, .may_add_origin = true};
    struct limit_check c = {3, 1, S("http://c"), .host_limit = 2, .may_add_origin = true};
    assert_int_equal(limit_check(frontier, a), LIMIT_HOSTS_EXCEEDED);
    a.may_add_origin = true;
    assert_int_equal(limit_check(frontier, a), LIMIT_PASSED);
    assert_int_equal(limit_check(frontier, b), LIMIT_URLS_EXCEEDED);
    assert_int_equal(limit_check(frontier, c), LIMIT_PASSED);
    assert_int_equal(limit_check(frontier, b), LIMIT_HOSTS_EXCEEDED);
}

static void a_missing_format_is_fetched_again(void **state)
{
    struct frontier *frontier = open_writer(state);
    store_pages(frontier, "http://a", 2);
    struct entry richer = get(frontier, 2);
    richer.version.formats |= FORMAT_JSONL;
    assert_works(frontier_amend(frontier, (const struct entry *[]){&richer}, 1, &error));
    assert_works(frontier_commit(frontier, &error));
    assert_works(frontier_require_formats(frontier, FORMAT_MIRROR | FORMAT_JSONL, 0, &error));
    struct leases leases = lease(frontier, "http://a", 9);
    assert_true(leases.count == 1 && leases.items[0].id == 1);
    assert_works(frontier_require_formats(frontier, FORMAT_MIRROR, FORMAT_MIRROR, &error));
    leases = lease(frontier, "http://a", 9);
    assert_true(leases.count == 1 && leases.items[0].version.formats == FORMAT_JSONL);
}

struct walk {
    struct frontier *frontier;
    url_id last;
    size_t with_links;
};

static bool step(void *context, const struct entry *entry, struct error *failure)
{
    (void)failure;
    struct walk *walk = context;
    assert_int_equal(entry->id, ++walk->last);
    assert_true(str_eq(get(walk->frontier, entry->id).url.href, entry->url.href));
    walk->with_links += str_eq(entry->links, S("links"));
    return true;
}

static void a_reader_scans_by_id_while_the_crawl_runs(void **state)
{
    struct frontier *frontier = open_writer(state);
    store_pages(frontier, "http://a", 5);
    add_pages(frontier, "http://b", 2500);
    assert_works(frontier_commit(frontier, &error));
    assert_works(frontier_write_metadata(frontier, S("mark"), S("uncommitted"), &error));

    struct walk walk = {.frontier = open_reader(state)};
    assert_works(frontier_scan(walk.frontier, true, step, &walk, &error));
    assert_true(walk.last == 2505 && walk.with_links == 5);
    struct tally counts = tally(walk.frontier);
    assert_true(counts.run.number == 1 && counts.pending == 2500 && counts.states[STATE_STORED] == 5);
    assert_string_equal(metadata(walk.frontier, "mark"), "");
    frontier_close(walk.frontier);
}

static void a_reader_needs_a_crawl(void **state)
{
    struct fixture *fixture = usable(state);
    struct error error = {0};
    assert_null(frontier_open(&fixture->settings, fixture->folder, FRONTIER_READ, &error));
    assert_int_equal(error.fault, FAULT_USAGE);
}

#define ON_BOTH(test) ON_SQLITE(test), ON_POSTGRES(test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_new_url_gets_the_next_id_and_its_added_state),
        ON_BOTH(a_better_discovery_keeps_the_lower_depth_and_role),
        ON_BOTH(a_mention_is_skipped_and_then_queued),
        ON_BOTH(another_root_with_other_rules_takes_a_skipped_url),
        ON_BOTH(leases_come_oldest_first_from_one_origin_and_once),
        ON_BOTH(a_completion_stores_every_field),
        ON_BOTH(only_a_lease_can_be_completed),
        ON_BOTH(a_page_that_becomes_shallower_is_relinked),
        ON_BOTH(a_url_skipped_on_an_outdated_discovery_is_leased_again),
        ON_BOTH(a_run_resumes_with_what_was_committed),
        ON_BOTH(the_next_run_rechecks_all_but_mentions),
        ON_BOTH(each_root_numbers_its_urls_for_good),
        ON_BOTH(only_an_accepted_url_adds_its_origin),
        ON_BOTH(a_missing_format_is_fetched_again),
        ON_BOTH(a_reader_scans_by_id_while_the_crawl_runs),
        ON_BOTH(a_reader_needs_a_crawl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
