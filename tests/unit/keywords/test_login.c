#include "keywords/login.h"
#include "support/testing.h"
#include "support/url_of.h"

static void assert_urls_mean(enum meaning meaning, const char *targets)
{
    for (str rest = str_of(targets), target; (target = str_next_word(&rest)).len;) {
        struct url url = url_of(arena_printf(test_arena(), "https://example.org%.*s", STR_ARG(target)));
        if (url_means_logout(&url) != (meaning == MEANS_LOGOUT) ||
            url_means_login(&url) != (meaning == MEANS_LOGIN))
            fail_msg("%s means %d", url.href.ptr, url_meaning(&url));
    }
}

static void assert_labels_mean(enum meaning meaning, const char *labels)
{
    for (str rest = str_of(labels); rest.len;) {
        str label = str_next(&rest, ',');
        if (label_means_logout(label) != (meaning == MEANS_LOGOUT) ||
            label_means_login(label) != (meaning == MEANS_LOGIN))
            fail_msg("'%.*s' means %d", STR_ARG(label), label_meaning(label));
    }
}

static void knows_logout_urls(void **state)
{
    (void)state;
    assert_urls_mean(
        MEANS_LOGOUT,
        "/logout /logout/ /logout.php /users/sign_out /Account/LogOff /log-out /user_logout "
        "/wiki/Special:UserLogout /index.php?title=Special%3AUserLogout&returnto=Main "
        "/wiki/Spezial:Abmelden /wp-login.php?action=logout&_wpnonce=1 /ucp.php?mode=logout&sid=1 "
        "/?logout=1 /?logout /doku.php?id=start&do=logout /?q=user/logout /?_task=logout "
        "/login/logout.php?sesskey=1 /logout.action /logout;jsessionid=1 /secure/Logout!default.jspa "
        "/index.php?task=user.logout /Shibboleth.sso/Logout /j_spring_security_logout "
        "/connect/endsession /index.php?/logout /déconnexion /cerrar-sesion /выйти /%6Cogout");
}

static void knows_login_urls(void **state)
{
    (void)state;
    assert_urls_mean(
        MEANS_LOGIN,
        "/login /login.html /users/sign_in /wp-login.php?redirect_to=/logout /ucp.php?mode=login "
        "/login/index.php /Account/SignIn.aspx /dologin.action /doku.php?do=login /?_task=login "
        "/index.php?title=Special:UserLogin&returnto=Special:UserLogout /cas/login?service=x "
        "/connexion /?login=1");
}

static void leaves_other_urls_alone(void **state)
{
    (void)state;
    assert_urls_mean(MEANS_NOTHING,
                     "/ /docs/logout-howto /catalogoutline /blog/how-to-logout /img/logout.png /js/login.js "
                     "/search?q=logout /index.php?title=Logout /?next=/logout /?logout=0 /users?login=alice "
                     "/auth/login/LoginContext.html /logs /sign /user /useruser /designing /?a=&=&");
}

static void knows_labels(void **state)
{
    (void)state;
    assert_labels_mean(MEANS_LOGOUT,
                       "Log out,LOGOUT,Sign\u00A0out »,Abmelden (alice),Logout [ alice ],[Log off],"
                       "Se déconnecter,DÉCONNEXION,Cerrar sesion,Выйти,ログアウト,退出,로그아웃,"
                       "ÇIKIŞ YAP,Đăng xuất,🚪 Log out");
    assert_labels_mean(MEANS_LOGIN,
                       "Log in,Sign In,Member login,Log in / Register,Register | Login,"
                       "Log in or sign up,Anmelden,S’identifier,Iniciar sesión,Войти,ログイン,登录");
    assert_labels_mean(MEANS_NOTHING, ",(,Home,How to log out,Logout and sessions,Login problems,Sign up,"
                                      "Login / logout,Log,Blog out,退出策略,\xFF\xFE\xFD\xFC");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_logout_urls),
        cmocka_unit_test(knows_login_urls),
        cmocka_unit_test(leaves_other_urls_alone),
        cmocka_unit_test(knows_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
