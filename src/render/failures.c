/*
 * Which of a page's requests have failed. Some always do, as a check for upgrades may, and a page that lacks
 * only what its copy lacked is no worse than that copy. The set is a Bloom filter of one word.
 */
#include "render/render_private.h"

enum {
    BITS_PER_FAILURE = 5,
    BIT_NUMBER_WIDTH = 6,
};

/* Tells whether the copy was made without this failure. */
static bool add_failure(struct render_job *render_job, uint64_t shape)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < BITS_PER_FAILURE; i++, shape >>= BIT_NUMBER_WIDTH)
        bits |= UINT64_C(1) << (shape % 64);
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
    bool is_new = add_failure(render_job, sub->shape), is_poll = answer->call.response.is_long_poll;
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
    bool is_new = add_failure(render_job, hash64(S("timeout"), 0));
    render_job->lacks_site_data = true; /* it may have come less far than its copy did */
    if (takes_defect(render_job, is_new))
        buf_add(&render_job->defect, str_of(render_job->rendering.problem.text));
}
