#include "config/loading.h"
#include "config/options.h"

static void a_url_alone_gets_the_defaults(void **state)
{
    (void)state;
    const struct settings *settings = LOAD("wiki.example.org:8443/docs/");
    assert_str_equal(settings->scope.roots.items[0].url.href, "https://wiki.example.org:8443/docs/");
    assert_string_equal(settings->output.dir, "wiki.example.org");
    assert_string_equal(settings->network.user_agent, "hallpass/" HALLPASS_VERSION);
    assert_int_equal(settings->output.formats, FORMAT_MIRROR);
    assert_int_equal(settings->network.connections, 8);
    assert_int_equal(settings->auth.identities.count, 0);
    assert_false(settings->has_credentials);
    assert_true(filter_named("directory rule")->exempts_documents);
}

static void values_are_parsed_in_every_spelling(void **state)
{
    (void)state;
    const struct settings *settings =
        LOAD("--max-size=1.5k", "a.test", "-qoout", "--format", "WACZ, jsonl", "b.test", "--delay", ".25",
             "--layout", "flat", "--scheme", "ftp,gopher");
    assert_int_equal(settings->network.max_size, 1536);
    assert_int_equal(settings->scope.roots.count, 2);
    assert_string_equal(settings->output.dir, "out");
    assert_int_equal(settings->output.formats, FORMAT_WACZ | FORMAT_WARC | FORMAT_JSONL);
    assert_int_equal(settings->output.layout, LAYOUT_FLAT);
    assert_true(settings->network.delay == 0.25);
    assert_int_equal(filter_named("--scheme")->number, 1 << SCHEME_FTP | 1 << SCHEME_GOPHER);
}

static void mistakes_are_named_with_the_way_out(void **state)
{
    (void)state;
    assert_refused("did you mean --connections?", "a.test", "--conections=3");
    assert_refused("did you mean --user?", "a.test", "-user", "alice");
    assert_refused("did you mean 'status'?", "stauts", "out");
    assert_refused("--depth: '0' is not a whole number from 1", "a.test", "--depth", "0");
    assert_refused("--delay: 'nan'", "a.test", "--delay", "nan");
    assert_refused("--quota: '5X'", "a.test", "--quota", "5X");
    assert_refused("--user needs a value", "a.test", "--user", "--depth", "2");
    assert_refused("--header: the value holds a line break", "a.test", "-H", "A: b\r\nC: d");
    assert_refused("--cacert: cannot read absent.pem", "a.test", "--cacert", "absent.pem");
    assert_refused("write https://b.test", "a.test", "--trust", "b.test/login");
    assert_refused("--root belongs to hallpass explain", "a.test", "--root", "a.test");
    assert_refused("needs --job", "a.test", "--state", "postgresql://db/x");
    assert_refused("needs --login-url", "a.test", "--login-data", "a=b");
}

static void no_message_shows_a_secret(void **state)
{
    (void)state;
    assert_null(strstr(refusal(WORDS("a.test", "--usr=alice:hunter2")), "hunter2"));
    assert_null(strstr(refusal(WORDS("https://alice:hunter2/x@a.test/")), "hunter2"));
    assert_null(strstr(refusal(WORDS("a.test", "-H", "hunter2")), "hunter2"));
    assert_null(strstr(refusal(WORDS("a.test", "-u", "alice", "--password-env", "hunter2")), "hunter2"));
    assert_null(strstr(refusal(WORDS("a.test", "--proxy", "ssh://me:hunter2@b.test")), "hunter2"));
}

static void secrets_leave_the_argument_list(void **state)
{
    (void)state;
    LOAD("https://bob:one@a.test/", "-ualice:two", "--bearer=three", "--proxy", "carol:four@p.test");
    assert_string_equal(loaded_argv[1], "https://*******@a.test/");
    assert_string_equal(loaded_argv[2], "-u*********");
    assert_string_equal(loaded_argv[3], "--bearer=*****");
    assert_string_equal(loaded_argv[5], "**********@p.test");
}

