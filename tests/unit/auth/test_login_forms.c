/* Which form is chosen, and what is sent for it. The shapes are those of widely used applications. */
#include "auth/totp.h"
#include "visit.h"

#define SEARCH "<form action=/search><input name=q><button>Go</button></form>"
#define NEWSLETTER \
    "<form method=post action=/list><input type=email name=email><button>Anmelden</button></form>"
#define SIGN_UP \
    "<form method=post action=/users><input name=login><input type=email name=email>" \
    "<input type=password name=password><button>Sign up</button></form>"
#define CHANGE_PASSWORD \
    "<form method=post action=/me><input type=password name=old><input type=password name=a>" \
    "<input type=password name=b><button>OK</button></form>"

static const struct {
    const char *page, *request;
} shapes[] = {
    {SEARCH NEWSLETTER SIGN_UP CHANGE_PASSWORD LOGIN_FORM, "POST /login " POSTED},
    {"<form id=loginform action=/wp-login.php method=post><input name=log><input type=password name=pwd>"
     "<button type=button>Show</button><input type=checkbox name=rememberme value=forever>"
     "<input type=submit name=wp-submit value='Log In'><input type=hidden name=testcookie value=1></form>",
     "POST /wp-login.php log=alice&pwd=open+sesame&wp-submit=Log+In&testcookie=1"},
    {"<form action='./ucp.php?mode=login' method=post>" FIELDS "<input type=hidden name=sid value=7>"
     "<input type=submit name=login value=Login></form>",
     "POST /ucp.php?mode=login " POSTED "&sid=7&login=Login"},
    {"<form action=/user/login method=post><input name=name><input type=password name=pass><input name=url>"
     "<input type=submit name=op value='Se connecter'></form>",
     "POST /user/login name=alice&pass=open+sesame&url=&op=Se+connecter"},
    {"<form action=/users method=post id=new_new_user><input name='new_user[username]'>"
     "<input type=password name='new_user[password]'><input type=submit value=Register></form>"
     "<form action=/users/sign_in method=post id=new_user><input name='user[login]'>"
     "<input type=password name='user[password]'><input type=hidden name='user[remember]' value=0></form>",
     "POST /users/sign_in user%5Blogin%5D=alice&user%5Bpassword%5D=open+sesame&user%5Bremember%5D=0"},
    {"<form method=post action='/?_task=login'><input name=_user><input type=password name=_pass>"
     "<input name=_host value=imap><button>Login</button></form>",
     "POST /?_task=login _user=alice&_pass=open+sesame&_host=imap"},
    {"<form method=post action=/adfs/ls/><input type=email name=UserName><input type=password name=Password>"
     "<input type=hidden name=AuthMethod value=Forms></form><form method=post id=options>"
     "<input type=hidden name=AuthMethod></form>",
     "POST /adfs/ls/ UserName=alice&Password=open+sesame&AuthMethod=Forms"},
    /* One form around the whole page. */
    {"<form method=post><input name=find><input type=submit name=go value=Go><input name=t1>"
     "<input type=password name=t2><input type=submit name=in value='Log in'><input type=password name=t3>"
     "<input type=password name=t4><input type=submit name=up value=Register></form>",
     "POST / find=&t1=alice&t2=open+sesame&in=Log+in&t3=&t4="},
    {"<form method=post><input name=q><input type=submit name=go value=Go><h2>Returning customers</h2>" FIELDS
     "<input type=button name=in value='Sign in'><h2>New here?</h2><input name=n><input type=password name=a>"
     "<input type=password name=b><input type=submit name=up value=OK><input type=hidden "
     "name=__EVENTTARGET></form>",
     "POST / q=&" POSTED "&n=&a=&b=&__EVENTTARGET=in"},
    {"<form method=post><input name=n><input type=password name=a><input type=password name=b>"
     "<input type=image name=btnCreate>" FIELDS "<input type=image name=btnLogin></form>",
     "POST / n=&a=&b=&" POSTED "&btnLogin.x=1&btnLogin.y=1"},
    {"<form method=post><h2>Log in</h2>" FIELDS
     "<h2>News</h2><input name=mail><button name=s>Subscribe</button></form>",
     "POST / " POSTED "&mail="},
    {"<form method=post>" FIELDS "<button name=up>Register</button><button name=in>Log in</button></form>",
     "POST / " POSTED "&in="},
    /* A login stays one under a heading about something else. */
    {"<title>How to install</title><h2>Create a site today</h2>" LOGIN_FORM, "POST /login " POSTED},
    {"<h1>Package registry</h1><form method=post>" FIELDS "<button>Go</button></form>", "POST / " POSTED},
    {"<title>Sign up</title><h2>Already registered?</h2><form method=post>" FIELDS "</form>",
     "POST / " POSTED},
    /* A hint stands in for the password field until that has the focus. */
    {"<form method=post><input name=user><input type=password name=pass style=display:none>"
     "<input name=pass_hint value=Password></form>",
     "POST / " POSTED "&pass_hint=Password"},
    {"<form method=post><input name=user><input name=login_password_text><input type=password "
     "name=pass></form>",
     "POST / user=alice&login_password_text=&pass=open+sesame"},
    {"<form method=post><input name=user><input name=pass><button>Sign in</button></form>", "POST / " POSTED},
    /* No password goes into an address. */
    {"<form method=get>" FIELDS "</form>", "POST / " POSTED},
    {"<form method=post>" FIELDS "<button formmethod=get>OK</button></form>", "POST / " POSTED},
    /* Honeypots, and decoys for password managers. */
    {"<form method=post><input name=username style='display:none'><input type=password name=decoy hidden>"
     "<input name=login><input name=email><input type=password name=pass></form>",
     "POST / username=&decoy=&login=alice&email=&pass=open+sesame"},
    {"<form method=post><input name=email><div style='position:absolute;left:-9999px'><div></div>"
     "<input name=username><input type=password name=decoy></div><input type=password name=pass></form>",
     "POST / email=alice&username=&decoy=&pass=open+sesame"},
    /* A script shows the password field once the name is typed. */
    {"<form method=post><input name=user><div hidden><input type=password name=pass></div></form>",
     "POST / " POSTED},
    {"<form>" FIELDS "<button formmethod=POST>OK</button></form>", "POST / " POSTED},
    {"<form method=post accept-charset='none iso-8859-1'>" FIELDS "<input type=hidden name=x value=é></form>",
     "POST / " POSTED "&x=%E9"},
    {"<form method=post><input name=domain><input name=f1><input type=password name=f2>"
     "<button>ログイン</button></form>",
     "POST / domain=&f1=alice&f2=open+sesame"},
    {"<form method=post><input type=password name=pass></form>", "POST / pass=open+sesame"},
    {"<form action='/in?old'>" FIELDS "</form>", "POST /in?old " POSTED},
    {"<form method=post>" FIELDS "<input type=image name=go src=go.png></form>",
     "POST / " POSTED "&go.x=1&go.y=1"},
    {"<form method=post>" FIELDS "<button formaction=/in name=b value=1>OK</button></form>",
     "POST /in " POSTED "&b=1"},
    {"<meta charset=iso-8859-1><form method=post>" FIELDS
     "<input type=hidden name=x value='&eacute;\n'></form>",
     "POST / " POSTED "&x=%E9%0D%0A"},
    {SEARCH "<form method=post action=/login><input name=identifier><button>Next</button></form>",
     "POST /login identifier=alice"},
};

