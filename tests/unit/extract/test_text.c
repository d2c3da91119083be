#include "base/utf8.h"
#include "samples.h"

#define assert_markdown(markup, expected) assert_str_equal(page_of(markup).text.markdown, expected)

static struct page_text content_of(const char *markup)
{
    struct extract_input input = input_at(PAGE_URL, "text/html; charset=utf-8", str_of(markup));
    input.wants = EXTRACT_TEXT | EXTRACT_CONTENT;
    return extracted(input).text;
}

#define assert_content(markup, expected) assert_str_equal(content_of(markup).markdown, expected)
#define SENTENCE "The committee met on Tuesday, and agreed to rebuild the old bridge before the winter."
#define PARAGRAPHS "<p>" SENTENCE "<p>" SENTENCE "<p>" SENTENCE "<p>" SENTENCE "</p>"
#define PARAGRAPHS_TEXT SENTENCE "\n\n" SENTENCE "\n\n" SENTENCE "\n\n" SENTENCE

static void blocks_are_set_apart(void **state)
{
    (void)state;
    assert_markdown("<h1>A<br><b>b</b></h1><p>c\n  d&nbsp;e<br>f<br><br>g<hr><h3></h3><div>h</div><hr>",
                    "# A b\n\nc d e  \nf\n\ng\n\n---\n\nh");
    assert_markdown("<blockquote>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b");
    assert_markdown("<dl><dt>a <b>b</b><dd>c<dt>d<dd>e</dl>", "**a b**\n\nc\n\n**d**\n\ne");
    assert_markdown("a<pre><code class=language-c>\n\n b &lt;<b>*</b><br>```\r\n</code></pre>c",
                    "a\n\n````c\n b <*\n```\n````\n\nc");
}

static void lists_nest(void **state)
{
    (void)state;
    assert_markdown("<ul><li>a<ul><li>b<li></ul><li><p>c</ul><ol start=9><li>d<li>e<p>f<li>g</ol>",
                    "- a\n  - b\n- c\n\n9. d\n10. e\n\n    f\n\n11. g");
    assert_markdown("<ul><li><pre>a\n b</pre></ul>", "- ```\n  a\n   b\n  ```");
    assert_markdown("<ul><li><h2>Section</h2>a</ul>", "## Section\n\na");
}

static void tables_of_data_are_tables(void **state)
{
    (void)state;
    assert_markdown("<table><caption>c<tr><th>a<th>b<tr><td>-<td>d|e<p>f</table>",
                    "c\n\n| a | b |\n| --- | --- |\n| - | d\\|e<br>f |");
    assert_markdown("<table><td rowspan=2>a<td colspan=2>b<tr><td><td>c</table>",
                    "| | | |\n| --- | --- | --- |\n| a | b | |\n| |  | c |");
    assert_markdown(
        "<div><div class=table-header>a</div><div class=table-header>b</div><div>c</div><div>d</div></div>",
        "| a | b |\n| --- | --- |\n| c | d |");
}

static void tables_for_layout_are_not(void **state)
{
    (void)state;
    assert_markdown("<table><td>a<td><h1>b</h1></table>", "a\n\n# b");
    assert_markdown("<table><td>a<td><table><th>b<th>c</table></table>", "a\n\n| b | c |\n| --- | --- |");
    assert_markdown("<table><tr><td>a<tr><td>b</table>", "a\n\nb");
}

static void marks_hug_their_words(void **state)
{
    (void)state;
    assert_markdown("<b> a <i>b</i> </b>c<i></i> <del>d</del> <b>e<p>f</b>g",
                    "**a *b*** c ~~d~~ **e**\n\n**f**g");
    assert_markdown("<b>a:</b>b <code>c</code> <code>`*<i>d</i></code> 2<sup>31</sup>",
                    "a:b `c` `` `*d `` 2^31");
}

static void links_and_images_are_absolute(void **state)
{
    (void)state;
    assert_markdown("<a href='a(1)#b'>[c]</a> <a href=#d>e</a> <a href=javascript:f>g</a>",
                    "[\\[c\\]](http://site.test/docs/a(1)#b) [e](" PAGE_URL "#d) g");
    assert_markdown("!<a href=/a)><img src=/b data-src=/c alt='d]'></a>",
                    "\\![![d\\]](http://site.test/c)](http://site.test/a\\))");
    assert_markdown("<a href='mailto:a b@c'>d</a><a href=/e></a> <img src=data:,f alt=g>",
                    "[d](mailto:a%20b@c) g");
    assert_markdown("<h1>a<a href=#a>&para;</a></h1><a href='?csrf_token=0123456789'>b</a>", "# a\n\nb");
}

