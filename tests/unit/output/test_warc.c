#include <openssl/evp.h>

#include "base/secret.h"
#include "fixture.h"
#include "output/digest.h"
#include "output/http_head.h"
#include "output/surt.h"
#include "output/warc_scan.h"

static bool list_record(void *list, const struct scanned_record *record, struct error *error)
{
    (void)error;
    buf_printf(list, "%.*s%.*s ", STR_ARG(record->type),
               STR_ARG(str_skip(record->url, strlen("https://example.org"))));
    return true;
}

/* The type and path of each record in all the files. */
static const char *records(struct fixture *fixture)
{
    struct buf list = {0};
    glob_t files = {0};
    EVP_MD_CTX *digest = digest_new(EVP_sha256());
    glob(path_in(fixture, "warc/*"), 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        assert_true(warc_scan(files.gl_pathv[i], digest, list_record, &list, &fixture->error));
    const char *text = test_cstr(buf_str(&list));
    globfree(&files);
    EVP_MD_CTX_free(digest);
    buf_release(&list);
    return text;
}

static void records_past_the_stored_checkpoint_are_truncated(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_WARC);
    store_and_crash(&fixture, 1, "lost");
    assert_string_equal(records(&fixture), "");
    store(&fixture, 1, "one");
    store_and_crash(&fixture, 2, "lost");
    store(&fixture, 3, "three");
    assert_string_equal(records(&fixture), "warcinfo response/1 request/1 response/3 request/3 ");
    fixture_release(&fixture);
}

static void a_finished_archive_outlasts_the_loss_of_the_state(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_WARC);
    store(&fixture, 1, "one");
    finish(&fixture);
    fixture.checkpoint.len = 0;
    reopen(&fixture);
    assert_string_equal(records(&fixture), "warcinfo response/1 request/1 ");
    fixture_release(&fixture);
}

static void a_body_larger_than_memory_holds_is_streamed(void **state)
{
    (void)state;
    struct fixture fixture;
    fixture_init(&fixture, FORMAT_WARC | FORMAT_WACZ);
    struct response response = {.status = 200};
    const char *spool = test_folder();
    for (uint64_t i = 0; i < BODY_MEMORY_LIMIT / 8 + 1000; i++) {
        uint64_t noise = hash64(S(""), i);
        assert_true(
            body_append(&response.body, (str){(const char *)&noise, sizeof noise}, spool, &fixture.error));
    }
    struct pending_write *pending = prepare_response(&fixture, 1, "image/png", &response);
    assert_true(output_pending_write_size(pending) < KIB);
    commit(&fixture, pending);
    finish(&fixture);
    assert_string_equal(records(&fixture), "warcinfo response/1 request/1 ");
    assert_int_equal(count_of(test_read(path_in(&fixture, "crawl.wacz")), "org,example)/1 "), 1);
    fixture_release(&fixture);
}

static void a_head_describes_the_stored_body_and_holds_no_secret(void **state)
{
    (void)state;
    static const struct header headers[] = {
        {S_INIT("content-type"), S_INIT("text/html")},  {S_INIT("Transfer-Encoding"), S_INIT("chunked")},
        {S_INIT("set-cookie"), S_INIT("id=1")},         {S_INIT("WWW-Authenticate"), S_INIT("Basic")},
        {S_INIT("X-CSRF-Token"), S_INIT("1")},          {S_INIT("bad name"), S_INIT("1")},
        {S_INIT("X-Echo"), S_INIT("a\r\nopen sesame")},
    };
    struct response response = {.status = 200, .status_line = S("HTTP/2 200"), .body.size = 5};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        VEC_PUSH_IN(test_arena(), &response.headers, headers[i]);
    secret_new(S("open sesame"));
    secret_new(S("text/html"));
    struct buf head = {0};
    http_head_of_response(&head, &response);
    assert_string_equal(
        buf_cstr(&head),
        "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\nX-Echo: a  ***\r\nContent-Length: 5\r\n\r\n");
    buf_release(&head);
    secrets_wipe();
}

static void an_index_key_is_what_replayers_search_for(void **state)
{
    (void)state;
    struct buf key = {0};
    static const char *const cases[][2] = {
        {"https://www2.example.org:8443/A?b=2&a=9&a=1", "org,example:8443)/a?a=1&a=9&b=2"},
        {"http://example.org/", "org,example)/"},
        {"http://example.org./docs//a/?", "org,example)/docs/a"},
        {"http://example.org/%7Eann/%2541%20%C3%A9%23%", "org,example)/~ann/a%20%c3%a9%23%25"},
        {"http://example.org/?q=b%26a&a-b=1&a=2", "org,example)/?a&a=2&a-b=1&q=b"},
        {"http://example.org/?PHPSESSID=0123456789abcdef0123456789abcdef&p=1", "org,example)/?p=1"},
        {"http://example.org/?p=1&sid=0123456789abcdef0123456789abcdef", "org,example)/?&p=1"},
        {"http://example.org/?usid=0123456789abcdef0123456789abcdef&p=1", "org,example)/?up=1"},
        {"http://example.org/?sid=0123456789abcdef0123456789abcdef0",
         "org,example)/?sid=0123456789abcdef0123456789abcdef0"},
        {"http://example.org/a.cfm?CFID=12&CFTOKEN=3-4&p=1", "org,example)/a.cfm?p=1"},
        {"http://example.org/?ASPSESSIONIDQQGGQGCU=ABCDEFGHIJKLMNOPQRSTUVWX", "org,example)/"},
        {"http://example.org/(S(0123456789abcdef01234567))/a.aspx", "org,example)/a.aspx"},
        {"http://example.org/(0123456789abcdef01234567)/a.png",
         "org,example)/(0123456789abcdef01234567)/a.png"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        key.len = 0;
        surt_add(&key, str_of(cases[i][0]));
        assert_string_equal(buf_cstr(&key), cases[i][1]);
    }
    buf_release(&key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_past_the_stored_checkpoint_are_truncated),
        cmocka_unit_test(a_finished_archive_outlasts_the_loss_of_the_state),
        cmocka_unit_test(a_body_larger_than_memory_holds_is_streamed),
        cmocka_unit_test(a_head_describes_the_stored_body_and_holds_no_secret),
        cmocka_unit_test(an_index_key_is_what_replayers_search_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
