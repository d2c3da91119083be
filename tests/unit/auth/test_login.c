/* Whole logins, from the start page to the verdict. */
#include "visit.h"

#define PUBLIC_PAGE "<a href=/login>Log in</a><p>Welcome"
#define HAND_BACK \
    "<form method=post action=" SITE "/acs><input type=hidden name=SAMLResponse value=ok>" \
    "<input type=submit style=display:none><noscript><button>Submit</button></noscript></form>"
#define CODE_FORM \
    "<form method=post action=/login/challenge><input name=challenge><button>Submit</button></form>"

static void post_after_redirect(struct visit *visit)
{
    begin(visit);
    exchange(visit, "GET /", 302, "/login?next=/");
    exchange(visit, "GET /login?next=/", 200, "<p>Who are you?" LOGIN_FORM);
}

static void post_after_link(struct visit *visit)
{
    begin(visit);
    exchange(visit, "GET /", 200, PUBLIC_PAGE);
    exchange(visit, "GET /login", 200, LOGIN_FORM);
}

static void land_authenticated(struct visit *visit, const char *request)
{
    exchange(visit, request, 302, SITE "/");
    exchange(visit, "GET /", 200, AUTHENTICATED_PAGE);
    assert_ended(visit, LOGIN_WORKED, "");
    assert_str_equal(visit->step->landing.href, SITE "/");
    assert_int_equal(visit->memory.refusals, 0);
}

static void logs_in_after_a_redirect(void **state)
{
    struct visit *visit = *state;
    post_after_redirect(visit);
    land_authenticated(visit, "POST /login " POSTED);
    assert_true(visit->step->start_is_private);
    assert_str_equal(visit->step->login_page.href, SITE "/login?next=/");
}

static void finds_the_form_behind_refreshes_links_and_frames(void **state)
{
    struct visit *visit = *state;
    begin(visit);
    exchange(visit, "GET /", 200, "<meta http-equiv=refresh content='0; url=/de/'>");
    exchange(visit, "GET /de/", 200,
             "<a href=https://forge.example/login>Code</a><a href=/help/login>Hilfe</a>"
             "<a href=/tuer>Anmelden</a>");
    exchange(visit, "GET /tuer", 200, "<iframe src=/box></iframe>");
    exchange(visit, "GET /box", 200, LOGIN_FORM);
    land_authenticated(visit, "POST /login " POSTED);
    assert_false(visit->step->start_is_private);
}

static void needs_no_login_where_there_is_a_logout_link(void **state)
{
    begin(*state);
    reply(*state, 200, AUTHENTICATED_PAGE "<form method=post><input type=password name=pass></form>");
    assert_ended(*state, LOGIN_NOT_NEEDED, "");
}

static void is_not_fooled_by_a_page_with_both_menus(void **state)
{
    struct visit *visit = *state;
    begin(visit);
    exchange(visit, "GET /", 200, AUTHENTICATED_PAGE PUBLIC_PAGE);
    exchange(visit, "GET /login", 200, AUTHENTICATED_PAGE LOGIN_FORM);
    exchange(visit, "POST /login " POSTED, 302, "/");
    exchange(visit, "GET /", 200, AUTHENTICATED_PAGE PUBLIC_PAGE);
    assert_ended(visit, LOGIN_FAILED, "--logged-in-text");
}

static void sends_a_refused_password_once_a_login_and_thrice_a_run(void **state)
{
    struct visit *visit = *state;
    for (int round = 0; round < 3; round++) {
        post_after_redirect(visit);
        exchange(visit, "POST /login " POSTED, 200, "<p>Who are you?<p>Not open sesame!" LOGIN_FORM);
        exchange(visit, "GET /", 302, "/login");
        exchange(visit, "GET /login", 200, LOGIN_FORM);
        assert_ended(visit, LOGIN_FAILED, "refused the login (it says: \"Not ***!\")");
    }
    post_after_redirect(visit);
    assert_ended(visit, LOGIN_FAILED, "locked");
}

static void compares_with_the_anonymous_where_there_is_no_logout_link(void **state)
{
    struct visit *visit = *state;
    post_after_link(visit);
    exchange(visit, "POST /login " POSTED, 200, "Thank you.");
    exchange(visit, "GET /", 200, PUBLIC_PAGE);
    assert_ended(visit, LOGIN_FAILED, "as to a stranger");
    post_after_link(visit);
    exchange(visit, "POST /login " POSTED, 200, "Thank you.");
    exchange(visit, "GET /", 200, "<p>Welcome, Alice <a href=/mail>Mail</a>");
    assert_ended(visit, LOGIN_WORKED, "");
}