static void only_what_would_be_misread_is_escaped(void **state)
{
    (void)state;
    assert_markdown("a_b 2 * 3 &lt; 4 [5] C:\\dir R&amp;D #1 - 1.5",
                    "a_b 2 * 3 < 4 [5] C:\\dir R&D #1 - 1.5");
    assert_markdown("*a* _b_ `c` &lt;d> [e](f) &amp;lt; \\*",
                    "\\*a\\* \\_b\\_ \\`c\\` \\<d> [e]\\(f) \\&lt; \\\\\\*");
    assert_markdown("<p># a<p>- b<p><span>1</span>. c<p>> d<p>e<br>===<p>[f]: g",
                    "\\# a\n\n\\- b\n\n1\\. c\n\n\\> d\n\ne  \n\\===\n\n\\[f]: g");
}

static void the_main_content_is_kept_where_it_is_marked(void **state)
{
    (void)state;
    assert_markdown("a<table><td>b<td role=main>c<nav>d</nav></table><footer>e", "c");
    assert_markdown("<nav>a long menu</nav><article>b</article><article>c<footer>d</footer></article>",
                    "b\n\nc");
    assert_markdown("<a href=/>a long menu</a><div id=content>b</div>", "b");
    assert_markdown("Most of the text<article>a</article>", "Most of the text\n\na");
    assert_markdown("<main> </main>a<footer>b", "a\n\nb");
}

static void what_is_not_seen_is_left_out(void **state)
{
    (void)state;
    assert_markdown(
        "<title>x</title><p hidden>x<p>a<span style='display:none'>x</span><svg><title>x</title><g/></svg>"
        "<select><option>x</select><template><p>x</template><my-icon aria-hidden=true>x</my-icon>b&shy;c",
        "abc");
}

static void a_table_with_headers_stays_one_whatever_it_holds(void **state)
{
    (void)state;
    assert_markdown("<table><tr><th>a<tr><td>b<tr><td>c</table>", "| a |\n| --- |\n| b |\n| c |");
    assert_markdown(
        "<table><tr><th>a<th>b<tr><td><h3>c</h3><pre>d|*\ne</pre><td><table><td>f<td>g</table></table>",
        "| a | b |\n| --- | --- |\n| c<br>`d\\|*`<br>`e` | f \\| g |");
}

static void fields_are_content_but_for_secrets(void **state)
{
    (void)state;
    assert_content(
        "a<input value='b &amp;'><select><option>x<option selected>c</select><textarea>d\ne</textarea>"
        "<input type=checkbox checked><input type=hidden value=x><input type=PASSWORD value=x>"
        "<input name=db_password value=x><textarea name=api_token>x</textarea><input type=submit value=x>",
        "a b & c d  \ne [x]");
    assert_markdown("a<input value=x>", "a");
}

static void what_a_script_can_reveal_is_content(void **state)
{
    (void)state;
    assert_content("<p>a<span id=more hidden> b</span><span hidden>x</span><div hidden><p>The answer</div>"
                   "<div hidden class=error>It went wrong</div><div hidden role=dialog>Are you sure?</div>",
                   "a b\n\nThe answer");
}

static void furniture_is_dropped_unless_it_holds_the_page(void **state)
{
    (void)state;
    assert_content("<nav>x</nav>a<hr><footer>x</footer>", "a");
    assert_content("<nav><a href=/>x</a><h1>a</h1><p>b", "[x](http://site.test/)\n\n# a\n\nb");
    assert_content("<h1>a</h1><aside>x</aside><aside><dl><dt>b<dd>c</dl></aside>", "# a\n\n**b**\n\nc");
    assert_content("<h1>a</h1><section id=cookies><p>A cookie is <a href=/>b</a></section>",
                   "# a\n\nA cookie is [b](http://site.test/)");
    assert_content("<h2>a<span class=editsection>[<a href=/>edit</a>]</span></h2>", "## a");
}

static void an_article_loses_what_stands_around_it(void **state)
{
    (void)state;
    const char *body =
        "<div><a href=/>Home</a></div><div>" PARAGRAPHS "<div class=shareBar>Share</div></div><div>Tip</div>";
    assert_content(arena_printf(test_arena(), "<meta property=og:type content=article>%s", body),
                   PARAGRAPHS_TEXT);
    assert_content(body, PARAGRAPHS_TEXT "\n\nShare\n\nTip");
}

