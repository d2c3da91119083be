/* The search for the login form, from the start page or --login-url. */
#include "auth/login_state.h"

#include "keywords/forms.h"
#include "keywords/login.h"

enum {
    MAX_CANDIDATES = 6,
    FRAME_PAGE_LIMIT = 300, /* bytes of text on a page that is only a holder for its frames */
};

enum link_rank {
    RANK_NONE,
    RANK_WEAK,
    RANK_FAIR,
    RANK_GOOD,
    RANK_BEST,
};

static bool has_login_url(const struct login *login)
{
    return login->settings->url.href.len > 0;
}

bool login_choose_form(const struct login *login, const struct answer *answer, struct form_choice *choice)
{
    str name = login->settings->form;
    if (name.len && form_choose_named(answer, name, choice))
        return true;
    if (name.len && login->stage == STAGE_SEEKING)
        return !form_choose_password(answer, choice) && form_choose_user(answer, choice);
    return form_choose_password(answer, choice) || form_choose_user(answer, choice);
}

static bool is_at_login(const struct login *login, const struct answer *answer)
{
    return has_login_url(login) || login->was_sent_to_login || url_means_login(answer->url);
}

/* A mere doubt about a script yields to a link that says that it leads to the login. */
static bool may_change_data(const struct link *link)
{
    return link->flags & LINK_SCRIPTED_METHOD &&
           !(link->flags & LINK_UNPROVEN && (label_means_login(link->label) || url_means_login(&link->url)));
}

/* How likely a link is to lead to the site's own login. */
static enum link_rank rank_link(const struct login *login, const struct answer *answer,
                                const struct link *link)
{
    const struct url *url = &link->url;
    if (!url->href.len || !url_is_http(url) || may_change_data(link) || url_means_logout(url) ||
        str_eq(url->href, answer->url->href))
        return RANK_NONE;
    bool is_covered = identity_covers(login->plan.identity, url);
    if (link->role == ROLE_FRAME && url_is_part_of_login(url))
        return is_covered || is_at_login(login, answer) ? RANK_GOOD : RANK_NONE;
    if (link->role == ROLE_FRAME)
        return is_covered && answer->document->text.plain.len <= FRAME_PAGE_LIMIT ? RANK_WEAK : RANK_NONE;
    if (link->role != ROLE_PAGE || has_login_url(login))
        return RANK_NONE;
    if (label_means_login(link->label))
        return !is_covered ? RANK_WEAK : url_is_part_of_login(url) ? RANK_BEST : RANK_GOOD;
    if (is_covered && url_means_login(url))
        return RANK_FAIR;
    return is_covered && is_at_login(login, answer) && url_is_part_of_login(url) ? RANK_WEAK : RANK_NONE;
}

static bool is_new_candidate(struct login *login, const struct url *url)
{
    VEC_EACH (known, &login->seen_candidates)
        if (str_eq(*known, url->href))
            return false;
    VEC_PUSH_IN(&login->arena, &login->seen_candidates, arena_str(&login->arena, url->href));
    return true;
}

static void gather_candidates(struct login *login, const struct answer *answer)
{
    const struct url *best[MAX_CANDIDATES];
    size_t count = 0;
    for (enum link_rank rank = RANK_BEST; rank > RANK_NONE; rank--)
        VEC_EACH (link, &answer->document->links)
            if (login->seen_candidates.count < MAX_CANDIDATES && rank_link(login, answer, link) == rank &&
                is_new_candidate(login, &link->url))
                best[count++] = &link->url;
    while (count)
        VEC_PUSH_IN(&login->arena, &login->candidates, url_copy(&login->arena, best[--count]));
}

static bool follow_candidate(struct login *login)
{
    if (!login->candidates.count)
        return false;
    struct url candidate = login->candidates.items[--login->candidates.count];
    login->has_followed_link = true;
    login->was_redirected = login->has_met_provider = login->was_given_cookie = false;
    login->was_sent_to_login = url_is_part_of_login(&candidate);
    if (!has_login_url(login))
        login->step.login_page = login->was_sent_to_login ? candidate : (struct url){0};
    login_trace(login, "Looking for the login at %.*s", URL_ARG(&candidate));
    login_get(login, &candidate);
    return true;
}