static void posts_what_a_browser_would(void **state)
{
    struct visit *visit = *state;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        visit->memory.refusals = 0;
        begin(visit);
        reply(visit, 200, shapes[i].page);
        assert_string_equal(next_request(visit), shapes[i].request);
    }
}

static void submits_no_other_form(void **state)
{
    static const char *const pages[] = {
        SEARCH,
        NEWSLETTER,
        SIGN_UP,
        CHANGE_PASSWORD,
        /* Each of these gives itself away by one sign alone. */
        "<h1>Create your <b>account</b></h1><form method=post>" FIELDS "<button>Continue</button></form>",
        "<title>Installation</title><form method=post>" FIELDS "<button>Next</button></form>",
        "<form method=post><fieldset><legend>РЕГИСТРАЦИЯ</legend>" FIELDS "</fieldset></form>",
        "<h2>Reset your password</h2><form method=post><input type=password name=pass></form>",
        "<form method=post action=/install.php>" FIELDS "</form>",
        "<form method=post>" FIELDS "<button disabled>Sign up</button></form>",
        "<form method=post>" FIELDS "<button type=button>Install</button></form>",
        "<form method=post>" FIELDS "<button>Join</button><button type=button>Log in</button></form>",
        "<form method=post>" FIELDS "<input type=submit id=sign-up-button value=Avanti></form>",
        "<form method=post><label>First name</label><input name=f1>" FIELDS "</form>",
        "<form method=post>" FIELDS "<input name=db_host></form>",
        "<form method=post>" FIELDS "<input name=f1><input type=checkbox name=c> I agree to the terms</form>",
        "<form method=post>" FIELDS "<input type=password name=p2><button>Anmelden</button></form>",
        "<form method=post><input name=user><input type=password name=p autocomplete=new-password></form>",
        "<form method=post><input name=user><input name=pass></form>",
        "<h1>Forgot your password?</h1><form method=post action=/login><input name=username></form>",
        "<form method=post action=/login/forgot><input name=username><button>Send</button></form>",
        "<form method=post action=/course><input type=hidden name=id "
        "value=3><button>Anmelden</button></form>",
        "<form method=post action=/orders><input type=hidden "
        "name=i></form><script>forms[0].submit()</script>",
    };
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        begin(*state);
        reply(*state, 200, pages[i]);
        assert_ended(*state, LOGIN_NOT_FOUND, "--login-url");
    }
}

