#include "keywords/posts.h"

#include <jansson.h>

#include "keywords/forms.h"
#include "keywords/phrase.h"

/* --- GraphQL documents (the specification's section 2). --- */

static bool is_name_character(char c)
{
    return ascii_is_alnum(c) || c == '_';
}

/* After the opening quote. False if the string does not end. */
static bool skip_string(str *rest)
{
    bool is_block = str_take(rest, S("\"\""));
    while (rest->len) {
        if (str_take(rest, is_block ? S("\"\"\"") : S("\"")))
            return true;
        if (!is_block && ascii_is_among(rest->ptr[0], "\r\n"))
            return false;
        if (!is_block || !str_take(rest, S("\\\"\"\"")))
            *rest = str_skip(*rest, !is_block && rest->ptr[0] == '\\' ? 2 : 1);
    }
    return false;
}

/* A name or one mark; empty at the end. A whole string is its opening quote, and an endless one is "?". */
static str next_token(str *rest)
{
    str comment;
    while (rest->len && (ascii_is_space(rest->ptr[0]) || ascii_is_among(rest->ptr[0], ",#")))
        if (rest->ptr[0] == '#')
            str_next_line(rest, &comment);
        else
            *rest = str_skip(*rest, 1);
    size_t length = 0;
    while (length < rest->len && is_name_character(rest->ptr[length]))
        length++;
    str token = str_head(*rest, MAX(length, 1));
    *rest = str_skip(*rest, token.len);
    return str_eq(token, S("\"")) && !skip_string(rest) ? S("?") : token;
}

/* Takes the rest of a definition, which ends with its selection set. */
static bool skip_definition(str *rest, str token)
{
    for (size_t depth = 0; token.len && token.ptr[0] != '?'; token = next_token(rest)) {
        if (ascii_is_among(token.ptr[0], "{(["))
            depth++;
        else if (ascii_is_among(token.ptr[0], "})]") && depth-- == 0)
            return false;
        if (token.ptr[0] == '}' && depth == 0)
            return true;
    }
    return false;
}

/* Whichever operation the request names, so a document that holds a mutation is never a query. */
static enum post_kind kind_of_document(str rest)
{
    enum post_kind kind = POST_UNKNOWN;
    for (str first; (first = next_token(&rest)).len;) {
        if (str_eq(first, S("mutation")) || str_eq(first, S("subscription")))
            return POST_MUTATION;
        bool is_query = str_eq(first, S("query")) || str_eq(first, S("{"));
        /* A selection begins with a name or a spread, and a JSON object with a string. */
        str ahead = rest;
        if (!(is_query || str_eq(first, S("fragment"))) || str_eq(next_token(&ahead), S("\"")) ||
            !skip_definition(&rest, first))
            return POST_UNKNOWN;
        if (is_query)
            kind = POST_QUERY;
    }
    return kind;
}

/* --- Requests (GraphQL over HTTP). --- */

/* A server may run a stored operation in place of the text, so a request that names one is not known. */
static enum post_kind kind_of_request(const json_t *request)
{
    const json_t *query = json_object_get(request, "query");
    enum post_kind kind = kind_of_document((str){json_string_value(query), json_string_length(query)});
    if (!query && json_object_get(json_object_get(request, "extensions"), "persistedQuery"))
        return POST_STORED;
    size_t known = 0;
    static const char *const members[] = {"query", "variables", "operationName", "extensions"};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (json_object_get(request, members[i]))
            known++;
    return kind == POST_QUERY && known < json_object_size(request) ? POST_UNKNOWN : kind;
}

static enum post_kind kind_of_batch(const json_t *batch)
{
    enum post_kind kind = json_array_size(batch) ? POST_QUERY : POST_UNKNOWN;
    for (size_t i = 0; i < json_array_size(batch) && kind != POST_MUTATION; i++) {
        enum post_kind one = kind_of_request(json_array_get(batch, i));
        kind = one == POST_QUERY ? kind : one;
    }
    return kind;
}

static bool has_query_parameter(const struct url *url)
{
    for (str rest = url_query(url), name, value; url_query_next(&rest, &name, &value);)
        if (str_eq(name, S("query")))
            return true;
    return false;
}

