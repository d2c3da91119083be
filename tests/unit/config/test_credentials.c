#include "config/loading.h"

static void a_password_comes_from_each_source(void **state)
{
    (void)state;
    setenv("HALLPASS_PASSWORD", "from the variable", true);
    LOAD("a.test", "-u", "CORP\\alice");
    assert_secret_equal(identity_at("https://a.test/")->password, "from the variable");
    assert_null(getenv("HALLPASS_PASSWORD"));
    write_file("secret", "\xEF\xBB\xBF with spaces \r\nnotes\r\n");
    LOAD("a.test", "-u", "alice", "--password-file", "secret");
    assert_secret_equal(identity_at("https://a.test/")->password, " with spaces ");
    LOAD("a.test", "-u", "alice", "--password-command", "echo a:b");
    assert_secret_equal(loaded->settings.auth.rules.items[0].password, "a:b");
    assert_refused("--password-command: the command failed", "a.test", "-u", "alice", "--password-command",
                   "false");
    assert_refused("keep one", "a.test", "-u", "alice", "--password-file", "secret", "--password-env",
                   "HOME");
}

static void credentials_cover_only_what_is_named(void **state)
{
    (void)state;
    LOAD("http://al%40ice:p%2Fw@a.test/", "--trust", "*.corp.test", "--login-url", "sso.test/in", "--host",
         "b.test");
    assert_str_equal(identity_at("https://a.test/")->user, "al@ice");
    assert_secret_equal(identity_at("https://x.corp.test/")->password, "p/w");
    assert_non_null(identity_at("https://sso.test/"));
    assert_null(identity_at("https://corp.test/"));
    assert_null(identity_at("https://b.test/"));
}

static void differing_userinfo_stays_with_its_origin(void **state)
{
    (void)state;
    LOAD("https://alice:one@a.test/", "https://bob:two@b.test/");
    assert_secret_equal(identity_at("https://a.test/")->password, "one");
    assert_secret_equal(identity_at("https://b.test/")->password, "two");
}

static void a_list_of_several_domains_gets_nothing_by_itself(void **state)
{
    (void)state;
    write_file("near", "a.example.org\nb.example.org\n");
    LOAD("-i", "near", "-u", "a:b");
    assert_non_null(identity_at("https://b.example.org/"));
    write_file("far", "a.example.org\nexample.com\n");
    assert_refused("--trust", "-i", "far", "-u", "a:b");
    LOAD("-i", "far", "--bearer", "token");
    assert_null(identity_at("https://a.example.org/"));
    assert_false(LOAD("-i", "far", "-H", "Accept-Language: de")->has_credentials);
    assert_non_null(identity_at("https://example.com/"));
}

static void a_site_takes_no_secret_that_would_not_reach_it_anyway(void **state)
{
    (void)state;
    write_file("c.yaml",
               "urls: [a.test, b.test]\nuser: top:one\nheader: {X-Key: two}\nsession-timeout: 5\nsites:\n"
               "- {origin: a.test, user: 'own:three', login-url: d.test/in}\n"
               "- {origin: b.test, login-form: entry}\n"
               "- {origin: c.test, login-form: entry}\n"
               "- {origin: d.test, bearer: four}\n");
    LOAD("-c", "c.yaml");
    const struct identity *own = identity_at("https://a.test/");
    assert_secret_equal(own->password, "three");
    assert_int_equal(own->headers.count, 0);
    assert_true(own->login.session_timeout == 5);
    assert_secret_equal(identity_at("https://b.test/")->password, "one");
    assert_null(identity_at("https://c.test/")->password);
    assert_secret_equal(identity_at("https://d.test/")->bearer, "four");
}

static void a_client_secret_answers_no_challenge(void **state)
{
    (void)state;
    assert_int_equal(
        LOAD("a.test", "-u", "id:secret", "--oauth2-token-url", "b.test/token")->auth.rules.count, 0);
    assert_null(identity_at("https://b.test/"));
}

static void a_totp_key_is_decoded(void **state)
{
    (void)state;
    LOAD("a.test", "-u", "a:b", "--totp-secret", "mzxw 6ytb OI======");
    assert_secret_equal(identity_at("https://a.test/")->login.totp_key, "foobar");
}

static void netrc_gives_machines_their_logins_and_never_the_default(void **state)
{
    (void)state;
    write_file(".netrc",
               "# mine\nmacdef init\nmachine c.test\n\nmachine A.test login alice password \"a "
               "\\\"b\"\nmachine other.test login o password p\ndefault login any password thing\n");
    LOAD("ftp://a.test/", "c.test", "--netrc");
    assert_secret_equal(identity_at("ftp://a.test/")->password, "a \"b");
    assert_int_equal(identity_at("ftp://a.test/")->location.line, 5);
    assert_null(identity_at("https://c.test/"));
    assert_int_equal(loaded->settings.auth.rules.count, 1);
}

static void assert_only_cookie(const char *name, const char *value)
{
    const struct identity *identity = identity_at("https://www.a.test/");
    assert_int_equal(identity->cookies.count, 1);
    assert_str_equal(identity->cookies.items[0].name, name);
    assert_secret_equal(identity->cookies.items[0].value, value);
}