static void headings_keep_their_anchors(void **state)
{
    (void)state;
    struct page_text text = content_of("<nav><h2 id=x>x</h2></nav><section id=a><h1>A</h1><p id=x>x"
                                       "<h2><a name=b></a>B</h2><h2>C</h2><h2 id='d&amp;'>D</h2>");
    struct tree_cut cut = {0};
    tree_cut(&text.tree, &cut);
    const char *found = "";
    VEC_EACH (anchor, &cut.anchors) {
        str rest = str_skip(buf_str(&cut.markdown), anchor->offset), line = str_next(&rest, '\n');
        found = arena_printf(test_arena(), "%s%.*s=%.*s,", found, STR_ARG(line), STR_ARG(anchor->name));
    }
    assert_string_equal(found, "# A=a,## B=b,## D=d&,");
    tree_cut_release(&cut);
}

static void a_page_is_summed_up(void **state)
{
    (void)state;
    struct document page = page_of(
        "<title> A\n&amp; b </title><meta name=Description content=c><meta name=keywords content='d, e'>"
        "<ul class=errorlist><li>Wrong <b>password</b><li>Again</ul><p class=error hidden>x"
        "<p role=alert></p><main><h1>*f*</h1><a href=x>g</a>");
    assert_str_equal(page.text.title, "A & b");
    assert_str_equal(page.text.description, "c");
    assert_str_equal(page.text.keywords, "d, e");
    assert_str_equal(page.text.plain, "*f*\ng");
    assert_int_equal(page.alerts.count, 1);
    assert_str_equal(page.alerts.items[0], "Wrong password Again");
    assert_str_equal(extracted(input_at(PAGE_URL, "text/plain", S("# a &amp; <b>\n"))).text.markdown,
                     "# a &amp; <b>\n");
}

static void fingerprints_tell_words_from_numbers(void **state)
{
    (void)state;
    struct text_fingerprint one = page_of("<p>Page 1 of <b>v2x</b><p>Same<script>a</script>").fingerprint;
    struct text_fingerprint other = page_of("<div>page  7 of vx</div>Same").fingerprint;
    assert_int_equal(one.whole, other.whole);
    assert_int_equal(one.words.count, 4);
    assert_memory_equal(one.words.items, other.words.items, 4 * sizeof(uint64_t));
    assert_int_equal(one.blocks.count, 2);
    assert_int_not_equal(one.blocks.items[0], other.blocks.items[0]);
    assert_int_equal(one.blocks.items[1], other.blocks.items[1]);
    assert_int_not_equal(page_of("a b").fingerprint.whole, page_of("b a").fingerprint.whole);
}

static void a_word_has_one_hash_wherever_it_stands(void **state)
{
    (void)state;
    const char *words =
        "Plain sixteenlettersxx seventeenlettersx v2x 42 it\xE2\x80\x99s d\xC3\xA9j\xC3\xA0\xC2\xAB"
        "\xE6\x97\xA5\xE6\x9C\xAC\xE8\xAA\x9E\xE3\x81\xAE\xE6\x96\x87 "
        "averylongwordthatisevenlongerthanthewindowinwhichwordsarefoundatonce end";
    struct text_fingerprint first = page_of(words).fingerprint;
    assert_int_equal(first.words.count, 11);
    for (int shift = 1; shift < 140; shift++) {
        struct text_fingerprint moved =
            page_of(arena_printf(test_arena(), "<p>%*s%s</p>after", shift, ".", words)).fingerprint;
        assert_int_equal(moved.blocks.items[0], first.blocks.items[0]);
        assert_int_equal(moved.block_ends.items[0], first.words.count);
        assert_memory_equal(moved.words.items, first.words.items, first.words.count * sizeof(uint64_t));
    }
}

static uint64_t verbatim_of(const char *markup)
{
    struct extract_input input = input_at(PAGE_URL, "text/html", str_of(markup));
    input.wants = EXTRACT_VERBATIM;
    return extracted(input).fingerprint.verbatim;
}