static void note_obstacle(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    const struct document *document = answer->document;
    struct form_choice choice;
    if (login->settings->form.len && form_choose_password(answer, &choice))
        login->obstacle = str_of(arena_printf(
            &login->arena,
            "%.*s has no form '%.*s'; check --login-form (the login form there has the id '%.*s' "
            "and the name '%.*s')",
            URL_ARG(answer->url), STR_ARG(login->settings->form), STR_ARG(choice.form->id),
            STR_ARG(choice.form->name)));
    else if (document->has_loose_password || (document->looks_empty && is_at_login(login, answer)))
        login->obstacle = str_of(arena_printf(
            &login->arena, "a script makes the login at %.*s; log in with --browser", URL_ARG(answer->url)));
}

static void give_up(struct login *login, const struct answer *answer)
{
    const struct start_result *anonymous = &login->anonymous;
    if (!has_login_url(login))
        login->step.login_page = (struct url){0};
    if (login->obstacle.len)
        login_end(login, LOGIN_FAILED, "%.*s", STR_ARG(login->obstacle));
    else if (has_login_url(login))
        login_end(
            login, LOGIN_FAILED,
            "%.*s (status %d) has no login form; check --login-url, name the form with --login-form, or use "
            "--login-data or --browser",
            URL_ARG(answer->url), answer->response->status);
    else
        login_end(
            login, anonymous->is_at_login ? LOGIN_FAILED : LOGIN_NOT_FOUND,
            "found no login form at %.*s (status %d) or behind its links; name its page with --login-url, or "
            "log in with --browser",
            URL_ARG(&anonymous->url), anonymous->status);
}

static bool has_login_label(const struct document *document)
{
    VEC_EACH (link, &document->links)
        if (link->role == ROLE_PAGE && label_means_login(link->label) && !url_means_logout(&link->url))
            return true;
    return false;
}

/* Some pages hold both menus, and a script hides one. Others ask a logged-in user for the password again. */
static bool offers_login(const struct login *login, const struct login_page *page, struct form_choice *choice)
{
    if (!login_choose_form(login, page->answer, choice))
        return false;
    if (!page->is_authenticated || (login->settings->form.len && choice->kind == FORM_PASSWORD))
        return true;
    return !(page->indicators & INDICATOR_SAID_IN) && choice->user &&
           (url_means_login(&choice->form->action) ||
            (choice->button && label_means_login(button_label(choice->button))));
}

/* Nothing was typed, and yet the visitor is in: by cookies, a challenge, or the provider's session. */
static bool is_already_in(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    bool is_first_look = !login->has_followed_link && !login->has_met_provider;
    if (!page->is_on_site ||
        (is_first_look && !(page->indicators & INDICATOR_SAID_IN) && has_login_label(answer->document)))
        return false;
    if (page->is_authenticated && is_first_look) {
        login_skip(login, page);
        return true;
    }
    /* A logout link alone is not enough: it may lead to a page of a manual. */
    if (page->is_authenticated && (login->has_met_provider || login->was_given_cookie)) {
        login_succeed(login, page, "no password was needed");
        return true;
    }
    unsigned anonymous_indicators = INDICATORS_OFFER_LOGIN | INDICATOR_SAID_OUT;
    if (!login->has_met_provider || !login->was_sent_to_login || (page->indicators & anonymous_indicators) ||
        answer->response->status >= 300 || url_is_part_of_login(answer->url))
        return false;
    login_succeed(login, page, "the identity provider's session was still good");
    return true;
}

static void note_anonymous(struct login *login, const struct login_page *page, bool has_form)
{
    if (login->anonymous.is_known || has_login_url(login))
        return;
    login->anonymous = login_start_result(login, page);
    enum login_verdict verdict =
        login_verdict(login->anonymous.status, page->indicators & INDICATOR_SAID_OUT);
    login->step.start_is_private |= has_form || login->anonymous.is_at_login || verdict_is_refusal(verdict);
}

static bool links_to_own_login(const struct login *login, const struct answer *answer)
{
    VEC_EACH (link, &answer->document->links)
        if (link->role == ROLE_PAGE && rank_link(login, answer, link) >= RANK_GOOD)
            return true;
    return false;
}

/* A form in every page's header that posts to that page, or to none, may be read by a script or by nothing.
 */
static bool gives_way_to_link(struct login *login, const struct answer *answer,
                              const struct form_choice *choice)
{
    str action = choice->form->action.href;
    bool posts_to_page = (!action.len || str_eq(action, answer->url->href)) &&
                         !(choice->button && choice->button->form_action.len);
    if (login->has_deferred || !posts_to_page || login->has_followed_link || login->settings->form.len ||
        is_at_login(login, answer) || !links_to_own_login(login, answer))
        return false;
    login->has_deferred = true;
    login->deferred_page = url_copy(&login->arena, answer->url);
    return true;
}

