#include <glob.h>

#include "scope/robots.h"
#include "urls.h"

static bool allows(const char *text, const char *reference)
{
    struct robots *robots = robots_new(str_of(text), S("hallpass"));
    bool allowed = robots_allow(robots, url_at(reference));
    robots_free(robots);
    return allowed;
}

static bool matches(const char *pattern, const char *reference)
{
    return !allows(arena_printf(test_arena(), "User-agent: *\nDisallow: %s", pattern), reference);
}

static void wildcards_and_anchors(void **state)
{
    (void)state;
    assert_true(matches("/a*b*c$", "/a-c-b-c-c"));
    assert_false(matches("/a*b*c$", "/a-c-b-c-"));
    assert_false(matches("/ab*b$", "/ab"));
    assert_true(matches("/a**$", "/a"));
    assert_true(matches("*.php", "/x/y.php?z"));
    assert_true(matches("/$", "/"));
    assert_false(matches("/$", "/?a"));
    assert_true(matches("/a$b", "/a$b/c"));
    assert_true(matches("/file-%2A.html", "/file-*.html"));
    assert_false(matches("/file-%2A.html", "/file-1.html"));
    assert_true(matches("/price-%24", "/price-$"));
}

static void encodings_of_one_path_match_alike(void **state)
{
    (void)state;
    assert_true(matches("/%7Ejoe", "/~joe"));
    assert_true(matches("/private", "/%70rivate"));
    assert_true(matches("/a b", "/a%20b"));
    assert_true(matches("/*?q=it's", "/?q=it's"));
    assert_false(matches("/a/b", "/a%2Fb"));
    assert_false(matches("/", "/robots.txt"));
}

static void many_wildcards_do_not_backtrack(void **state)
{
    (void)state;
    struct buf pattern = {0}, path = {0};
    for (int i = 0; i < 5000; i++) {
        buf_add(&pattern, S("*a"));
        buf_add(&path, S("aaa"));
    }
    assert_true(matches(buf_cstr(&pattern), buf_cstr(&path)));
    buf_add(&pattern, S("*b"));
    assert_false(matches(buf_cstr(&pattern), buf_cstr(&path)));
    buf_release(&pattern);
    buf_release(&path);
}

static void a_line_that_crosses_the_size_limit_is_dropped_whole(void **state)
{
    (void)state;
    struct buf text = {0};
    buf_add(&text, S("User-agent: *\nDisallow: /early\n"));
    while (text.len < ROBOTS_SIZE_LIMIT - strlen("Disallow: /"))
        buf_add_char(&text, '\n');
    buf_add(&text, S("Disallow: /late\n"));
    assert_false(allows(buf_cstr(&text), "/early"));
    assert_true(allows(buf_cstr(&text), "/late"));
    buf_release(&text);
}

static int delay_in_milliseconds(const char *text)
{
    struct robots *robots = robots_new(str_of(text), S("hallpass"));
    double delay = robots_crawl_delay(robots);
    robots_free(robots);
    return (int)(1000 * delay);
}

static void the_delay_is_that_of_the_chosen_group(void **state)
{
    (void)state;
    assert_int_equal(delay_in_milliseconds("User-agent: *\nCrawl-delay: 0.5"), 500);
    assert_int_equal(
        delay_in_milliseconds("User-agent: *\nCrawl-delay: 9\nAllow: /\nUser-agent: hallpass/1\n"), 0);
    assert_int_equal(
        delay_in_milliseconds("User-agent: other\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: 2"), 2000);
    assert_int_equal(
        delay_in_milliseconds("User-agent: *\nCrawl-delay: 1\n\nUser-agent: other\nCrawl-delay: 9"), 1000);
    assert_int_equal(delay_in_milliseconds("User-agent: *\nCrawl-delay: -1\nCrawl-delay: nan"), 0);
    assert_int_equal(delay_in_milliseconds("User-agent: *\nCrawl-delay: 1e999"), 86400000);
}