static void the_verbatim_hash_is_of_the_text_alone(void **state)
{
    (void)state;
    assert_int_equal(verbatim_of("<p>Total: -5<p>Paid"),
                     verbatim_of("<div>\n Total: -5\n<input value=x>\n<p>Paid"));
    assert_int_not_equal(verbatim_of("<p>Total: -5"), verbatim_of("<p>Total: +5"));
    assert_int_not_equal(verbatim_of("<title>A</title>b"), verbatim_of("<title>C</title>b"));
    assert_int_equal(verbatim_of("<img src=a> <script>b</script>"), 0);
}

static void deep_nesting_gives_linear_output(void **state)
{
    (void)state;
    for (str pieces =
             S("<div>a <ul><li>a <blockquote>a <table><td>a<td>a <b><i>a <x-y>a</z> <article>a <dl><dd>a "
               "<table><th>a<tr><td>a");
         pieces.len;) {
        str body = repeated(test_cstr(str_next_word(&pieces)), 200000);
        assert_in_range(extracted(input_at(PAGE_URL, "text/html", body)).text.markdown.len, 200000,
                        6 * body.len);
    }
}

static const char jumble_pieces[] =
    "<a href=x>@</a>@<b>@</b>@<i>@</i>@<code>@</code>@<p>@<div>@</div>@<li>@<ol>@</ol>@<table>@"
    "</table>@<tr>@<td>@</td>@<th colspan=3>@<pre>@</pre>@<h1>@</h1>@<dt>@<main>@</main>@"
    "<blockquote>@<div class=table-header>@<span id=content role=article>@</span>@<br>@<hr>@<svg>@"
    "<template>@<img srcset='a, b&amp;'>@<p style='url(&#39;a@'>@<style>@url(\\@<!--@-->@<@&@\xC2@"
    "\xC3\xA9@`@*@|@]@ @\n@word@1.@<form>@<select>@<option>@<button>@<input>@<nav>@<p class=error>@"
    "<sup>@<caption>@<div class=comment>@<x-y class=menu>@<meta name=og:type>@<div hidden>@<textarea>@<th>@";

/* Each body is allocated to the byte, so that a sanitizer sees any read past its end. */
static void any_jumble_of_markup_gives_valid_text_and_ordered_links(void **state)
{
    (void)state;
    str pieces[100];
    size_t piece_count = 0;
    str rest = str_of(jumble_pieces);
    do
        pieces[piece_count++] = str_next(&rest, '@');
    while (rest.len);
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct buf body = {0};
        for (int count = 1 + rand_r(&seed) % 40; count > 0; count--)
            buf_add(&body, pieces[rand_r(&seed) % piece_count]);
        body.data = mem_resize(body.data, body.len, 1);
        struct extract_input input = input_at(PAGE_URL, "text/html;charset=utf-8", buf_str(&body));
        input.wants |= round % 2 ? EXTRACT_CONTENT : 0;
        struct document document = extracted(input);
        if (!utf8_is_valid(document.text.markdown) || !utf8_is_valid(document.text.plain))
            fail_msg("%.*s", STR_ARG(buf_str(&body)));
        size_t end = 0;
        VEC_EACH (link, &document.links) {
            assert_in_range(link->offset, end, body.len - link->length);
            end = link->offset + link->length;
        }
        buf_release(&body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_set_apart),
        cmocka_unit_test(lists_nest),
        cmocka_unit_test(tables_of_data_are_tables),
        cmocka_unit_test(tables_for_layout_are_not),
        cmocka_unit_test(marks_hug_their_words),
        cmocka_unit_test(links_and_images_are_absolute),
        cmocka_unit_test(only_what_would_be_misread_is_escaped),
        cmocka_unit_test(the_main_content_is_kept_where_it_is_marked),
        cmocka_unit_test(what_is_not_seen_is_left_out),
        cmocka_unit_test(a_table_with_headers_stays_one_whatever_it_holds),
        cmocka_unit_test(fields_are_content_but_for_secrets),
        cmocka_unit_test(what_a_script_can_reveal_is_content),
        cmocka_unit_test(furniture_is_dropped_unless_it_holds_the_page),
        cmocka_unit_test(an_article_loses_what_stands_around_it),
        cmocka_unit_test(headings_keep_their_anchors),
        cmocka_unit_test(a_page_is_summed_up),
        cmocka_unit_test(fingerprints_tell_words_from_numbers),
        cmocka_unit_test(a_word_has_one_hash_wherever_it_stands),
        cmocka_unit_test(the_verbatim_hash_is_of_the_text_alone),
        cmocka_unit_test(deep_nesting_gives_linear_output),
        cmocka_unit_test(any_jumble_of_markup_gives_valid_text_and_ordered_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
