/* The shapes of whole sites are in tests/acceptance; these are the promises of the interface. */
#include "base/hash.h"
#include "scope/traps.h"
#include "urls.h"

struct walk {
    struct traps *traps;
    url_id last;
    unsigned prints;
    bool has_copies;
};

/* Requests a page that the last one linked to, whose text is a word and `number`. False if it is cut. */
static bool visit(struct walk *walk, const char *reference, uint64_t word, uint64_t number)
{
    struct entry entry = {
        .id = walk->last + 1,
        .url = *url_at(reference),
        .discovery = {.referrer = walk->last, .depth = (uint32_t)walk->last + 1, .role = ROLE_PAGE},
        .version.formats = walk->has_copies};
    struct trap_verdict verdict = traps_judge(walk->traps, &entry);
    if (verdict.reason.len)
        return false;
    uint64_t block = hash64(S(""), word) + number;
    struct document document = {.kind = DOCUMENT_HTML};
    if (verdict.wants_fingerprint)
        document.fingerprint = (struct text_fingerprint){word, {&block, 1, 1}, {&word, 1, 1}};
    entry.version.hash.low = block;
    traps_observe(walk->traps, &entry, &document);
    walk->prints += verdict.wants_fingerprint;
    walk->last++;
    return true;
}

/* How many pages of an endless series are fetched, from `first` on. */
static unsigned follow_series(struct walk *walk, const char *prefix, unsigned first)
{
    unsigned count = 0;
    while (count < 3000 &&
           visit(walk, arena_printf(test_arena(), "%s%u", prefix, first + count), 1, first + count))
        count++;
    return count;
}

static void ordinary_pages_are_only_sampled(void **state)
{
    (void)state;
    struct walk walk = {.traps = traps_new()};
    for (unsigned i = 0; i < 100000; i++)
        assert_true(visit(&walk, arena_printf(test_arena(), "/wiki/page-%u", i), i, 0));
    assert_true(walk.prints < 100000 / 25);
    assert_int_equal(traps_cut_count(walk.traps), 0);
    traps_free(walk.traps);
}

static void saved_cuts_hold_in_a_later_run_but_spare_copies(void **state)
{
    (void)state;
    struct walk first = {.traps = traps_new()}, second = {.traps = traps_new()};
    unsigned count = follow_series(&first, "/list?page=", 0);
    assert_in_range(count, 1000, 1600);
    struct buf saved = {0};
    traps_save_cuts(first.traps, &saved);
    traps_load_cuts(second.traps, S("\xFF\xFF"));
    traps_load_cuts(second.traps, buf_str(&saved));
    assert_int_equal(traps_cut_count(second.traps), traps_cut_count(first.traps));
    second.last = first.last;
    assert_int_equal(follow_series(&second, "/list?page=", count), 0);
    assert_in_range(follow_series(&second, "http://other.test/list?page=", 0), 1000, 1600);
    second.has_copies = true;
    assert_int_equal(follow_series(&second, "/list?page=", 0), 3000);
    buf_release(&saved);
    traps_free(first.traps);
    traps_free(second.traps);
}

static void workers_that_take_turns_do_not_each_pay_for_a_chain(void **state)
{
    (void)state;
    struct walk workers[3] = {{.traps = traps_new()}, {.traps = traps_new()}, {.traps = traps_new()}};
    unsigned count = 0;
    for (bool goes_on = true; goes_on && count < 3000; count++) {
        struct walk *worker = &workers[count % COUNT_OF(workers)];
        worker->last = count;
        goes_on = visit(worker, arena_printf(test_arena(), "/item?id=%u", count), 1, count);
    }
    assert_in_range(count, 1000, 1600);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        traps_free(workers[i].traps);
}

static void workers_that_replay_each_other_pay_for_a_trap_once(void **state)
{
    (void)state;
    struct traps *workers[] = {traps_new(), traps_new()};
    struct walk alone = {.traps = traps_new()}, together = {0};
    unsigned count = 0;
    for (bool goes_on = true; goes_on && count < 3000; count += goes_on) {
        together.traps = workers[count % 2];
        struct buf *journal = traps_keep_journal(together.traps);
        goes_on = visit(&together, arena_printf(test_arena(), "/list?page=%u", count), 1, count);
        traps_replay(workers[1 - count % 2], buf_str(journal));
        journal->len = 0;
    }
    assert_int_equal(count, follow_series(&alone, "/list?page=", 0));
    traps_free(workers[0]);
    traps_free(workers[1]);
    traps_free(alone.traps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_pages_are_only_sampled),
        cmocka_unit_test(workers_that_replay_each_other_pay_for_a_trap_once),
        cmocka_unit_test(workers_that_take_turns_do_not_each_pay_for_a_chain),
        cmocka_unit_test(saved_cuts_hold_in_a_later_run_but_spare_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
