/*
 * Which of a page's requests have failed. Some always do, as a check for upgrades may, and a page that lacks
 * only what its copy lacked is no worse than that copy. The set is two Bloom filters in one word:
 * of shapes, and of paths, so that one broken record does not excuse the others. Many broken records fill
 * only the second.
 */
#include "render/render_private.h"

enum {
    BITS_PER_FAILURE = 4,
    FILTER_WIDTH = 32,
};

static uint64_t filter_bits(uint64_t hash)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < BITS_PER_FAILURE; i++, hash /= FILTER_WIDTH)
        bits |= UINT64_C(1) << (hash % FILTER_WIDTH);
    return bits;
}

/* Tells whether the copy was made without this failure. */
static bool add_failure(struct render_job *render_job, uint64_t shape, str path)
{
    uint64_t bits = filter_bits(shape) | filter_bits(hash64(path, shape)) << FILTER_WIDTH;
    render_job->rendering.failures |= bits;
    return (render_job->params.copy.failures & bits) != bits;
}

/* Tells whether this is the defect to name, and then makes room for it. A new one goes first. */
static bool takes_defect(struct render_job *render_job, bool is_new)
{
    if (render_job->has_new_defect || (render_job->defect.len && !is_new))
        return false;
    render_job->has_new_defect = is_new;
    render_job->defect.len = 0;
    return true;
}

void failure_note_request(struct render_job *render_job, const struct subrequest *sub)
{
    const struct page *answer = &sub->internal.page;
    const struct url *url = subrequest_url(sub);
    bool is_poll = answer->call.response.is_long_poll; /* whose path may name a new channel each time */
    bool is_new = add_failure(render_job, sub->shape, is_poll ? S("") : url_path(url));
    render_job->lacks_site_data |= is_new;
    render_job->met_error |= is_new && !is_poll;
    if ((!is_poll && !url_same_origin(url, &render_job->rendering.url)) || !takes_defect(render_job, is_new))
        return;
    buf_printf(&render_job->defect, "its request for %.*s ", STR_ARG(url_without_query(url)));
    if (is_poll) {
        buf_add(&render_job->defect, S("is taken for a long poll; --render-timeout waits longer"));
    } else {
        buf_add(&render_job->defect, S("failed: "));
        page_describe_failure(answer, &render_job->defect);
    }
}

void failure_note_timeout(struct render_job *render_job)
{
    bool is_new = add_failure(render_job, hash64(S("timeout"), 0), S(""));
    render_job->lacks_site_data = true; /* it may have come less far than its copy did */
    if (takes_defect(render_job, is_new))
        buf_add(&render_job->defect, str_of(render_job->rendering.problem.text));
}