static void a_public_start_page_may_stay_as_it_was(void **state)
{
    struct visit *visit = *state;
    post_after_link(visit);
    exchange(visit, "POST /login " POSTED, 303, "/desk");
    exchange(visit, "GET /desk", 200, AUTHENTICATED_PAGE);
    exchange(visit, "GET /", 200, PUBLIC_PAGE);
    assert_ended(visit, LOGIN_WORKED, "");
    assert_str_equal(visit->step->landing.href, SITE "/desk");
}

static void the_start_page_may_be_the_login_page(void **state)
{
    struct visit *visit = *state;
    visit->plan.start = url_of(SITE "/login");
    begin(visit);
    exchange(visit, "GET /login", 200, LOGIN_FORM);
    exchange(visit, "POST /login " POSTED, 303, "/desk");
    exchange(visit, "GET /desk", 200, "<a href=/mail>Your mail</a>");
    assert_true(visit->step->as_anonymous);
    exchange(visit, "GET /desk", 302, "/login");
    assert_ended(visit, LOGIN_WORKED, "");
    assert_false(visit->step->is_unproven);
    assert_str_equal(visit->step->landing.href, SITE "/desk");
}

static void falls_back_on_the_earlier_login_page(void **state)
{
    struct visit *visit = *state;
    visit->plan.login_page = url_of(SITE "/door");
    begin(visit);
    exchange(visit, "GET /", 404, "Nothing here");
    exchange(visit, "GET /door", 200, LOGIN_FORM);
    land_authenticated(visit, "POST /login " POSTED);
    assert_true(visit->step->start_is_private);
}

static void with_a_login_url_asks_for_nothing_else_first(void **state)
{
    struct visit *visit = *state;
    visit->identity.login.url = url_of(SITE "/door");
    begin(visit);
    exchange(visit, "GET /door", 200, PUBLIC_PAGE);
    assert_ended(visit, LOGIN_FAILED, "--login-url");
    visit->identity.login.data = secret_new(S("odd=%7e"));
    begin(visit);
    exchange(visit, "POST /door odd=%7e", 200, "Thank you.");
    exchange(visit, "GET /", 200, "Come back later.");
    assert_ended(visit, LOGIN_FAILED, "--logged-in-text");
    begin(visit);
    land_authenticated(visit, "POST /door odd=%7e");
}

static void goes_through_name_password_code_and_question(void **state)
{
    struct visit *visit = *state;
    visit->identity.login.totp_key = secret_new(S("12345678901234567890"));
    give_field(visit, "pet", "Rex");
    begin(visit);
    exchange(visit, "GET /", 200, "<form method=post action=/login><input name=loginfmt></form>");
    exchange(visit, "POST /login loginfmt=alice", 200,
             "<form method=post><input type=password name=p></form>");
    exchange(visit, "POST /login p=open+sesame&pet=Rex", 200, AUTHENTICATED_PAGE CODE_FORM);
    assert_int_equal(visit->step->request.body.len, strlen("challenge=123456"));
    reply(visit, 200, "<form method=post action=/login><input name=pet></form>");
    exchange(visit, "POST /login pet=Rex", 200,
             "<p>Stay signed in?<form method=post action=/kmsi><button name=no>No</button>"
             "<button name=stay value=1>Yes</button></form>");
    land_authenticated(visit, "POST /kmsi stay=1");
}

static void guesses_no_code_and_sends_none_twice(void **state)
{
    struct visit *visit = *state;
    post_after_redirect(visit);
    reply(visit, 200, CODE_FORM);
    assert_ended(visit, LOGIN_FAILED, "--totp-secret");
    visit->identity.login.totp_key = secret_new(S("12345678901234567890"));
    post_after_redirect(visit);
    reply(visit, 200, CODE_FORM);
    reply(visit, 200, CODE_FORM);
    exchange(visit, "GET /", 200, CODE_FORM);
    assert_ended(visit, LOGIN_FAILED, "clock");
}

static void leaves_the_forms_of_the_landing_page_alone(void **state)
{
    struct visit *visit = *state;
    post_after_redirect(visit);
    reply(visit, 302, "/");
    exchange(visit, "GET /", 200,
             "<form method=post action=/coupon><input name=code></form>"
             "<form method=post action=/me><input name=txtFax><input name=rootPath></form>"
             "<form method=post action=/consent><button>Accept</button></form>");
    assert_ended(visit, LOGIN_WORKED, "");
}

