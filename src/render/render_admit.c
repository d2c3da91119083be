/* Whether a page in the browser may have what it asks for. */
#include "base/log.h"
#include "render/render_private.h"

enum {
    MAX_REFUSALS_TOLD = 5
};

static void tell_refusal(struct subrequest *sub, str reason)
{
    struct map *told = &sub->render_context->told;
    bool is_news = told->count < MAX_REFUSALS_TOLD && !map_get(told, reason);
    if (is_news)
        map_put(told, reason)->value = told;
    log_line(is_news ? LOG_INFO : LOG_VERBOSE, "A page's request for %.*s is not sent: %.*s",
             STR_ARG(url_without_query(subrequest_url(sub))), STR_ARG(reason));
    subrequest_refuse(sub);
}

static void command_answered(struct filter_question *question, bool is_allowed, str reason)
{
    (void)reason;
    struct subrequest *sub = CONTAINER_OF(question, struct subrequest, question);
    sub->commands_passed += is_allowed;
    if (is_allowed)
        sub->admission.done(&sub->admission);
    else
        tell_refusal(sub, S("--filter-command denies it"));
}

static struct verdict judge(struct subrequest *sub, bool is_at_home)
{
    struct crawl *crawl = sub->render_context->crawl;
    const struct request *request = &sub->internal.page.call.request;
    if (request->method && strcmp(request->method, "HEAD") != 0 &&
        !scope_allows_action(crawl->scope, &request->url))
        return (struct verdict){RULING_REFUSED,
                                .reason = S("scripts send only GET and HEAD, unless --allow-action matches")};
    enum role role = sub->is_frame ? ROLE_FRAME : ROLE_ASSET;
    struct candidate candidate = {
        .url = &request->url,
        .root = sub->params.root,
        .depth = scope_link_depth(crawl->scope, sub->params.root, sub->params.depth, role),
        .role = role,
        .ignores_robots = is_at_home && !sub->home->robots && sub->params.is_check,
        .commands_passed = sub->commands_passed,
    };
    /* Only an origin that passes the other rules is worth remembering. */
    struct verdict verdict = admit(crawl, is_at_home ? sub->home : NULL, &candidate);
    if (verdict.ruling == RULING_REFUSED || is_at_home)
        return verdict;
    struct origin *origin = origin_named(crawl, url_origin(&request->url));
    if (verdict.host_limit && !origin->has_pages)
        return (struct verdict){RULING_REFUSED,
                                .reason = scope_reason(crawl->scope, verdict.host_limit, S(""))};
    return admit(crawl, origin, &candidate);
}

void subrequest_admit(struct job *admission)
{
    struct subrequest *sub = CONTAINER_OF(admission, struct subrequest, admission);
    struct crawl *crawl = sub->render_context->crawl;
    bool is_at_home = str_eq(url_origin(subrequest_url(sub)), sub->home->name);
    struct verdict verdict = judge(sub, is_at_home);
    if (verdict.ruling == RULING_REFUSED) {
        tell_refusal(sub, verdict.reason);
        return;
    }
    struct origin *origin = origin_named(crawl, url_origin(subrequest_url(sub)));
    sub->question.answered = command_answered;
    struct newcomer newcomer = {subrequest_url(sub), sub->params.root, sub->internal.page.call.public_only,
                                admission};
    if (origin->failure.len)
        tell_refusal(sub, origin->failure);
    else if (verdict.ruling == RULING_NEEDS_COMMAND)
        filter_process_ask(filter_for(crawl, verdict.command->command), &sub->question,
                           subrequest_url(sub)->href, sub->params.depth, sub->referrer);
    else if (verdict.ruling == RULING_NEEDS_ROBOTS || !(origin->is_open || is_at_home))
        origin_prepare(origin, &newcomer, origin->is_open);
    else
        subrequest_send(sub, origin);
}
