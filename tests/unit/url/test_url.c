#include "support/testing.h"
#include "support/url_of.h"
#include "url/url.h"

static void assert_resolves(const char *link, const char *expected)
{
    struct url base = url_of("http://h/a/b/c.html?q"), url;
    assert_int_equal(url_parse(test_arena(), str_of(link), &base, &url, NULL), URL_OK);
    assert_string_equal(url.href.ptr, expected);
}

static void resolves_links(void **state)
{
    (void)state;
    assert_resolves("d.html", "http://h/a/b/d.html");
    assert_resolves("../../../x/Y.html#frag(int)", "http://h/x/Y.html");
    assert_resolves("#top", "http://h/a/b/c.html?q");
    assert_resolves("?r", "http://h/a/b/c.html?r");
    assert_resolves("http://h/x", "http://h/x");
    assert_resolves("http://h.evil/x", "http://h.evil/x");
    assert_resolves(" caf\u00E9 au lait\n", "http://h/a/b/caf%C3%A9%20au%20lait");
    assert_resolves("FTPS://H:990", "ftps://h/");
    assert_resolves("gopher://h:70/1/menu", "gopher://h/1/menu");
}

static void says_why_it_cannot(void **state)
{
    (void)state;
    struct url base = url_of("http://h/"), url;
    assert_int_equal(url_parse(test_arena(), S("mailto:a@h"), &base, &url, NULL), URL_OTHER_SCHEME);
    assert_int_equal(url_parse(test_arena(), S("a.html"), NULL, &url, NULL), URL_INVALID);
    assert_int_equal(url_parse(test_arena(), S("//h:65536/"), &base, &url, NULL), URL_INVALID);
    char *path = memset(arena_alloc(test_arena(), URL_LENGTH_LIMIT), 'a', URL_LENGTH_LIMIT);
    str longest = {path, URL_LENGTH_LIMIT - base.href.len};
    assert_int_equal(url_parse(test_arena(), longest, &base, &url, NULL), URL_OK);
    longest.len++;
    assert_int_equal(url_parse(test_arena(), longest, &base, &url, NULL), URL_TOO_LONG);
}

static void names_the_parts(void **state)
{
    (void)state;
    struct url url = url_of("https://user:pw@[::1]:8443/a.b/c.tar.gz?x=1&&y#z");
    assert_str_equal(url_origin(&url), "https://[::1]:8443");
    assert_str_equal(url_host(&url), "[::1]");
    assert_str_equal(url_directory(&url), "/a.b/");
    assert_str_equal(url_extension(&url), "gz");
    str rest = url_query(&url), name, value;
    assert_true(url_query_next(&rest, &name, &value) && str_eq(name, S("x")) && str_eq(value, S("1")));
    assert_true(url_query_next(&rest, &name, &value) && str_eq(name, S("y")) && !value.len);
    assert_false(url_query_next(&rest, &name, &value));
    assert_false(url_from_href(S("http://h"), &url));
    assert_false(url_from_href(S("http://h?/"), &url));
}

static bool holds(bool (*relation)(const struct url *, const struct url *), const char *from, const char *to)
{
    struct url first = url_of(from), second = url_of(to);
    return relation(&first, &second);
}

static void knows_related_origins(void **state)
{
    (void)state;
    assert_true(holds(url_is_upgrade, "http://h", "https://h"));
    assert_true(holds(url_is_upgrade, "http://h:81", "https://h:81"));
    assert_false(holds(url_is_upgrade, "http://h:81", "https://h"));
    assert_false(holds(url_is_upgrade, "https://h", "http://h"));
    assert_true(holds(url_is_www_alias, "http://www.h.org", "https://h.org"));
    assert_false(holds(url_is_www_alias, "https://h.org", "http://www.h.org"));
    assert_false(holds(url_is_www_alias, "http://h.org", "http://h.org"));
}

