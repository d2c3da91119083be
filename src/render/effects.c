/* What a script's request would do, and what its refusal means for the page. */
#include "base/log.h"
#include "keywords/posts.h"
#include "render/render_private.h"

enum {
    MAX_LOGGED_REFUSALS = 10
};

enum request_effect effect_of(const struct render_job *render_job, const struct request *request)
{
    str method = str_of(request->method);
    if (!method.len || str_eq(method, S("HEAD")))
        return url_holds_mutation(&request->url) ? EFFECT_WRITES : EFFECT_READS;
    if (!str_eq(method, S("POST")))
        return EFFECT_WRITES;
    enum post_kind kind =
        post_kind_of(&request->url, headers_get(&request->headers, S("Content-Type")), request->body);
    if (kind != POST_UNKNOWN)
        return kind == POST_QUERY ? EFFECT_QUERIES : EFFECT_WRITES;
    const struct sessions *sessions = render_job->context->crawl.sessions;
    return !render_job->rendering.is_anonymous &&
                   sessions_renew_token_by(sessions, &render_job->rendering.url, request)
               ? EFFECT_RENEWS_TOKEN
               : EFFECT_UNKNOWN;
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

/* A page does without its writes, and mostly without other sites. A POST to its own site may be how it reads.
 */
void refusal_note(struct render_job *render_job, const struct subrequest *sub, str reason)
{
    const struct request *request = &sub->internal.page.call.request;
    log_refusal(&sub->context->logged_refusals, request, reason);
    if (!render_job || sub->admission.effect == EFFECT_WRITES || render_job->is_refusal_telling)
        return;
    bool is_own_site =
        str_eq(url_registrable_domain(&request->url), url_registrable_domain(&render_job->rendering.url));
    bool is_telling =
        is_own_site &&
        (sub->admission.effect != EFFECT_READS ||
         (!sub->admission.is_frame && !url_same_origin(&request->url, &render_job->rendering.url)));
    if (is_telling || !render_job->refusal.len) {
        render_job->refusal.len = 0;
        describe(&render_job->refusal, request, reason);
        render_job->is_refusal_telling = is_telling;
    }
}
