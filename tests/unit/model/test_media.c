#include "model/media.h"
#include "support/testing.h"
#include "support/url_of.h"

static struct url url_at(const char *path)
{
    return url_of(arena_printf(test_arena(), "https://example.org%s", path));
}

static void a_suffix_is_added_only_where_the_extension_does_not_fit(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"/a.HTM", "Text/HTML; charset=utf-8", ""},
        {"/a.php", "text/html", "html"},
        {"/File:Map.png", "text/html", "html"},
        {"/a.jpeg", "image/jpeg", ""},
        {"/a.js", "application/x-javascript", ""},
        {"/main.c", "text/plain", ""},
        {"/a.html", "text/plain", "txt"},
        {"/a", "application/octet-stream", ""},
        {"/a", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url = url_at(cases[i][0]);
        assert_str_equal(media_suffix_extension(media_suffix(&url, str_of(cases[i][1]))), cases[i][2]);
    }
}

static void each_suffix_is_that_of_its_own_type(void **state)
{
    (void)state;
    struct url bare = url_at("/a");
    /* From "apk" on, only a download's name gives a suffix. */
    for (uint8_t suffix = 1; !str_eq(media_suffix_extension(suffix), S("apk")); suffix++) {
        struct url url = url_at(arena_printf(test_arena(), "/a.%s", media_suffix_extension(suffix).ptr));
        assert_int_equal(media_suffix(&bare, media_type_of_url(&url)), suffix);
        assert_int_equal(media_suffix(&url, media_type_of_url(&url)), 0);
    }
}

static void a_guess_goes_by_the_link(void **state)
{
    (void)state;
    struct link sheet = {url_at("/theme.php"), .role = ROLE_ASSET, .flags = LINK_STYLE_SHEET};
    struct link page = {url_at("/v1.2"), .role = ROLE_PAGE};
    struct link paper = {url_at("/a.pdf"), .role = ROLE_PAGE};
    assert_str_equal(media_suffix_extension(media_guess_suffix(&sheet)), "css");
    assert_str_equal(media_suffix_extension(media_guess_suffix(&page)), "html");
    assert_int_equal(media_guess_suffix(&paper), 0);
}

static void an_archive_is_a_document_by_its_url_alone(void **state)
{
    (void)state;
    struct url archive = url_at("/a.tar.gz");
    assert_true(media_url_is_document(&archive));
    assert_false(media_type_is_document(media_type_of_url(&archive)));
    assert_true(media_type_is_document(S("application/pdf")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_suffix_is_added_only_where_the_extension_does_not_fit),
        cmocka_unit_test(each_suffix_is_that_of_its_own_type),
        cmocka_unit_test(a_guess_goes_by_the_link),
        cmocka_unit_test(an_archive_is_a_document_by_its_url_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
