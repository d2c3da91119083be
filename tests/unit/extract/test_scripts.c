#include "samples.h"

#define TEXT "<p>Enough words to make this a page with content of its own.</p>"
#define SCRIPT(code) TEXT "<script>" code "</script>"

struct sample {
    const char *markup, *expected;
};

static const char *verdict_on(const struct link *link)
{
    if (link->role != ROLE_PAGE)
        return link->role == ROLE_MENTION ? "never" : "embeds";
    if (link->flags & LINK_IS_CONTROL && !(link->flags & LINK_SCRIPTED_METHOD))
        return "control";
    return link->flags & LINK_SCRIPTED_METHOD ? "doubts" : link->flags & LINK_OPENS_PAGE ? "opens" : "links";
}

static void assert_samples(const struct sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct document document = page_of(samples[i].markup);
        const char *found = "";
        VEC_EACH (link, &document.links)
            found = arena_printf(test_arena(), "%s%s%s %.*s", found, *found ? ", " : "", verdict_on(link),
                                 STR_ARG(url_target(&link->url)));
        if (strcmp(found, samples[i].expected) != 0)
            fail_msg("%s gives \"%s\", not \"%s\"", samples[i].markup, found, samples[i].expected);
    }
}

static void a_redirect_that_runs_by_itself_opens_its_page(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {SCRIPT("window.location.href = \"/x\";"), "opens /x"},
        {SCRIPT("<!--\ntop.location='x'\n//-->"), "opens /docs/x"},
        {SCRIPT("location.replace('\\/x?a=1\\u0026b=\\x32')"), "opens /x?a=1&b=2"},
        {SCRIPT("document.location.assign(`/x`)"), "opens /x"},
        {SCRIPT("var to = '/x'\nlocation = to"), "opens /x"},
        {SCRIPT("location = location.origin + '/x'"), "opens /x"},
        {SCRIPT("location = '/x?next=' + encodeURIComponent(location.href)"), "opens /x?next="},
        {SCRIPT("setTimeout(function () { location = '/x' }, 3 * 1000)"), "opens /x"},
        {SCRIPT("setTimeout(() => location = '/x', 500)"), "opens /x"},
        {SCRIPT("setTimeout(\"location = '/x'\", 500)"), "opens /x"},
        {SCRIPT("window.onload = function () { location = '/x' }"), "opens /x"},
        {SCRIPT("document.addEventListener('DOMContentLoaded', () => { location = '/x' })"), "opens /x"},
        {SCRIPT("(function () { location = '/x' })()"), "opens /x"},
        {SCRIPT("function f() { return /['{]/ } if (a) b(); location = '/x'"), "opens /x"},
        {SCRIPT("var top = '/a/'; location = top + 'x'"), "opens /a/x"},
        {SCRIPT("location = location.protocol + '//' + location.host + '/x'"), "opens /x"},
        {"<body onload=\"location='/x'\">", "opens /x"},
        {"<script>if (de) location = '/de/'; else location = '/en/'</script>", "opens /de/, opens /en/"},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void what_may_never_run_is_no_redirect(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {SCRIPT("function f() { location = '/x' }"), ""},
        {SCRIPT("const f = id => location = '/x'"), ""},
        {SCRIPT("a = { f() { location = '/x' } }"), ""},
        {SCRIPT("$(function () { $('b').click(function () { location = '/x' }) })"), ""},
        {SCRIPT("b.addEventListener('click', () => { location = '/x' })"), ""},
        {SCRIPT("setTimeout(function () { location = '/x' }, 15 * 60 * 1000)"), ""},
        {SCRIPT("setTimeout(function () { location = '/x' }, idle)"), ""},
        {SCRIPT("// location = '/x'\n/* location = '/y' */ a = \"location = '/z'\""), ""},
        {SCRIPT("var location = '/x'; place.location = '/y'; if (location == '/z') f()"), ""},
        {SCRIPT("location = '/item/' + id; location = '#top'; location = `/a/${b}`"), ""},
        {SCRIPT("var to = '/x'; to += id; location = to"), ""},
        {SCRIPT("if (confirm('Sure?')) location = '/x'"), ""},
        {SCRIPT("if (late) location = '/x'"), "doubts /x"},
        {SCRIPT("if (a)\nif (b)\nlocation = '/x'"), "doubts /x"},
        {SCRIPT("late && location.replace('/x')"), "doubts /x"},
        {SCRIPT("$(function () { if (fine) return; location = '/x' })"), "doubts /x"},
        {"<script type=text/template>location = '/x'</script>", ""},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void what_a_script_loads_into_the_page_is_embedded(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {SCRIPT("jQuery(function(){ jQuery('#h').load('\\x2Fh?id=1', null, function() {}) })"),
         "embeds /h?id=1"},
        {SCRIPT("$('#h').load('/h #part')"), "embeds /h"},
        {SCRIPT("fetch('/h').then(r => r.text()).then(t => h.innerHTML = t)"), "embeds /h"},
        {SCRIPT("$.get('/h', function (t) { $('#h').html(t) })"), "embeds /h"},
        {SCRIPT("$.ajax({url: '/h', success: t => $('#h').html(t)})"), "embeds /h"},
        {SCRIPT("x.open('GET', '/h'); x.onload = () => h.innerHTML = x.response"), "embeds /h"},
        {SCRIPT("$('#h').load('//other.test/h')"), "never /h"},
        {SCRIPT("fetch('/seen?id=1')"), ""},
        {SCRIPT("$('#h').load('/h', {id: 1})"), ""},
        {SCRIPT("$.post('/h', t => $('#h').html(t))"), ""},
        {SCRIPT("$.ajax({url: '/h', type: 'POST', success: t => $('#h').html(t)})"), ""},
        {SCRIPT("fetch('/h', {method: 'DELETE'}).then(t => h.innerHTML = t)"), ""},
        {SCRIPT("fetch('/h', {method}).then(t => h.innerHTML = t)"), ""},
        {SCRIPT("fetch('/h', options).then(t => h.innerHTML = t)"), ""},
        {SCRIPT("x.open('POST', '/h'); h.innerHTML = x.response"), ""},
        {SCRIPT("function more() { $('#h').load('/h') }"), ""},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void a_click_handler_is_a_link_unless_it_may_change_something(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<tr onclick=\"location.href='/x'\">", "links /x"},
        {"<a href=\"javascript:void(window.open('/x','w','width=400'))\">", "links /x"},
        {"<a href=# onClick='openPopup(\"x.php?a=1&amp;b\"); return false'>", "links /docs/x.php?a=1&b"},
        {"<a onclick='RefreshPageTo(event, &quot;?p=2&quot;)' href=/y>", "links /docs/page?p=2, links /y"},
        {"<tr data-href=/x>A<b hx-get=/y hx-push-url=true>", "links /x, links /y"},
        {"<a href=javascript:void%20window.open(%27/x?a=%C3%A9%27,%22w%22)>", "links /x?a=%C3%A9"},
        {"<a href=\"javascript:openPopup('a%20b.pdf')\">", "links /docs/a%20b.pdf"},
        {"<a href=javascript:if(%63onfirm(1))location=%22/x%22>", "never /x"},
        {"<b onclick=\"javascript:location='/x?a=%26'\">", "links /x?a=%26"},
        {"<b onclick=\"abrir('/x.html')\">", "links /x.html"},
        {"<turbo-frame src=/x></turbo-frame>", "embeds /x"},
        {"<b onclick=\"run('/x')\">", "doubts /x"},
        {"<b onclick=\"showPost('/x')\">A</b><b onclick=\"doPost('/y')\">", "links /x"},
        {"<b onclick=\"toggle('menu.open', 'a/b', 'Read /x')\">", ""},
        {"<b onclick=\"if (confirm('Sure?')) location='/x'\">", "never /x"},
        {"<b data-confirm=Sure onclick=\"location='/x'\">", "never /x"},
        {"<b onclick=\"removeRow('/x')\"><b onclick=\"$.post('/x')\"><b onclick=\"fetch('/x')\">", ""},
        {"<b onclick=\"go('/x')\"></b><script>function go(u) { f.action = u; f.submit() }</script>", ""},
        {"<b onclick=\"hop('/x')\"></b><script>function hop(u) { open(u) }</script>", "links /x"},
        {"<b onclick=\"close('/x')\"></b><script>function close(u) { open(u) }</script>", "doubts /x"},
        {"<b @click.prevent=\"location = '/x'\">", "links /x"},
        {"<b onclick=\"ask(function () { location='/x' })\">", ""},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void a_control_that_sets_something_is_doubted(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<input type=checkbox onclick=\"location='/x'\"><b role=switch hx-get=/y hx-push-url=true>",
         "doubts /x, doubts /y"},
        {"<button onclick=\"location='/x'\">Yes</button><b hx-get=/y hx-push-url=true>OK</b>",
         "doubts /x, doubts /y"},
        {"<b hx-get=/x hx-swap=none>A</b><b hx-get=/y hx-swap=outerHTML>B</b>", "doubts /x, control /y"},
        {"<div hx-confirm=Sure><div></div><b hx-get=/x>A</b></div><b hx-get=/y>B", "doubts /x, control /y"},
        {"<li data-href=/x data-toggle=modal>A</li><div class=btn data-href=/y>B", "doubts /x, doubts /y"},
        {"<tr data-url=/x><td>A", "doubts /x"},
        {SCRIPT("try { f() } catch { location = '/x' }"), "doubts /x"},
        {SCRIPT("$.get('/x'); h.innerHTML = await fetch('/y')"), "embeds /y"},
        {"<select name=language onchange='location = value'><option value=/de>", "doubts /de"},
        {"<select onchange='location = value'><option value=/t?id=7&amp;s=1>A<option value=/t?id=7>B",
         "doubts /t?id=7&s=1, links /t?id=7"},
        {"<select onchange='location = value'><option value=/t/7/owner/3>A<option value=/t/7/page/2>B",
         "doubts /t/7/owner/3, links /t/7/page/2"},
        {"<select name=status onchange=\"location = '/me?s=' + value\"><option value=away>",
         "doubts /me?s=away"},
        {"<select name=jump onchange=\"location = '/d?s=' + value\"><option value=sales>",
         "links /d?s=sales"},
        {"<select name=jumpMenu><option value=/a>", "control /a"},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void what_a_click_has_a_script_request_is_a_control(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<b onclick=\"$('#n').load('/x')\">", "control /x"},
        {"<b onclick=\"fetch('/x').then(r => r.text()).then(t => n.innerHTML = t)\">", "control /x"},
        {"<a href=\"javascript:loadPanel('/x')\">", "control /x"},
        {"<b onclick=\"show('/x')\"></b><script>function show(u) { $.get(u, draw) }</script>", "control /x"},
        {"<b onclick=\"show('/x')\"></b><script>function show(u) { location = u }</script>", "links /x"},
        {"<b onclick=\"show('/idea/7/plus')\">", "control /idea/7/plus"},
        {"<button onclick=\"location = '/i?id=7&n=1'\">A</button><button onclick=\"location = '/i?id=7'\">",
         "control /i?id=7&n=1, links /i?id=7"},
        {"<b hx-get=/x>A</b><b hx-get=/y hx-trigger='load delay:1s'>", "control /x, links /y"},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void a_call_leads_where_its_function_goes(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {SCRIPT("function f() { location = '/x' } f()"), "opens /x"},
        {SCRIPT("const f = () => location = '/x'; onload = f"), "opens /x"},
        {SCRIPT("setTimeout(f, 500); function f() { location = '/x' }"), "opens /x"},
        {SCRIPT("setTimeout('f()', 500); function f() { location = '/x' }"), "opens /x"},
        {SCRIPT("async function f() { h.innerHTML = await fetch('/x') } f()"), "embeds /x"},
        {"<body onload=f()>" SCRIPT("function f() { location = '/x' }"), "opens /x"},
        {SCRIPT("function f() { if (late) location = '/x' } f()"), "doubts /x"},
        {"<b onclick='f(&quot;a&quot;)'>A</b>" SCRIPT("function f() { open('/x?a&amp;b') }"),
         "control /x?a&amp;b"},
        {SCRIPT("function f() { location = '/x' } setTimeout(f, 900000); b.onclick = f; a.f()"), ""},
        {"<b onclick=f()>" SCRIPT(
             "function f() { if (g()) location = '/x' } function g() { return confirm() }"),
         ""},
        {"<b onclick=removeAll()>" SCRIPT("function removeAll() { location = '/x' }"), ""},
        {"<b onclick=f()>" SCRIPT("function f() { g() } function g() { f() }"), ""},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void a_handler_has_the_label_of_its_element(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<button onclick=\"location='/x'\"><i></i> Delete</button> more", "Delete"},
        {"<input type=button value=Delete onclick=\"location='/x'\"> more", "Delete"},
        {"<img alt=Delete onclick=\"location='/x'\"> more", "Delete"},
        {"<div onclick=\"location='/x'\"><div></div><a>Delete</a></div> more", "Delete"},
        {"<a href=\"javascript:location='/x'\">Delete</a> more", "Delete"},
        {"<tr onclick=\"location='/x'\"><td>March<td><button>Delete</button>", "March"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_string_equal(arena_cstr(test_arena(), page_of(samples[i].markup).links.items[0].label),
                            samples[i].expected);
}

static void a_jump_menu_links_to_its_options(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<select onchange='location = this.value'><option value=''><option value=a.html></select><option "
         "value=/b>",
         "links /docs/a.html"},
        {"<select onchange='if (value) window.open(this.options[this.selectedIndex].value)'><option "
         "value=/a>",
         "links /a"},
        {"<select onchange=\"location = '/year/' + this.value + '.html'\"><option value=2024>",
         "links /year/2024.html"},
        {"<select onchange=\"MM_jumpMenu('parent', this, 0)\"><option value=/a><option value=b>", "links /a"},
        {"<select onchange=\"location = '/ticket/7?state=' + this.value\"><option value=done>",
         "doubts /ticket/7?state=done"},
        {"<select name=d><option value=/a></select> <input type=button value=Go "
         "onclick='location = form.d.options[form.d.selectedIndex].value'>",
         "links /a"},
        {"<td><select name=d><option value=/a></select><td><a href='javascript:gotoPage(f.d)'>Go</a>",
         "links /a"},
        {"<form onsubmit=\"location = '/y/' + d.value; return false\"><select name=d><option "
         "value=24></select>"
         "<button>Los</button></form><select name=d><option value=25></select><button>",
         "links /y/24"},
        {"<form action=''><select name=jump><option value=/a></select><input type=hidden><input type=submit>",
         "links /a"},
        {"<form><select name=d><option value=/a></select><input name=q><button onclick='location = d.value'>",
         ""},
        {"<select name=d><option value=/a></select><button onclick='if (confirm(1)) location = d.value'>",
         ""},
        {"<select name=d><option value=/a></select><button onclick='removeFolder(d.value)'>", ""},
        {"<select name=d onchange='var u = value; if (u) location = u'><option value=/a>", "links /a"},
        {"<select name=d onchange=hop(this)><option value=/a></select><script>function hop(s) { location = "
         "s.value }</script>",
         "links /a"},
        {"<select><option value=/a>", "control /a"},
        {"<form><select name=folder><option value=/a></select><select onchange=form.submit()><option "
         "value=/b>",
         ""},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void modules_and_frames_within_the_page_are_read(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<script type=module>import a, {b} from './a.js'; import'/b.js'; export * from '../c.js'\n"
         "import('./d.js'); import('./e/' + f); import 'package'; Array.from('./g')</script>",
         "embeds /docs/a.js, embeds /b.js, embeds /c.js, embeds /docs/d.js"},
        {"<script type=importmap>{\"imports\": {\"a\": \"/a.js\", \"b/\": \"/b/\"}}</script>",
         "embeds /a.js"},
        {"<iframe srcdoc='&lt;a href=&quot;/a?b&amp;amp;c&quot;><img src=d>'></iframe>",
         "links /a?b&c, embeds /docs/d"},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void listeners_and_frames_that_a_script_sets_are_read(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {SCRIPT("document.getElementById('main').src = '/x.php?a=1'"), "embeds /x.php?a=1"},
        {SCRIPT("$('#content-frame').attr('src', '/x')"), "embeds /x"},
        {SCRIPT("viewer.setAttribute('src', 'x.pdf')"), "embeds /docs/x.pdf"},
        {SCRIPT("new Image().src = '/x.php'; tag.src = '/x.js'; $('#logo').attr('src', '/x.png')"), ""},
        {"<b onclick=\"window['location']['href'] = '/x.html'\">", "links /x.html"},
        {"<b onclick=\"parent.frames['main'].location = '/x.html'\">", "links /x.html"},
        {"<b onclick=\"event['location'] = '/x.html'\">", ""},
        {"<button id=b>" SCRIPT("$('#b').click(() => { location = '/x.html' })"), "control /x.html"},
        {"<button id=b>" SCRIPT("$('#b').click(() => { if (confirm(q)) location = '/x.html' })"), ""},
        {"<button class='btn go'>" SCRIPT(
             "function f() { location = '/x.html' } $('button.go').on('click', f)"),
         "control /x.html"},
        {"<button id=b><!-- " SCRIPT("b.onclick = () => { location = '/x.html' }") " -->", ""},
        {"<b onclick=\"myFrame.src = '/x?id=1'\">", "control /x?id=1"},
        {"<select name=y id=y><option value=2023></select>" SCRIPT(
             "$('#y').on('change', function () { location = '/year/' + this.value })"),
         "links /year/2023"},
        {"<select name=y id=y><option value=/x.html></select>" SCRIPT(
             "let y = document.getElementById('y'); y.onchange = e => { location = e.target.value }"),
         "links /x.html"},
        {"<select id=y><option value=/x.html></select>" SCRIPT("$('#y').change(() => { $.post(y.value) })"),
         ""},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void an_anchor_whose_answer_is_thrown_away_is_a_control(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<a href=/x/1 onclick='fetch(this.href); return false'>", "control /x/1"},
        {"<a href=/x/1 hx-get=/x/1 hx-swap=outerHTML>", "control /x/1"},
        {"<a href=/x/1 hx-get=/x/1 hx-target=#main>", "links /x/1"},
        {"<a href=/x/1 onclick='fetch(this.href).then(show); return false'>", "links /x/1"},
        {"<a href=/x/1 onclick='$(main).load(this.href); return false'>", "links /x/1"},
        {"<a href=/x/1 onclick='fetch(log)'>", "links /x/1"},
        {"<a href=/x/1 onclick='window.open(this.href); return false'>", "links /x/1"},
        {"<a href=/x onclick='return loadPage(this.href)'>", "links /x"},
    };
    assert_samples(samples, COUNT_OF(samples));
}

static void a_pager_without_addresses_is_noticed(void **state)
{
    (void)state;
    static const char *const pagers[] = {
        "<a href=\"javascript:__doPostBack('grid','Page$2')\">2</a>",
        "<a href=# onclick='f.start.value=20;f.submit()'><b>Next &gt;</b></a>",
        "<a href='javascript:goToPage(2)'>&raquo;</a>",
        "<form method=post><input type=submit name=p value=2>",
        "<form method=post><select name=page><option>1<option>2</select>",
        "<select name=g$ddlPager onchange='__doPostBack(1)'><option>Seite 1<option>Seite 2</select>",
        "<form method=POST><button name=page value=2>Next</button>",
        "<form method=post><input type=hidden name=offset value=20><button>Suivant »</button>",
        "<form method=post><input type=image name=g$n alt='Next page'>",
        "<a href=\"javascript:__doPostBack('grid','Page$Next')\"><b></b></a>",
        "<a href='javascript:f.p.value=2;f.submit()'>下一页</a>",
    };
    static const char *const others[] = {
        "<a href=\"javascript:__doPostBack('Page$save','')\">Save</a> 2",
        "<a href=# onclick='slides.advance()'>Next</a>",
        "<a href=# onclick=\"goToPage('?p=2')\">2</a>",
        "<form method=post><button>Next</button></form><button>2</button>",
        "<form method=post><select name=quantity><option>1<option>2</select>",
        "<form method=post><select name=pagesize><option>20<option>50</select>",
        "<form method=post><input type=hidden name=page value=2><input name=answer><button>Next</button>",
    };
    for (size_t i = 0; i < COUNT_OF(pagers); i++)
        assert_true(page_of(pagers[i]).has_scripted_pager);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(page_of(others[i]).has_scripted_pager);
}

static void a_refresh_header_opens_its_page(void **state)
{
    (void)state;
    struct extract_input input = input_at(PAGE_URL, "text/html", S("<base href=/other/><a href=a>"));
    input.refresh = S("5; URL='next'");
    struct document document = extracted(input);
    assert_string_equal(links_of(document), "/docs/next /other/a");
    assert_int_equal(document.links.items[0].flags, LINK_OPENS_PAGE);
    assert_int_equal(document.refresh_delay, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_redirect_that_runs_by_itself_opens_its_page),
        cmocka_unit_test(what_may_never_run_is_no_redirect),
        cmocka_unit_test(what_a_script_loads_into_the_page_is_embedded),
        cmocka_unit_test(a_click_handler_is_a_link_unless_it_may_change_something),
        cmocka_unit_test(a_control_that_sets_something_is_doubted),
        cmocka_unit_test(what_a_click_has_a_script_request_is_a_control),
        cmocka_unit_test(a_call_leads_where_its_function_goes),
        cmocka_unit_test(a_handler_has_the_label_of_its_element),
        cmocka_unit_test(a_jump_menu_links_to_its_options),
        cmocka_unit_test(modules_and_frames_within_the_page_are_read),
        cmocka_unit_test(listeners_and_frames_that_a_script_sets_are_read),
        cmocka_unit_test(an_anchor_whose_answer_is_thrown_away_is_a_control),
        cmocka_unit_test(a_pager_without_addresses_is_noticed),
        cmocka_unit_test(a_refresh_header_opens_its_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
