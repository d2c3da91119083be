#include "output/http_head.h"

#include "base/secret.h"

/* Applications pass tokens in headers of their own naming, so names are judged by their parts. */
static bool may_bear_secret(str name)
{
    static const str indicators[] = {
        S_INIT("auth"), S_INIT("cookie"), S_INIT("token"), S_INIT("secret"),
        S_INIT("sess"), S_INIT("csrf"),   S_INIT("xsrf"),  S_INIT("passw"),
        S_INIT("key"),  S_INIT("jwt"),    S_INIT("nonce"), S_INIT("ticket"),
    };
    for (size_t i = 0; i < name.len; i++) {
        char first = ascii_lower(name.ptr[i]);
        for (size_t k = 0; k < COUNT_OF(indicators); k++)
            if (indicators[k].ptr[0] == first && str_starts_nocase(str_skip(name, i), indicators[k]))
                return true;
    }
    return false;
}

static bool describes_transfer(str name)
{
    return str_eq_nocase(name, S("Content-Length")) || str_eq_nocase(name, S("Transfer-Encoding"));
}

/* The values of -H are secrets, and "Accept: text/html" must not cost the archive its types. */
static bool is_needed_for_replay(str name)
{
    return str_eq_nocase(name, S("Content-Type")) || str_eq_nocase(name, S("Content-Encoding")) ||
           str_eq_nocase(name, S("Host"));
}

/* A server may echo a secret into any value, and a line break would forge a header. */
static void add_line(struct buf *out, str text, bool is_masked)
{
    size_t start = out->len;
    if (is_masked)
        secrets_mask(out, text);
    else
        buf_add(out, text);
    for (size_t i = start; i < out->len; i++)
        if (out->data[i] == '\r' || out->data[i] == '\n')
            out->data[i] = ' ';
    buf_add(out, S("\r\n"));
}

/* Appends a URL's text up to its userinfo, which may hold a password, and returns what follows that. */
static str skip_userinfo(struct buf *out, str url)
{
    size_t start = str_find(url, S("//"));
    if (start == STR_NONE || start != str_find_char(url, '/') || str_find_char(url, '?') < start)
        return url;
    str rest = str_skip(url, start + 2);
    size_t at = str_find_last(str_head(rest, MIN(str_find_char(rest, '/'), str_find_char(rest, '?'))), '@');
    buf_add(out, str_head(url, start + 2));
    return str_skip(rest, at == STR_NONE ? 0 : at + 1);
}

static void add_headers(struct buf *out, const header_list *headers)
{
    VEC_EACH (header, headers) {
        if (!str_is_token(header->name) || describes_transfer(header->name) || may_bear_secret(header->name))
            continue;
        buf_add(out, header->name);
        buf_add(out, S(": "));
        str value =
            str_eq_nocase(header->name, S("Location")) ? skip_userinfo(out, header->value) : header->value;
        add_line(out, value, !is_needed_for_replay(header->name));
    }
}

void http_head_of_request(struct buf *out, const struct request *request, const struct response *response)
{
    buf_add(out, str_of(request->method ? request->method : "GET"));
    buf_add_char(out, ' ');
    buf_add(out, url_target(&request->url));
    buf_add(out, S(" HTTP/1.1\r\n"));
    add_headers(out, &response->sent);
    if (request->body.len)
        buf_printf(out, "Content-Length: %zu\r\n", request->body.len);
    buf_add(out, S("\r\n"));
}

void http_head_of_response(struct buf *out, const struct response *response)
{
    if (str_starts(response->status_line, S("HTTP/1.")))
        add_line(out, response->status_line, true);
    else
        buf_printf(out, "HTTP/1.1 %d %s\r\n", response->status, response->status == 200 ? "OK" : "");
    add_headers(out, &response->headers);
    buf_add(out, S("Content-Length: "));
    buf_add_u64(out, response->body.size);
    buf_add(out, S("\r\n\r\n"));
}