static void live_cookies_for_the_site_are_imported(void **state)
{
    (void)state;
    write_file("jar", "#HttpOnly_.a.test\tTRUE\t/\tTRUE\t0\tsid\t\r\nwww.a.test\tFALSE\t/"
                      "\tFALSE\t5\told\t1\r\nb.test FALSE / FALSE 0 foreign 1\r\n");
    LOAD("www.a.test", "--cookies", "jar");
    assert_only_cookie("sid", "");
    write_file("jar", "{\"cookies\": [{\"name\": \"sid\", \"value\": \"v\", \"domain\": \".a.test\", "
                      "\"expires\": -1}, {\"name\": \"parent\", \"value\": \"v\", \"domain\": \"a.test\"}]}");
    LOAD("www.a.test", "--cookies", "jar");
    assert_only_cookie("sid", "v");
    write_file("jar",
               "[{\"name\": \"old\", \"value\": \"v\", \"domain\": \".a.test\", \"expires\": \"5.5\"}]");
    LOAD("www.a.test", "--cookies", "jar");
    assert_int_equal(identity_at("https://www.a.test/")->cookies.count, 0);
    write_file("jar", "\nsid=1\n");
    assert_refused("jar:2:", "www.a.test", "--cookies", "jar");
    write_file("jar", "[\n{\"value\": \"hunter2");
    assert_refused("jar:2: bad JSON", "www.a.test", "--cookies", "jar");
    assert_null(strstr(refusal(WORDS("www.a.test", "--cookies", "jar")), "hunter2"));
}

static void each_browsers_copied_request_means_the_same(void **state)
{
    (void)state;
    static const char *const copies[] = {
        "curl 'https://www.a.test/?a=1&b' \\\n  -H 'accept-encoding: br' -H 'if-none-match: 1' \\\n  -b "
        "'sid=50%' -H $'x-team: \\x22it\\'s\\u0022' -H 'user-agent: Fox'",
        "curl 'https://www.a.test/?a=1&b' \\\n-X 'GET' \\\n-H 'Cookie: sid=50%' -H 'Host: www.a.test' -H "
        "'X-Team: \"it'\\''s\"' -A Fox --compressed ;\ncurl 'https://b.test/'",
        "curl ^\"https://www.a.test/?a=1^&b^\" ^\r\n  -b ^\"sid=50^%^\" ^\r\n  -H ^\"x-team: "
        "^\\^\"it's^\\^\"^\" -H ^\"user-agent: Fox^\"",
    };
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        write_file("copy", copies[i]);
        const struct settings *settings = LOAD("--from-curl", "copy");
        assert_str_equal(settings->scope.roots.items[0].url.href, "https://www.a.test/?a=1&b");
        assert_string_equal(settings->network.user_agent, "Fox");
        assert_only_cookie("sid", "50%");
        assert_int_equal(identity_at("https://www.a.test/")->headers.count, 1);
        assert_secret_equal(identity_at("https://www.a.test/")->headers.items[0].value, "\"it's\"");
    }
    assert_refused("copied from https://www.a.test", "b.test", "--from-curl", "copy");
}

static void an_ordinary_header_is_not_masked(void **state)
{
    (void)state;
    LOAD("a.test", "-H", "Referer: https://a.test/", "-H", "Authorization: Token 0123456789");
    struct buf shown = {0};
    secrets_mask(&shown, S("https://a.test/?0123456789"));
    assert_string_equal(buf_cstr(&shown), "https://a.test/?***");
    buf_release(&shown);
}

static void the_proxy_option_wins_over_the_environment(void **state)
{
    (void)state;
    setenv("https_proxy", "me:p%40ss@p.test:3128", true);
    setenv("NO_PROXY", "a.test, .b.test", true);
    const struct proxy_rule *rule = LOAD("a.test")->auth.proxies.items;
    assert_string_equal(rule->address, "http://p.test:3128");
    assert_secret_equal(rule->login.password, "p@ss");
    assert_str_equal(rule->exceptions.items[1], ".b.test");
    rule = LOAD("a.test", "--proxy", "SOCKS5://[::1]", "--proxy-user", "carol:x")->auth.proxies.items;
    assert_string_equal(rule->address, "socks5://[::1]:1080");
    assert_str_equal(rule->login.user, "carol");
    assert_int_equal(rule->exceptions.count, 0);
    assert_false(loaded->settings.has_credentials);
    assert_int_equal(LOAD("a.test", "--proxy", "")->auth.proxies.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOADING_TEST(a_password_comes_from_each_source),
        LOADING_TEST(credentials_cover_only_what_is_named),
        LOADING_TEST(differing_userinfo_stays_with_its_origin),
        LOADING_TEST(a_list_of_several_domains_gets_nothing_by_itself),
        LOADING_TEST(a_site_takes_no_secret_that_would_not_reach_it_anyway),
        LOADING_TEST(a_client_secret_answers_no_challenge),
        LOADING_TEST(a_totp_key_is_decoded),
        LOADING_TEST(netrc_gives_machines_their_logins_and_never_the_default),
        LOADING_TEST(live_cookies_for_the_site_are_imported),
        LOADING_TEST(each_browsers_copied_request_means_the_same),
        LOADING_TEST(an_ordinary_header_is_not_masked),
        LOADING_TEST(the_proxy_option_wins_over_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
