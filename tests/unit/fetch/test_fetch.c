/* The fetcher against a server on loopback that accepts connections and never answers. */
#include "support/testing.h"

#include <arpa/inet.h>
#include <unistd.h>

#include "fetch/fetch.h"

struct bench {
    uv_loop_t loop;
    struct network_settings settings;
    struct fetcher *fetcher;
    int listener;
    struct request request;
    struct response response;
    struct transfer transfer;
    bool is_done;
};

static void on_done(struct transfer *transfer)
{
    CONTAINER_OF(transfer, struct bench, transfer)->is_done = true;
}

static int set_up(void **state)
{
    struct bench *bench = *state = ARENA_NEW(test_arena(), struct bench);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    struct error error;
    bench->listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (bind(bench->listener, (struct sockaddr *)&address, length) || listen(bench->listener, 4) ||
        getsockname(bench->listener, (struct sockaddr *)&address, &length) || uv_loop_init(&bench->loop))
        return -1;
    const char *href = arena_printf(test_arena(), "http://localhost:%u/", ntohs(address.sin_port));
    url_parse(test_arena(), str_of(href), NULL, &bench->request.url, NULL);
    bench->settings = (struct network_settings){.user_agent = "test", .timeout = 0.1};
    bench->fetcher = fetcher_new(&bench->loop, &bench->settings, test_folder(), &error);
    bench->transfer =
        (struct transfer){.request = &bench->request, .response = &bench->response, .done = on_done};
    return 0;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    if (bench->transfer.channel)
        channel_free(bench->transfer.channel);
    fetcher_free(bench->fetcher);
    response_release(&bench->response);
    close(bench->listener);
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    return uv_loop_close(&bench->loop);
}

static void expect_end(struct bench *bench, enum transfer_result result, bool has_connected)
{
    assert_false(bench->is_done);
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    assert_true(bench->is_done);
    assert_int_equal(bench->response.result, result);
    int connection = accept(bench->listener, NULL, NULL);
    assert_int_equal(connection >= 0, has_connected);
    if (connection >= 0)
        close(connection);
}

static void silence_ends_in_a_timeout(void **state)
{
    struct bench *bench = *state;
    VEC_PUSH_IN(test_arena(), &bench->transfer.private_headers, (struct header){S("X-Key"), S("secret")});
    fetcher_start(bench->fetcher, &bench->transfer);
    expect_end(bench, TRANSFER_FAILED, true);
    assert_non_null(strstr(test_cstr(bench->response.problem), "--timeout"));
    assert_str_equal(headers_get(&bench->response.sent, S("User-Agent")), "test");
    assert_null(headers_get(&bench->response.sent, S("X-Key")).ptr);
}

static void a_name_that_resolves_to_a_private_address_is_not_connected_to(void **state)
{
    struct bench *bench = *state;
    bench->transfer.public_only = true;
    fetcher_start(bench->fetcher, &bench->transfer);
    expect_end(bench, TRANSFER_OFF_LIMITS, false);
}

static void nor_is_a_proxy_asked_for_a_private_host(void **state)
{
    struct bench *bench = *state;
    bench->transfer.route.proxy = bench->request.url.href.ptr;
    a_name_that_resolves_to_a_private_address_is_not_connected_to(state);
}

static void a_channel_does_not_reconnect_behind_a_handshake(void **state)
{
    struct bench *bench = *state;
    bench->transfer.channel = channel_new(bench->fetcher);
    bench->transfer.same_connection = true;
    fetcher_start(bench->fetcher, &bench->transfer);
    expect_end(bench, TRANSFER_FAILED, false);
    assert_true(bench->transfer.connection_lost);
}

static void a_header_with_a_line_break_is_not_sent(void **state)
{
    struct bench *bench = *state;
    VEC_PUSH_IN(test_arena(), &bench->request.headers,
                (struct header){S("If-None-Match"), S("a\rX-More: b")});
    fetcher_start(bench->fetcher, &bench->transfer);
    expect_end(bench, TRANSFER_PERMANENT_FAILURE, false);
}

static void cancelling_ends_a_transfer_in_the_next_iteration(void **state)
{
    struct bench *bench = *state;
    fetcher_start(bench->fetcher, &bench->transfer);
    fetcher_cancel_all(bench->fetcher);
    expect_end(bench, TRANSFER_CANCELLED, false);
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BENCH(silence_ends_in_a_timeout),
        ON_BENCH(a_name_that_resolves_to_a_private_address_is_not_connected_to),
        ON_BENCH(nor_is_a_proxy_asked_for_a_private_host),
        ON_BENCH(a_channel_does_not_reconnect_behind_a_handshake),
        ON_BENCH(a_header_with_a_line_break_is_not_sent),
        ON_BENCH(cancelling_ends_a_transfer_in_the_next_iteration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