void login_return_to_form(struct login *login)
{
    struct url page = login->deferred_page;
    if (!page.href.len)
        return;
    login->deferred_page = login->step.login_page = (struct url){0};
    login->has_followed_link = login->has_met_provider = login->was_sent_to_login = false;
    login_trace(login, "Going back to the form at %.*s", URL_ARG(&page));
    login_get(login, &page);
}

bool login_seek_again(struct login *login, const struct answer *answer)
{
    int status = answer->response->status;
    bool was_not_read = (status == 404 || status == 405 || status == 501) && login->step.request.method &&
                        login->stage == STAGE_ANSWERING && !login->was_redirected &&
                        !login->submissions[FORM_CODE] && !login->submissions[FORM_QUESTION] &&
                        !login->submissions[FORM_HAND_OFF] && !login->submissions[FORM_CONFIRMATION];
    if (!was_not_read)
        return false;
    bool is_first = !login->dead_action.href.len;
    login->dead_action = url_copy(&login->arena, answer->url);
    login->obstacle = str_of(arena_printf(
        &login->arena,
        "%.*s takes no login (status %d); name the login's page with --login-url, or try --browser",
        URL_ARG(answer->url), status));
    login->stage = STAGE_SEEKING;
    login->submissions[FORM_USER] = login->submissions[FORM_PASSWORD] = 0;
    login->form_page = (struct url){0};
    if (!is_first || !follow_candidate(login))
        give_up(login, answer);
    return true;
}

static void use_form(struct login *login, const struct answer *answer, const struct form_choice *choice)
{
    /* A form that stands in for the page that was asked for has no URL of its own. */
    if (!login->step.login_page.href.len && !login->step.request.method &&
        (login->has_followed_link || url_means_login(answer->url)))
        login->step.login_page = url_copy(&login->arena, answer->url);
    login->step.start_is_private |= login->anonymous.status >= 400;
    gather_candidates(login, answer);
    login_submit(login, answer, choice);
}

/* A lone password field on a page that links to a login guards that page, and is not for the account. */
static bool is_page_password(const struct login *login, const struct login_page *page,
                             const struct form_choice *choice)
{
    return !choice->user && !login->settings->form.len && !is_at_login(login, page->answer) &&
           !login->has_followed_link && has_login_label(page->answer->document);
}

/* A link that says the same is the safer way, so it comes first. */
static bool press_login_button(struct login *login, const struct answer *answer)
{
    struct form_choice choice;
    if (login->has_pressed_button || links_to_own_login(login, answer) ||
        !identity_covers(login->plan.identity, answer->url) || !form_choose_login_button(answer, &choice))
        return false;
    login->has_pressed_button = login->has_followed_link = true;
    login_submit(login, answer, &choice);
    /* It may lead to a provider, but is no sign of one. */
    login->has_met_provider = false;
    login->submissions[FORM_HAND_OFF] = 0;
    return true;
}

static bool posts_nowhere(const struct login *login, const struct form_choice *choice)
{
    return login->dead_action.href.len && str_eq(choice->form->action.href, login->dead_action.href);
}

void login_seek(struct login *login, const struct login_page *page)
{
    const struct answer *answer = page->answer;
    struct form_choice choice;
    if (offers_login(login, page, &choice) && !is_page_password(login, page, &choice) &&
        !posts_nowhere(login, &choice) && !gives_way_to_link(login, answer, &choice)) {
        note_anonymous(login, page, true);
        login->anonymous_sees_logout |= (page->indicators & INDICATOR_LOGOUT_LINK) && has_login_url(login) &&
                                        !login->plan.memory->has_worked;
        use_form(login, answer, &choice);
        return;
    }
    login->step.start_is_private |=
        !login->has_followed_link && !has_login_url(login) && login->was_sent_to_login;
    if (is_already_in(login, page) || (!page->is_authenticated && login_pass_through(login, page)))
        return;
    /* The provider shows no form, so its session may still be good. The site will ask it. */
    if (has_login_url(login) && !page->is_on_site &&
        (page->is_authenticated || (login->was_redirected && !url_is_part_of_login(answer->url)))) {
        login_look_again(login);
        return;
    }
    note_anonymous(login, page, answer->document->has_loose_password || login->has_deferred);
    note_obstacle(login, page);
    gather_candidates(login, answer);
    if (!login->submissions[FORM_HAND_OFF] && form_choose_provider_button(answer->document, &choice) &&
        (is_at_login(login, answer) || !login->candidates.count)) {
        login->was_sent_to_login = true;
        login_submit(login, answer, &choice);
    } else if (!press_login_button(login, answer) && !follow_candidate(login)) {
        give_up(login, answer);
    }
}
