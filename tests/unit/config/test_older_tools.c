#include "config/loading.h"

static bool rdf_matches(const char *lines, const char *url)
{
    write_file("site.rdf", lines);
    const struct settings *settings = LOAD("a.test", "--rdf", "site.rdf");
    return matches(settings->auth.rules.count ? settings->auth.rules.items[0].url_pattern
                                              : filter_named("include")->patterns.items[0].regex,
                   url);
}

static void an_rdf_scope_pattern_is_open_at_its_right_end_only(void **state)
{
    (void)state;
    assert_true(rdf_matches("include A.test:80/d?x*y", "http://a.test/d?x=1y2"));
    assert_false(rdf_matches("include a.test/", "http://b.test/?http://a.test/"));
    assert_false(rdf_matches("include a.test/", "https://a.test/"));
    assert_true(rdf_matches("include *.PDF", "https://a.test/b.PDF"));
    assert_true(rdf_matches("include a.test/\xC3\xA9", "http://a.test/%C3%A9"));
    assert_true(rdf_matches("regexp perl\ninclude //[\\w-.]+/[.-\\d]\\p{Alpha}$", "http://a-b.test/-x"));
}

static void an_rdf_auth_pattern_matches_the_whole_host(void **state)
{
    (void)state;
    assert_true(rdf_matches("auth http://*.a.test * u:p", "http://x.y.a.test/z"));
    assert_false(rdf_matches("auth http://*.a.test/ * u:p", "http://b.test/x.a.test/"));
    assert_false(rdf_matches("auth http://a.test * u:p", "http://a.test.b.test/"));
    assert_false(rdf_matches("auth http://a.test:81 * u:p", "http://a.test:8181/"));
    assert_false(rdf_matches("auth *.a.test/* * u:p", "http://b.test/x.a.test/"));
    assert_true(rdf_matches("regexp perl\nauth http://a\\.test * u:p", "http://a.test/x"));
    assert_false(rdf_matches("regexp perl\nauth http://a\\.test * u:p", "http://a.test.b.test/x"));
}

static void rdf_commands_set_the_options_that_are_not_given(void **state)
{
    (void)state;
    write_file(
        "site.rdf",
        "START a.test\nlevel 3\nlevel inf\nsize 2M\nagent Old #7\nproxy p.test *.gif\nconfig more.rdf\n");
    write_file("more.rdf", "auth a.test R* u:p w #1\n");
    const struct settings *settings = LOAD("--rdf", "site.rdf", "--quota", "5");
    assert_str_equal(settings->scope.roots.items[0].url.href, "http://a.test/");
    assert_null(filter_named("level"));
    assert_null(filter_named("default scope"));
    assert_int_equal(settings->network.quota, 5);
    assert_int_equal(settings->output.layout, LAYOUT_SIMPLE);
    assert_string_equal(settings->network.user_agent, "Old #7");
    assert_string_equal(settings->auth.proxies.items[0].address, "http://p.test:8080");
    assert_secret_equal(settings->auth.rules.items[0].password, "u:p w #1");
    assert_true(settings->has_credentials);
    write_file("more.rdf", "\nconfig ./site.rdf\n");
    assert_refused("more.rdf:2: config: ./site.rdf includes itself", "--rdf", "site.rdf");
}

static void a_nutch_conf_folder_is_read_whole(void **state)
{
    (void)state;
    write_file("conf/regex-urlfilter.txt", ">A.test\n-x\n<\n +indented\n+.");
    write_file("conf/httpclient-auth.xml",
               "<auth-configuration><credentials username='u' password='p'>\n<authscope host='A.test' "
               "port='81' scheme='NTLM' realm='D'/><default/></credentials></auth-configuration>");
    write_file("conf/nutch-site.xml",
               "\n<?xml version='1.0'?><configuration><property><name>http.timeout</name><value> 1500 "
               "</value></property></configuration>");
    const struct settings *settings = LOAD("a.test", "--nutch-conf", "conf");
    assert_true(settings->network.timeout == 1.5);
    const struct filter *filter = filter_named("regex-urlfilter");
    assert_int_equal(filter->patterns.count, 2);
    assert_str_equal(filter->patterns.items[0].host, "a.test");
    assert_int_equal(filter->patterns.items[1].host.len, 0);
    const struct password_rule *rules = settings->auth.rules.items;
    assert_str_equal(rules[0].host, "a.test");
    assert_int_equal(rules[0].port, 81);
    assert_int_equal(rules[0].schemes, AUTH_NTLM);
    assert_int_equal(rules[0].location.line, 2);
    assert_int_equal(rules[1].style, RULE_NUTCH_DEFAULT);
    write_file("conf/regex-urlfilter.txt", "");
    assert_refused("regex-urlfilter.txt:1: no rule", "a.test", "--nutch-conf", "conf");
}

