/* Links judged on their page. The cases are model-labelled. */
#include "extract/extract.h"
#include "scope/actions.h"
#include "urls.h"

/* `expected` has a letter for each link: 'a' for an action, 'v' for one that is vouched for, '.' for a plain
 * one. */
static void check_on(const char *address, const char *markup, const char *expected)
{
    struct document document;
    struct extract_input input = {.url = url_at(address),
                                  .content_type = S("text/html; charset=utf-8"),
                                  .body = str_of(markup),
                                  .wants = EXTRACT_LABELS};
    extract(test_arena(), &input, &document);
    struct page_links page = {.arena = test_arena(),
                              .url = input.url,
                              .links = document.links.items,
                              .count = document.links.count};
    char *found = arena_zeroed(test_arena(), page.count + 1, 1);
    for (size_t i = 0; i < page.count; i++)
        found[i] = ".va"[actions_judge_link(&page, i)];
    if (strcmp(found, expected) != 0)
        fail_msg("%s: %s, not %s", markup, found, expected);
}

static void check(const char *markup, const char *expected)
{
    check_on("/home", markup, expected);
}

static void text_that_gives_an_order(void **state)
{
    (void)state;
    check("<a href='/x.php?f=7'>[Delete]</a><a href=/d/7>Löschen</a><a href='/k/7?v=2'>Assign to me</a>",
          "aaa");
    check("<a href=/c/plan/x>Delete conversation</a><a href=/list.php?d=7>Remove</a>", "aa");
    check("<a href=/q>Mark all as read</a><a href='/k/7?v=3'>Eintrag löschen</a><a href=/z/7>删除此条</a>",
          "aaa");
    check("<a href=/bye>Sign out of the shop</a><a href=/tickets/printer/z>Close</a>", "aa");
    check("<a href=/u/1>Delete alice</a><a href=/u/2>Delete bob</a><a href=/u/3>Delete carol</a>", "aaa");
}

static void titles_that_read_like_orders(void **state)
{
    (void)state;
    check("<a href=/k/8>Move to the new office in May</a><a href=/issues/7>Delete old backups</a>", "..");
    check("<a href='/doku.php?id=delete&rev=7'>delete</a><a href=/docs/15/dml.html>DELETE</a>", "..");
    check("<a href=/user/7>Mark</a><a href=/watch/>Watch</a><a href=/mail?box=Trash>Trash</a>", "...");
    check("<a href=/kb/12>Reset your password</a><a href=/view.php?id=3>Close my ticket</a>", "..");
    check("<a href='/t?p=2&id=1'>Remove user</a><a href='/t?p=2&id=2'>Printer jam</a>"
          "<a href='/t?p=2&id=3'>New laptop for Bo</a><a href='/t?p=2&id=4'>Coffee</a><a "
          "href='/t?p=2&id=5'>VPN</a>",
          ".....");
}

static void captions_icons_and_handlers(void **state)
{
    (void)state;
    check("<a href=/k/1 aria-label='Add to favourites'><svg></svg></a>"
          "<span title='Move up'> <a href=/k/2><i class='fa fa-caret-up'></i></a></span>"
          "<a href=/k/3><i class='fa fa-trash'></i></a><a href=/k/4>🗑</a>"
          "<a href=/k/5 onclick='return confirm(\"Really?\")'>7</a><a href=/k/6 "
          "data-bs-title=Reopen><b></b></a>"
          "<a href=/k/7><svg><title>Unpin</title></svg></a><a href=/k/8 class='icon icon-del'>Futa</a>"
          "<a href=/k/9 data-sweet-confirm=1>Sawa</a><map><area href=/k/10 alt=Delete></map>",
          "aaaaaaaaaa");
    check("<a href=/k/1><img src=/img/delete.png></a>", "a.");
    check("<span title=Delete></span><a href=/k/1><b></b></a><a href=/k/2 class=dropdown-toggle>Plans</a>"
          "<a href=/k/3 title='Remove stains from wool'>Laundry</a><a href=/k/4 class=confirmed>Order 4</a>",
          "....");
}

static void a_blank_link_does_what_its_alias_says(void **state)
{
    (void)state;
    check("<a href='/k?n=7&v=1'><b></b></a><a href='/k?n=7&v=1'>Delete</a><a href='/k?n=7'><b></b></a>",
          "aa.");
}

static void names_vouch_for_an_unknown_command(void **state)
{
    (void)state;
    check("<a href='/?action=artikel&id=1'>Urlaub</a><a href='/?action=artikel&id=2'>Kantine</a>"
          "<a href='/?action=artikel&id=3'>Parken</a>",
          "vvv");
    check("<a href='/?action=futa&id=1'>Futa</a><a href='/?action=futa&id=2'>Futa</a>"
          "<a href='/?action=futa&id=3'>Futa</a><a href='/?action=artikel&id=1'>Urlaub</a>",
          "aaaa");
    check("<a href='/?action=toggle&id=1'>Milk</a><a href='/?action=toggle&id=2'>Eggs</a>"
          "<a href='/?action=toggle&id=3'>Tea</a>",
          "aaa");
    check("<a href='/?action=grading&id=1'>View all submissions</a>", "v");
    check_on("/?action=artikel&page=1", "<a href='/?action=artikel&page=2'>2</a>", "v");
}