static void a_host_limit_takes_the_place_of_the_host_list(void **state)
{
    (void)state;
    LOAD("a.test", "--host-limit", "3", "--host", "b.test", "--assets", "all");
    assert_null(filter_named("default scope"));
    const struct filter *limit = filter_named("--host-limit");
    assert_int_equal(limit->number, 3);
    assert_str_equal(limit->origins.items[0], "https://b.test");
    assert_true(limit->exempt_roles & ROLE_BIT(ROLE_IMAGE));
    assert_false(limit->exempt_roles & ROLE_BIT(ROLE_FRAME));
}

static void explain_knows_a_start_url_from_a_link(void **state)
{
    (void)state;
    LOAD("explain", "a.test/x", "--root", "a.test/x", "-u", "alice");
    assert_int_equal(loaded->subject_role, ROLE_START);
    LOAD("explain", "a.test/y", "--root", "a.test/x", "--as", "asset", "--at-depth", "5");
    assert_int_equal(loaded->subject_role, ROLE_ASSET);
    assert_int_equal(loaded->subject_depth, 5);
}

static void every_reference_lists_every_option(void **state)
{
    (void)state;
    const char *formats[] = {"markdown", "bash", "zsh", "fish"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        LOAD("reference", formats[i]);
        OPTION_EACH (option)
            if (!(option->traits & FILE_ONLY))
                assert_holds(loaded->text.ptr, option->name);
    }
    LOAD("reference", "man");
    assert_holds(loaded->text.ptr, "DOMAIN\\ename");
    LOAD("--help");
    for (str rest = loaded->text, line; str_next_line(&rest, &line);)
        assert_in_range(line.len, 0, 80);
}

static void the_command_line_wins_over_yaml(void **state)
{
    (void)state;
    write_file("etc/base.yaml", "retries: 9\ndepth: 7\n");
    write_file("etc/crawl.yaml", "urls: [a.test]\nconfig: base.yaml\ndepth: 2\noutput: out\nexclude: [a, "
                                 "b]\nallow-up: yes\nformat: [warc, soif]\n");
    const struct settings *settings = LOAD("-c", "etc/crawl.yaml", "--exclude", "c", "--allow-up=false");
    assert_string_equal(settings->output.dir, "etc/out");
    assert_int_equal(settings->output.formats, FORMAT_WARC | FORMAT_SOIF);
    assert_int_equal(settings->network.retries, 9);
    assert_int_equal(filter_named("--depth")->number, 2);
    assert_int_equal(filter_named("--exclude")->patterns.count, 1);
    assert_non_null(filter_named("directory rule"));
    assert_string_equal(LOAD("status", "-c", "etc/crawl.yaml")->output.dir, "etc/out");
}

static void faults_in_yaml_are_located(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\nuser_agent: x", "c.yaml:2: unknown key 'user_agent'; did you mean 'user-agent'?"},
        {"depth: 1\ndepth: 2", "c.yaml:2: 'depth' stands twice"},
        {"sites:\n- origin: a.test\n  depth: 2", "c.yaml:3: 'depth' holds for the whole crawl"},
        {"sites:\n- user: a", "c.yaml:2: each entry"},
        {"depth: [1, 2]", "c.yaml:1: depth: takes one value"},
        {"a: b\n\tc: d", "c.yaml:2: bad YAML"},
        {"urls: [[[[[[[[[[[[", "c.yaml:1: over the limit"},
        {"config: c.yaml", "in a circle"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("c.yaml", cases[i][0]);
        assert_refused(cases[i][1], "-c", "c.yaml");
    }
    test_write(".", "c.yaml", S("\xFF\xFEu\0r\0l\0s\0"));
    assert_refused("UTF-16", "-c", "c.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOADING_TEST(a_url_alone_gets_the_defaults),
        LOADING_TEST(values_are_parsed_in_every_spelling),
        LOADING_TEST(mistakes_are_named_with_the_way_out),
        LOADING_TEST(no_message_shows_a_secret),
        LOADING_TEST(secrets_leave_the_argument_list),
        LOADING_TEST(a_host_limit_takes_the_place_of_the_host_list),
        LOADING_TEST(explain_knows_a_start_url_from_a_link),
        LOADING_TEST(every_reference_lists_every_option),
        LOADING_TEST(the_command_line_wins_over_yaml),
        LOADING_TEST(faults_in_yaml_are_located),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
