/* Whether a login worked, and if not, why. */
#include "auth/login_state.h"

#include "base/hash.h"
#include "base/mask.h"
#include "keywords/forms.h"
#include "keywords/login.h"

#define MADE_UP_NAME S("hallpass-no-such-page")

static bool is_success(int status)
{
    return status >= 200 && status < 300;
}

struct start_result login_start_result(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    bool is_login =
        url_is_part_of_login(answer->url) || indicators_is_login_page(&login->step.login_page, answer->url);
    return (struct start_result){
        .is_known = true,
        .url = url_copy(&login->arena, answer->url),
        .status = answer->response->status,
        .indicators = page->indicators,
        .is_at_login = login->was_sent_to_login &&
                       (is_login || !page->is_on_site || (page->indicators & INDICATOR_LOGIN_FORM)),
        .is_site = !login->was_sent_to_login && login_count_ways(login, answer) > 1,
        .text = answer->document->fingerprint.whole,
    };
}

/* Only what a GET brought can be asked for again. */
static bool can_be_landing(const struct login *login, const struct login_page *page)
{
    bool is_form_answer =
        login->step.request.method || (login->stage == STAGE_ANSWERING && !login->was_redirected);
    return page->is_on_site && is_success(page->answer->response->status) && !is_form_answer;
}

static void note_landing(struct login *login, const struct login_page *page)
{
    struct login_step *step = &login->step;
    bool takes_page = page && can_be_landing(login, page) &&
                      (page->is_authenticated || !login->saw_authenticated_page) &&
                      !(page->indicators & INDICATOR_LOGIN_FORM);
    step->landing = takes_page ? url_copy(&login->arena, page->answer->url) : login->last_stop;
    step->indicators = takes_page ? page->indicators : login->last_stop_indicators;
    if (str_eq(step->landing.href, step->login_page.href))
        step->login_page = (struct url){0};
}

static void conclude(struct login *login)
{
    if (login->has_spent_try)
        login->plan.memory->refusals = 0;
    login->plan.memory->has_worked = true;
    login_end(login, LOGIN_WORKED, "%s", "");
}

static void announce(struct login *login, const char *evidence)
{
    conclude(login);
    login_trace(login, "Logged in: %s", evidence);
}

void login_succeed(struct login *login, const struct login_page *page, const char *evidence)
{
    note_landing(login, page);
    announce(login, evidence);
}

void login_skip(struct login *login, const struct login_page *page)
{
    note_landing(login, page);
    login_end(login, LOGIN_NOT_NEEDED,
              "%.*s shows no login form, and looks logged in, so no password was sent",
              URL_ARG(page->answer->url));
}

static uint64_t start_hash(const struct login *login)
{
    return hash64(login->plan.start.href, 0);
}

static void note_start_is_login(struct login *login)
{
    login->step.start_is_login = true;
    login->plan.memory->login_start = start_hash(login);
}

void login_look_again(struct login *login)
{
    if (login_avoids(login, &login->plan.start))
        return;
    login->stage = STAGE_CHECKING;
    login->was_redirected = login->was_sent_to_login = login->was_said_out = false;
    login_trace(login, "Checking the login on %.*s", URL_ARG(&login->plan.start));
    login_send(login, &(struct request){.url = login->plan.start});
}

/* The start URL lacks the id, so it may look anonymous even after a good login. */
static bool has_session_id(const struct url *url)
{
    struct mask_match match;
    return mask_find(url_target(url), MASK_TOKEN, &match) && match.kind == MASK_TOKEN;
}

void login_arrive(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    int status = answer->response->status;
    bool is_error = status >= 400 && !login->was_redirected;
    login->error_status = is_error ? status : 0;
    login->saw_authenticated_page = page->is_authenticated && page->is_on_site;
    login->was_refused |= !page->is_authenticated && (is_error || (page->indicators & INDICATOR_LOGIN_FORM));
    if (!page->is_authenticated)
        login->site_error = login_site_error(login, answer);
    if (can_be_landing(login, page) &&
        (page->is_authenticated || !(page->indicators & (INDICATORS_OFFER_LOGIN | INDICATOR_SAID_OUT))) &&
        !url_is_part_of_login(answer->url)) {
        login->last_stop = url_copy(&login->arena, answer->url);
        login->last_stop_indicators = page->indicators;
    }
    if (!login->step.request.method && login->was_redirected &&
        str_eq(answer->url->href, login->plan.start.href))
        login_check(login, page);
    else if (login->saw_authenticated_page && can_be_landing(login, page) && has_session_id(answer->url))
        login_succeed(login, page, "the page after the login looks logged in");
    else
        login_look_again(login);
}