static void sitemaps_belong_to_no_group(void **state)
{
    (void)state;
    struct robots *robots = robots_new(
        S("Sitemap: http://a/1.xml\nUser-agent: other\nSITEMAP:/2.xml # new\nSitemap:"), S("hallpass"));
    assert_str_equal(robots_sitemap(robots, 0), "http://a/1.xml");
    assert_str_equal(robots_sitemap(robots, 1), "/2.xml");
    assert_str_equal(robots_sitemap(robots, 2), "");
    robots_free(robots);
}

static char take_escape(str *rest)
{
    char c = rest->ptr[0];
    size_t length = c == 'x' ? 3 : 1;
    if (c == 'x')
        c = (char)(16 * ascii_hex_value(rest->ptr[1]) + ascii_hex_value(rest->ptr[2]));
    else if (strchr("nrt", c))
        c = (char)(c == 'n' ? '\n' : c == 'r' ? '\r' : '\t');
    *rest = str_skip(*rest, length);
    return c;
}

/* Protobuf text: adjacent strings join. */
static str take_strings(str *rest)
{
    struct buf text = {0};
    for (*rest = str_trim(*rest); str_take(rest, S("\"")); *rest = str_trim(*rest)) {
        while (!str_take(rest, S("\""))) {
            char c = rest->ptr[0];
            *rest = str_skip(*rest, 1);
            buf_add_char(&text, (char)(c == '\\' ? take_escape(rest) : c));
        }
    }
    str copy = arena_str(test_arena(), buf_str(&text));
    buf_release(&text);
    return copy;
}

struct expectation {
    str robots, url, agent;
    bool is_allowed, is_optional;
};

/* The set compares bytes as given. RFC 9309 has them encoded alike first, and lets anyone read robots.txt. */
static bool is_overruled(const struct expectation *expected)
{
    return !expected->is_allowed &&
           (str_ends(expected->url, S("/foo/bar/ツ")) || str_ends(expected->url, S("/robots.txt")) ||
            (str_ends(expected->url, S("/foo/bar/baz")) && str_find(expected->robots, S("%62")) != STR_NONE));
}

static unsigned check(const struct expectation *expected)
{
    if (!expected->url.len || expected->is_optional || is_overruled(expected))
        return 0;
    struct robots *robots = robots_new(expected->robots, expected->agent);
    bool is_allowed = robots_allow(robots, url_at(expected->url.ptr));
    robots_free(robots);
    if (is_allowed != expected->is_allowed)
        fail_msg("%s for '%s' under:\n%s", expected->url.ptr, expected->agent.ptr, expected->robots.ptr);
    return 1;
}

static unsigned check_file(str rest)
{
    unsigned checked = 0;
    struct expectation expected = {0};
    for (str word; (word = str_next_word(&rest)).len;) {
        str text = take_strings(&rest);
        if (str_eq(word, S("robotstxt:")))
            expected.robots = text;
        if (str_eq(word, S("testurl:")))
            expected.url = text;
        if (str_eq(word, S("useragent:")))
            expected.agent = text;
        expected.is_allowed |= str_eq(word, S("ALLOWED"));
        expected.is_optional |= str_eq(word, S("GOOGLE_SPECIFIC"));
        if (str_starts(word, S("}"))) {
            checked += check(&expected);
            expected = (struct expectation){.robots = expected.robots};
        }
    }
    return checked;
}

static void the_public_test_set(void **state)
{
    (void)state;
    glob_t files;
    const char *pattern = arena_printf(test_arena(), "%s/*.textproto", test_conformance_path("robotstxt"));
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    unsigned checked = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        checked += check_file(test_read(files.gl_pathv[i]));
    globfree(&files);
    assert_int_equal(checked, 121);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wildcards_and_anchors),
        cmocka_unit_test(encodings_of_one_path_match_alike),
        cmocka_unit_test(many_wildcards_do_not_backtrack),
        cmocka_unit_test(a_line_that_crosses_the_size_limit_is_dropped_whole),
        cmocka_unit_test(the_delay_is_that_of_the_chosen_group),
        cmocka_unit_test(sitemaps_belong_to_no_group),
        cmocka_unit_test(the_public_test_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
