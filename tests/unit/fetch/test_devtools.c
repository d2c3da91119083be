#include "support/testing.h"

#include "fetch/browser/cookies.h"
#include "fetch/browser/devtools.h"

struct peer {
    struct devtools devtools;
    struct buf written, received;
};

static void note_written(struct devtools *devtools, struct buf message)
{
    buf_add(&CONTAINER_OF(devtools, struct peer, devtools)->written, buf_str(&message));
    buf_release(&message);
}

static void note_event(void *context, str session, str method, json_t *params)
{
    (void)params;
    struct peer *peer = context;
    buf_printf(&peer->received, "%s@%s ", method.ptr, session.ptr);
    if (str_eq(method, S("last")))
        devtools_mute(&peer->devtools);
}

static void note_reply(void *context, json_t *result)
{
    buf_printf(&((struct peer *)context)->received, "%s ",
               result ? json_text_at(result, "word").ptr : "failed");
}

static int set_up(void **state)
{
    struct peer *peer = *state = mem_zeroed(1, sizeof *peer);
    peer->devtools = (struct devtools){.write = note_written, .event = note_event, .context = peer};
    return 0;
}

static int tear_down(void **state)
{
    struct peer *peer = *state;
    devtools_release(&peer->devtools);
    buf_release(&peer->written);
    buf_release(&peer->received);
    free(peer);
    return 0;
}

static void a_command_is_json_and_a_nul(void **state)
{
    struct peer *peer = *state;
    devtools_send(&peer->devtools, "tab", "Say", json_pack("{so}", "text", json_from_text(S("a\0\xFF"))));
    assert_true(
        str_eq(buf_str(&peer->written), S("{\"id\":1,\"method\":\"Say\",\"params\":"
                                          "{\"text\":\"a\\u0000\xEF\xBF\xBD\"},\"sessionId\":\"tab\"}\0")));
}

static void messages_may_arrive_in_any_order_and_any_pieces(void **state)
{
    struct peer *peer = *state;
    devtools_call(&peer->devtools, NULL, "First", NULL, note_reply, peer);
    devtools_call(&peer->devtools, NULL, "Second", NULL, note_reply, peer);
    str input =
        S("{\"id\":2,\"result\":{\"word\":\"two\"}}\0{damaged\0{\"method\":\"event\",\"sessionId\":\"tab\"}\0"
          "{\"id\":1,\"error\":{}}\0{\"id\":1,\"result\":{}}\0");
    for (; input.len; input = str_skip(input, 7))
        devtools_receive(&peer->devtools, str_head(input, 7));
    assert_str_equal(buf_str(&peer->received), "two event@tab failed ");
}

static void forgotten_and_muted_calls_get_no_callback(void **state)
{
    struct peer *peer = *state;
    devtools_call(&peer->devtools, NULL, "First", NULL, note_reply, peer);
    devtools_forget(&peer->devtools, peer);
    devtools_receive(&peer->devtools,
                     S("{\"id\":1,\"result\":{}}\0{\"method\":\"last\"}\0{\"method\":\"late\"}\0"));
    assert_str_equal(buf_str(&peer->received), "last@ ");
}

static void only_cookies_of_covered_hosts_are_taken(void **state)
{
    (void)state;
    static const char *const domains[] = {"wiki.example.org", ".example.org",   "example.org",
                                          ".ample.org",       "a.corp.example", "corp.example"};
    struct origin_pattern origins[2] = {[1].subdomains = true};
    url_parse(test_arena(), S("https://wiki.example.org"), NULL, &origins[0].origin, NULL);
    url_parse(test_arena(), S("https://corp.example"), NULL, &origins[1].origin, NULL);
    json_t *offered = json_array();
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        json_array_append_new(offered, json_pack("{ss sf}", "domain", domains[i], "expires", -1.0));
    cookie_list taken = {0};
    cookies_from_browser(test_arena(), offered, &(struct identity){.origins = {.items = origins, .count = 2}},
                         &taken);
    json_decref(offered);

    assert_int_equal(taken.count, 3);
    assert_true(!taken.items[0].subdomains && taken.items[0].expires == 0 && taken.items[1].subdomains);
    assert_str_equal(taken.items[1].domain, "example.org");
    assert_str_equal(taken.items[2].domain, "a.corp.example");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_command_is_json_and_a_nul, set_up, tear_down),
        cmocka_unit_test_setup_teardown(messages_may_arrive_in_any_order_and_any_pieces, set_up, tear_down),
        cmocka_unit_test_setup_teardown(forgotten_and_muted_calls_get_no_callback, set_up, tear_down),
        cmocka_unit_test(only_cookies_of_covered_hosts_are_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