static bool was_turned_away(const struct start_result *result)
{
    return result->is_at_login ||
           verdict_is_failure(login_verdict(result->status, result->indicators & INDICATOR_LOGIN_FORM));
}

static bool may_be_inside(const struct start_result *now)
{
    enum login_verdict verdict = login_verdict(now->status, now->indicators);
    return !now->is_at_login && verdict != VERDICT_LOGIN_REQUIRED && verdict != VERDICT_UNAVAILABLE;
}

/* For a site that shows no logout link: why its start page proves the login, or NULL if it does not. */
static const char *proof_by_comparison(const struct login *login, const struct start_result *now)
{
    const struct start_result *before = &login->anonymous;
    if (!before->is_known)
        return NULL;
    if (was_turned_away(before) && is_success(now->status))
        return "the start page, which was closed before the login, now opens";
    if (login->was_refused || (now->indicators & INDICATOR_LOGIN_LINK))
        return NULL;
    /* An error page has no login link either. */
    bool asked =
        before->is_at_login || ((before->indicators & INDICATORS_OFFER_LOGIN) && is_success(now->status));
    return asked ? "the start page no longer asks for a login" : NULL;
}

static bool is_plain(const struct login *login, const struct start_result *now)
{
    return is_success(now->status) && !(now->indicators & INDICATOR_LOGIN_LINK) && !login->was_refused;
}

static bool has_changed(const struct login *login, const struct start_result *now)
{
    const struct start_result *before = &login->anonymous;
    return before->is_known && is_plain(login, now) &&
           (now->status != before->status || now->text != before->text);
}

static bool seems_accepted(const struct login *login, const struct start_result *now)
{
    return !login->anonymous.is_known && is_plain(login, now) &&
           (login->has_spent_try ? login->was_moved_on : login->was_sent_to_login);
}

static void fail_unproven(struct login *login, int status)
{
    login_fail(login,
               arena_printf(&login->arena, "after the login, %.*s (status %d) still answers as to a stranger",
                            URL_ARG(&login->plan.start), status));
}

static void fail_at_notice(struct login *login)
{
    login_fail(login, "the login leads only to a notice");
}

/*
 * Without a password sent, no site has a reason for a notice. A phrase in the place of a site that strangers
 * may browse is less than they get.
 */
static bool is_at_notice(const struct login *login)
{
    return login->has_spent_try && !login->plan.is_for_one_page &&
           (login->page_kind == PAGE_NOTICE || (login->page_kind == PAGE_PHRASE && login->anonymous.is_site));
}

/* A refusal differs from what strangers get too, so a mere phrase needs a look at the rest of the site. */
static void accept_difference(struct login *login, const char *evidence)
{
    struct url url;
    if (!login->has_spent_try || login->page_kind > PAGE_PHRASE || login->plan.memory->has_worked ||
        url_parse(&login->arena, MADE_UP_NAME, &login->plan.start, &url, NULL) != URL_OK) {
        announce(login, evidence);
        return;
    }
    login->stage = STAGE_EXPLORING;
    login->evidence = evidence;
    login->step.as_anonymous = false;
    login_trace(login, "Checking whether the session gets past that one phrase, at %.*s", URL_ARG(&url));
    login_send(login, &(struct request){.url = url});
}

/* Who is in is told that there is no such page. Who is not meets the login, or the same phrase. */
void login_explore(struct login *login, const struct answer *answer)
{
    if (indicators_of(login->settings, answer) & (INDICATOR_TO_LOGIN | INDICATOR_LOGIN_FORM) ||
        answer->document->fingerprint.whole == login->page_text)
        fail_at_notice(login);
    else
        announce(login, login->evidence);
}

static void look_as_anonymous(struct login *login, const struct login_page *page, const struct url *url,
                              enum comparison comparison)
{
    /* The start page shows nothing new, so a dead end elsewhere is all that came of the login. */
    if (is_at_notice(login) || (comparison == COMPARE_IS_PRIVATE && login->was_stranded)) {
        fail_at_notice(login);
        return;
    }
    note_landing(login, page);
    if (comparison != COMPARE_IS_PRIVATE && login->plan.memory->has_worked) {
        announce(login, "the site answers as after the last login");
        return;
    }
    login->stage = STAGE_COMPARING;
    login->comparison = comparison;
    login->step.as_anonymous = true;
    login_trace(login, "Checking what an anonymous visitor gets at %.*s", URL_ARG(url));
    login_send(login, &(struct request){.url = *url});
}