static void go_to_provider(struct visit *visit, const char *page)
{
    begin(visit);
    exchange(visit, "GET /", 302, PROVIDER "/idp/sso?SAMLRequest=1");
    exchange(visit, "GET " PROVIDER "/idp/sso?SAMLRequest=1", 200, page);
}

static void indicators_on_through_a_trusted_provider_only(void **state)
{
    struct visit *visit = *state;
    go_to_provider(visit, LOGIN_FORM);
    assert_ended(visit, LOGIN_FAILED, "--trust " PROVIDER);
    trust(visit, PROVIDER);
    go_to_provider(visit, "<form method=post action=?e1><input type=hidden name=storage></form>"
                          "<script>document.forms[0].submit()</script>");
    exchange(visit, "POST " PROVIDER "/idp/sso?e1 storage=", 200, LOGIN_FORM);
    exchange(visit, "POST " PROVIDER "/login " POSTED, 200,
             "<form method=post action=/idp/sso><input type=submit name=no value=Reject>"
             "<input type=submit name=go value=Accept></form>");
    exchange(visit, "POST " PROVIDER "/idp/sso go=Accept", 200, HAND_BACK);
    assert_str_equal(headers_get(&visit->step->request.headers, S("Referer")), PROVIDER "/");
    land_authenticated(visit, "POST /acs SAMLResponse=ok");
}

static void renews_silently_while_the_provider_remembers(void **state)
{
    struct visit *visit = *state;
    trust(visit, PROVIDER);
    go_to_provider(visit, HAND_BACK);
    exchange(visit, "POST /acs SAMLResponse=ok", 303, "/");
    exchange(visit, "GET /", 200, "A page without a logout link");
    assert_ended(visit, LOGIN_WORKED, "");
    assert_true(visit->step->start_is_private);
}

static void a_login_url_at_the_provider_may_have_no_questions(void **state)
{
    struct visit *visit = *state;
    trust(visit, PROVIDER);
    visit->identity.login.url = url_of(PROVIDER "/login");
    begin(visit);
    reply(visit, 302, "/apps");
    reply(visit, 200, "Your applications");
    exchange(visit, "GET /", 302, PROVIDER "/sso");
    reply(visit, 200, HAND_BACK);
    land_authenticated(visit, "POST /acs SAMLResponse=ok");
}

static void no_action_or_redirect_takes_the_password_elsewhere(void **state)
{
    struct visit *visit = *state;
    begin(visit);
    reply(visit, 200,
          "<form method=post>" FIELDS "<button formaction=http://site.example/>Log in</button></form>");
    assert_ended(visit, LOGIN_FAILED, "--trust http://site.example");
    post_after_redirect(visit);
    exchange(visit, "POST /login " POSTED, 308, "/login/");
    exchange(visit, "POST /login/ " POSTED, 307, PROVIDER);
    assert_ended(visit, LOGIN_FAILED, "--trust " PROVIDER);
    visit->identity.login.password_in_url = true;
    begin(visit);
    reply(visit, 200, "<form>" FIELDS "</form>");
    exchange(visit, "GET /?" POSTED, 301, PROVIDER "/?" POSTED);
    assert_ended(visit, LOGIN_FAILED, "--trust " PROVIDER);
}

static void gives_up_on_endless_redirects(void **state)
{
    struct visit *visit = *state;
    begin(visit);
    for (int count = 0; count < 100 && visit->step->outcome == LOGIN_CONTINUES; count++)
        reply(visit, 302, "/login");
    assert_ended(visit, LOGIN_FAILED, "no end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        visit_test(logs_in_after_a_redirect),
        visit_test(finds_the_form_behind_refreshes_links_and_frames),
        visit_test(needs_no_login_where_there_is_a_logout_link),
        visit_test(is_not_fooled_by_a_page_with_both_menus),
        visit_test(sends_a_refused_password_once_a_login_and_thrice_a_run),
        visit_test(compares_with_the_anonymous_where_there_is_no_logout_link),
        visit_test(a_public_start_page_may_stay_as_it_was),
        visit_test(the_start_page_may_be_the_login_page),
        visit_test(falls_back_on_the_earlier_login_page),
        visit_test(with_a_login_url_asks_for_nothing_else_first),
        visit_test(goes_through_name_password_code_and_question),
        visit_test(guesses_no_code_and_sends_none_twice),
        visit_test(leaves_the_forms_of_the_landing_page_alone),
        visit_test(indicators_on_through_a_trusted_provider_only),
        visit_test(renews_silently_while_the_provider_remembers),
        visit_test(a_login_url_at_the_provider_may_have_no_questions),
        visit_test(no_action_or_redirect_takes_the_password_elsewhere),
        visit_test(gives_up_on_endless_redirects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
