#include "samples.h"

#define assert_links(markup, expected) assert_string_equal(links_of(page_of(markup)), expected)
#define assert_css_links(css, expected) \
    assert_string_equal(links_of(extracted(input_at(PAGE_URL, "text/css", S(css)))), expected)

static struct link only_link(const char *markup)
{
    struct document document = page_of(markup);
    assert_int_equal(document.links.count, 1);
    return document.links.items[0];
}

/* The page with each link as "@", and without what rewriting removes. */
static const char *rewritten(const char *markup)
{
    struct document document = page_of(markup);
    char *copy = arena_cstr(test_arena(), str_of(markup)), *next = copy;
    VEC_EACH (link, &document.links) {
        memset(copy + link->offset, '\1', link->length);
        copy[link->offset] = '@';
    }
    VEC_EACH (span, &document.base_attributes)
        memset(copy + span->offset, '\1', span->length);
    for (const char *at = copy; *at; at++)
        if (*at != '\1')
            *next++ = *at;
    *next = '\0';
    assert_int_equal(page_of(copy).links.count, document.links.count);
    return copy;
}

static void each_kind_of_reference_has_its_role(void **state)
{
    (void)state;
    static const struct {
        const char *markup;
        unsigned role, flags;
    } cases[] = {
        {"<a href=x>", ROLE_PAGE, 0},
        {"<area href=x>", ROLE_PAGE, 0},
        {"<a href=x data-method=get>", ROLE_PAGE, 0},
        {"<a href=x data-method=DELETE>", ROLE_PAGE, LINK_SCRIPTED_METHOD},
        {"<a data-turbo-method=post href=x>", ROLE_PAGE, LINK_SCRIPTED_METHOD},
        {"<a href=x data-confirm='Sure?'>", ROLE_PAGE, LINK_SCRIPTED_METHOD},
        {"<link rel='alternate Stylesheet' href=x>", ROLE_ASSET, LINK_STYLE_SHEET},
        {"<link rel='shortcut icon' href=x>", ROLE_IMAGE, 0},
        {"<link rel=manifest href=x>", ROLE_ASSET, 0},
        {"<link rel=next href=x>", ROLE_PAGE, 0},
        {"<link rel=canonical href=x>", ROLE_MENTION, LINK_CANONICAL},
        {"<script src=x></script>", ROLE_ASSET, LINK_SCRIPT},
        {"<noscript><img src=x></noscript>", ROLE_IMAGE, LINK_IN_NOSCRIPT},
        {"<div data-src=x.jpg>", ROLE_IMAGE, 0},
        {"<input type=image src=x>", ROLE_IMAGE, 0},
        {"<video poster=x>", ROLE_IMAGE, 0},
        {"<track src=x>", ROLE_ASSET, 0},
        {"<object data=x>", ROLE_ASSET, 0},
        {"<iframe src=x>", ROLE_FRAME, 0},
        {"<td background=x>", ROLE_IMAGE, 0},
        {"<svg><title/><style/><use xlink:href=x#a />", ROLE_IMAGE, LINK_NEEDS_ORIGIN},
        {"<form action=x>", ROLE_MENTION, LINK_SUBMITS_FORM},
        {"<meta content='0;x' http-equiv=REFRESH>", ROLE_PAGE, LINK_OPENS_PAGE},
        {"<style>@import 'x';</style>", ROLE_ASSET, LINK_STYLE_SHEET},
        {"<style>@font-face { font-family: a; src: url(x) }</style>", ROLE_ASSET, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(only_link(cases[i].markup).role, cases[i].role);
        assert_int_equal(only_link(cases[i].markup).flags & ~LINK_IS_ANCHOR, cases[i].flags);
    }
}

static void what_cannot_be_fetched_is_left_out(void **state)
{
    (void)state;
    assert_links(
        "<a href=''><a href=' #top'><a href=mailto:a@b><img src=data:,x><link rel=preconnect href=//a>", "");
    assert_links("<!--<a href=x>--><script>'<a href=x>'</script><textarea><a href=x></textarea></a href=x>",
                 "");
    assert_links(
        "<div data-src=7 href=x><input src=x><meta name=a content=0;x><meta http-equiv=refresh content=5>",
        "");
    assert_links("<a href='http://[' ><a href=x", "invalid");
}

static void the_first_base_holds_for_the_whole_page(void **state)
{
    (void)state;
    assert_links("<a href=a><base target=x><base href=/one/><base href=/two/><a href=#b>", "/one/a /one/#b");
    assert_links("<base href=page><a href=#b><use href=#c>", "");
    assert_links("<base href=/one/><use href=#c><p style='fill:url(#d)'>", "");
    assert_string_equal(rewritten("<base href='/a' href = b><a href=#c>"), "<base  ><a href=@>");
}

static void checks_that_fail_from_disk_are_removed(void **state)
{
    (void)state;
    assert_string_equal(rewritten("<script crossorigin src=a integrity='x'></script>"),
                        "<script  src=@ ></script>");
}

static void values_are_read_and_placed_as_browsers_do(void **state)
{
    (void)state;
    assert_links("<a href=' ?a=1&amp;b=2&copy=3#x y\n'>", "/docs/page?a=1&b=2&copy=3#x%20y");
    const char *srcset = "<img srcset='a,b 1x,c,, d&#32;(1,2) 2x,\ne?f&amp;g' src=h>";
    assert_links(srcset, "/docs/a,b /docs/c /docs/d /docs/e?f&g /docs/h");
    assert_string_equal(rewritten(srcset), "<img srcset='@ 1x,@,, @&#32;(1,2) 2x,\n@' src=@>");
    assert_string_equal(rewritten("<p style='a:url(&quot;b&amp;c&quot;),url( d )'>"),
                        "<p style='a:url(&quot;@&quot;),url( @ )'>");
    assert_string_equal(rewritten("<meta http-equiv=refresh content='1.5 ; URL = &#39;a&#39; b'>"),
                        "<meta http-equiv=refresh content='1.5 ; URL = &#39;@&#39; b'>");
}

static void css_is_read_by_its_tokens(void **state)
{
    (void)state;
    assert_css_links("/* url(no) */ a { content: 'url(no)'; b: myurl(no) URL( '/a' ) url(/b\\)\\63 d) }",
                     "/a /b)cd");
    assert_css_links("@import /**/ \"/a\" supports(content: 'no'); @import url(/b); @namespace url(no);",
                     "/a /b");
    assert_css_links("a { b: -webkit-image-set('/a' type('image/png'), url('/b') 2x, \"/c\" 3x); c: 'no' }",
                     "/a /b /c");
    assert_css_links("a { b: url(no good) url() url('no\n); c: url('/a\\\nb') url(/c", "/ab /c");
}

static void anchors_are_labelled(void **state)
{
    (void)state;
    assert_str_equal(only_link("<a href=x title=no>\n <i></i> Log\n <b>o</b>ut </a> after").label, "Log out");
    assert_str_equal(only_link("<a href=x aria-label='D&eacute;connexion'> </a>").label, "D\xC3\xA9"
                                                                                         "connexion");
    assert_str_equal(only_link("<a href=x><img alt=Exit>").label, "Exit");
    assert_int_equal(
        only_link(arena_printf(test_arena(), "<a href=x>a%s", test_cstr(repeated("\xC3\xA9", 99)))).label.len,
        79);
}

static void a_page_tells_of_itself(void **state)
{
    (void)state;
    assert_true(page_of("<META NAME=Robots CONTENT='noarchive,NoFollow'>").nofollow);
    assert_false(page_of("<meta name=robots content='max-image-preview: none'>").nofollow);
    assert_true(page_of("<script src=a></script><noscript>You need to enable JavaScript to run this app, so "
                        "please do.</noscript>")
                    .looks_empty);
    assert_false(
        page_of("<script src=a></script>Here is a sentence that is long enough to be content.").looks_empty);
    assert_false(page_of("<script type=application/ld+json>{}</script>").looks_empty);
}

static void a_long_base_cannot_multiply_without_bound(void **state)
{
    (void)state;
    struct arena arena = {0};
    const char *markup =
        arena_printf(&arena, "<base href=/%016000d/>%s", 0, test_cstr(repeated("<a href=x>", 20000)));
    struct extract_input input = input_at(PAGE_URL, "text/html", str_of(markup));
    struct document document;
    extract(&arena, &input, &document);
    assert_true(document.has_too_many_links);
    assert_in_range(document.links.count, 3000, 3200);
    arena_release(&arena);
}

static void kinds_are_told_by_type_then_name_then_bytes(void **state)
{
    (void)state;
    static const struct {
        const char *url, *type, *body;
        enum document_kind kind;
    } cases[] = {
        {"http://a.test/b.css", "Text/HTML;x=y", "", DOCUMENT_HTML},
        {"http://a.test/b.css", "", "<html>", DOCUMENT_CSS},
        {"http://a.test/b", "image/png", "<html>", DOCUMENT_OTHER},
        {"http://a.test/", "", "\n<!DOCTYPE html>", DOCUMENT_HTML},
        {"ftp://a.test/README", "", "Hello", DOCUMENT_TEXT},
        {"ftp://a.test/core", "", "\1\2", DOCUMENT_OTHER},
        {"ftp://a.test/b/", "", "", DOCUMENT_LISTING},
        {"gopher://a.test/", "", "", DOCUMENT_LISTING},
        {"gopher://a.test/0/b/", "", "", DOCUMENT_TEXT},
        {"gopher://a.test/9/b.html", "", "", DOCUMENT_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(extracted(input_at(cases[i].url, cases[i].type, str_of(cases[i].body))).kind,
                         cases[i].kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_reference_has_its_role),
        cmocka_unit_test(what_cannot_be_fetched_is_left_out),
        cmocka_unit_test(the_first_base_holds_for_the_whole_page),
        cmocka_unit_test(checks_that_fail_from_disk_are_removed),
        cmocka_unit_test(values_are_read_and_placed_as_browsers_do),
        cmocka_unit_test(css_is_read_by_its_tokens),
        cmocka_unit_test(anchors_are_labelled),
        cmocka_unit_test(a_page_tells_of_itself),
        cmocka_unit_test(a_long_base_cannot_multiply_without_bound),
        cmocka_unit_test(kinds_are_told_by_type_then_name_then_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
