#include "samples.h"

static struct control only_control(const char *markup)
{
    struct document document = page_of(arena_printf(test_arena(), "<form>%s", markup));
    assert_int_equal(document.forms.items[0].controls.count, 1);
    return document.forms.items[0].controls.items[0];
}

static void a_form_knows_where_and_how_it_is_sent(void **state)
{
    (void)state;
    struct document page =
        page_of("<form id=a method=POST enctype=multipart/form-data action='in?a&amp;b'><form></form>"
                "<form name=b></form><form action=javascript:go()></form><base href=/x/>");
    const struct form *forms = page.forms.items;
    assert_int_equal(page.forms.count, 3);
    assert_str_equal(forms[0].action.href, "http://site.test/x/in?a&b");
    assert_true(forms[0].is_post && forms[0].is_multipart && !forms[1].is_post);
    assert_str_equal(forms[1].action.href, PAGE_URL);
    assert_str_equal(forms[1].name, "b");
    assert_int_equal(forms[2].action.href.len, 0);
}

static void controls_have_the_values_that_a_browser_sends(void **state)
{
    (void)state;
    assert_str_equal(only_control("<input type=hidden value=' a&amp;b '>").value, " a&b ");
    assert_str_equal(only_control("<input type=checkbox>").value, "on");
    assert_str_equal(only_control("<textarea>\r\na&lt;<b></textarea>").value, "a<<b>");
    assert_str_equal(only_control("<select><option disabled>a<option> b\n c <option>d</select>").value,
                     "b c");
    assert_str_equal(only_control("<select><option>a<option selected value=''>b</select>").value, "");
}

static void controls_are_described(void **state)
{
    (void)state;
    struct control button = only_control("<button formaction=/go><i></i> Sign <b>in</b></button>");
    assert_int_equal(button.kind, CONTROL_SUBMIT);
    assert_str_equal(button.label, "Sign in");
    assert_str_equal(button.form_action, "/go");
    assert_int_equal(only_control("<button type=button>").kind, CONTROL_OTHER);
    assert_int_equal(only_control("<input type=email>").kind, CONTROL_TEXT);
    assert_int_equal(only_control("<input type=PassWord>").kind, CONTROL_PASSWORD);
    assert_str_equal(only_control("<input type=submit value=Go>").label, "Go");
    assert_true(only_control("<input style='color:red; DISPLAY : none !important'>").invisible);
    assert_true(only_control("<fieldset disabled><fieldset></fieldset><input>").disabled);
    assert_false(only_control("<fieldset disabled></fieldset><input>").disabled);
}

static void controls_find_their_form(void **state)
{
    (void)state;
    struct document page =
        page_of("<input form=a name=first><form id=a><input><template><input></template></form>");
    assert_int_equal(page.forms.items[0].controls.count, 2);
    assert_str_equal(page.forms.items[0].controls.items[0].name, "first");
    assert_false(page.has_loose_password);
    assert_true(page_of("<form></form><input type=password>").has_loose_password);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_form_knows_where_and_how_it_is_sent),
        cmocka_unit_test(controls_have_the_values_that_a_browser_sends),
        cmocka_unit_test(controls_are_described),
        cmocka_unit_test(controls_find_their_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