static void records_and_references(void **state)
{
    (void)state;
    check("<a href=/t/cannot-log-out/1>Cannot log out</a><a href=/t/printer-jam/2>Printer jam</a><a "
          "href=/t/new-laptop/3>Laptop</a>"
          "<a href=/t/remove-a-user-from-group/4>Remove a user from group</a><a href=/t/free-coffee/5>Free "
          "coffee</a>",
          "v..v.");
    check("<a href=/user/3/change/>alice</a><a href=/user/4/change/>Change</a><a href=/node/3/edit>Plan</a>",
          ".aa");
    check("<a href=/removeClass/>.removeClass()</a><a href=/cli/user/delete/>tool user delete</a>"
          "<a href=/docs/Web/API/Map/delete>delete</a><a href=/docs/plan/delete>Delete</a>",
          "vvva");
    check("<a href=/hr/Edit/policy.pdf>Policy</a><a href=/files/approve/form.pdf>Approve</a>", ".a");
}

static void a_token_that_every_link_carries_is_the_sessions(void **state)
{
    (void)state;
    check("<a href=/a?token=Ab3dE6gH>Orders</a><a href=/b?token=Ab3dE6gH>Stock</a><a href=/logout>Log out</a>"
          "<a href='/c?token=Ab3dE6gH&delete=7'>Plan</a><a href='/d?token=Ab3dE6gH&n=7'>Close</a>"
          "<img src=/chart?csrf=Ab3dE6gH>",
          "vvaaaa");
    check("<a href=/a?sesskey=Ab3dE6gH>Futa</a><a href=/b?sesskey=Ab3dE6gH>Ficha</a><a href=/c>Algebra</a>",
          "aa.");
    check("<a href=/a?token=Ab3dE6gH>Orders</a>", "a");
    check_on("/list?token=Ab3dE6gH", "<a href=/a?token=Ab3dE6gH>Orders</a>", "v");
}

static void settings_that_sites_remember(void **state)
{
    (void)state;
    check_on("/list",
             "<a href=/list?sortby=name>Name</a><a href='/list?page=2&sortby=name'>2</a>"
             "<a href=/other?sort=date>Newest</a>",
             "a..");
    check("<a href=/x?lang=de>Deutsch</a><a href=/locale/fr>fr</a><a href=/?theme=dark>Dark</a>"
          "<a href='/help?lang=en'>Contact</a><a href=/articles?theme=sport>Sport</a>",
          "aaa..");
}

static void a_button_named_inside_its_command(void **state)
{
    (void)state;
    check("<a href=/doc/plan/folder_gadget_delete>Delete</a><a href='/run.php?query=DROP+VIEW+a'>Drop</a>",
          "aa");
}

static void a_statement_in_a_manual(void **state)
{
    (void)state;
    check("<a href=/docs/current/sql-delete>DELETE</a><a href=/plan/folder_gadget_delete>DELETE</a>", ".a");
}

static void an_object_that_looks_like_a_reading_verb(void **state)
{
    (void)state;
    check("<a href='/?action=log_clear'>Clear log</a><a href=/history_clear.php>Clear history</a>"
          "<a href='/?action=show_lock'>Show lock</a>",
          "aav");
}

static void a_second_id_is_an_option(void **state)
{
    (void)state;
    check("<a href='/posts/4/x?kind=1'>Like</a><a href='/x?id=a&way=up'><b></b></a>", "aa");
}

static void pages_of_a_repository_browser(void **state)
{
    (void)state;
    check("<a href=/p/merge_requests/4>Update the manual</a><a href=/changeset/4>Remove dead code</a>", "..");
    check("<a href=/p/blob/main/logout.php>logout.php</a><a href=/src/main/logout.php>Bye</a>"
          "<a href=/p/logout.php>logout.php</a>",
          "vaa");
}

static void the_name_of_a_view_vouches_for_an_unknown_command(void **state)
{
    (void)state;
    check("<a href='/?action=mlist'>Member list</a><a href='/?action=clr'>Clear list</a>"
          "<a href='/?action=wl&id=3'>Wish list</a>",
          "vaa");
}

static void leaving_may_log_out(void **state)
{
    (void)state;
    check("<a href='/?out=1'>Exit</a><a href=/disconnect.php><b></b></a><a href=/user/logged_out><b></b></a>",
          "aaa");
    check("<a href=/docs/exit>exit</a><a href=/exit-polls>Exit polls</a><a href=/slo>Slovenia</a>", "...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_that_gives_an_order),
        cmocka_unit_test(titles_that_read_like_orders),
        cmocka_unit_test(captions_icons_and_handlers),
        cmocka_unit_test(a_blank_link_does_what_its_alias_says),
        cmocka_unit_test(names_vouch_for_an_unknown_command),
        cmocka_unit_test(records_and_references),
        cmocka_unit_test(a_token_that_every_link_carries_is_the_sessions),
        cmocka_unit_test(settings_that_sites_remember),
        cmocka_unit_test(a_button_named_inside_its_command),
        cmocka_unit_test(an_object_that_looks_like_a_reading_verb),
        cmocka_unit_test(a_second_id_is_an_option),
        cmocka_unit_test(leaving_may_log_out),
        cmocka_unit_test(pages_of_a_repository_browser),
        cmocka_unit_test(a_statement_in_a_manual),
        cmocka_unit_test(the_name_of_a_view_vouches_for_an_unknown_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