static void a_nutch_form_without_an_id_is_posted_directly(void **state)
{
    (void)state;
    write_file("auth.xml",
               "<auth-configuration><credentials authMethod='formAuth' loginUrl='https://sso.test/in' "
               "origin='https://a.test'><loginPostData><field name='u' value='a&amp;b'/><field name='p' "
               "value='c d'/></loginPostData></credentials></auth-configuration>");
    LOAD("a.test", "--nutch-auth", "auth.xml", "--logged-out-text", "bye");
    const struct identity *identity = identity_at("https://a.test/");
    assert_secret_equal(identity->login.data, "u=a%26b&p=c+d");
    assert_true(matches(identity->login.logged_out_text, "goodbye"));
    assert_ptr_equal(identity_at("https://sso.test/"), identity);
}

static void a_mistyped_nutch_attribute_cannot_widen_a_scope(void **state)
{
    (void)state;
    write_file("auth.xml", "<auth-configuration><credentials username='u' password='p'>\n<default "
                           "relm='x'/></credentials></auth-configuration>");
    assert_refused("auth.xml:2: <default> has no attribute 'relm'; did you mean 'realm'?", "a.test",
                   "--nutch-auth", "auth.xml");
}

static void options_apply_on_top_of_a_harvest_chain(void **state)
{
    (void)state;
    write_file("reap.conf",
               "NoIms\n<RootNode>\nUrl: a.test/x/, a.test/y/\n<Prefilters>\nVisited, NeverUp, Depth 2\n# "
               "</Prefilters>\nHostList a.test\nHostList: b.test\nRobotsTxt\n<URLregex>\nDeny "
               ":\\d{2,3}\n</URLregex>\n</Prefilters>\n</RootNode>\n");
    const struct settings *settings =
        LOAD("--harvest", "reap.conf", "--no-robots", "--depth", "5", "--host", "c.test");
    assert_true(settings->network.no_conditional);
    assert_int_not_equal(settings->scope.roots.items[0].chain, settings->scope.roots.items[1].chain);
    assert_null(filter_named("RobotsTxt"));
    assert_null(filter_named("Depth"));
    assert_int_equal(filter_named("--depth")->number, 5);
    assert_int_equal(filter_named("NeverUp")->location.line, 5);
    assert_int_equal(filter_named("HostList")->origins.count, 3);
    assert_string_equal(filter_named("URLregex")->patterns.items[0].text, ":\\d{2,3}");
}

static void a_root_node_has_a_limit_on_prefilters(void **state)
{
    (void)state;
    const char *filters = "";
    for (int i = 0; i < 101; i++)
        filters = arena_printf(test_arena(), "%sDepth 2\n", filters);
    write_file("h",
               arena_printf(test_arena(), "<RootNode>\n<Prefilters>\n%s</Prefilters></RootNode>", filters));
    assert_refused("h:103: over the limit of 100 prefilters", "--harvest", "h");
}

static void faults_in_a_harvest_file_are_located(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n<RootNode>\nUrl a.test\n", "h:2: <RootNode> is never closed"},
        {"<RootNode>\nUrl a.test\nDepth 2\n</RootNode>", "h:3: Depth belongs inside <Prefilters>"},
        {"<RootNode>\n<Prefilters>\nDeph 2</Prefilters></RootNode>", "did you mean 'Depth'?"},
        {"<RootNode>\n<Url |ls>\n</RootNode>", "h:2: <Url |...> would run a program"},
        {"<RootNode h>", "h:1: 'RootNode' is no part of a RootNode"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("h", cases[i][0]);
        assert_refused(cases[i][1], "--harvest", "h");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOADING_TEST(an_rdf_scope_pattern_is_open_at_its_right_end_only),
        LOADING_TEST(an_rdf_auth_pattern_matches_the_whole_host),
        LOADING_TEST(rdf_commands_set_the_options_that_are_not_given),
        LOADING_TEST(a_nutch_conf_folder_is_read_whole),
        LOADING_TEST(a_nutch_form_without_an_id_is_posted_directly),
        LOADING_TEST(a_mistyped_nutch_attribute_cannot_widen_a_scope),
        LOADING_TEST(options_apply_on_top_of_a_harvest_chain),
        LOADING_TEST(a_root_node_has_a_limit_on_prefilters),
        LOADING_TEST(faults_in_a_harvest_file_are_located),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
