#include "crawl/session/probe.h"

#include "extract/extract.h"

static void ask_next_witness(struct probe *probe);

static struct probe *probe_of(struct errand *errand)
{
    return CONTAINER_OF(errand, struct probe, errand);
}

static void ask(struct probe *probe, bool as_stranger, void (*answered)(struct errand *))
{
    struct page *page = &probe->errand.page;
    page->call.request = (struct request){.url = probe->witnesses[probe->index].url};
    page->call.anonymous = as_stranger;
    page->call.origin_crawled = page->call.is_never_stored = true;
    page->wants = EXTRACT_FORMS | EXTRACT_PRINT;
    probe->errand.renders = true;
    probe->errand.done = answered;
    errand_start(&probe->errand, 0);
}

static void learn(struct probe *probe, enum privacy privacy)
{
    struct witness *witness = &probe->witnesses[probe->index];
    witness->privacy = privacy;
    witness->likeness = probe->as_member;
    evidence_add_witness(probe->evidence, witness);
}

static void prove_login(struct probe *probe)
{
    learn(probe, PRIVACY_PRIVATE);
    probe->done(probe, FOUND_LOGGED_IN);
}

static void pass_over_witness(struct probe *probe, bool is_doubtful)
{
    probe->has_doubts |= is_doubtful;
    probe->index++;
    if (is_doubtful && probe->is_hasty)
        probe->done(probe, FOUND_LOGGED_OUT);
    else
        ask_next_witness(probe);
}

/* We get what a stranger gets. That is right if we always got it, and otherwise the login is gone. */
static void judge_sameness(struct probe *probe)
{
    bool is_public = probe->kept_its_words && probe->witnesses[probe->index].privacy != PRIVACY_PRIVATE;
    if (is_public)
        learn(probe, PRIVACY_PUBLIC);
    pass_over_witness(probe, !probe->kept_its_words);
}

static bool turns_away(const struct page *page)
{
    return !page_succeeded(page) || (page->signs & SIGNS_OF_STRANGER);
}

/* A page that differs between two strangers differs every time, whoever asks. */
static void second_stranger_answered(struct errand *errand)
{
    struct probe *probe = probe_of(errand);
    bool is_steady = likeness_of(&errand->page).whole == probe->as_stranger.whole;
    if (is_steady || (!likeness_survives_in(&probe->as_member, &errand->page) && probe->kept_its_words))
        prove_login(probe);
    else
        judge_sameness(probe);
}

static void stranger_answered(struct errand *errand)
{
    struct probe *probe = probe_of(errand);
    probe->as_stranger = likeness_of(&errand->page);
    bool is_as_before = probe->as_member.whole == probe->witnesses[probe->index].likeness.whole;
    bool is_same = probe->as_member.whole == probe->as_stranger.whole;
    if (turns_away(&errand->page) || (is_as_before && !is_same))
        prove_login(probe);
    else if (is_same)
        judge_sameness(probe);
    else
        ask(probe, true, second_stranger_answered);
}

static void member_answered(struct errand *errand)
{
    struct probe *probe = probe_of(errand);
    const struct witness *witness = &probe->witnesses[probe->index];
    const struct page *page = &errand->page;
    probe->as_member = likeness_of(page);
    probe->members_body = page->hash;
    bool is_as_before = probe->as_member.whole == witness->likeness.whole;
    probe->kept_its_words = is_as_before || likeness_survives_in(&witness->likeness, page);
    if (page->call.response.result != TRANSFER_OK || page->call.response.status == 429)
        probe->done(probe, FOUND_UNREACHABLE);
    else if (page_shows_member(page))
        probe->done(probe, FOUND_LOGGED_IN);
    else if (turns_away(page) || witness->showed_sign)
        pass_over_witness(probe, true);
    else if (witness->privacy == PRIVACY_PRIVATE && is_as_before)
        prove_login(probe);
    else
        ask(probe, true, stranger_answered);
}

static void ask_next_witness(struct probe *probe)
{
    if (probe->index < probe->count && probe->witnesses[probe->index].privacy != PRIVACY_PUBLIC)
        ask(probe, false, member_answered);
    else
        probe->done(probe, probe->has_doubts ? FOUND_LOGGED_OUT : FOUND_NOTHING);
}

void probe_start(struct probe *probe)
{
    /* A copy, because pages that arrive meanwhile reorder the evidence. */
    memcpy(probe->witnesses, probe->evidence->witnesses, sizeof probe->witnesses);
    probe->count = probe->evidence->witness_count;
    probe->index = 0;
    probe->has_doubts = false;
    ask_next_witness(probe);
}