static void sends_multipart_and_says_where_from(void **state)
{
    struct visit *visit = *state;
    begin(visit);
    reply(visit, 200,
          "<form method=post enctype=multipart/form-data><input type=password name='a\"b'></form>");
    const struct request *request = &visit->step->request;
    str boundary = headers_get(&request->headers, S("Content-Type"));
    assert_true(str_take(&boundary, S("multipart/form-data; boundary=")));
    assert_str_equal(request->body,
                     arena_printf(test_arena(),
                                  "--%.*s\r\nContent-Disposition: form-data; name=\"a%%22b\"\r\n\r\n"
                                  "open sesame\r\n--%.*s--\r\n",
                                  STR_ARG(boundary), STR_ARG(boundary)));
    assert_str_equal(headers_get(&request->headers, S("Origin")), SITE);
    assert_str_equal(headers_get(&request->headers, S("Referer")), SITE "/");
}

static void options_choose_and_change_the_form(void **state)
{
    struct visit *visit = *state;
    struct login_settings *settings = &visit->identity.login;
    settings->form = S("second");
    give_field(visit, "user", "bob");
    give_field(visit, "terms", "a&b");
    VEC_PUSH_IN(test_arena(), &settings->removed_fields, S("drop"));
    VEC_PUSH_IN(test_arena(), &settings->headers, (struct secret_field){S("referer"), secret_new(S("mine"))});
    begin(visit);
    reply(visit, 200,
          LOGIN_FORM "<form method=post name=second>" FIELDS "<input type=hidden name=drop></form>");
    assert_string_equal(next_request(visit), "POST / user=bob&pass=open+sesame&terms=a%26b");
    assert_str_equal(headers_get(&visit->step->request.headers, S("Referer")), "mine");
    begin(visit);
    reply(visit, 200, LOGIN_FORM);
    assert_ended(visit, LOGIN_FAILED, "--login-form");
}

static void leaves_scripted_forms_to_the_browser(void **state)
{
    static const char *const pages[] = {
        "<div>" FIELDS "</div>",
        "<form><input id=user><input type=password id=pass></form>",
        "<form action='javascript:go()'>" FIELDS "</form>",
    };
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        begin(*state);
        reply(*state, 200, pages[i]);
        assert_ended(*state, LOGIN_FAILED, "--browser");
    }
}

static void makes_the_codes_of_rfc_6238_and_none_twice(void **state)
{
    (void)state;
    str key = S("12345678901234567890");
    uint64_t last_period = 0;
    assert_string_equal(totp_next(key, (struct totp_format){0}, 59, &last_period).digits, "287082");
    struct totp_format long_code = {TOTP_SHA256, 8, 30};
    assert_string_equal(
        totp_next(S("12345678901234567890123456789012"), long_code, 59, &(uint64_t){0}).digits, "46119246");
    struct totp first = totp_next(key, (struct totp_format){0}, 1111111109, &last_period),
                second = totp_next(key, (struct totp_format){0}, 1111111109, &last_period);
    assert_string_equal(first.digits, "081804");
    assert_string_equal(second.digits, "050471");
    assert_true(first.wait == 0 && second.wait == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        visit_test(posts_what_a_browser_would),
        visit_test(submits_no_other_form),
        visit_test(sends_multipart_and_says_where_from),
        visit_test(options_choose_and_change_the_form),
        visit_test(leaves_scripted_forms_to_the_browser),
        cmocka_unit_test(makes_the_codes_of_rfc_6238_and_none_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
