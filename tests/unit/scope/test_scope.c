#include <pthread.h>

#include "scope/scope.h"
#include "urls.h"

struct fixture {
    struct scope_settings settings;
    struct scope *scope;
    VEC(struct regex *) regexes;
    bool guards_actions;
};

static int set_up(void **state)
{
    struct fixture *fixture = *state = ARENA_NEW(test_arena(), struct fixture);
    VEC_PUSH_IN(test_arena(), &fixture->settings.chains, (struct chain){0});
    VEC_PUSH_IN(test_arena(), &fixture->settings.roots, (struct root){.url = *url_at("/docs/intro.html")});
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    scope_free(fixture->scope);
    VEC_EACH (regex, &fixture->regexes)
        regex_free(*regex);
    return 0;
}

static struct filter *add(struct fixture *fixture, struct filter filter)
{
    struct chain *chain = fixture->settings.chains.items;
    VEC_PUSH_IN(test_arena(), &chain->filters, filter);
    return VEC_LAST(&chain->filters);
}

static const struct regex *compile(struct fixture *fixture, const char *text)
{
    struct error error;
    VEC_PUSH_IN(test_arena(), &fixture->regexes, regex_new(str_of(text), &error));
    return *VEC_LAST(&fixture->regexes);
}

/* `line` is as in regex-urlfilter.txt. */
static struct pattern *add_pattern(struct fixture *fixture, struct filter *filter, const char *line)
{
    struct source_location location = {"rules.txt", (unsigned)filter->patterns.count + 1};
    VEC_PUSH_IN(test_arena(), &filter->patterns,
                (struct pattern){compile(fixture, line + 1), line + 1, line[0] == '+', .location = location});
    return VEC_LAST(&filter->patterns);
}

static struct scope *scope_of(struct fixture *fixture)
{
    if (!fixture->scope)
        fixture->scope = scope_new(&fixture->settings, fixture->guards_actions);
    return fixture->scope;
}

static const char *refusal_as(struct fixture *fixture, const char *reference, enum role role)
{
    struct candidate candidate = {.url = url_at(reference), .depth = 2, .role = role};
    return test_cstr(scope_judge(scope_of(fixture), &candidate).reason.text);
}

static bool admits(struct fixture *fixture, const char *reference)
{
    return !refusal_as(fixture, reference, ROLE_PAGE)[0];
}

static void the_directory_rule_reads_every_encoding(void **state)
{
    struct fixture *fixture = *state;
    add(fixture, (struct filter){FILTER_NEVER_UP,
                                 "NeverUp",
                                 "--allow-up",
                                 {"a.conf", 7},
                                 ROLE_BIT(ROLE_IMAGE),
                                 .exempts_documents = true});
    const char *inside[] = {"/docs/",    "/d%6fcs/a", "/docs/a%2fb",       "/docs/a%2f..%2fb",
                            "/docs/..a", "/a.pdf",    "http://other.test/"};
    const char *outside[] = {"/docs",
                             "/docs-old/",
                             "/docs%2fa",
                             "/docs/%2e%2e/a",
                             "/docs/..%2fa",
                             "/docs/%2E.%5Ca",
                             "/docs/a/.%2f..%2F%2e%2e%2fb",
                             "/docs/..;x/a",
                             "/?/docs/"};
    for (size_t i = 0; i < COUNT_OF(inside); i++)
        assert_true(admits(fixture, inside[i]));
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_false(admits(fixture, outside[i]));
    assert_string_equal(refusal_as(fixture, "/a.png", ROLE_IMAGE), "");
    const char *reason = refusal_as(fixture, "/", ROLE_PAGE);
    assert_string_equal(reason,
                        "NeverUp (a.conf:7): outside the start URL's directory; to fetch it, use --allow-up");
    struct candidate candidate = {.url = url_at("/"), .role = ROLE_PAGE};
    assert_int_equal(scope_judge(fixture->scope, &candidate).reason.code, REASON_DIRECTORY);
    candidate.url = url_at("/docs/");
    assert_int_equal(scope_judge(fixture->scope, &candidate).reason.code, REASON_NONE);
}

