/* The URLs follow the routes of well-known applications, and are model-labelled. */
#include "scope/actions.h"
#include "urls.h"

/* Checks that each of the space-separated URLs is refused for `cause`, or for NULL that none is refused. */
static void check(enum role role, const char *cause, const char *urls)
{
    unsigned mistakes = 0;
    for (str rest = str_of(urls), url; (url = str_next_word(&rest)).len;) {
        const char *reason = test_cstr(actions_judge_url(url_at(test_cstr(url)), role, false));
        if (cause ? !strstr(reason, cause) : reason[0]) {
            print_error("%.*s: %s\n", STR_ARG(url), reason[0] ? reason : "is fetched");
            mistakes++;
        }
    }
    assert_int_equal(mistakes, 0);
}

static void logging_out(void **state)
{
    (void)state;
    check(ROLE_PAGE, "logs out",
          "/logout /users/sign_out /Account/LogOff /wp-login.php?action=logout /ucp.php?mode=logout "
          "/index.php?title=Special:UserLogout /?q=user/logout /abmelden");
}

static void changes_in_the_path(void **state)
{
    (void)state;
    check(ROLE_PAGE, "changes data",
          "/item/3/delete /cart/remove/7 /cart/add/7 /cart/clear /node/3/edit /Products/Delete/5 /%64elete/3 "
          "/o/r/_edit/main/a.md /o/r/action/star /g/p/-/issues/3/unsubscribe /bin/edit/Main/WebHome "
          "/orders/7/cancel /lists/7/archive /vote/3 /comment/3/approve/ /item/3/delete;jsessionid=1 "
          "/notifications/mark-all-read /delete-account /user/delete_avatar /todo/3/toggle-done "
          "/comment_delete/3 /files/delete/report.pdf /item/3/delete.html /item/3/delete.json "
          "/wiki/Plan/edit /wiki/edit/Plan /wiki/delete?page=Plan /projects/x/wiki/Plan/rename "
          "/eintrag/3/l%C3%B6schen /article/3/supprimer /usuarios/eliminar/3 /posts/3/%E5%88%A0%E9%99%A4 "
          "/topic/3/subscribe /news/unsubscribe /articles/3/toggle-publish /sql/delete "
          "/tasks/0b1f6c0e-58a4-4c1e-9d55-3f0a7be2c911/complete");
}

static void changes_in_a_scripts_name(void **state)
{
    (void)state;
    check(
        ROLE_PAGE, "changes data",
        "/delete.php?id=3 /Edit.jsp?page=Main /pages/removepage.action?pageId=3 "
        "/pages/editpage.action?pageId=3 "
        "/secure/DeleteIssue!default.jspa?id=3 /secure/VoteOrWatchIssue.jspa?id=3 /tiki-editpage.php?page=A "
        "/wp-admin/post-new.php /mod/forum/subscribe.php?id=3 /Admin/DeleteUser.aspx?u=bob /like.php?id=3 "
        "/delpost.php?p=3 /markread.php /pages/revertpagebacktoversion.action?pageId=3 "
        "/x?action=deletewidget /theme-editor.php?file=a.css /customize.php?url=%2F");
}

static void changes_in_the_query(void **state)
{
    (void)state;
    check(
        ROLE_PAGE, "changes data",
        "/doku.php?id=a&do=edit /doku.php?id=a&do=draftdel /index.php?title=A&action=rollback "
        "/index.php?title=A&veaction=edit /index.php?title=A&action=markpatrolled&rcid=3 "
        "/pmwiki.php?n=Main.A?action=edit /A?action=AttachFile&do=del&target=a.png /A?action=DeletePage "
        "/post.php?post=3&action=trash /comment.php?action=approvecomment&c=3 /?add-to-cart=7 "
        "/viewtopic.php?t=3&unwatch=topic /viewforum.php?f=3&mark=topics /posting.php?mode=delete&p=3 "
        "/mediamanager.php?delete=a.png /index.php?r=post/delete&id=3 /?q=node%2F3%2Fdelete "
        "/index.php?task=article.edit&id=3 /index.php?action=post;sa=lock;topic=3 /Items?handler=Delete&id=3 "
        "/course/view.php?id=2&edit=on /x?ACTION=DELETE /x?op=archive&id=3 /x?delete_id=3 /x?_method=delete "
        "/x?add_favorite=1 /skins?skin=dark /x?aktion=loeschen");
}

static void tokens(void **state)
{
    (void)state;
    check(ROLE_PAGE, "token",
          "/a?csrf_token=9f86d08 /a?_wpnonce=4f1c9a07be /a?sesskey=Ab3dE6gH9j /a?atl_token=AB-CD|12 "
          "/a?authenticity_token=abc%3D /a?__RequestVerificationToken=abcdef /a?requesttoken=abcdef "
          "/a?sectok=0a1b /flag/x?token=Zx81kq0 /a?csrfKey=1a /a?form_key=a1 /a?my_post_key=a1 "
          "/a?0cc175b9c0f1b6a831c399e269772661=1 /a.pdf?csrf=1");
}

