#include "model/watermarks.h"
#include "session/confirmer.h"
#include "support/testing.h"

#define RESPONSE(...) ((struct response_facts){__VA_ARGS__})
#define PLAIN RESPONSE(0)
#define AUTHENTICATED RESPONSE(.shows_authenticated = true)

static struct confirmer confirmer;
static struct session_facts facts;
static struct visit_record visits[2 * MAX_HELD];
static struct visit_record *const a = &visits[0], *const b = &visits[1], *const c = &visits[2];

static int open_by_form(void **state)
{
    (void)state;
    memset(visits, 0, sizeof visits);
    facts = (struct session_facts){.can_log_in = true, .by_form = true, .is_watched = true};
    confirmer = (struct confirmer){.state = SESSION_OPEN};
    return 0;
}

static bool admit(const struct visit_record *visit)
{
    return confirmer_try_admit(&confirmer, &facts, visit, true);
}

static void send_visit(struct visit_record *visit)
{
    assert_true(admit(visit));
    confirmer_sent(&confirmer, &facts, visit);
}

static void receive(struct visit_record *visit, struct response_facts response)
{
    confirmer_answered(&confirmer, facts.now, visit);
    visit->response = response;
    confirmer_parsed(&confirmer, &facts, visit);
}

static void fetch(struct visit_record *visit, struct response_facts response)
{
    send_visit(visit);
    receive(visit, response);
}

static void expect_resolved(const struct visit_record *visit, enum visit_result result)
{
    assert_ptr_equal(list_shift(&confirmer.actions.resolved), &visit->node);
    assert_int_equal(visit->result, result);
}

static void expect_actions(enum session_command command, size_t resolved)
{
    assert_int_equal(confirmer.actions.command, command);
    assert_int_equal(confirmer.actions.resolved.count, resolved);
    confirmer.actions = (struct session_actions){0};
}

static bool starts_probe(bool is_idle)
{
    confirmer_poll(&confirmer, facts.now, is_idle);
    bool has_started = confirmer.actions.command == COMMAND_PROBE;
    expect_actions(has_started ? COMMAND_PROBE : COMMAND_NONE, 0);
    return has_started;
}

static void probe(enum probe_result result)
{
    assert_true(starts_probe(true));
    confirmer_probed(&confirmer, &facts, result, NULL);
}

static void renew(enum session_command command, size_t resolved)
{
    assert_int_equal(confirmer.state, SESSION_RENEWING);
    expect_actions(command, resolved);
    confirmer_logged_in(&confirmer, true);
    confirmer_opened(&confirmer, facts.now);
}

static void lose_with(struct visit_record *visit)
{
    fetch(visit, PLAIN);
    probe(PROBE_LOGGED_OUT);
    renew(COMMAND_LOG_IN_AGAIN, 1);
}

static void prove_login_for(const struct visit_record *suspect)
{
    assert_false(admit(suspect));
    expect_actions(COMMAND_PROBE, 0);
    confirmer_probed(&confirmer, &facts, PROBE_LOGGED_IN, NULL);
}

static unsigned isolated_losses_until_blocked(struct visit_record *visit)
{
    for (int i = 0; i < LOSSES_TO_ISOLATE; i++)
        lose_with(visit);
    unsigned losses = 0;
    for (; visit->result == VISIT_INVALIDATED && losses <= SHARED_LOSSES_TO_BLOCK; losses++) {
        prove_login_for(visit);
        lose_with(visit);
    }
    assert_int_equal(visit->result, VISIT_ENDS_SESSION);
    return losses;
}

static void nothing_is_admitted_until_the_session_opens(void **state)
{
    (void)state;
    confirmer = (struct confirmer){0};
    assert_false(admit(a));
    confirmer_opened(&confirmer, 0);
    assert_true(confirmer.actions.wakes_queues);
    assert_true(admit(a));
}

static void an_indicator_confirms_only_what_arrived_before_it_was_sent(void **state)
{
    (void)state;
    fetch(a, PLAIN);
    send_visit(b);
    fetch(c, PLAIN);
    expect_actions(COMMAND_NONE, 0);
    receive(b, AUTHENTICATED);
    expect_resolved(b, VISIT_CONFIRMED);
    expect_resolved(a, VISIT_CONFIRMED);
    expect_actions(COMMAND_NONE, 0);
    assert_ptr_equal(confirmer.held.first, &c->node);
}

static void a_probe_confirms_only_what_arrived_before_it_was_sent(void **state)
{
    (void)state;
    fetch(a, PLAIN);
    assert_false(starts_probe(false));
    assert_true(starts_probe(true));
    fetch(b, PLAIN);
    assert_false(starts_probe(true));
    confirmer_probed(&confirmer, &facts, PROBE_LOGGED_IN, NULL);
    expect_resolved(a, VISIT_CONFIRMED);
    expect_actions(COMMAND_NONE, 0);
    assert_int_equal(confirmer.state, SESSION_OPEN);
}

