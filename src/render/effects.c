/* What a script's request would do, and what its refusal means for the page. */
#include "base/log.h"
#include "keywords/posts.h"
#include "render/render_private.h"
#include "scope/actions/address.h"

enum {
    MAX_LOGGED_REFUSALS = 10,
    MAX_NAMED_REFUSALS = 8, /* of one page */
};

static enum post_kind graphql_kind_of(const struct request *request)
{
    return str_eq(str_of(request->method), S("POST"))
               ? post_kind_of(&request->url, headers_get(&request->headers, S("Content-Type")), request->body)
               : get_kind_of(&request->url);
}

enum request_effect effect_of(const struct render_job *render_job, const struct request *request)
{
    str method = str_of(request->method);
    bool is_get = !method.len || str_eq(method, S("HEAD"));
    if (!is_get && !str_eq(method, S("POST")))
        return EFFECT_WRITES;
    enum post_kind kind = graphql_kind_of(request);
    if (kind > POST_QUERY)
        return kind == POST_STORED ? EFFECT_STORED : EFFECT_WRITES;
    if (is_get || kind == POST_QUERY)
        return is_get ? EFFECT_READS : EFFECT_QUERIES;
    const struct sessions *sessions = render_job->context->crawl.sessions;
    return !render_job->rendering.is_anonymous &&
                   sessions_renew_token_by(sessions, &render_job->rendering.url, request)
               ? EFFECT_RENEWS_TOKEN
               : EFFECT_UNKNOWN;
}

void stored_operation_decline(struct page_request *asker)
{
    struct header fields[] = {
        {S("Content-Type"), S("application/json")},
        {S("Access-Control-Allow-Origin"), headers_get(&asker->request.headers, S("Origin"))},
        {S("Access-Control-Allow-Credentials"), S("true")},
    };
    header_list headers = {.items = fields, .count = COUNT_OF(fields)};
    page_request_answer(asker, 200, &headers, S(UNKNOWN_OPERATION_ANSWER));
}

void stored_operation_note_text(struct render_job *render_job, const struct request *request)
{
    if (!render_job->lacks_operation_text)
        return;
    str name = S("persistedQuery");
    bool has_hash =
        str_find(request->body, name) != STR_NONE || str_find(request->url.href, name) != STR_NONE;
    bool has_text = request->body.len || str_find(url_query(&request->url), S("query=")) != STR_NONE;
    if (has_hash && has_text && graphql_kind_of(request) != POST_STORED) {
        render_job->refusal.len = 0;
        map_release(&render_job->missed_shapes);
        render_job->lacks_operation_text = false;
    }
}

static void describe(struct buf *out, const struct request *request, str reason)
{
    buf_printf(out, "%s %s is not sent: %.*s", request->method ? request->method : "GET",
               request->url.href.ptr, STR_ARG(reason));
}

static void log_refusal(struct map *logged, const struct request *request, str reason)
{
    str key = url_without_query(&request->url);
    bool is_new = logged->count < MAX_LOGGED_REFUSALS && !map_get(logged, key);
    if (is_new)
        map_put(logged, key)->value = logged;
    struct buf line = {0};
    describe(&line, request, reason);
    log_line(is_new ? LOG_INFO : LOG_VERBOSE, "A page's request %s", buf_cstr(&line));
    buf_release(&line);
}

static bool names_command(const struct url *url, enum suspicion at_least)
{
    struct address address = address_of(url, true);
    return (address.suspicion && address.command == COMMAND_LOGOUT) ||
           (!address.says_read && address.suspicion >= at_least);
}

/* A page does without other sites, and without a GET that is plainly a command or that the user has excluded.
 */
static bool may_bring_content(const struct render_job *render_job, const struct subrequest *sub,
                              struct reason reason)
{
    const struct url *url = subrequest_url(sub);
    if (!is_on_site(render_job, url))
        return false;
    if (sub->admission.effect != EFFECT_READS)
        return true;
    if (sub->admission.is_frame)
        return false;
    if (!url_same_origin(url, &render_job->rendering.url) || reason.code == REASON_ROBOTS)
        return true;
    return reason.code == REASON_ACTION && !names_command(url, SUSPICION_CERTAIN);
}

/* The page may need each of them, so the gap's options must send them all. */
static void add_missed(struct render_job *render_job, const struct request *request, str reason)
{
    struct map *missed = &render_job->missed_shapes;
    /* A command is named only for want of anything else. */
    bool is_command = request->method && names_command(&request->url, SUSPICION_LIKELY);
    if (is_command && missed->count)
        return;
    if (render_job->misses_command)
        map_release(missed);
    render_job->misses_command = is_command;
    uint64_t shape = hash64(url_path(&request->url), address_shape(&request->url));
    if (missed->count >= MAX_NAMED_REFUSALS || map_get(missed, BYTES_OF(shape)))
        return;
    if (missed->count)
        buf_add(&render_job->refusal, S(REASON_JOINT));
    else
        render_job->refusal.len = 0;
    remember(missed, BYTES_OF(shape));
    describe(&render_job->refusal, request, reason);
}

void refusal_note(struct render_job *render_job, const struct subrequest *sub, struct reason reason)
{
    const struct request *request = &sub->internal.page.call.request;
    log_refusal(&sub->context->logged_refusals, request, reason.text);
    if (!render_job || sub->admission.effect == EFFECT_WRITES)
        return;
    bool is_stored = sub->admission.effect == EFFECT_STORED, is_first = !render_job->missed_shapes.count;
    if (may_bring_content(render_job, sub, reason) && (is_first || !is_stored)) {
        add_missed(render_job, request, reason.text);
        render_job->lacks_operation_text = is_stored;
    } else if (!render_job->refusal.len) {
        describe(&render_job->refusal, request, reason.text);
        render_job->lacks_operation_text = is_stored;
    }
}
