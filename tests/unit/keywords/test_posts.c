#include "keywords/posts.h"
#include "support/testing.h"

static struct url url_at(const char *href)
{
    struct url url;
    assert_true(url_from_href(str_of(href), &url));
    return url;
}

static void assert_kinds(const char *type, const char *const *bodies, size_t count, enum post_kind kind)
{
    struct url url = url_at("http://h/graphql");
    for (size_t i = 0; i < count; i++)
        if (post_kind_of(&url, str_of(type), str_of(bodies[i])) != kind)
            fail_msg("%s is not of kind %d", bodies[i], kind);
}

static void reads_documents_by_their_grammar(void **state)
{
    (void)state;
    static const char *const queries[] = {
        "{ a }",
        "query mutation { mutation }",
        "# mutation\nquery A($b: C = {d: [1]}) { e(f: \"} mutation {\") { ...G } } fragment G on H { i }",
        "{ a(b: \"\"\" \\\"\"\" } mutation { \"\"\") }",
    };
    static const char *const mutations[] = {
        "mutation{a}",
        "query A { a } mutation B { b }",
        "{ a(b: \"\\\\\") } mutation { c }",
        "# query\rmutation { a }",
        "fragment A on B { c },mutation { d }",
        "subscription { a }",
    };
    static const char *const others[] = {"",        "DELETE FROM a",  "query { a",
                                         "{ a } }", "{\"match\": 1}", "fragment A on B { c }"};
    assert_kinds("application/graphql", queries, COUNT_OF(queries), POST_QUERY);
    assert_kinds("application/graphql", mutations, COUNT_OF(mutations), POST_MUTATION);
    assert_kinds("application/graphql", others, COUNT_OF(others), POST_UNKNOWN);
}

static void takes_a_batch_for_the_worst_of_its_requests(void **state)
{
    (void)state;
    static const char *const queries[] = {"{\"query\": \"{a}\", \"variables\": {\"b\": \"mutation\"}}",
                                          "[{\"query\": \"{a}\"}, {\"query\": \"{b}\"}]"};
    static const char *const mutations[] = {"[{\"query\": \"{a}\"}, {}, {\"query\": \"\\u006dutation{b}\"}]"};
    static const char *const others[] = {"", "[]", "[{\"query\": \"{a}\"}, {\"id\": 7}]",
                                         "{\"query\": \"{a}\", \"id\": 7}",
                                         "{\"query\": \"mutation{a}\", \"query\": \"{a}\"}"};
    assert_kinds("application/json", queries, COUNT_OF(queries), POST_QUERY);
    assert_kinds("application/json", mutations, COUNT_OF(mutations), POST_MUTATION);
    assert_kinds("application/json", others, COUNT_OF(others), POST_UNKNOWN);
}

static void tells_the_renewal_of_a_token_from_that_of_a_record(void **state)
{
    (void)state;
    static const char *const logins[] = {"http://h/refresh", "http://h/api/v1/auth/refresh",
                                         "http://h/realms/a/protocol/openid-connect/token",
                                         "http://h/users/refresh-token"};
    static const char *const others[] = {"http://h/feeds/3/refresh", "http://h/subscription/renew",
                                         "http://h/api/tokens"};
    for (size_t i = 0; i < COUNT_OF(logins); i++) {
        struct url url = url_at(logins[i]);
        assert_true(url_names_token_renewal(&url));
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct url url = url_at(others[i]);
        assert_false(url_names_token_renewal(&url));
    }
    assert_true(post_has_refresh_grant(S("a=b&grant_type=refresh_token")));
    assert_false(post_has_refresh_grant(S("{\"grant_type\": \"password\"}")));
}

static void finds_a_mutation_in_an_address(void **state)
{
    (void)state;
    struct url mutation = url_at("http://h/graphql?query=mutation+%7Ba%7D"),
               search = url_at("http://h/find?query=mutation");
    struct url second = url_at("http://h/graphql?query=%7Ba%7D&q=mutation%7Ba%7D"),
               batch = url_at("http://h/graphql?batch=[%7B%22query%22:%22mutation%7Ba%7D%22%7D]");
    assert_int_equal(get_kind_of(&mutation), POST_MUTATION);
    assert_int_equal(get_kind_of(&second), POST_MUTATION);
    assert_int_equal(get_kind_of(&batch), POST_MUTATION);
    assert_int_equal(get_kind_of(&search), POST_UNKNOWN);
}

#define HASHED "http://h/api?extensions=%7B%22persistedQuery%22:%7B%7D%7D"

static void takes_a_stored_operation_for_a_query_only_by_its_name(void **state)
{
    (void)state;
    static const struct {
        const char *url;
        enum post_kind kind;
    } cases[] = {
        {HASHED, POST_STORED},
        {HASHED "&operationName=MarkRead", POST_STORED},
        {HASHED "&operationName=Ack", POST_STORED},
        {HASHED "&operationName=ReadNoteMutation", POST_STORED},
        {HASHED "&operationName=SaveQuery", POST_STORED},
        {HASHED "&operationName=GetNotes", POST_QUERY},
        {HASHED "&operationName=BoardQuery", POST_QUERY},
        {HASHED "&operationName=Ack&query=%7Ba%7D", POST_QUERY},
        {"http://h/graphql?doc_id=7", POST_STORED},
        {"http://h/ops/a1/Bump?variables=%7B%7D", POST_STORED},
        {"http://h/ops/a1/ListNotes?variables=%7B%7D", POST_QUERY},
        {"http://h/notes?id=7&variables=all", POST_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url = url_at(cases[i].url);
        if (get_kind_of(&url) != cases[i].kind)
            fail_msg("%s", cases[i].url);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_documents_by_their_grammar),
        cmocka_unit_test(takes_a_batch_for_the_worst_of_its_requests),
        cmocka_unit_test(finds_a_mutation_in_an_address),
        cmocka_unit_test(takes_a_stored_operation_for_a_query_only_by_its_name),
        cmocka_unit_test(tells_the_renewal_of_a_token_from_that_of_a_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