static void a_loss_renews_once_and_invalidates_the_old_generation(void **state)
{
    (void)state;
    send_visit(c);
    fetch(a, PLAIN);
    fetch(b, PLAIN);
    facts.now += MAX_HOLD_MS;
    probe(PROBE_LOGGED_OUT);
    expect_resolved(b, VISIT_INVALIDATED);
    expect_resolved(a, VISIT_INVALIDATED);
    assert_false(admit(a));
    renew(COMMAND_LOG_IN_AGAIN, 0);
    receive(c, PLAIN);
    expect_resolved(c, VISIT_INVALIDATED);
    expect_actions(COMMAND_NONE, 0);
}

static void a_late_indicator_confirms_only_itself(void **state)
{
    (void)state;
    send_visit(b);
    fetch(a, PLAIN);
    facts.now += MAX_HOLD_MS;
    probe(PROBE_LOGGED_OUT);
    renew(COMMAND_LOG_IN_AGAIN, 1);
    receive(b, AUTHENTICATED);
    expect_resolved(b, VISIT_CONFIRMED);
    assert_int_equal(confirmer.confirmed_until, 0);
}

static void what_needs_no_proof_is_not_held(void **state)
{
    (void)state;
    fetch(a, RESPONSE(.is_empty = true));
    expect_resolved(a, VISIT_CONFIRMED);
    facts.by_form = false;
    fetch(b, PLAIN);
    expect_resolved(b, VISIT_CONFIRMED);
    facts.is_watched = false;
    fetch(c, RESPONSE(.is_error = true));
    expect_resolved(c, VISIT_CONFIRMED);
}

static void a_confirmed_login_page_is_marked(void **state)
{
    (void)state;
    fetch(a, RESPONSE(.is_login_page = true));
    probe(PROBE_LOGGED_IN);
    expect_resolved(a, VISIT_LOGIN_PAGE);
}

static void a_rendered_page_does_not_confirm_itself(void **state)
{
    (void)state;
    fetch(a, PLAIN);
    fetch(b, RESPONSE(.shows_authenticated = true, .has_scripts = true, .scripts_were_answered = true));
    expect_resolved(a, VISIT_CONFIRMED);
    expect_actions(COMMAND_NONE, 0);
}

static void too_many_held_responses_cause_a_probe_and_then_a_pause(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2UL * MAX_HELD; i++) {
        assert_int_equal(starts_probe(false), i == MAX_HELD);
        fetch(&visits[i], PLAIN);
    }
    assert_false(admit(&(struct visit_record){0}));
    confirmer_probed(&confirmer, &facts, PROBE_LOGGED_IN, NULL);
    assert_true(confirmer.actions.wakes_queues);
    expect_actions(COMMAND_NONE, MAX_HELD);
}

static void held_memory_causes_a_probe_and_then_a_pause(void **state)
{
    (void)state;
    fetch(a, RESPONSE(.memory = MAX_HELD_MEMORY));
    assert_true(starts_probe(false));
    fetch(b, RESPONSE(.memory = MAX_HELD_MEMORY));
    assert_false(admit(c));
}

static void a_page_that_blocks_others_is_probed_for_at_once(void **state)
{
    (void)state;
    fetch(a, RESPONSE(.blocks_others = true, .memory = 1));
    assert_true(starts_probe(false));
    assert_int_equal(confirmer.held_memory, 1);
}

static void a_streak_of_errors_pauses_the_site(void **state)
{
    (void)state;
    for (size_t i = 0; i < MAX_BAD_STREAK; i++)
        fetch(&visits[i], RESPONSE(.is_error = true));
    assert_false(admit(&visits[MAX_BAD_STREAK]));
    assert_true(starts_probe(false));
}

static void without_a_probe_url_an_error_costs_one_login(void **state)
{
    (void)state;
    fetch(a, RESPONSE(.is_error = true));
    probe(PROBE_INCONCLUSIVE);
    renew(COMMAND_LOG_IN_AGAIN, 1);
    fetch(a, RESPONSE(.is_error = true));
    probe(PROBE_INCONCLUSIVE);
    expect_resolved(a, VISIT_CONFIRMED);
}

static void one_notice_for_all_urls_is_a_loss(void **state)
{
    (void)state;
    struct hash128 notice = {.low = 7};
    fetch(a, RESPONSE(.hash = notice));
    fetch(b, RESPONSE(.hash = notice));
    assert_true(starts_probe(true));
    confirmer_probed(&confirmer, &facts, PROBE_LOGGED_IN, &notice);
    expect_actions(COMMAND_LOG_IN_AGAIN, 2);
}

static void nothing_is_resolved_when_the_session_cannot_be_checked_or_renewed(void **state)
{
    (void)state;
    facts.can_log_in = false;
    fetch(a, PLAIN);
    probe(PROBE_UNREACHABLE);
    expect_actions(COMMAND_NONE, 0);
    probe(PROBE_LOGGED_OUT);
    expect_actions(COMMAND_STOP_CANNOT_LOG_IN, 0);
}

