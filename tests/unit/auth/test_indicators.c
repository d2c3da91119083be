#include "visit.h"

static unsigned indicators_with(const struct login_settings *settings, int status, const char *text)
{
    struct url url = url_of(SITE "/a/page");
    struct answer answer = answer_at(&url, status, text);
    return indicators_of(settings, &answer);
}

static void reads_answers(void **state)
{
    (void)state;
    static const struct {
        int status;
        unsigned indicators;
        const char *text;
    } cases[] = {
        {200, 0, "<a href=/docs/logout-howto>How to log out</a><img src=/logout/icon.png>"},
        {200, INDICATOR_LOGOUT_LINK, LOGIN_FORM "<a href=/login>Log in</a>" AUTHENTICATED_PAGE},
        {200, INDICATOR_LOGOUT_LINK, "<a href=/session data-method=delete>Sign out</a>"},
        {200, INDICATOR_LOGOUT_LINK, "<form method=post action=/Account/LogOff></form>"},
        {200, INDICATOR_LOGOUT_LINK, "<form method=post action=/bye><button>Abmelden</button></form>"},
        {403, INDICATOR_LOGIN_LINK, "<a href=/door>Connexion</a>"},
        {200, INDICATOR_LOGIN_FORM, LOGIN_FORM},
        {200, INDICATOR_HAND_OFF, "<meta http-equiv=refresh content='0;url=/login'>"},
        {200, INDICATOR_HAND_OFF,
         "<form method=post action=" PROVIDER "><input type=hidden name=SAMLRequest></form>"},
        {302, 0, "/a/page/"},
        {302, INDICATOR_TO_LOGIN, "/users/sign_in"},
        {302, INDICATOR_TO_LOGIN, PROVIDER "/realms/x/protocol/openid-connect/auth"},
        {302, INDICATOR_TO_LOGIN, "/porte?retour=%2Fa%2Fpage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unsigned indicators = indicators_with(&(struct login_settings){0}, cases[i].status, cases[i].text);
        if (indicators != cases[i].indicators)
            fail_msg("%s shows %u", cases[i].text, indicators);
    }
}

static void heeds_the_users_patterns(void **state)
{
    (void)state;
    struct error error;
    struct regex *pattern = regex_new(S("no[t]ice"), &error);
    assert_int_equal(indicators_with(&(struct login_settings){.logged_out_url = pattern}, 302, "/notice"),
                     INDICATOR_SAID_OUT);
    assert_int_equal(indicators_with(&(struct login_settings){.logged_out_text = pattern}, 200, "notice"),
                     INDICATOR_SAID_OUT);
    struct login_settings settings = {.logged_in_text = pattern};
    assert_int_equal(indicators_with(&settings, 200, "notice"), INDICATOR_SAID_IN);
    assert_int_equal(indicators_with(&settings, 200, "other"), INDICATOR_SAID_OUT);
    assert_int_equal(indicators_with(&settings, 302, "/other"), 0);
    regex_free(pattern);
}

static bool is_login_page(const char *login_page, const char *url)
{
    struct url known = url_of(login_page), asked = url_of(url);
    return indicators_is_login_page(&known, &asked);
}

static void knows_the_login_page_again(void **state)
{
    (void)state;
    assert_true(is_login_page(SITE "/door?x=1", SITE "/door;jsessionid=2?expired"));
    assert_true(is_login_page(SITE "/doku.php?id=a&do=login", SITE "/doku.php?id=b&do=login"));
    assert_true(is_login_page(SITE "/index.php?p=7&next=a", SITE "/index.php?p=7"));
    assert_false(is_login_page(SITE "/doku.php?id=a&do=login", SITE "/doku.php?id=a"));
    assert_false(is_login_page(SITE "/index.php?p=7", SITE "/index.php?p=8"));
    assert_false(is_login_page(SITE "/login", PROVIDER "/login"));
}

static void gives_one_verdict(void **state)
{
    (void)state;
    assert_int_equal(login_verdict(401, INDICATOR_LOGOUT_LINK), VERDICT_LOGIN_REQUIRED);
    assert_int_equal(login_verdict(302, INDICATOR_TO_LOGIN), VERDICT_LOGIN_REQUIRED);
    assert_int_equal(login_verdict(200, INDICATOR_LOGOUT_LINK | INDICATOR_SAID_OUT), VERDICT_LOGIN_REQUIRED);
    assert_int_equal(login_verdict(403, 0), VERDICT_FORBIDDEN);
    assert_int_equal(login_verdict(404, 0), VERDICT_NOT_FOUND);
    assert_int_equal(login_verdict(429, 0), VERDICT_UNAVAILABLE);
    assert_int_equal(login_verdict(503, 0), VERDICT_UNAVAILABLE);
    assert_int_equal(login_verdict(410, 0), VERDICT_BAD_REQUEST);
    assert_int_equal(login_verdict(200, INDICATOR_SAID_IN), VERDICT_AUTHENTICATED);
    assert_int_equal(login_verdict(200, INDICATOR_LOGIN_LINK), VERDICT_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_answers),
        cmocka_unit_test(gives_one_verdict),
        cmocka_unit_test(heeds_the_users_patterns),
        cmocka_unit_test(knows_the_login_page_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
