#include <unicase.h>
#include <uninorm.h>

#include "base/map.h"
#include "base/regex.h"
#include "base/utf8.h"
#include "fixture.h"
#include "output/names.h"

static const char *name_of(enum layout layout, const char *text, const char *type)
{
    struct url url = url_of(text);
    struct buf name = {0};
    output_file_name(&(struct naming){layout, S("https://a.org")}, &url, media_suffix(&url, str_of(type)),
                     &name);
    size_t tilde = str_find_last(buf_str(&name), '~');
    if (tilde != STR_NONE && strcspn(buf_cstr(&name) + tilde, "./") == 13)
        memset(name.data + tilde + 1, '#', 12);
    const char *copy = test_cstr(buf_str(&name));
    buf_release(&name);
    return copy;
}

static void ordinary_urls_get_ordinary_names(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"https://a.org/", "text/html", "a.org/index.html"},
        {"https://a.org/index.html", "text/html", "a.org/index~.html"},
        {"https://a.org/docs/3.11/a.html", "text/html", "a.org/docs/3.11/a.html"},
        {"https://a.org/~ann/about", "text/html", "a.org/~ann/about~.html"},
        {"http://a.org/lib/index.js", "text/javascript", "a.org+http/lib/index.js"},
        {"http://a.org:8080/文档/é t.pdf", "application/pdf", "a.org+8080/文档/é t.pdf"},
        {"https://a.org/Read.HTML", "text/html", "a.org/Read~############.html"},
        {"https://a.org/app.js?v=3", "text/javascript", "a.org/app@v=3~############.js"},
        {"https://a.org/a.png/nul", "", "a.org/a.png_/_nul~############"},
        {"https://a.org/.git/config", "text/plain", "a.org/_git/config~############.txt"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(name_of(LAYOUT_HOST, cases[i][0], cases[i][1]), cases[i][2]);
}

static void each_layout_has_its_folders(void **state)
{
    (void)state;
    assert_string_equal(name_of(LAYOUT_SIMPLE, "https://a.org/d/a.html", ""), "d/a.html");
    assert_string_equal(name_of(LAYOUT_SIMPLE, "https://b.org/a.html", ""), "b.org/a~############.html");
    assert_string_equal(name_of(LAYOUT_FULL, "http://www.my.com/a.html", ""), "com/my/www/80/a.html");
    assert_string_equal(name_of(LAYOUT_FULL, "http://127.0.0.2:81/a.html", ""), "2/0/0/127/81/a.html");
    const char *flat = name_of(LAYOUT_FLAT, "https://a.org/d/a.png?x", "image/png");
    assert_string_equal(flat + strspn(flat, "0123456789"), ".png");
}

#define PICK(seed, choices) ((choices)[rand_r(seed) % COUNT_OF(choices)])

static struct url random_url(unsigned *seed)
{
    static const char *const origins[] = {"https://a.org",      "https://a.org",     "http://a.org",
                                          "http://a.org:443",   "https://a.org:80",  "https://443.a.org",
                                          "https://a.org+http", "ftp://a.org",       "https://a.html",
                                          "http://[::1]:81",    "https://con.a.org", "https://a.org."};
    static const char *const pieces[] = {"/",     "/",    "/",      "a",       "a",   "A", ".html", ".html",
                                         ".HTML", ".png", "index",  "~",       "_",   ".", " ",     "?",
                                         "%2F",   "%61",  "%2e",    "%00",     "%5C", ":", "con",   "com1",
                                         "é",     "É",    "%c3%a9", "e%CC%81", "%FF", "ß", "ss",    "ſ",
                                         "s",     "語",   "a.org",  "443",     "%",   "(", "@"};
    struct buf text = {0};
    buf_printf(&text, "%s/", PICK(seed, origins));
    for (int count = rand_r(seed) % 7; count > 0; count--) {
        const char *piece = PICK(seed, pieces);
        for (int repeats = rand_r(seed) % 100 ? 1 : 300; repeats > 0; repeats--)
            buf_add(&text, str_of(piece));
    }
    struct url url = url_of(buf_cstr(&text));
    buf_release(&text);
    return url;
}

