#include "session/probe.h"

#include "extract/extract.h"

static void ask_next_probe_url(struct probe *probe);

static struct probe *probe_of(struct internal_request *internal)
{
    return CONTAINER_OF(internal, struct probe, internal);
}

static void ask(struct probe *probe, bool as_anonymous, void (*answered)(struct internal_request *))
{
    struct page *page = &probe->internal.page;
    page->call.request = (struct request){.url = probe->probe_urls[probe->index].url};
    page->call.anonymous = as_anonymous;
    page->call.origin_crawled = page->call.is_never_stored = true;
    page->wants = EXTRACT_FORMS | EXTRACT_FINGERPRINT;
    probe->internal.renders = true;
    probe->internal.done = answered;
    internal_request_start(&probe->internal, 0);
}

static void learn(struct probe *probe, enum privacy privacy)
{
    struct probe_url *probe_url = &probe->probe_urls[probe->index];
    probe_url->privacy = privacy;
    probe_url->minhash = probe->as_authenticated;
    fingerprint_add_probe_url(probe->fingerprint, probe_url);
}

static void prove_login(struct probe *probe)
{
    learn(probe, PRIVACY_PRIVATE);
    probe->done(probe, PROBE_LOGGED_IN);
}

static void skip_probe_url(struct probe *probe, bool is_doubtful)
{
    probe->has_doubts |= is_doubtful;
    probe->index++;
    if (is_doubtful && probe->fails_fast)
        probe->done(probe, PROBE_LOGGED_OUT);
    else
        ask_next_probe_url(probe);
}

/* Both got the same page. If it still has its earlier text it is public, and otherwise the login is gone. */
static void judge_same_page(struct probe *probe)
{
    bool is_public = probe->kept_its_words && probe->probe_urls[probe->index].privacy != PRIVACY_PRIVATE;
    if (is_public)
        learn(probe, PRIVACY_PUBLIC);
    skip_probe_url(probe, !probe->kept_its_words);
}

static bool is_refused(const struct page *page)
{
    return !page_succeeded(page) ||
           verdict_is_failure(login_verdict(page->call.response.status, page->indicators));
}

/* A page that differs between two anonymous requests is dynamic, so a difference alone proves nothing. */
static void second_anonymous_answered(struct internal_request *internal)
{
    struct probe *probe = probe_of(internal);
    bool is_steady = minhash_of(&internal->page).whole == probe->as_anonymous.whole;
    if (is_steady ||
        (!minhash_survives_in(&probe->as_authenticated, &internal->page) && probe->kept_its_words))
        prove_login(probe);
    else
        judge_same_page(probe);
}

static void anonymous_answered(struct internal_request *internal)
{
    struct probe *probe = probe_of(internal);
    probe->as_anonymous = minhash_of(&internal->page);
    bool is_as_before = probe->as_authenticated.whole == probe->probe_urls[probe->index].minhash.whole;
    bool is_same = probe->as_authenticated.whole == probe->as_anonymous.whole;
    if (is_refused(&internal->page) || (is_as_before && !is_same))
        prove_login(probe);
    else if (is_same)
        judge_same_page(probe);
    else
        ask(probe, true, second_anonymous_answered);
}

static void authenticated_answered(struct internal_request *internal)
{
    struct probe *probe = probe_of(internal);
    const struct probe_url *probe_url = &probe->probe_urls[probe->index];
    const struct page *page = &internal->page;
    probe->as_authenticated = minhash_of(page);
    probe->body_hash = page->hash;
    bool is_as_before = probe->as_authenticated.whole == probe_url->minhash.whole;
    probe->kept_its_words = is_as_before || minhash_survives_in(&probe_url->minhash, page);
    if (page->call.response.result != TRANSFER_OK || page->call.response.status == 429)
        probe->done(probe, PROBE_UNREACHABLE);
    else if (page_shows_authenticated(page))
        probe->done(probe, PROBE_LOGGED_IN);
    else if (is_refused(page) || probe_url->showed_indicator)
        skip_probe_url(probe, true);
    else if (probe_url->privacy == PRIVACY_PRIVATE && is_as_before)
        prove_login(probe);
    else
        ask(probe, true, anonymous_answered);
}

static void ask_next_probe_url(struct probe *probe)
{
    if (probe->index < probe->count && probe->probe_urls[probe->index].privacy != PRIVACY_PUBLIC)
        ask(probe, false, authenticated_answered);
    else
        probe->done(probe, probe->has_doubts ? PROBE_LOGGED_OUT : PROBE_INCONCLUSIVE);
}

void probe_start(struct probe *probe)
{
    /* A copy, because pages that arrive meanwhile reorder the probe URLs. */
    memcpy(probe->probe_urls, probe->fingerprint->probe_urls, sizeof probe->probe_urls);
    probe->count = probe->fingerprint->probe_url_count;
    probe->index = 0;
    probe->has_doubts = false;
    ask_next_probe_url(probe);
}