static void roots_of_one_chain_share_their_root_prefixes_and_aliases_inherit_them(void **state)
{
    struct fixture *fixture = *state;
    for (int i = 0; i < 3000; i++) {
        struct url *url = url_at(arena_printf(test_arena(), "http://host%d.test/%d/", i % 1000, i));
        VEC_PUSH_IN(test_arena(), &fixture->settings.roots, (struct root){.url = *url});
    }
    add(fixture, (struct filter){FILTER_HOST_LIST, "hosts", .with_root_origins = true});
    add(fixture, (struct filter){FILTER_NEVER_UP, .name = "directory"});
    assert_true(admits(fixture, "http://host7.test/2007/a"));
    assert_false(admits(fixture, "http://host7.test/2008/a"));
    assert_false(admits(fixture, "https://www.site.test/docs/"));
    assert_false(scope_move_root(fixture->scope, 0, url_at("/"), url_at("https://other.test/")));
    assert_true(scope_move_root(fixture->scope, 0, url_at("/"), url_at("https://www.site.test/")));
    assert_true(admits(fixture, "https://www.site.test/docs/"));
    assert_false(admits(fixture, "https://www.site.test/blog/"));
}

struct judging {
    const struct scope *scope;
    struct candidate inside, outside;
    bool is_wrong;
};

static void *judge_repeatedly(void *context)
{
    struct judging *judging = context;
    for (int i = 0; i < 20000; i++)
        judging->is_wrong |= scope_judge(judging->scope, &judging->inside).ruling != RULING_ADMITTED ||
                             scope_judge(judging->scope, &judging->outside).reason.code != REASON_DIRECTORY;
    return NULL;
}

static void threads_judge_while_roots_move(void **state)
{
    struct fixture *fixture = *state;
    for (int i = 0; i < 1000; i++)
        VEC_PUSH_IN(test_arena(), &fixture->settings.roots,
                    (struct root){.url = *url_at(arena_printf(test_arena(), "http://host%d.test/", i))});
    add(fixture, (struct filter){FILTER_NEVER_UP, .name = "directory"});
    struct judging judgings[2];
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        judgings[i] = (struct judging){
            scope_of(fixture), {.url = url_at("/d%6fcs/a")}, {.url = url_at("/bl%6fg/a")}, false};
        assert_int_equal(pthread_create(&threads[i], NULL, judge_repeatedly, &judgings[i]), 0);
    }
    for (int i = 0; i < 1000; i++)
        assert_true(scope_move_root(fixture->scope, 0,
                                    url_at(arena_printf(test_arena(), "http://host%d.test/", i)),
                                    url_at(arena_printf(test_arena(), "https://host%d.test/", i))));
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_false(judgings[i].is_wrong);
    }
}

static void the_first_pattern_that_matches_decides_and_is_named(void **state)
{
    struct fixture *fixture = *state;
    struct filter *filter = add(fixture, (struct filter){FILTER_PATTERNS, "regex", .ignores_query = true});
    add_pattern(fixture, filter, "-\\.zip$")->host = S("other.test");
    add_pattern(fixture, filter, "+/news/");
    add_pattern(fixture, filter, "-(?i)draft");
    add_pattern(fixture, filter, "-/(a+)+$");
    add_pattern(fixture, filter, "+\\.(zip|html)$");
    assert_true(admits(fixture, "/news/draft"));
    assert_true(admits(fixture, "/a.zip?draft"));
    assert_false(admits(fixture, "http://other.test/a.zip"));
    assert_string_equal(refusal_as(fixture, "/DRAFT.html", ROLE_PAGE),
                        "regex (rules.txt:3): matches '(?i)draft'");
    assert_string_equal(refusal_as(fixture, "/b", ROLE_PAGE), "regex: no pattern admits it");
    assert_non_null(strstr(refusal_as(fixture, "/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.html", ROLE_PAGE),
                           "(rules.txt:4): hit the match limit"));
}

static void robots_and_commands_are_asked_for_last_and_in_order(void **state)
{
    struct fixture *fixture = *state;
    add(fixture, (struct filter){FILTER_COMMAND, "Command", .command = "first"});
    add(fixture, (struct filter){FILTER_ROBOTS, .name = "robots.txt"});
    add(fixture, (struct filter){FILTER_COMMAND, "Command", .command = "second"});
    add(fixture, (struct filter){FILTER_URL_LIMIT, "URLLimit", .number = 5});
    add(fixture, (struct filter){FILTER_URL_LIMIT, "--url-limit", .number = 9});
    add(fixture, (struct filter){FILTER_DEPTH, "Depth", .number = 2});
    struct scope *scope = scope_of(fixture);
    struct candidate candidate = {.url = url_at("/a"), .depth = 3, .role = ROLE_PAGE};
    assert_str_equal(scope_judge(scope, &candidate).reason.text, "Depth: deeper than 2");
    candidate.depth = 2;
    assert_int_equal(scope_judge(scope, &candidate).ruling, RULING_NEEDS_ROBOTS);
    struct robots *robots = robots_new(S("User-agent: *\nDisallow: /b"), S("hallpass"));
    candidate.robots = robots;
    assert_string_equal(scope_judge(scope, &candidate).command->command, "first");
    candidate.commands_passed = 1;
    const struct filter *second = scope_judge(scope, &candidate).command;
    assert_string_equal(second->command, "second");
    assert_str_equal(scope_reason(scope, second, S(" too old\n")).text, "Command: too old");
    candidate.commands_passed = 2;
    assert_int_equal(scope_judge(scope, &candidate).ruling, RULING_ADMITTED);
    assert_int_equal(scope_judge(scope, &candidate).url_limit->number, 5);
    candidate.url = url_at("/b");
    assert_true(str_ends(scope_judge(scope, &candidate).reason.text, S("--no-robots")));
    candidate = (struct candidate){.url = url_at("ftp://site.test/b"), .commands_passed = 2};
    assert_int_equal(scope_judge(scope, &candidate).ruling, RULING_ADMITTED);
    robots_free(robots);
}