static uint8_t random_suffix(unsigned *seed, const struct url *url)
{
    static const char *const types[] = {"text/html", "text/html", "image/png", ""};
    return media_suffix(url, str_of(PICK(seed, types)));
}

/* Fails if something other than `owner` has that path where case and normalisation are ignored. */
static void discovery(struct map *owners, str path, const char *owner)
{
    size_t length = 0;
    uint8_t *folded = u8_casefold((const uint8_t *)path.ptr, path.len, NULL, UNINORM_NFD, NULL, &length);
    struct map_slot *slot = map_put(owners, (str){(const char *)folded, length});
    free(folded);
    if (slot->value)
        assert_string_equal(slot->value, owner);
    slot->value = (void *)owner;
}

static void check_name(struct map *owners, const struct regex *illegal, str name, const struct url *url)
{
    assert_true(name.len < 1000 && utf8_is_valid(name));
    if (regex_search(illegal, name) != REGEX_NO_MATCH)
        fail_msg("%s is named %.*s", url->href.ptr, STR_ARG(name));
    for (size_t i = 0; i < name.len; i++)
        if (name.ptr[i] == '/')
            discovery(owners, str_head(name, i), "a folder");
    discovery(owners, name, url->href.ptr);
}

static void names_are_legal_and_never_collide_or_escape(void **state)
{
    (void)state;
    struct error error;
    struct regex *illegal = regex_new(
        S("(?i)[<>:\"|?*\\\\\\x00-\\x1f]|[. /](/|$)|(^|/)([./]|[^/]{256}|(con|nul|com\\d) *([./]|$))"),
        &error);
    struct buf name = {0};
    unsigned seed = 1;
    for (int layout = LAYOUT_HOST; layout <= LAYOUT_FLAT; layout++) {
        struct map owners = {0};
        for (int i = 0; i < 30000; i++) {
            struct url url = random_url(&seed);
            name.len = 0;
            output_file_name(&(struct naming){layout, S("https://a.org")}, &url, random_suffix(&seed, &url),
                             &name);
            check_name(&owners, illegal, buf_str(&name), &url);
        }
        map_release(&owners);
    }
    buf_release(&name);
    regex_free(illegal);
}

/* The file that a browser opens for `reference`. */
static const char *follow(str from, str reference)
{
    struct buf text = {0};
    buf_add(&text, S("https://disk/mirror/"));
    path_add_as_url(&text, from);
    struct url page = url_of(buf_cstr(&text));
    struct url opened;
    assert_int_equal(url_parse(test_arena(), reference, &page, &opened, NULL), URL_OK);
    text.len = 0;
    url_percent_decode(&text, url_path(&opened));
    const char *path = test_cstr(buf_str(&text));
    buf_release(&text);
    return path;
}

static void a_relative_link_opens_the_file_of_its_target(void **state)
{
    (void)state;
    unsigned seed = 2;
    for (int i = 0; i < 20000; i++) {
        struct naming naming = {i % (LAYOUT_FLAT + 1), S("https://a.org")};
        struct url page = random_url(&seed);
        struct url target = random_url(&seed);
        if (i % 3 == 0) /* below the page's own folder */
            target = url_of(arena_printf(test_arena(), "%.*s%.*s%.200s", STR_ARG(url_origin(&page)),
                                         STR_ARG(url_directory(&page)), url_target(&target).ptr + 1));
        uint8_t suffix = random_suffix(&seed, &target);
        struct link_base base;
        struct buf from = {0}, reference = {0}, expected = {0};
        link_base_init(&base, &naming, &page, random_suffix(&seed, &page), &from);
        link_base_refer(&base, &target, suffix, &reference);
        buf_add(&expected, S("/mirror/"));
        output_file_name(&naming, &target, suffix, &expected);
        assert_null(strpbrk(buf_cstr(&reference), " \"'(),&<>\\"));
        assert_string_equal(follow(buf_str(&from), buf_str(&reference)), buf_cstr(&expected));
        buf_release(&from);
        buf_release(&reference);
        buf_release(&expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_urls_get_ordinary_names),
        cmocka_unit_test(each_layout_has_its_folders),
        cmocka_unit_test(names_are_legal_and_never_collide_or_escape),
        cmocka_unit_test(a_relative_link_opens_the_file_of_its_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
