#include "auth/browser_policy.h"
#include "visit.h"

static enum login_action decide(struct login_progress progress, const char *url, struct login_view view,
                                unsigned indicators)
{
    struct identity identity = {.user = S("alice"), .password = secret_new(S("open sesame"))};
    view.start = url_of(SITE);
    view.url = url_of(url);
    view.attendance = UNATTENDED;
    view.is_stable = true;
    origin_set_add(test_arena(), &identity.origins, &view.start, false);
    return browser_decide(&identity, &progress, &view, indicators).action;
}

static void types_the_password_once_and_only_where_trusted(void **state)
{
    (void)state;
    struct login_progress fresh = {0}, sent = {.sent_password = true};
    struct login_view form = {.asks_password = true};
    assert_int_equal(decide(fresh, SITE, form, INDICATOR_LOGIN_FORM), LOGIN_FILL_FORM);
    assert_int_equal(decide(fresh, PROVIDER, form, INDICATOR_LOGIN_FORM), LOGIN_STALL);
    assert_int_equal(decide(sent, SITE, form, INDICATOR_LOGIN_FORM), LOGIN_WAIT);
    form.is_final = true;
    assert_int_equal(decide(sent, SITE, form, INDICATOR_LOGIN_FORM), LOGIN_STALL);
}

static void judges_pages_without_a_form(void **state)
{
    (void)state;
    struct login_progress fresh = {0}, anonymous = {.was_anonymous = true};
    str labels[] = {S("Help"), S("Log in")};
    struct login_view menu = {.labels = labels, .label_count = 2},
                      plain = {.is_final = true, .cookie_hash = 1};
    assert_int_equal(decide(fresh, SITE, menu, INDICATOR_LOGIN_LINK), LOGIN_CLICK);
    assert_int_equal(decide(fresh, SITE, plain, INDICATOR_LOGOUT_LINK), LOGIN_END_LOGGED_IN);
    assert_int_equal(decide(fresh, SITE, plain, 0), LOGIN_END_NOT_FOUND);
    assert_int_equal(decide(anonymous, SITE, plain, 0), LOGIN_END_LOGGED_IN);
    assert_int_equal(decide(anonymous, SITE "/other", plain, 0), LOGIN_VISIT_START);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_the_password_once_and_only_where_trusted),
        cmocka_unit_test(judges_pages_without_a_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