static void actions_are_refused_but_for_the_exempt(void **state)
{
    struct fixture *fixture = *state;
    fixture->guards_actions = true;
    VEC_PUSH_IN(test_arena(), &fixture->settings.allowed_actions, compile(fixture, "/sql/"));
    assert_false(admits(fixture, "/item/3/delete"));
    assert_true(admits(fixture, "/sql/delete"));
    assert_true(admits(fixture, "ftp://site.test/item/3/delete"));
    assert_string_equal(refusal_as(fixture, "/item/3/delete", ROLE_START), "");
    assert_string_equal(refusal_as(fixture, "/sql/8", ROLE_ACTION), "");
    assert_string_not_equal(refusal_as(fixture, "/posts/8", ROLE_ACTION), "");
}

static void an_unguarded_action_is_a_page(void **state)
{
    struct fixture *fixture = *state;
    add(fixture, (struct filter){FILTER_REFUSE, "--assets", .exempt_roles = ROLE_BIT(ROLE_PAGE)});
    assert_string_equal(refusal_as(fixture, "/logout", ROLE_ACTION), "");
    assert_string_not_equal(refusal_as(fixture, "/a.png", ROLE_IMAGE), "");
    assert_int_equal(scope_link_depth(fixture->scope, 0, 4, ROLE_ACTION), 5);
    assert_int_equal(scope_link_depth(fixture->scope, 0, 4, ROLE_FRAME), 4);
    fixture->settings.chains.items->assets_add_depth = true;
    assert_int_equal(scope_link_depth(fixture->scope, 0, 4, ROLE_FRAME), 5);
}

static void line_breaks_never_reach_ftp_or_gopher(void **state)
{
    struct fixture *fixture = *state;
    assert_string_not_equal(refusal_as(fixture, "ftp://site.test/a%0d%0ADELE%20b", ROLE_START), "");
    assert_false(admits(fixture, "gopher://site.test/0a?%00"));
    assert_true(admits(fixture, "ftp://site.test/a%250a"));
    assert_true(admits(fixture, "/a%0a"));
}

static void explanations_have_locations_and_descriptions_none(void **state)
{
    struct fixture *fixture = *state;
    add_pattern(fixture, add(fixture, (struct filter){FILTER_PATTERNS, .name = "regex"}), "+/a");
    add(fixture, (struct filter){FILTER_ROBOTS, .name = "RobotsTxt"});
    struct buf text = {0};
    scope_explain(scope_of(fixture), &(struct candidate){.url = url_at("/a")}, &text);
    assert_string_equal(buf_cstr(&text),
                        "  regex (rules.txt:1): passes by '/a'\n  RobotsTxt: robots.txt was not consulted\n");
    text.len = 0;
    scope_describe(fixture->scope, &text);
    assert_non_null(strstr(buf_cstr(&text), "regex allows '/a'\n"));
    assert_null(strstr(buf_cstr(&text), "rules.txt"));
    buf_release(&text);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_directory_rule_reads_every_encoding),
        TEST(roots_of_one_chain_share_their_root_prefixes_and_aliases_inherit_them),
        TEST(threads_judge_while_roots_move),
        TEST(the_first_pattern_that_matches_decides_and_is_named),
        TEST(robots_and_commands_are_asked_for_last_and_in_order),
        TEST(actions_are_refused_but_for_the_exempt),
        TEST(an_unguarded_action_is_a_page),
        TEST(line_breaks_never_reach_ftp_or_gopher),
        TEST(explanations_have_locations_and_descriptions_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
