/* What the answers to a page's requests say about its session, and about whether it is whole. */
#include <jansson.h>

#include "keywords/secrets.h"
#include "model/json.h"
#include "render/render_private.h"
#include "request/retry.h"
#include "session/probe.h"

enum {
    MAX_ERROR_SIZE = 16 << 10,
};

/* As `null`, `{}` and `{"data": null}` are. An empty list says something: that there is nothing. */
static bool is_void(json_t *value)
{
    for (void *each = json_object_iter(value); each; each = json_object_iter_next(value, each))
        if (!is_void(json_object_iter_value(each)))
            return false;
    return json_is_object(value) || json_is_null(value);
}

/* NULL unless it is JSON, and small enough to be a mere report. */
static json_t *read_report(const struct page *answer)
{
    str body = buf_str(&answer->content->memory);
    return body.len && body.len <= MAX_ERROR_SIZE ? json_loadb(body.ptr, body.len, JSON_DECODE_ANY, NULL)
                                                  : NULL;
}

/* GraphQL's 401 and 403 come with 200: no data, and an error such as UNAUTHENTICATED or "jwt expired". */
static bool refuses_in_body(const struct page *answer)
{
    if (!page_succeeded(answer))
        return false;
    json_t *value = read_report(answer), *data = json_object_get(value, "data");
    const json_t *error = json_array_get(json_object_get(value, "errors"), 0);
    str code = json_text_at(json_object_get(error, "extensions"), "code");
    str words = code.len ? code : json_text_at(error, "message");
    bool refuses =
        (!data || is_void(data)) && (name_means_login(words) || str_eq_nocase(words, S("forbidden")));
    json_decref(value);
    return refuses;
}

bool was_turned_away(const struct page *page)
{
    /* A piece of a page need not hold --logged-in-text. */
    unsigned indicators = page->login && page->login->logged_in_text ? page->indicators & ~INDICATOR_SAID_OUT
                                                                     : page->indicators;
    return verdict_is_refusal(login_verdict(page->call.response.status, indicators)) || refuses_in_body(page);
}

/* Some URLs turn everybody away. One that has answered before shows that the session is gone. */
static void note_access(struct render_job *render_job, const struct subrequest *sub)
{
    const struct page *answer = &sub->internal.page;
    struct map *open_urls = &sub->context->open_urls;
    bool is_turned_away = was_turned_away(answer);
    if (!answer->login || (sub->is_shared && !is_turned_away))
        return;
    render_job->page->scripts =
        MAX(render_job->page->scripts, is_turned_away ? SCRIPTS_REFUSED : SCRIPTS_ANSWERED);
    str href = subrequest_url(sub)->href;
    render_job->was_let_in &= !is_turned_away;
    /* All operations share one URL, and the account may never be allowed some of them. */
    uint64_t operation = hash64(answer->call.request.body, hash64(href, 0));
    str asked = page_succeeded(answer) && answer->call.request.body.len ? BYTES_OF(operation) : href;
    if (is_turned_away)
        render_job->lost_access |= map_get(open_urls, asked) != NULL;
    if (answer->call.response.status == 401)
        remember(&sub->context->guarded_urls, href);
    if (is_turned_away || !page_succeeded(answer) || answer->call.anonymous)
        return;
    remember(open_urls, href);
    if (answer->call.request.body.len)
        remember(open_urls, BYTES_OF(operation));
    if (map_get(&sub->context->guarded_urls, href)) { /* the page may have renewed its token by itself */
        render_job->was_let_in = true;
        render_job->lost_access = false;
        render_job->page->scripts = SCRIPTS_ANSWERED;
    }
}

static bool reports_error(const json_t *value)
{
    const json_t *error = json_object_get(value, "error");
    return json_array_size(json_object_get(value, "errors")) || json_object_size(error) ||
           json_string_length(error) || json_is_true(error) ||
           json_is_false(json_object_get(value, "success")) || json_is_false(json_object_get(value, "ok"));
}

/* Many an API reports its errors with 200, or gives nothing. A record that is gone is no error. */
static void note_trouble(struct render_job *render_job, const struct page *answer)
{
    int status = answer->call.response.status;
    render_job->met_error |= status >= 400 && status != 404 && status != 410;
    if (status >= 400 || answer->content->size > MAX_ERROR_SIZE)
        return;
    json_t *value = read_report(answer);
    render_job->met_error |= reports_error(value);
    render_job->met_void |= status == 200 && (!answer->content->size || is_void(value));
    json_decref(value);
}

void answer_note(struct render_job *render_job, const struct subrequest *sub)
{
    const struct response *response = &sub->internal.page.call.response;
    if (!response->is_long_poll)
        note_access(render_job, sub);
    /* An application's data may come from another host of its site. */
    if (!is_on_site(render_job, subrequest_url(sub)))
        return;
    if (response->result != TRANSFER_OK || response_is_worth_retrying(response))
        failure_note_request(render_job, sub);
    else if (render_job->params.copy.size)
        note_trouble(render_job, &sub->internal.page);
}
