#include "fixture.h"
#include "model/media.h"
#include "output/rewrite.h"

static const char *rewritten(struct rewriting rewriting)
{
    struct naming naming = {LAYOUT_HOST, {0}};
    struct url page = url_of("https://a.org/docs/page.html");
    struct link_base base;
    struct buf out = {0};
    link_base_init(&base, &naming, &page, 0, &out);
    out.len = 0;
    rewriting.base = &base;
    rewrite(&rewriting, &out);
    const char *text = test_cstr(buf_str(&out));
    buf_release(&out);
    return text;
}

static const char *spelled_in(uint8_t syntax, const char *target)
{
    struct url url = url_of(target);
    struct document document = {0};
    VEC_PUSH_IN(test_arena(), &document.links,
                (struct link){.fragment = S("#it's"), .length = 1, .syntax = syntax});
    return rewritten((struct rewriting){S("x"), &document, .targets = &(struct link_target){.url = &url}});
}

static void a_link_is_escaped_for_its_syntax(void **state)
{
    (void)state;
    const char *url = "https://b.org/(a)?b&c\\";
    assert_string_equal(spelled_in(SYNTAX_ATTRIBUTE, url), "https://b.org/(a)?b&amp;c\\#it&#39;s");
    assert_string_equal(spelled_in(SYNTAX_CSS, url),
                        "https://b.org/\\000028a\\000029?b&c\\00005c#it\\000027s");
    assert_string_equal(spelled_in(SYNTAX_CSS_ATTRIBUTE, "https://b.org/?b&c"),
                        "https://b.org/?b&amp;c#it\\000027s");
    assert_string_equal(spelled_in(SYNTAX_NONE, url), "x");
}

static void the_head_loses_its_base_and_gains_declarations(void **state)
{
    (void)state;
    struct document document = {.charset = "KOI8-R", .charset_offset = 6};
    VEC_PUSH_IN(test_arena(), &document.base_attributes, (struct span){12, 8});
    struct rewriting rewriting = {S("<head><base href=\"/\" target=x>"), &document, .drops_base = true,
                                  .declares_charset = true, .blocks_scripts = true};
    assert_string_equal(rewritten(rewriting),
                        "<head><meta charset=\"KOI8-R\"><meta http-equiv=\"Content-Security-Policy\" "
                        "content=\"script-src 'none'\"><base  target=x>");
}

static void check_random_page(unsigned *seed)
{
    struct url url = url_of("https://a.org/img/a.png");
    static const char *const outcomes[] = {"old", "https://a.org/img/a.png", "../img/a.png"};
    struct link_target targets[20];
    struct document document = {0};
    struct buf content = {0}, expected = {0};
    for (size_t i = 0, count = rand_r(seed) % COUNT_OF(targets); i < count; i++) {
        int choice = rand_r(seed) % 3;
        targets[i] = (struct link_target){.url = choice ? &url : NULL, .is_local = choice == 2};
        VEC_PUSH_IN(test_arena(), &document.links,
                    (struct link){.offset = (uint32_t)content.len, .length = 3, .syntax = SYNTAX_ATTRIBUTE});
        buf_add(&content, S("old"));
        buf_add(&expected, str_of(outcomes[choice]));
        for (int length = rand_r(seed) % 5; length > 0; length--) {
            char byte = (char)(1 + rand_r(seed) % 255);
            buf_add_char(&content, byte);
            buf_add_char(&expected, byte);
        }
    }
    assert_string_equal(rewritten((struct rewriting){buf_str(&content), &document, .targets = targets}),
                        buf_cstr(&expected));
    buf_release(&content);
    buf_release(&expected);
}

static void nothing_but_links_changes(void **state)
{
    (void)state;
    unsigned seed = 3;
    for (int i = 0; i < 2000; i++)
        check_random_page(&seed);
}

static void move_out(void *context, struct buf *out)
{
    buf_add(context, buf_str(out));
    out->len = 0;
}

/* More files than are remembered, each under two suffixes, on a page that is written in pieces. */
static void a_repeated_link_gets_its_own_file(void **state)
{
    (void)state;
    enum {
        FILES = 300,
        LINKS = 4000
    };
    struct url *urls = arena_zeroed(test_arena(), FILES, sizeof *urls);
    struct link_target *targets = arena_zeroed(test_arena(), LINKS, sizeof *targets);
    struct document document = {0};
    struct buf content = {0}, expected = {0}, written = {0};
    unsigned seed = 5;
    for (int i = 0; i < FILES; i++)
        urls[i] = url_of(arena_printf(test_arena(), "https://a.org/img/%d.png", i));
    for (size_t i = 0; i < LINKS; i++) {
        int file = rand_r(&seed) % FILES;
        bool is_page = rand_r(&seed) % 2;
        targets[i] = (struct link_target){.url = &urls[file],
                                          .is_local = true,
                                          .suffix = is_page ? media_suffix(&urls[file], S("text/html")) : 0};
        VEC_PUSH_IN(test_arena(), &document.links,
                    (struct link){.offset = (uint32_t)content.len, .length = 3, .syntax = SYNTAX_ATTRIBUTE});
        buf_printf(&content, "old%1000s", "");
        buf_printf(&expected, "../img/%d.png%s%1000s", file, is_page ? "~.html" : "", "");
    }
    const char *rest = rewritten((struct rewriting){buf_str(&content), &document, .targets = targets,
                                                    .drain = move_out, .context = &written});
    assert_true(written.len > 0);
    buf_add(&written, str_of(rest));
    assert_true(str_eq(buf_str(&written), buf_str(&expected)));
    buf_release(&content);
    buf_release(&expected);
    buf_release(&written);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_is_escaped_for_its_syntax),
        cmocka_unit_test(the_head_loses_its_base_and_gains_declarations),
        cmocka_unit_test(nothing_but_links_changes),
        cmocka_unit_test(a_repeated_link_gets_its_own_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
