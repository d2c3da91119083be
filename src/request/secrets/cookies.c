/* Distinguishes the cookies that carry a login from those that remember a page's id, which is content. */
#include "auth/indicators.h"
#include "keywords/secrets.h"
#include "request/secrets/secrets_private.h"

enum {
    COLUMNS_BEFORE_NAME = 5, /* in a cookies.txt */
    MAX_COMPARED = 8,        /* cookies of one answer, with its fields */
};

static void add_cookie(struct findings *findings, const struct url *site, str name, str value,
                       bool is_lasting)
{
    if (str_take(&value, S("\"")))
        value = str_next(&value, '"');
    value = findings_decode(findings, value);
    if (mask_suits_token(value))
        findings_add_session_token(findings, site, name, value, is_lasting);
}

static bool is_in_path(str address, str value)
{
    address = str_next(&address, '?');
    return str_find(str_next(&address, ';'), value) != STR_NONE;
}

static bool is_http_only(str attributes)
{
    return str_find_nocase(attributes, S("HttpOnly")) != STR_NONE;
}

/* Applications often name the session's cookie after themselves, so it is known by when it is set. */
static bool is_set_by_login(const struct page *page, str name, str value, str attributes)
{
    const struct call *call = &page->call;
    bool is_landing = indicators_show_authenticated(page->indicators) && !call->request.method;
    return !name_means_history(name) && str_find(url_target(&call->request.url), value) == STR_NONE &&
           !is_in_path(headers_get(&call->response.headers, S("Location")), value) &&
           (!(is_landing || name_means_record(name)) || is_http_only(attributes));
}

/* A form that sends a cookie back guards against forgery. It may be a record's id, so it stays elsewhere. */
static void mark_repeating_fields(struct document *document, str value)
{
    VEC_EACH (field, &document->unseen_values)
        field->is_secret |= str_eq(field->text, value);
}

void cookies_find_secrets(struct page *page, enum occasion occasion)
{
    const struct url *url = &page->call.request.url;
    bool is_login = occasion == OCCASION_LOGIN;
    unsigned compared = 0;
    VEC_EACH (header, &page->call.response.headers) {
        if (!str_eq_nocase(header->name, S("Set-Cookie")))
            continue;
        str attributes = header->value, pair = str_next(&attributes, ';');
        str name = str_trim(str_next(&pair, '=')), value = str_trim(pair);
        bool is_secret = name_means_login(name) && str_find(url_target(url), value) == STR_NONE;
        if (is_secret || (is_login && is_set_by_login(page, name, value, attributes)))
            add_cookie(&page->findings, url, name, value, is_login);
        else if (is_http_only(attributes) && mask_suits_token(value) && compared++ < MAX_COMPARED)
            mark_repeating_fields(&page->document, value);
    }
}

void vault_add_cookie(struct vault *vault, const struct url *site, str name, str value)
{
    struct findings findings = {0};
    if (!name_means_history(name) && !name_means_record(name) && !is_in_path(url_target(site), value))
        add_cookie(&findings, site, name, value, true);
    vault_add(vault, &findings);
    findings_release(&findings);
}

void vault_add_cookie_lines(struct vault *vault, const struct url *site, str lines)
{
    for (str line; str_next_line(&lines, &line);) {
        for (unsigned column = 0; column < COLUMNS_BEFORE_NAME; column++)
            str_next(&line, '\t');
        str name = str_next(&line, '\t');
        vault_add_cookie(vault, site, name, line);
    }
}