static void finds_the_registrable_domain(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"http://a.b.example.co.uk", "example.co.uk"},
        {"http://a.example.co.uk.", "example.co.uk."},
        {"http://10.0.0.1", "10.0.0.1"},
        {"http://localhost", "localhost"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url = url_of(cases[i][0]);
        assert_str_equal(url_registrable_domain(&url), cases[i][1]);
    }
}

static void encodes_and_decodes(void **state)
{
    (void)state;
    struct buf out = {0};
    url_form_encode(&out, S("a b+~*\0"));
    url_percent_encode(&out, S(" /~*\0"), "/");
    url_percent_decode(&out, S("%41%zz+%4"));
    assert_string_equal(buf_cstr(&out), "a+b%2B%7E*%00%20/~%2A%00A%zz+%4");
    buf_release(&out);
}

static void add_random_link(struct buf *link, unsigned *seed)
{
    static const char *const pieces[] = {
        "http:", "https://", "ftp://", "http://h", "//",     "/",      "/",   "\\", ".",
        "..",    "../",      "./",     "%2e",      "%2E",    "%",      "%41", "?",  "#",
        "@",     ":",        ":80",    "a",        "B",      "x.html", " ",   "\t", "'",
        "^",     "0x7",      "1.2.",   "[::1]",    "\u00E9", "\xFF",   "|",   ";",  "`",
    };
    for (int count = rand_r(seed) % 9; count > 0; count--)
        buf_add(link, str_of(pieces[(size_t)rand_r(seed) % COUNT_OF(pieces)]));
}

static void assert_same(const struct url *a, const struct url *b)
{
    assert_string_equal(a->href.ptr, b->href.ptr);
    assert_true(a->href.len == b->href.len && a->host_end == b->host_end && a->path_start == b->path_start &&
                a->query_start == b->query_start && a->port == b->port && a->scheme == b->scheme);
}

static void assert_normal(struct arena *arena, const struct url *url)
{
    for (size_t i = 0; i < url->href.len; i++)
        assert_in_range(url->href.ptr[i], '!', '~');
    struct url again;
    assert_int_equal(url_parse(arena, url->href, NULL, &again, NULL), URL_OK);
    assert_same(url, &again);
    assert_true(url_from_href(url->href, &again));
    assert_same(url, &again);
}

/* A space before the link changes nothing, except that the shortcut leaves it to the full parser. */
static void normalises_once_and_for_all_by_either_way(void **state)
{
    (void)state;
    struct url bases[] = {url_of("http://h/a/b/c.html?q/r"), url_of("http://h/"), url_of("https://h:1//a//")};
    struct buf link = {0};
    unsigned seed = 1;
    for (size_t round = 0; round < 100000; round++) {
        struct arena arena = {0};
        struct url quick, slow, *base = &bases[round % COUNT_OF(bases)];
        struct url_extras quick_extras, slow_extras;
        link.len = 0;
        buf_add_char(&link, ' ');
        add_random_link(&link, &seed);
        bool wants_extras = round % 2;
        enum url_result result = url_parse(&arena, buf_str(&link), base, &slow, &slow_extras);
        assert_int_equal(
            url_parse(&arena, str_skip(buf_str(&link), 1), base, &quick, wants_extras ? &quick_extras : NULL),
            result);
        if (result == URL_OK) {
            assert_same(&quick, &slow);
            assert_true(!wants_extras || str_eq(quick_extras.fragment, slow_extras.fragment));
            assert_normal(&arena, &slow);
        }
        arena_release(&arena);
    }
    buf_release(&link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resolves_links),
        cmocka_unit_test(says_why_it_cannot),
        cmocka_unit_test(names_the_parts),
        cmocka_unit_test(knows_related_origins),
        cmocka_unit_test(finds_the_registrable_domain),
        cmocka_unit_test(encodes_and_decodes),
        cmocka_unit_test(normalises_once_and_for_all_by_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