static bool starts_at_login(const struct login *login)
{
    return url_means_login(&login->plan.start) ||
           indicators_is_login_page(&login->settings->url, &login->plan.start);
}

static bool is_login_page(const struct login *login, const struct url *url)
{
    if (str_eq(url->href, login->plan.start.href))
        return login->plan.memory->login_start == start_hash(login) || starts_at_login(login);
    /* A login that landed elsewhere may have to be passed once more, and its query then names the way back.
     */
    bool may_lead_back =
        url_query(url).len && !str_starts(url_path(&login->last_stop), url_directory(&login->plan.start));
    return !may_lead_back && indicators_is_login_page(&login->form_page, url);
}

bool login_avoids(struct login *login, const struct url *url)
{
    if (!login->last_stop.href.len || login->was_refused || !login->was_moved_on ||
        !is_login_page(login, url))
        return false;
    note_start_is_login(login);
    if (login->saw_authenticated_page)
        login_succeed(login, NULL, "the page after the login looks logged in");
    else
        look_as_anonymous(login, NULL, &login->last_stop,
                          starts_at_login(login) ? COMPARE_IS_PROVEN : COMPARE_IS_PRIVATE);
    return true;
}

void login_compare(struct login *login, const struct answer *answer)
{
    unsigned indicators = indicators_of(login->settings, answer);
    enum login_verdict verdict =
        login_verdict(answer->response->status, indicators & (INDICATOR_TO_LOGIN | INDICATOR_LOGIN_FORM));
    if (verdict_is_refusal(verdict) || verdict == VERDICT_NOT_FOUND) {
        accept_difference(login, "the page after the login refuses an anonymous visitor");
    } else if (login->comparison == COMPARE_IS_STABLE &&
               answer->document->fingerprint.whole == login->anonymous.text) {
        accept_difference(login, "the start page is not what an anonymous visitor sees");
    } else if (login->comparison != COMPARE_IS_PROVEN) {
        fail_unproven(login, login->anonymous.status);
    } else if (indicators & INDICATORS_OFFER_LOGIN) {
        accept_difference(login, "only an anonymous visitor is asked to log in");
    } else if (login->has_spent_try &&
               (login->was_stranded || (login->page_kind != PAGE_CONTENT &&
                                        answer->document->fingerprint.whole == login->page_text))) {
        fail_unproven(login, answer->response->status);
    } else {
        conclude(login);
        login->step.is_unproven = true;
    }
}

static const char *proof_by_indicators(const struct login *login, const struct login_page *page,
                                       const struct start_result *now)
{
    if (page->is_authenticated && page->is_on_site)
        return page->indicators & INDICATOR_SAID_IN ? "the start page has the --logged-in-text"
                                                    : "the start page has a logout link";
    return login->saw_authenticated_page && !now->is_at_login ? "the page after the login looks logged in"
                                                              : NULL;
}

static void check_difference(struct login *login, const struct login_page *page, const char *difference)
{
    note_landing(login, page);
    if (is_at_notice(login))
        fail_at_notice(login);
    else
        accept_difference(login, difference);
}

void login_check(struct login *login, const struct login_page *page)
{
    struct start_result now = login_start_result(login, page);
    bool is_said_out = page->indicators & INDICATOR_SAID_OUT;
    bool may_compare = !is_said_out && !login->was_said_out && may_be_inside(&now);
    bool led_on = login->last_stop.href.len && !login->was_refused;
    const char *proof = proof_by_indicators(login, page, &now);
    const char *difference = !proof && may_compare ? proof_by_comparison(login, &now) : NULL;
    /* A start page that is still nothing but the form, for a visitor who is in. */
    if ((proof || difference) && led_on && !page->is_authenticated &&
        (now.indicators & INDICATOR_LOGIN_FORM) && indicators_is_sparse(page->answer->document))
        note_start_is_login(login);
    if (proof)
        login_succeed(login, page, proof);
    else if (difference)
        check_difference(login, page, difference);
    else if (may_compare && seems_accepted(login, &now))
        look_as_anonymous(login, page, &now.url, COMPARE_IS_PROVEN);
    else if (may_compare && has_changed(login, &now))
        look_as_anonymous(login, page, &now.url, COMPARE_IS_STABLE);
    /* The start page may be the same for all. The page that the login led to may not. */
    else if (led_on && login->anonymous.is_known && !now.is_at_login && !is_said_out &&
             !str_eq(login->last_stop.href, now.url.href))
        look_as_anonymous(login, NULL, &login->last_stop, COMPARE_IS_PRIVATE);
    else
        fail_unproven(login, now.status);
}