static void logins_that_gain_no_page_end_the_crawl(void **state)
{
    (void)state;
    for (size_t i = 0; i < MAX_FRUITLESS_LOGINS; i++)
        lose_with(&visits[i]);
    fetch(&visits[MAX_FRUITLESS_LOGINS], PLAIN);
    probe(PROBE_LOGGED_OUT);
    expect_actions(COMMAND_STOP_FRUITLESS_LOGINS, 0);
}

static void a_url_that_ends_the_session_is_isolated_and_blocked(void **state)
{
    (void)state;
    assert_int_equal(isolated_losses_until_blocked(a), LOSSES_TO_BLOCK);
    assert_int_equal(confirmer.fruitless_logins, 0);
    facts.is_shared = true;
    assert_int_equal(isolated_losses_until_blocked(b), SHARED_LOSSES_TO_BLOCK);
}

static void a_suspect_needs_a_proof_made_while_no_other_worker_sends(void **state)
{
    (void)state;
    a->losses = LOSSES_TO_ISOLATE;
    assert_true(confirmer_needs_exclusive_access(&confirmer, &facts, a));
    prove_login_for(a);
    assert_false(confirmer_try_admit(&confirmer, &facts, a, false));
    prove_login_for(a);
    send_visit(a);
    assert_int_equal(confirmer.state, SESSION_ISOLATING);
    assert_false(admit(b));
    receive(a, AUTHENTICATED);
    assert_true(confirmer.actions.ends_exclusive_access && confirmer.actions.wakes_queues);
    expect_resolved(a, VISIT_CONFIRMED);
    assert_true(admit(b));
}

static void an_idle_session_is_renewed_before_the_next_page(void **state)
{
    (void)state;
    facts.timeout = 2;
    facts.now = 2000;
    assert_true(admit(a));
    facts.now++;
    assert_false(admit(a));
    renew(COMMAND_LOG_IN_PLANNED, 0);
    fetch(a, PLAIN);
    expect_resolved(a, VISIT_CONFIRMED);
}

static void a_login_for_every_request_waits_for_the_previous_response(void **state)
{
    (void)state;
    facts.logs_in_every_request = true;
    confirmer_logged_in(&confirmer, true);
    send_visit(a);
    assert_false(admit(b));
    expect_actions(COMMAND_NONE, 0);
    receive(a, RESPONSE(.is_error = true));
    expect_resolved(a, VISIT_CONFIRMED);
    assert_false(admit(b));
    expect_actions(COMMAND_LOG_IN_PLANNED, 0);
}

static void a_page_that_reveals_a_form_causes_one_login(void **state)
{
    (void)state;
    facts.by_form = facts.is_watched = false;
    fetch(a, RESPONSE(.reveals_login = true));
    renew(COMMAND_LOG_IN_AT_PAGE, 1);
    fetch(a, RESPONSE(.reveals_login = true));
    expect_resolved(a, VISIT_CONFIRMED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(nothing_is_admitted_until_the_session_opens, open_by_form),
        cmocka_unit_test_setup(an_indicator_confirms_only_what_arrived_before_it_was_sent, open_by_form),
        cmocka_unit_test_setup(a_probe_confirms_only_what_arrived_before_it_was_sent, open_by_form),
        cmocka_unit_test_setup(a_loss_renews_once_and_invalidates_the_old_generation, open_by_form),
        cmocka_unit_test_setup(a_late_indicator_confirms_only_itself, open_by_form),
        cmocka_unit_test_setup(what_needs_no_proof_is_not_held, open_by_form),
        cmocka_unit_test_setup(a_confirmed_login_page_is_marked, open_by_form),
        cmocka_unit_test_setup(a_rendered_page_does_not_confirm_itself, open_by_form),
        cmocka_unit_test_setup(too_many_held_responses_cause_a_probe_and_then_a_pause, open_by_form),
        cmocka_unit_test_setup(held_memory_causes_a_probe_and_then_a_pause, open_by_form),
        cmocka_unit_test_setup(a_page_that_blocks_others_is_probed_for_at_once, open_by_form),
        cmocka_unit_test_setup(a_streak_of_errors_pauses_the_site, open_by_form),
        cmocka_unit_test_setup(without_a_probe_url_an_error_costs_one_login, open_by_form),
        cmocka_unit_test_setup(one_notice_for_all_urls_is_a_loss, open_by_form),
        cmocka_unit_test_setup(nothing_is_resolved_when_the_session_cannot_be_checked_or_renewed,
                               open_by_form),
        cmocka_unit_test_setup(logins_that_gain_no_page_end_the_crawl, open_by_form),
        cmocka_unit_test_setup(a_url_that_ends_the_session_is_isolated_and_blocked, open_by_form),
        cmocka_unit_test_setup(a_suspect_needs_a_proof_made_while_no_other_worker_sends, open_by_form),
        cmocka_unit_test_setup(an_idle_session_is_renewed_before_the_next_page, open_by_form),
        cmocka_unit_test_setup(a_login_for_every_request_waits_for_the_previous_response, open_by_form),
        cmocka_unit_test_setup(a_page_that_reveals_a_form_causes_one_login, open_by_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