static enum post_kind kind_of_json(str text)
{
    json_t *sent = text.len ? json_loadb(text.ptr, text.len, JSON_REJECT_DUPLICATES, NULL) : NULL;
    enum post_kind kind = json_is_array(sent) ? kind_of_batch(sent) : kind_of_request(sent);
    json_decref(sent);
    return kind;
}

/* As a document, a request or a batch. A search for the word "mutation" has no selection. */
static enum post_kind kind_of_parameter(str value)
{
    struct buf decoded = {0};
    url_form_decode(&decoded, value);
    str text = buf_str(&decoded);
    enum post_kind kind = POST_UNKNOWN;
    if (str_find_char(text, '{') != STR_NONE) {
        kind = kind_of_document(text);
        kind = kind == POST_UNKNOWN ? kind_of_json(text) : kind;
    }
    buf_release(&decoded);
    return kind;
}

static bool names_stored_operation(const struct url *url, str name, str value)
{
    if (str_is_one_of(name, "id hash queryId query_id query_hash documentId doc_id"))
        return str_find_nocase(url_path(url), S("graphql")) != STR_NONE || str_ends(url_path(url), S("/gql"));
    if (str_eq(name, S("extensions")))
        return str_find(value, S("persistedQuery")) != STR_NONE;
    return str_eq(name, S("operationName")) ||
           (str_eq(name, S("variables")) &&
            (str_starts(value, S("{")) || str_starts_nocase(value, S("%7B"))));
}

/* "GetNotes", "BoardQuery" and "Comments" do. "MarkRead" and "Ack" do not. */
static bool operation_name_reads(str name)
{
    struct phrase words = phrase_of(name);
    if (str_find_nocase(name, S("mutation")) != STR_NONE)
        return false;
    if (str_ends(name, S("Query")))
        return !(words.first & (KEYWORD_COMMAND | KEYWORD_VERB));
    return words.count && !(words.all & (KEYWORD_COMMAND | KEYWORD_VERB | KEYWORD_LOGOUT)) &&
           (words.first & KEYWORD_READING || (!words.unknown && !(words.all & KEYWORD_HOMONYM)));
}

enum post_kind get_kind_of(const struct url *url)
{
    enum post_kind kind = POST_UNKNOWN;
    bool is_stored = false;
    str operation = str_skip(url_path(url), url_directory(url).len);
    for (str rest = url_query(url), name, value; url_query_next(&rest, &name, &value);) {
        enum post_kind own = kind_of_parameter(value);
        if (own != POST_QUERY || str_eq(name, S("query")))
            kind = MAX(kind, own);
        is_stored |= names_stored_operation(url, name, value);
        if (str_eq(name, S("operationName")))
            operation = value;
    }
    if (kind != POST_UNKNOWN || !is_stored)
        return kind;
    return operation_name_reads(operation) ? POST_QUERY : POST_STORED;
}

enum post_kind post_kind_of(const struct url *url, str content_type, str body)
{
    if (has_query_parameter(url)) /* which some servers prefer to the body */
        return POST_UNKNOWN;
    if (str_eq_nocase(str_trim(str_next(&content_type, ';')), S("application/graphql")))
        return kind_of_document(body);
    return kind_of_json(body);
}

/* --- Tokens. --- */

bool post_has_refresh_grant(str body)
{
    str name, value;
    for (str rest = body; url_query_next(&rest, &name, &value);)
        if (str_eq(name, S("grant_type")))
            return str_eq(value, S("refresh_token"));
    json_t *sent = body.len ? json_loadb(body.ptr, body.len, 0, NULL) : NULL;
    bool has_grant =
        str_eq(str_of(json_string_value(json_object_get(sent, "grant_type"))), S("refresh_token"));
    json_decref(sent);
    return has_grant;
}

/* "/feeds/3/refresh" renews something else. */
bool url_names_token_renewal(const struct url *url)
{
    str path = url_path(url), name = {0};
    bool is_among_logins = true;
    while (path.len) {
        if (name.len)
            is_among_logins = text_mentions(name, WORDS_TOKEN_RENEWAL) ||
                              name_is_among(name, WORDS_PROVIDER_SEGMENT) || str_eq(name, S("api")) ||
                              (name.ptr[0] == 'v' && phrase_of(name).has_number);
        name = str_next(&path, '/');
    }
    return text_mentions(name, WORDS_TOKEN_RENEWAL) &&
           (is_among_logins || str_find_nocase(name, S("token")) != STR_NONE);
}
