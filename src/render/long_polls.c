/*
 * A server holds a long poll until there is news, which would hold up each page and the origin's queue. Only
 * waiting tells it from a slow answer, so the first one of its shape gets all of its page's time.
 */
#include "render/render_private.h"

enum {
    KNOWN_POLL_SHARE = 6, /* the later ones get this part of it */
};

static double time_limit(const struct render_context *context)
{
    return context->crawl.network->settings->browser.render_timeout;
}

static uint64_t now(const struct render_context *context)
{
    return uv_now(&context->crawl.network->loop);
}

static bool may_be_poll(const struct subrequest *sub)
{
    return !sub->is_shared && !sub->admission.is_frame && sub->admission.effect != EFFECT_RENEWS_TOKEN;
}

static bool is_known_poll(const struct subrequest *sub)
{
    return map_get(&sub->context->long_polls, BYTES_OF(sub->shape)) != NULL;
}

static void limit_silence(struct subrequest *sub)
{
    sub->internal.page.call.request.long_poll_after =
        time_limit(sub->context) / (is_known_poll(sub) ? KNOWN_POLL_SHARE : 1);
}

/* A poll is never answered, or is sent again when it is. Any other request that has had answers is slow. */
static void note_overdue(const struct subrequest *sub)
{
    if (sub->follows_answer || !map_get(&sub->context->answered_shapes, BYTES_OF(sub->shape)))
        remember(&sub->context->long_polls, BYTES_OF(sub->shape));
}

void long_poll_note_start(const struct render_job *render_job, struct subrequest *sub)
{
    sub->follows_answer = map_get(&render_job->answered_shapes, BYTES_OF(sub->shape)) != NULL;
}

void long_poll_note_sending(struct subrequest *sub)
{
    if (!may_be_poll(sub))
        return;
    if (!sub->sent_at)
        sub->sent_at = now(sub->context);
    limit_silence(sub);
}

void long_poll_note_end(struct render_job *render_job, const struct subrequest *sub)
{
    if (sub->internal.page.call.response.is_long_poll) {
        note_overdue(sub);
    } else if (may_be_poll(sub)) {
        remember(&sub->context->answered_shapes, BYTES_OF(sub->shape));
        if (render_job)
            remember(&render_job->answered_shapes, BYTES_OF(sub->shape));
    }
}

bool long_polls_give_up(struct rendering *rendering)
{
    struct render_context *context = CONTAINER_OF(rendering, struct render_job, rendering)->context;
    bool has_found = false;
    LIST_EACH (node, &context->subrequests) {
        struct subrequest *sub = CONTAINER_OF(node, struct subrequest, node);
        if (!sub->sent_at || !sub->askers.count || sub->askers.items[0]->page != rendering)
            continue;
        /* One that has followed an answer may be young, since that answer took the time. */
        if (sub->follows_answer ||
            (double)(now(context) - sub->sent_at) / 1000 > time_limit(context) / KNOWN_POLL_SHARE)
            note_overdue(sub);
        limit_silence(sub);
        has_found |= is_known_poll(sub);
    }
    return has_found;
}