static void pages_that_only_look_like_actions(void **state)
{
    (void)state;
    check(
        ROLE_PAGE, NULL,
        "/wiki/Delete_key /wiki/Rollback /wiki/Help:Edit /wiki/Lock_(computer_science) /docs/logout-howto "
        "/docs/delete-account /docs/sql/delete.html /api/locks/Lock.html /blog/why-we-never-delete-data.html "
        "/blog/2020/05/remove-stains /questions/123/delete-branch /tags/delete /catalogoutline /editorial "
        "/editor.php?id=3 /editions/3 /watchlist.php /subscribers.php?id=3 /x?mode=deleted /deleted-scenes "
        "/locksmith/3 /credit/3 /Delete_key "
        "/doku.php?id=edit /doku.php?id=wiki:delete&do=revisions /search?q=delete /list?sort=edit "
        "/index.php?title=Delete&action=history /index.php?title=Special:Log&type=delete "
        "/x?action=show_edits "
        "/admin/auth/user/3/change/ /admin/auth/user/3/history/ /x?edit=0 /x?edit_date=2020 /x?start=20 "
        "/x?archive=2020 /x?mode=archive /archive/2020 /blog/2020/archive /x?next=/item/3/edit "
        "/g/p/-/blob/main/src/edit/a.c /o/r/src/branch/main/delete/a.go /viewtopic.php?f=2&t=3 "
        "/pages/viewpage.action?pageId=3 /browse/ABC-3 /icons/delete.png /manual/edit.pdf /news/update/3 "
        "/forum/new /issues?set_filter=1 /changeset/3 /release-notes /file/1add23 /download.php?id=3 "
        "/t/how-to-delete-a-post/3 /update-2020 /civicrm/view?reset=1&cid=3 "
        "/attachments/download/3/edit.txt");
}

static void tokens_that_guard_nothing(void **state)
{
    (void)state;
    check(ROLE_PAGE, NULL,
          "/a?pageToken=Ab3dE6gH /a?next_page_token=Ab3dE6gH /a?continuation-token=Ab3dE6gH "
          "/a?%24skiptoken=Ab3dE6gH "
          "/a?resumptionToken=Ab3dE6gH /fetch.php?w=40&tok=1a2b3c&media=a.png /a?itok=Ab3dE6gH /a?sectok= "
          "/report.pdf?token=Ab3dE6gH /a?annonce=123456 /a?breadcrumb=Ab3dE6gH /a?token=if");
}

static void what_a_page_embeds(void **state)
{
    (void)state;
    check(ROLE_IMAGE, NULL,
          "/icons/delete.png /icons/logout.svg /img/delete/16.png /js/edit.js?v=3 /css/logout/a.css?v=3 "
          "/x?action=dlattach;id=3 /avatar?id=3&token=Ab3dE6gH "
          "/load.php?modules=mediawiki.action.edit&only=styles");
    check(ROLE_IMAGE, "action link",
          "/item/3/delete /logout /a.png?action=delete /a.png?do=logout /a?csrf=1");
}

static void a_link_that_says_so_is_an_action(void **state)
{
    (void)state;
    check(ROLE_ACTION, "--allow-action", "/posts/8");
}

static void every_form_of_a_command(void **state)
{
    (void)state;
    check(ROLE_PAGE, "logs out",
          "/x?id=1;action=logout /x?aktion=logout /x?aktion=abmelden /j_logout /mylogout.php "
          "/x?main_page=logoff "
          "/shop/xt_user_logout.asp /x?userLogout=1 /do/logout.html");
    check(ROLE_PAGE, "changes data",
          "/x?Action=Take&id=7 /x?_action=pin&id=7 /x?actionID=delete_task /addtocart?id=7 /addtocart/7 "
          "/delete.faces?id=1 /log_delete.php?id=7 /x?action=list_remove /removeItemFromMyCart /x?del=0 "
          "/x?delete_page=7 /x?btnConfirmDelete=1 /x?f=del&id=7 /index.php?/cases/delete/7 /Delete_user?id=7 "
          "/delete.json?name=plan /commands/delete/plan /admin/commands/restart /account/close "
          "/task/complete.php?task=Xk3-f9");
}

static void a_command_must_be_known_to_read(void **state)
{
    (void)state;
    check(ROLE_PAGE, "not known to read",
          "/x?action=sortasc /x?do=bump&t=4 /x?task=item.feature&id=3 /x?op=4 /x?subCmd=frobnicate "
          "/x/action/bump");
    check(ROLE_PAGE, NULL,
          "/x?action=view&id=7 /x?do=export_raw /x?cmd=getFile&id=7 /x?action=profile /x?action= /x?do=login "
          "/?_task=mail&_action=show&_uid=4 /unread/entry/4 /x?task=7 /x?task_id=7 /x?search_op=and "
          "/x?transaction=card /x?mode=threaded /o/r/actions/runs/7");
}

static void real_pages_with_a_verb_in_their_address(void **state)
{
    (void)state;
    check(ROLE_PAGE, NULL,
          "/watch?v=jNQXAC9IVRw /hr/Edit/policy.pdf /2024/close/balance.pdf /manual/commands/delete/ "
          "/functions/path/join/ /reset-password /members/join /subscribe /add-ons /costa-del-sol/7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logging_out),
        cmocka_unit_test(changes_in_the_path),
        cmocka_unit_test(changes_in_a_scripts_name),
        cmocka_unit_test(changes_in_the_query),
        cmocka_unit_test(tokens),
        cmocka_unit_test(pages_that_only_look_like_actions),
        cmocka_unit_test(tokens_that_guard_nothing),
        cmocka_unit_test(what_a_page_embeds),
        cmocka_unit_test(every_form_of_a_command),
        cmocka_unit_test(a_command_must_be_known_to_read),
        cmocka_unit_test(real_pages_with_a_verb_in_their_address),
        cmocka_unit_test(a_link_that_says_so_is_an_action),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
